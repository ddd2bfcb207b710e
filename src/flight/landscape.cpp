#include "flight/landscape.hpp"

#include "app/session.hpp"
#include "elevation/geo_file.hpp"
#include "table/text_table.hpp"

#include <filesystem>

#include <fmt/format.h>

namespace megatex::flight {

namespace fs = std::filesystem;

namespace {

/// A hidden file, or one of the quality layers that ASTER, ALOS and Copernicus ship beside each tile.
bool isByProduct(const fs::path& path) {
    const std::string stem = table::folded(path.stem().native());
    constexpr std::array endings{"_num", "_msk", "_stk", "_edm", "_flm", "_hem", "_wbm"};
    return stem.starts_with('.') ||
           std::ranges::any_of(endings, [&](const char* ending) { return stem.ends_with(ending); });
}

/// A folder stands for the files in it and below it that have one of these endings.
std::vector<std::string> filesOf(const std::vector<std::string>& inputs,
                                 std::initializer_list<std::string_view> endings) {
    std::vector<std::string> files;
    for (const std::string& input : inputs) {
        if (std::error_code error; !fs::is_directory(input, error)) {
            files.push_back(input);
            continue;
        }
        const auto before = std::ssize(files);
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(input))
            if (std::ranges::count(endings, elevation::extensionOf(entry.path())) > 0 &&
                !isByProduct(entry.path()) && entry.is_regular_file())
                files.push_back(entry.path());
        if (std::ssize(files) == before)
            throw std::runtime_error(input + ": the folder holds no such raster files");
        std::sort(files.begin() + before, files.end());
    }
    return files;
}

std::vector<std::string> elevationFiles(const app::Options& options) {
    return filesOf(options.inputs,
                   {".tif", ".tiff", ".hgt", ".dem", ".dt0", ".dt1", ".dt2", ".asc", ".bil", ".flt", ".img"});
}

std::vector<std::string> imageryFiles(const app::Options& options) {
    return filesOf(options.terrain.imagery,
                   {".tif", ".tiff", ".jp2", ".jpg", ".jpeg", ".png", ".webp", ".img"});
}

} // namespace

std::vector<std::string> Landscape::inputsOf(const app::Options& options) {
    std::vector<std::string> files = elevationFiles(options);
    std::ranges::move(imageryFiles(options), std::back_inserter(files));
    return files;
}

Landscape::Landscape(const app::Options& options, const std::function<void(double)>& progress)
    : options_(options),
      source_(std::make_shared<ElevationSource>(elevationFiles(options), options.terrain.elevation)) {
    if (!source_->grid().placed && !options.terrain.elevation.spacing)
        app::complain(
            options.inputs[0] +
            " has no coordinates, so its samples are taken to be 1 m apart; --spacing changes that");
    const std::shared_ptr<Cache> cache = app::openCache(options);
    config_.streaming = app::streamingConfig(options, cache);
    if (!options.terrain.imagery.empty()) {
        ImageryConfig imagery;
        imagery.raster.cache = cache;
        imagery.raster.exact = options.exact;
        imagery.raster.progress = [this](std::uint32_t, double done) {
            pyramidProgress_ = done < 1 ? done : -1;
        };
        imagery.bands = options.terrain.bands;
        config_.imagery = openImagery(imageryFiles(options), source_->grid(), imagery);
    }
    field_ = std::make_shared<Heightfield>(source_, HeightfieldConfig{.cache = cache, .progress = progress});
}

TerrainView Landscape::view(Size picture) const {
    const app::TerrainOptions& given = options_.terrain;
    TerrainView view = given.view;
    view.picture = picture;
    view.background = options_.background;
    view.frame(*field_);
    if (given.target) {
        // Half as far off as for the whole terrain.
        const Vec3 back = (view.eye - view.target) * 0.5;
        view.target = source_->toTerrain(*given.target);
        view.eye = view.target + back;
    }
    if (given.eye)
        view.eye = source_->toTerrain(*given.eye);
    try {
        view.check();
    } catch (const std::invalid_argument& error) {
        throw app::UsageError(error.what());
    }
    return view;
}

Size Landscape::mapWithin(Size box) const {
    const double width = field_->size().width * field_->spacing().east;
    const double height = field_->size().height * field_->spacing().south;
    const double scale = std::min(box.width / width, box.height / height);
    const auto pixels = [&](double metres) {
        return std::max(static_cast<int>(std::lround(metres * scale)), 1);
    };
    return {pixels(width), pixels(height)};
}

std::string Landscape::extentText() const {
    const std::array<double, 6>& t = source_->grid().transform;
    return fmt::format("{:.8g},{:.8g} to {:.8g},{:.8g}", t[0], t[3] + t[5] * field_->size().height,
                       t[0] + t[1] * field_->size().width, t[3]);
}

void Landscape::report(Terrain& terrain) {
    for (const std::vector<Problem>& problems : {terrain.takeProblems(), terrain.takeImageryProblems()}) {
        failed_ += problems.size();
        // Tiles fail by the hundred, each in its own words.
        if (!problems.empty() && problems_.size() < 2 &&
            std::ranges::count(problems_, problems[0].message) == 0)
            app::complain(problems_.emplace_back(problems[0].message));
    }
}

app::Exit Landscape::finish(const Terrain& terrain, std::uint64_t frames) const {
    app::flushCache(options_, config_.streaming.loader.cache.get());
    const TerrainStats stats = terrain.stats();
    const auto real = [](auto count) { return static_cast<double>(count); };
    app::writeStats(options_,
                    {{"images", real(field_->atlas().tileCount() + (config_.imagery ? 1 : 0))},
                     {"failed", real(failed_)},
                     {"seconds", clock_.seconds()},
                     {"gpu_bytes", real(stats.gpuBytes)},
                     {"frames", real(frames)},
                     {"triangles", real(stats.triangles)},
                     {"decoded", real(stats.heights.loader.sourceLoads + stats.imagery.loader.sourceLoads)},
                     {"cache_hits", real(stats.heights.loader.cacheHits + stats.imagery.loader.cacheHits)}});
    return failed_ == 0 ? app::Exit::done : app::Exit::someUnreadable;
}

} // namespace megatex::flight
