#include <megatex/elevation.hpp>

#include "elevation/height_file.hpp"
#include "elevation/mapping.hpp"
#include "layout/text.hpp"
#include "terrain/blend.hpp"

#include <deque>
#include <utility>

namespace megatex {

using namespace elevation;

namespace {

/// At the middle of a grid whose north is up.
Spacing spacingOf(const GeoGrid& grid) {
    const std::array<double, 6>& t = grid.transform;
    if (grid.crs.empty()) {
        const bool likeDegrees = t[1] < 0.05 && std::abs(t[0]) <= 360 && std::abs(t[3]) <= 91;
        if (grid.placed && likeDegrees)
            throw std::runtime_error("it does not say whether its coordinates are degrees or metres; give "
                                     "--crs EPSG:4326, or --spacing METRES");
        return {t[1], -t[5]};
    }
    const GdalScope scope;
    const Crs crs = parseCrs(grid.crs);
    const bool degrees = grid.turn > 0;
    const Spacing onMap{t[1] * OSRGetLinearUnits(crs.get(), nullptr),
                        -t[5] * OSRGetLinearUnits(crs.get(), nullptr)};
    if (!degrees && OSRIsProjected(crs.get()) == FALSE)
        return onMap;

    const Crs globe = ownCrs(OSRCloneGeogCS(crs.get()));
    const double radians = OSRGetAngularUnits(globe.get(), nullptr);
    const Point middle{grid.size.width / 2.0, grid.size.height / 2.0};
    std::array<Point, 3> points{middle, {middle[0] + 1, middle[1]}, {middle[0], middle[1] + 1}};
    Mapping(grid,
            {.transform = {0, 1 / radians, 0, 0, 0, 1 / radians}, .crs = degrees ? "" : wktOf(globe.get())})
        .apply(points);
    const double latitude = points[0][1];
    const double major = OSRGetSemiMajor(globe.get(), nullptr);
    const double squash = std::pow(OSRGetSemiMinor(globe.get(), nullptr) / major, 2);
    const double across = major / std::sqrt(1 - (1 - squash) * std::pow(std::sin(latitude), 2));
    const double along = squash * std::pow(across, 3) / (major * major);
    const auto metres = [&](const Point& to) {
        return std::hypot((to[0] - points[0][0]) * across * std::cos(latitude), (to[1] - latitude) * along);
    };
    const Spacing onGround{metres(points[1]), metres(points[2])};
    // Most projections are true to scale, but Mercator's is not.
    const auto stretched = [](double ratio) { return ratio < 0.98 && ratio > 0.02; };
    return degrees || stretched(onGround.east / onMap.east) ? onGround : onMap;
}

} // namespace

struct ElevationSource::State {
    struct Part {
        const HeightFile* file;
        std::string name;
        /// From the mosaic.
        Mapping mapping;
        std::optional<std::array<int, 2>> shift;
        Rect samples;
    };

    State(const std::vector<std::string>& paths, const ElevationConfig& config) {
        if (paths.empty())
            throw std::invalid_argument("a terrain needs at least one elevation file");
        for (const std::string& path : paths) {
            naming(path, [&] {
                all.push_back(&files.emplace_back(path, config, pool).file());
                if (paths.size() > 1 && !all.back()->grid.placed)
                    throw std::runtime_error("it has no coordinates, so it has no place in a mosaic");
                if (all.back()->grid.crs.empty() != all[0]->grid.crs.empty())
                    throw std::runtime_error(
                        "only some of the files name their coordinate system; give the others' with --crs");
            });
        }
        naming(paths.size() > 1 ? "the mosaic" : paths[0], [&] {
            layOut(paths, config.spacing.value_or(1));
            spacing = config.spacing ? Spacing{*config.spacing, *config.spacing} : spacingOf(grid);
        });
        const std::array range = config.range.value_or(std::array{0.0, 0.0});
        stamp = stampOfAll(all,
                           text(std::hexfloat, range[0], ' ', range[1], ' ', grid.size, ' ',
                                static_cast<int>(config.rgb), ' ', config.unit.value_or(0), ' ', config.crs));
    }

