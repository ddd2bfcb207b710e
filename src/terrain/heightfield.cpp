#include <megatex/heightfield.hpp>

#include "layout/text.hpp"
#include "terrain/error_tree.hpp"
#include "terrain/ray_cast.hpp"

#include <megatex/parallel.hpp>

#include <bit>
#include <cstring>
#include <deque>
#include <mutex>

namespace megatex {

using namespace terrain;

namespace {

/// Raise this whenever a change to blocks, mips or the survey changes what is cached.
constexpr std::uint64_t recipeVersion = 1;
constexpr std::uint64_t surveyBlob = 0;
/// Their tables take about 25 MB of the budget.
constexpr std::int64_t mostTilesPreferred = 300'000;
constexpr std::int64_t mostTiles = 1 << 21;
/// The survey reads this many samples at once, at most.
constexpr int samplesInARead = 1 << 23;
constexpr std::size_t queryBytes = 32U << 20U;

int tileBitsFor(const HeightSource& source, int tileSamples) {
    const Size size = source.size();
    if (size.width < 2 || size.height < 2 || size.longest() > maxImageSide)
        throw std::invalid_argument(text(
            "a terrain of ", size, " samples is out of range: each side must have from 2 to ", maxImageSide));
    const Spacing spacing = source.spacing();
    if (!(spacing.east > 0 && spacing.south > 0 && std::isfinite(spacing.east * spacing.south)))
        throw std::invalid_argument("the spacing of a terrain's samples must be positive");
    const auto tilesAt = [&](int bits) { return TerrainAtlas::covering(size, 1 << bits).tileCount(); };
    int bits = tileSamples == 0 ? 7 : std::countr_zero(static_cast<unsigned>(tileSamples));
    while (tileSamples == 0 && bits < mostTileBits && tilesAt(bits) > mostTilesPreferred)
        ++bits;
    if (tileSamples != 0 && (bits < leastTileBits || bits > mostTileBits || tileSamples != 1 << bits))
        throw std::invalid_argument("tileSamples must be 0, or a power of two from 32 to 1024");
    if (tilesAt(bits) > mostTiles)
        throw std::invalid_argument(text("more than the limit of ", mostTiles, " tiles; raise tileSamples"));
    return bits;
}

} // namespace

struct Heightfield::State {
    State(std::shared_ptr<HeightSource> heights, const HeightfieldConfig& config)
        : source(std::move(heights)), cache(config.cache), spacing(source->spacing()),
          survey(source->size(), tileBitsFor(*source, config.tileSamples)),
          changed(static_cast<std::size_t>(survey.atlas().tileCount())) {
        if (const auto identity = cache ? source->identity() : std::nullopt) {
            const std::uint32_t group = cache->groupId(identity->name);
            // The two finest mips are as quick to make again as to read, and fifteen times the rest.
            const int edge = survey.atlas().tileSamples() / (source->readsRegions() ? 4 : 1);
            if (group != 0)
                key = {group, 0, identity->stamp + (recipeVersion << 8U) + survey.tileBits(), 0, edge};
        }
        const std::optional<Bytes> stored = key ? cache->readBlob(*key, surveyBlob) : std::nullopt;
        if (!stored || !survey.restore(*stored)) {
            scan({0, 0, survey.tiles()}, config.progress);
            if (key)
                cache->writeBlob(*key, surveyBlob, survey.serialise());
        }
        errors.emplace(survey);
        if (errors->root().empty())
            throw std::invalid_argument("the terrain has no heights: every sample is marked as missing");
    }

    std::uint32_t imageOf(int x, int z) const {
        return static_cast<std::uint32_t>(z * survey.tiles().width + x);
    }

    std::optional<CacheKey> keyOf(std::uint32_t image) const {
        std::optional<CacheKey> own = changed.at(image) ? std::nullopt : key;
        if (own)
            own->index = image;
        return own;
    }

