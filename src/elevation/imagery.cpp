// Imagery as one picture on the terrain's own coordinate system.
#include <megatex/elevation.hpp>

#include "elevation/mapping.hpp"
#include "elevation/picture_layer.hpp"
#include "layout/text.hpp"
#include "terrain/blend.hpp"

#include <megatex/parallel.hpp>

#include <deque>

namespace megatex {

using namespace elevation;

namespace {

Pixel blendPixels(const std::array<Pixel, 4>& pixels, float across, float down) {
    const std::array weights = terrain::bilinearWeights(across, down);
    std::array<float, 4> sum{};
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        const float weight = weights[i] * static_cast<float>(channelOf(pixels[i], 3));
        for (int channel = 0; channel < 4; ++channel)
            sum[channel] += weight * (channel < 3 ? static_cast<float>(channelOf(pixels[i], channel)) : 1);
    }
    const auto rounded = [](float value) { return static_cast<unsigned>(std::lrint(value)); };
    return sum[3] < 0.5F ? 0
                         : makePixel(rounded(sum[0] / sum[3]), rounded(sum[1] / sum[3]),
                                     rounded(sum[2] / sum[3]), rounded(sum[3]));
}

class Mosaic {
public:
    Mosaic(const std::vector<std::string>& paths, const GeoGrid& ground, const std::vector<int>& bands) {
        for (const std::string& path : paths)
            naming(path, [&] { add(path, bands, ground, paths.size() == 1); });
        if (parts_.empty())
            throw std::runtime_error((paths.size() == 1 ? paths[0] : "the imagery") +
                                     " covers no part of the terrain");
        std::vector<Window> boxes(parts_.size());
        std::ranges::transform(parts_, boxes.begin(), &Part::onGround);
        // The two share their coordinates, with no going round.
        const GeoGrid plain{.transform = ground.transform};
        grid_.turn = 0;
        grid_ = naming("the imagery",
                       [&] { return covering(grid_, Mapping(plain, grid_).boundsOf(unionOf(boxes))); });
        place_ = Mapping(grid_, plain).boundsOf(Window::of(grid_.size));
    }

    const GeoGrid& grid() const { return grid_; }
    /// In the ground's pixels.
    Window place() const { return place_; }
    bool readsRegions() const { return parts_.size() > 1 || parts_[0].layer->file().readsRegions; }
    std::vector<const GeoFile*> files() const {
        std::vector<const GeoFile*> files(parts_.size());
        std::ranges::transform(parts_, files.begin(), [](const Part& part) { return &part.layer->file(); });
        return files;
    }

    /// Whether every file has a level that is not much finer than this mip.
    bool offers(int mip) const {
        return std::ranges::all_of(
            parts_, [&](const Part& part) { return texelsForPixel(part, levelFor(part, mip), mip) < 1.5; });
    }

    /// How many reads have failed, and why the first did.
    std::pair<int, std::string> damage() const {
        const std::scoped_lock lock(mutex_);
        return damage_;
    }

    /// `pixels` must be transparent, and has rows of `stride`. What cannot be read stays so.
    void read(int mip, Rect region, Pixel* pixels, std::size_t stride) const {
        const GeoGrid target = resized(grid_, mipSize(grid_.size, mip));
        const double across = target.size.width / place_.width;
        const double down = target.size.height / place_.height;
        for (const Part& part : parts_) {
            const Window& box = part.onGround;
            const Rect own =
                overlapOf(region, pixelsUnder({(box.x - place_.x) * across, (box.y - place_.y) * down,
                                               box.width * across, box.height * down},
                                              target.size));
            if (own.size.empty())
                continue;
            try {
                readPart(part, target, levelFor(part, mip), own, [&](int x, int y, Pixel pixel) {
                    Pixel& place = pixels[(y - region.y) * stride + x - region.x];
                    place = channelOf(pixel, 3) >= channelOf(place, 3) ? pixel : place;
                });
            } catch (const std::runtime_error& error) {
                const std::scoped_lock lock(mutex_);
                if (damage_.first++ == 0)
                    damage_.second = part.layer->file().path + ": " + error.what();
            }
        }
    }

private:
    struct Part {
        const PictureLayer* layer;
        GeoGrid grid;
        /// From the ground.
        std::shared_ptr<Projection> projection;
        Window onGround;
        /// Its pixels for each of the ground's, along one axis.
        double density;
    };