    void layOut(const std::vector<std::string>& paths, double unplacedSpacing) {
        grid = all[0]->grid;
        if (!grid.placed) {
            grid.transform = {0, unplacedSpacing, 0, grid.size.height * unplacedSpacing, 0, -unplacedSpacing};
            parts.push_back({&files[0], paths[0], Mapping(grid, grid), std::array{0, 0}, {0, 0, grid.size}});
            return;
        }
        // Its pixels are the coordinates themselves, but for rows that run south.
        const GeoGrid plain{.crs = grid.crs};
        std::vector<Window> bounds;
        double finest = std::numeric_limits<double>::infinity();
        for (const GeoFile* file : all) {
            const Mapping mapping(file->grid, plain);
            const Window box = bounds.emplace_back(mapping.boundsOf(Window::of(file->grid.size)));
            const Point pixel = mapping.scaleIn(Window::of(file->grid.size));
            if (!(box.width > 0 && pixel[0] * pixel[1] > 0))
                throw std::runtime_error(file->path + " lies outside the first file's coordinate system");
            // Of files that are about alike, the first keeps its own samples.
            if (pixel[0] * pixel[1] < 0.9 * finest) {
                finest = pixel[0] * pixel[1];
                const std::array<double, 6>& t = file->grid.transform;
                const bool upright = file->grid.crs == grid.crs && t[2] == 0 && t[4] == 0;
                grid.transform = {box.x, upright ? std::abs(t[1]) : pixel[0],  0, -box.y,
                                  0,     upright ? -std::abs(t[5]) : -pixel[1]};
            }
        }
        // Files on both sides of the 180th meridian are joined across it, if that is much shorter.
        std::vector<Window> eastward = bounds;
        for (Window& box : eastward)
            box.x += box.x < 0 ? grid.turn : 0;
        if (unionOf(eastward).width < unionOf(bounds).width / 2)
            bounds = eastward;
        const auto onGrid = [&](Window box) {
            return Mapping(plain, {.transform = grid.transform}).boundsOf(box);
        };
        grid = covering(grid, onGrid(unionOf(bounds)));
        for (std::size_t i = 0; i < all.size(); ++i) {
            const Mapping mapping(grid, all[i]->grid);
            const auto shift = mapping.shift();
            parts.push_back({&files[i], paths[i], mapping, shift,
                             shift ? Rect{-(*shift)[0], -(*shift)[1], all[i]->grid.size}
                                   : pixelsUnder(onGrid(bounds[i]), grid.size)});
        }
    }

    /// Puts the part's heights over those in `heights`.
    static void readPart(const Part& part, Rect samples, std::span<float> heights, bool alone) {
        const Rect own = overlapOf(samples, part.samples);
        const auto read = [&](Rect window) {
            std::vector<float> values(static_cast<std::size_t>(window.size.area()));
            part.file->read(window, values);
            return values;
        };
        const auto put = [&](int x, int y, float height) {
            float& place = heights[std::size_t{1} * (y - samples.y) * samples.size.width + x - samples.x];
            place = std::isnan(height) ? place : height;
        };
        if (!part.shift) {
            part.mapping.resample(own, read,
                                  [&](int x, int y, const std::array<float, 4>& around, float across,
                                      float down) { put(x, y, terrain::blendAround(around, across, down)); });
            return;
        }
        const Rect window{own.x + (*part.shift)[0], own.y + (*part.shift)[1], own.size};
        if (alone) {
            part.file->read(window, heights);
            return;
        }
        const std::vector<float> values = read(window);
        for (int y = 0; y < own.size.height; ++y)
            for (int x = 0; x < own.size.width; ++x)
                put(own.x + x, own.y + y, values[std::size_t{1} * y * own.size.width + x]);
    }

    DatasetPool pool;
    std::deque<HeightFile> files;
    std::vector<const GeoFile*> all;
    std::vector<Part> parts;
    GeoGrid grid;
    Spacing spacing;
    std::optional<std::uint64_t> stamp;
};

ElevationSource::ElevationSource(const std::vector<std::string>& paths, const ElevationConfig& config)
    : state_(std::make_unique<State>(paths, config)) {}

ElevationSource::~ElevationSource() = default;

const GeoGrid& ElevationSource::grid() const {
    return state_->grid;
}

Vec3 ElevationSource::toTerrain(Vec3 point) const {
    const std::array<double, 6>& t = grid().transform;
    return {((nearestTurn(grid(), point.x) - t[0]) / t[1] - 0.5) * spacing().east,
            -((point.y - t[3]) / t[5] - 0.5) * spacing().south, point.z};
}

Vec3 ElevationSource::fromTerrain(Vec3 point) const {
    const std::array<double, 6>& t = grid().transform;
    return {t[0] + (point.x / spacing().east + 0.5) * t[1], t[3] + (0.5 - point.y / spacing().south) * t[5],
            point.z};
}

Spacing ElevationSource::spacing() const {
    return state_->spacing;
}

void ElevationSource::read(Rect samples, std::span<float> heights) {
    bool blank = true;
    for (const State::Part& part : state_->parts) {
        const Rect own = overlapOf(samples, part.samples);
        if (own.size.empty())
            continue;
        const bool alone = blank && part.shift && own == samples;
        if (std::exchange(blank, false) && !alone)
            std::ranges::fill(heights, NAN);
        naming(part.name, [&] { State::readPart(part, samples, heights, alone); });
    }
    if (blank)
        std::ranges::fill(heights, NAN);
}

bool ElevationSource::readsRegions() const {
    // Of many files, each is small enough to read from its start.
    return state_->all.size() > 1 || state_->all[0]->readsRegions;
}

int ElevationSource::blockRows() const {
    return state_->all[0]->blockRows;
}

std::optional<HeightSource::Identity> ElevationSource::identity() const {
    return state_->stamp ? std::optional(Identity{nameOfAll(state_->all) + " (heights)", *state_->stamp})
                         : std::nullopt;
}

} // namespace megatex