    /// Calls visit(x, z, block) for each tile.
    template <typename Visit>
    void readTiles(Rect tiles, std::vector<float>& buffer, Visit visit) const {
        const Rect samples = survey.samplesOf(tiles);
        buffer.resize(static_cast<std::size_t>(samples.size.area()));
        source->read(samples, buffer);
        for (int z = tiles.y; z < tiles.y + tiles.size.height; ++z) {
            for (int x = tiles.x; x < tiles.x + tiles.size.width; ++x) {
                const Rect tile = survey.samplesOf({x, z, {1, 1}});
                Block block(&buffer[(tile.y - samples.y) * samples.size.width + tile.x - samples.x],
                            samples.size.width, tile.size, survey.tileBits());
                visit(x, z, block);
            }
        }
    }

    void take(int x, int z, Block& block) {
        survey.take(x, z, block);
        if (const std::optional<CacheKey> own = keyOf(imageOf(x, z))) {
            const int finest = survey.tileBits() - std::countr_zero(static_cast<unsigned>(own->storeEdge));
            cache->write(*own, PageFormat::rgba8, block.pages({finest, survey.tileBits()}));
        }
    }

    void scan(Rect tiles, const std::function<void(double)>& progress) {
        // Blocks that two reads share may be decoded twice, so a read spans a few, and a thread takes
        // several reads in a row.
        const int mostTilesInARead = samplesInARead >> (2 * survey.tileBits());
        const int rows = std::clamp(source->blockRows() / (survey.atlas().tileSamples() / 2), 1, 8);
        const int columns = mostTilesInARead / rows;
        const int rowsInAJob = source->readsRegions()
                                   ? rows * std::clamp(tiles.size.height / rows / (4 * usableCores()), 1, 16)
                                   : tiles.size.height;
        std::atomic<std::int64_t> done = 0;
        std::atomic<bool> failed = false;
        const auto scanPart = [&](Rect part, std::vector<float>& buffer) {
            readTiles({tiles.x + part.x, tiles.y + part.y, part.size}, buffer,
                      [&](int x, int z, Block& block) { take(x, z, block); });
            if (progress)
                progress(static_cast<double>(done += part.size.area()) /
                         static_cast<double>(tiles.size.area()));
        };
        parallelFor(static_cast<std::size_t>(divideUp(tiles.size.height, rowsInAJob)), [&](std::size_t job) {
            std::vector<float> buffer;
            const int first = static_cast<int>(job) * rowsInAJob;
            try {
                for (int z = first; z < std::min(first + rowsInAJob, tiles.size.height); z += rows)
                    for (int x = 0; x < tiles.size.width && !failed; x += columns)
                        scanPart(clip({x, z, {columns, rows}}, tiles.size), buffer);
            } catch (...) {
                failed = true;
                throw;
            }
        });
    }

    Pages pagesOf(const PageRequest& request) const {
        const int size = survey.atlas().tileSamples();
        const auto image = static_cast<int>(request.image);
        std::vector<float> buffer;
        Pages pages;
        readTiles({image % survey.tiles().width, image / survey.tiles().width, {1, 1}}, buffer,
                  [&](int, int, Block& block) { pages = block.pages(request.mipsFor({size, size})); });
        return pages;
    }

    std::shared_ptr<const std::vector<float>> samplesOf(int x, int z) {
        const std::uint32_t image = imageOf(x, z);
        const std::scoped_lock lock(queryMutex);
        const auto found = std::ranges::find(queried, image, &Queried::image);
        if (found != queried.end())
            return found->samples;
        const int size = survey.atlas().tileSamples();
        std::array lookups{Cache::Lookup{
            {}, {.image = image, .ladder = {{size, size}, 2}, .firstLevel = 1, .lastLevel = 1}, {}}};
        if (const std::optional<CacheKey> own = keyOf(image); own && own->storeEdge == size) {
            lookups[0].key = *own;
            cache->read(lookups);
        }
        const Pages pages = lookups[0].pages ? std::move(*lookups[0].pages) : pagesOf(lookups[0].request);
        auto samples = std::make_shared<std::vector<float>>(static_cast<std::size_t>(size) * size);
        const std::size_t bytes = std::span(*samples).size_bytes();
        std::memcpy(samples->data(), pages.page(0, PageFormat::rgba8).data(), bytes);
        queried.push_front({image, samples});
        queried.resize(std::min(queried.size(), queryBytes / bytes));
        return samples;
    }

