#include "app/session.hpp"

#include "app/output_file.hpp"

#include <fmt/format.h>

namespace megatex::app {

std::shared_ptr<Cache> openCache(const Options& options) {
    return options.cache.empty() ? nullptr : std::make_shared<Cache>(options.cache, options.cacheLimit);
}

void flushCache(const Options& options, Cache* cache) {
    if (cache != nullptr && !cache->flush())
        complain("not everything could be cached in " + options.cache + ": " + cache->problem());
}

MegaTextureConfig streamingConfig(const Options& options, std::shared_ptr<Cache> cache) {
    MegaTextureConfig config;
    config.memoryBytes = options.memory;
    config.compress = !options.exact;
    config.loader.cache = std::move(cache);
    config.loader.viaBc7 = !options.exact;
    return config;
}

void writeStats(const Options& options, const Session::Numbers& numbers) {
    if (options.stats.empty())
        return;
    std::string json;
    for (const auto& [name, value] : numbers)
        json += fmt::format("{}\"{}\": {:.15g}", json.empty() ? "{" : ", ", name, value);
    OutputFile::write(options.stats, json + "}\n");
}

Session::Session(const Options& options, isolation::Workers& workers)
    : options_(options), cache_(openCache(options)),
      collection_(std::make_shared<Collection>(
          options,
          RasterSourceConfig{
              .cache = cache_,
              .exact = options.exact,
              .eagerPyramids = options.command == Command::index,
              .progress = [this](std::uint32_t, double done) { pyramidProgress_ = done < 1 ? done : -1; }},
          workers)) {
    for (const std::string& folder : collection_->files().unreadableFolders())
        complain(folder);
    for (const auto& [image, warning] : collection_->filmWarnings())
        report(image, warning, true);
}

MegaTextureConfig Session::textureConfig(const Collection::Sample& sample) const {
    MegaTextureConfig config = streamingConfig(options_, cache_);
    config.imageCount = collection_->count();
    config.sizes = sample.sizes;
    config.requestStages = VK_SHADER_STAGE_COMPUTE_BIT;
    return config;
}

void Session::report(std::uint32_t image, const std::string& message, bool shown) {
    // Ctrl-C fails the loads that it cuts short, through no fault of their files.
    if (interrupted())
        return;
    ++failed_;
    blank_ += shown ? 0 : 1;
    const std::string path = collection_->path(image);
    if (problems_.emplace(path, message).second)
        complain(path + ": " + message);
}

void Session::report(MegaTexture& texture) {
    for (const Problem& problem : texture.takeProblems())
        report(problem.image, problem.message, texture.residentLevel(problem.image) >= 0);
}

void Session::requireReadable() const {
    if (blank_ >= collection_->count())
        throw std::runtime_error("none of the images could be read");
}

Session::Numbers Session::numbersOf(const MegaTexture& texture, std::uint64_t frames) {
    const MegaTextureStats stats = texture.stats();
    const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
    return {{"gpu_bytes", real(stats.gpuBytes)},
            {"frames", real(frames)},
            {"decoded", real(stats.loader.sourceLoads)},
            {"cache_hits", real(stats.loader.cacheHits)},
            {"uploaded_bytes", real(stats.residency.uploadedBytes)}};
}

Exit Session::finish(Numbers numbers) const {
    flushCache(options_, cache_.get());
    numbers.insert(numbers.begin(),
                   {{"images", collection_->count()}, {"failed", failed_}, {"seconds", clock_.seconds()}});
    writeStats(options_, numbers);
    requireReadable();
    return problems_.empty() && collection_->files().unreadableFolders().empty() ? Exit::done
                                                                                 : Exit::someUnreadable;
}

} // namespace megatex::app