    void add(const std::string& path, const std::vector<int>& bands, const GeoGrid& ground, bool alone) {
        const PictureLayer* first = layers_.empty() ? nullptr : &layers_[0];
        const PictureLayer& layer = layers_.emplace_back(path, bands, pool_, first);
        GeoGrid own = layer.file().grid;
        if (!own.placed || !ground.placed) {
            if (!alone)
                throw std::runtime_error(
                    "without coordinates for it and the terrain, it has no place in a mosaic");
            own = resized(ground, own.size);
        }
        const std::shared_ptr<Projection> projection = projectionBetween(ground.crs, own.crs);
        const Mapping toFile(ground, own, projection);
        // Only the part near the terrain is mapped back: the rest may have no place in its projection.
        const Rect near = pixelsUnder(toFile.boundsOf(Window::of(ground.size)), own.size);
        if (near.size.empty())
            return;
        const Window back =
            Mapping(own, ground)
                .boundsOf({near.x * 1.0, near.y * 1.0, near.size.width * 1.0, near.size.height * 1.0});
        const Window onGround = unionOf(std::array{back, toFile.landing()});
        const Window seen = overlapOf(onGround, Window::of(ground.size));
        const Point scale = toFile.scaleIn(seen);
        if (!(seen.width > 0 && seen.height > 0 && scale[0] * scale[1] > 0))
            return;
        const bool upright = !projection && own.transform[2] == 0 && own.transform[4] == 0 &&
                             own.transform[1] > 0 && own.transform[5] < 0;
        // A pixel more, so that a coarse picture is not clamped at the terrain's edge.
        const Window reach{-1 / scale[0], -1 / scale[1], ground.size.width + 2 / scale[0],
                           ground.size.height + 2 / scale[1]};
        parts_.push_back(
            {&layer, own, projection, overlapOf(onGround, reach), std::sqrt(scale[0] * scale[1])});
        if (parts_.back().density > 1.05 * density_) {
            density_ = parts_.back().density;
            grid_ = ground;
            grid_.transform[1] /= scale[0];
            grid_.transform[5] /= scale[1];
            if (upright)
                grid_.transform = own.transform;
        }
    }

    double texelsForPixel(const Part& part, std::size_t level, int mip) const {
        return std::ldexp(part.density / density_, mip) * part.layer->sizes()[level].width /
               part.grid.size.width;
    }

    /// The coarsest that is fine enough.
    std::size_t levelFor(const Part& part, int mip) const {
        std::size_t best = 0;
        for (std::size_t level = 1; level < part.layer->sizes().size(); ++level)
            if (const double texels = texelsForPixel(part, level, mip);
                texels > 0.9 && texels < texelsForPixel(part, best, mip))
                best = level;
        return best;
    }

    template <typename Put>
    static void readPart(const Part& part, const GeoGrid& target, std::size_t level, Rect region, Put put) {
        const Size size = part.layer->sizes()[level];
        const Mapping mapping(target, resized(part.grid, size), part.projection);
        const auto read = [&](Rect window) { return part.layer->read(level, window); };
        const auto shift = mapping.shift();
        if (!shift) {
            mapping.resample(region, read,
                             [&](int x, int y, const std::array<Pixel, 4>& around, float across, float down) {
                                 put(x, y, blendPixels(around, across, down));
                             });
            return;
        }
        const Rect window = clip({region.x + (*shift)[0], region.y + (*shift)[1], region.size}, size);
        if (window.size.empty())
            return;
        const std::vector<Pixel> pixels = read(window);
        for (int y = 0; y < window.size.height; ++y)
            for (int x = 0; x < window.size.width; ++x)
                put(window.x + x - (*shift)[0], window.y + y - (*shift)[1],
                    pixels[std::size_t{1} * y * window.size.width + x]);
    }

    DatasetPool pool_;
    std::deque<PictureLayer> layers_;
    std::vector<Part> parts_;
    GeoGrid grid_;
    Window place_;
    /// Of the finest part, and so of the grid.
    double density_ = 0;
    mutable std::mutex mutex_;
    mutable std::pair<int, std::string> damage_;
};

class MosaicDecoder final : public Decoder {
public:
    explicit MosaicDecoder(const Mosaic& mosaic) : mosaic_(mosaic) {}