    std::shared_ptr<HeightSource> source;
    std::shared_ptr<Cache> cache;
    Spacing spacing;
    Survey survey;
    std::optional<ErrorTree> errors;
    std::optional<CacheKey> key;
    /// Tiles that no longer match the source's identity.
    std::vector<std::atomic<bool>> changed;

    struct Queried {
        std::uint32_t image = 0;
        std::shared_ptr<const std::vector<float>> samples;
    };
    std::mutex queryMutex;
    std::deque<Queried> queried;
};

Heightfield::Heightfield(std::shared_ptr<HeightSource> source, const HeightfieldConfig& config) {
    if (!source)
        throw std::invalid_argument("a Heightfield needs a HeightSource");
    state_ = std::make_unique<State>(std::move(source), config);
}

Heightfield::~Heightfield() = default;

Size Heightfield::size() const {
    return survey().samples();
}

Spacing Heightfield::spacing() const {
    return state_->spacing;
}

const TerrainAtlas& Heightfield::atlas() const {
    return survey().atlas();
}

double Heightfield::lowest() const {
    return errors().root().empty() ? 0 : errors().root().low;
}

double Heightfield::highest() const {
    return errors().root().empty() ? 0 : errors().root().high;
}

std::optional<double> Heightfield::heightAt(double east, double north) const {
    const std::optional<Vec3> ground = hit({{east, north, highest() + 1}, {0, 0, -1}});
    return ground ? std::optional(ground->z) : std::nullopt;
}

std::optional<Vec3> Heightfield::hit(const Ray& ray) const {
    const auto inSamples = [&](Vec3 v) { return Vec3{v.x / spacing().east, -v.y / spacing().south, v.z}; };
    const std::optional<double> gone =
        castRay(survey(), [&](int x, int z) { return state_->samplesOf(x, z); },
                {inSamples(ray.from), inSamples(ray.along)});
    return gone ? std::optional(ray.from + ray.along * *gone) : std::nullopt;
}

Rect Heightfield::resurvey(Rect samples) {
    samples = clip(samples, size());
    if (samples.size.empty())
        return {};
    // A boundary sample is also the last of the tile before.
    const auto [left, top] = atlas().tileOf(std::max(samples.x - 1, 0), std::max(samples.y - 1, 0));
    const auto [right, bottom] =
        atlas().tileOf(samples.x + samples.size.width - 1, samples.y + samples.size.height - 1);
    const Rect tiles{left, top, {right - left + 1, bottom - top + 1}};
    for (int z = top; z <= bottom; ++z)
        for (int x = left; x <= right; ++x)
            state_->changed[state_->imageOf(x, z)] = true;
    state_->queried.clear();
    state_->scan(tiles, {});
    state_->errors->update(tiles);
    return tiles;
}

Pages Heightfield::loadPages(const PageRequest& request) {
    if (request.format != PageFormat::rgba8 || request.image >= atlas().tileCount())
        throw std::invalid_argument("a heightfield has one uncompressed image for each tile");
    return state_->pagesOf(request);
}

Bytes Heightfield::loadTile(const TileRequest& /*request*/) {
    throw std::invalid_argument(
        "a heightfield's blocks must be whole pages; make the top page as large as one");
}

std::optional<CacheKey> Heightfield::cacheKey(std::uint32_t image) {
    return state_->keyOf(image);
}

PageSource::Run Heightfield::runOf(std::uint32_t image) const {
    // In a striped file, a row of tiles shares its strips.
    const auto width = static_cast<std::uint32_t>(atlas().tilesX());
    return {image / width * width, width};
}

const Survey& Heightfield::survey() const {
    return state_->survey;
}

const ErrorTree& Heightfield::errors() const {
    return *state_->errors;
}

} // namespace megatex
