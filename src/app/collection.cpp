#include "app/collection.hpp"

#include "app/console.hpp"
#include "app/decoding.hpp"
#include "app/inputs.hpp"

#include <megatex/parallel.hpp>

#include <utility>

namespace megatex::app {

Collection::Collection(const Options& options, const RasterSourceConfig& config, isolation::Workers& workers)
    : decoders_(workers, config.cache, config.exact) {
    Inputs inputs = listInputs(options);
    photos_ = openFiles(decoders_, std::move(inputs.files), config);
    std::uint32_t file = 0;
    const auto addFilesUpTo = [&](std::uint32_t end) {
        if (end > file)
            parts_.push_back({count_, file, nullptr});
        count_ += end - std::exchange(file, end);
    };
    for (const std::uint32_t named : inputs.named) {
        addFilesUpTo(named);
        file += addFilm(named, options, config) ? 1 : 0;
    }
    addFilesUpTo(files().size());
    if (count_ == 0)
        throw std::runtime_error("no frame lies between --from and --to");
    if (count_ > maxImages)
        throw std::length_error("more than the limit of " + std::to_string(maxImages) +
                                " images; use --every");
}

bool Collection::addFilm(std::uint32_t file, const Options& options, const RasterSourceConfig& config) {
    if constexpr (readsFilms) {
        std::shared_ptr<FilmSource> film;
        try {
            if (!mayBeFilm(files().path(file)))
                return false;
            film = openFilm(decoders_, files().path(file), options.frames, config);
        } catch (const std::runtime_error&) {
            // It keeps its place as one file, and is reported when that fails to load.
            throwIfInterrupted();
            return false;
        }
        if (film->imageCount() > 0) {
            parts_.push_back({count_, file, film});
            if (!film->warning().empty())
                filmWarnings_.emplace_back(count_, film->warning());
            count_ = std::min(count_ + film->imageCount(), maxImages + 1);
        }
    }
    return readsFilms;
}

const Collection::Part& Collection::partOf(std::uint32_t image) const {
    return *std::prev(std::ranges::upper_bound(parts_, image, {}, &Part::firstImage));
}

std::pair<RasterSource&, std::uint32_t> Collection::locate(std::uint32_t image) const {
    const Part& part = partOf(image);
    if (part.film)
        return {*part.film, image - part.firstImage};
    return {*photos_, part.firstFile + image - part.firstImage};
}

std::uint32_t Collection::fileOf(std::uint32_t image) const {
    const Part& part = partOf(image);
    return part.firstFile + (part.film ? 0 : image - part.firstImage);
}

std::optional<Collection::FilmFrame> Collection::frameOf(std::uint32_t image) const {
    if constexpr (readsFilms) {
        const Part& part = partOf(image);
        if (const auto* film = static_cast<const FilmSource*>(part.film.get()))
            return FilmFrame{film->frameOf(image - part.firstImage), film->timeOf(image - part.firstImage),
                             part.firstImage + film->imageCount()};
    }
    return std::nullopt;
}

std::unique_ptr<Decoder> Collection::open(std::uint32_t image) const {
    const auto [source, id] = locate(image);
    return source.open(id);
}

void Collection::buildPyramid(std::uint32_t image, CancelToken cancel) const {
    const auto [source, id] = locate(image);
    source.buildPyramid(id, cancel);
}

Pages Collection::loadPages(const PageRequest& request) {
    const auto [source, id] = locate(request.image);
    const isolation::Workers::Stoppable stoppable(request.cancel);
    PageRequest local = request;
    local.image = id;
    return source.loadPages(local);
}

Bytes Collection::loadTile(const TileRequest& request) {
    const auto [source, id] = locate(request.tile.image);
    const isolation::Workers::Stoppable stoppable(request.cancel);
    TileRequest local = request;
    local.tile.image = id;
    return source.loadTile(local);
}

std::optional<CacheKey> Collection::cacheKey(std::uint32_t image) {
    const auto [source, id] = locate(image);
    return source.cacheKey(id);
}

void Collection::forget(std::uint32_t image) {
    const auto [source, id] = locate(image);
    source.forget(id);
}

PageSource::Run Collection::runOf(std::uint32_t image) const {
    const auto [source, id] = locate(image);
    const Run run = source.runOf(id);
    return {run.first + image - id, run.count};
}

Collection::Sample Collection::sample() const {
    constexpr std::uint32_t most = 32;
    std::vector<Size> sizes(std::min(count(), most));
    parallelFor(sizes.size(), [&](std::size_t i) {
        try {
            sizes[i] = open(static_cast<std::uint32_t>(i * count() / sizes.size()))->displayedSize();
        } catch (const std::exception&) {
            // It is reported when it loads.
            sizes[i] = {};
        }
    });
    std::erase(sizes, Size());
    Sample sample;
    if (sizes.empty())
        return sample;
    const auto aspectOf = [](Size size) { return static_cast<double>(size.width) / size.height; };
    std::ranges::sort(sizes, {}, aspectOf);
    sample.aspect = aspectOf(sizes[sizes.size() / 2]);
    if (std::ranges::count(sizes, sizes[0]) == std::ssize(sizes))
        sample.sizes.common = sizes[0];
    if (files().size() == 1)
        sample.sizes.largest = sizes[0];
    if (sizes.size() == count())
        for (const Size size : sizes)
            sample.sizes.largest = {std::max(sample.sizes.largest.width, size.width),
                                    std::max(sample.sizes.largest.height, size.height)};
    return sample;
}

} // namespace megatex::app