    Size storedSize() const override { return mosaic_.grid().size; }
    bool readsRegions(int /*sourceMip*/) const override { return mosaic_.readsRegions(); }

    std::string warning() const override { return mosaic_.damage().second; }

    int sourceMip(int mip) const override {
        while (mip > 0 && !mosaic_.offers(mip))
            --mip;
        return mip;
    }

    void decode(int sourceMip, Rect region, RowReceiver& rows) override {
        // Bands side by side, each of whole rows, suit striped and tiled files alike.
        const int bandRows = std::clamp((1 << 22) / region.size.width, 16, 256);
        const int rowsAtOnce = bandRows * (mosaic_.readsRegions() ? std::min(usableCores(), 8) : 1);
        const auto stride = static_cast<std::size_t>(region.size.width);
        rows.begin(region.size, Window::of(region.size));
        std::vector<Pixel> pixels;
        for (int top = 0; top < region.size.height; top += rowsAtOnce) {
            const int count = std::min(rowsAtOnce, region.size.height - top);
            pixels.assign(stride * count, 0);
            parallelFor(static_cast<std::size_t>(divideUp(count, bandRows)), [&](std::size_t band) {
                const int first = static_cast<int>(band) * bandRows;
                mosaic_.read(sourceMip,
                             {region.x,
                              region.y + top + first,
                              {region.size.width, std::min(bandRows, count - first)}},
                             &pixels[first * stride], stride);
            });
            for (int y = 0; y < count; ++y)
                rows.row(&pixels[y * stride]);
        }
    }

private:
    const Mosaic& mosaic_;
};

class ImagerySource final : public RasterSource {
public:
    ImagerySource(const std::vector<std::string>& paths, const GeoGrid& ground, const ImageryConfig& config)
        : RasterSource(config.raster), mosaic(paths, ground, config.bands) {
        std::string settings = text(mosaic.grid().size, mosaic.grid().crs, config.raster.exact);
        for (const double number : mosaic.grid().transform)
            settings += text(' ', std::hexfloat, number);
        for (const int band : config.bands)
            settings += text(' ', band);
        const std::optional<std::uint64_t> stamp = stampOfAll(mosaic.files(), settings);
        if (!config.raster.cache || !stamp)
            return;
        const std::uint32_t group = config.raster.cache->groupId(nameOfAll(mosaic.files()) + " (imagery)");
        if (group != 0)
            key_ = {group, 0, *stamp, tileEdge, config.raster.exact ? tileEdge / 2 : tileEdge};
    }

    std::unique_ptr<Decoder> open(std::uint32_t /*image*/) override {
        return std::make_unique<MosaicDecoder>(mosaic);
    }
    std::optional<CacheKey> cacheKey(std::uint32_t /*image*/) override {
        return mosaic.damage().first == 0 ? key_ : std::nullopt;
    }

    // What is read in place has no other way to say that it is damaged, and must not be cached.
    Pages loadPages(const PageRequest& request) override {
        Pages pages = RasterSource::loadPages(request);
        if (pages.warning.empty())
            pages.warning = mosaic.damage().second;
        return pages;
    }

    Bytes loadTile(const TileRequest& request) override {
        const int before = mosaic.damage().first;
        Bytes bytes = RasterSource::loadTile(request);
        if (const auto [count, reason] = mosaic.damage(); count != before)
            throw std::runtime_error(reason);
        return bytes;
    }

    const Mosaic mosaic;

private:
    std::optional<CacheKey> key_;
};

} // namespace

Imagery openImagery(const std::vector<std::string>& paths, const GeoGrid& ground,
                    const ImageryConfig& config) {
    if (!config.bands.empty() && config.bands.size() != 1 && config.bands.size() != 3)
        throw std::invalid_argument("imagery takes one band, or three");
    const auto source = std::make_shared<ImagerySource>(paths, ground, config);
    const Window place = source->mosaic.place();
    return {source, source->mosaic.grid().size, {place.x - 0.5, place.y - 0.5, place.width, place.height}};
}

} // namespace megatex
