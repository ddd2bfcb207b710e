#include "app/console.hpp"
#include "app/options.hpp"

#include <cmath>

#include <fmt/format.h>

namespace megatex::app {

namespace {

/// A command with the options that all pictures share. Calling it adds another, if that applies.
class CommandText {
public:
    CommandText(const char* start, const Options& options) : text_(start), options_(options) {
        const Size size = options.size.value_or(Size());
        const Pixel background = options.background.value_or(0);
        (*this)(!size.empty(), "--size", fmt::format("{}x{}", size.width, size.height));
        (*this)(options.background.has_value(), "--background",
                fmt::format("#{:02x}{:02x}{:02x}", channelOf(background, 0), channelOf(background, 1),
                            channelOf(background, 2)));
        (*this)(options.exact, "--exact");
    }

    void operator()(bool applies, const char* name, const std::string& value = {}) {
        if (applies)
            text_ += value.empty() ? fmt::format(" {}", name) : fmt::format(" {}={}", name, shellWord(value));
    }

    std::string withInputs() const {
        std::string command = text_ + " --";
        for (const std::string& input : options_.inputs)
            command += fmt::format(" {}", shellWord(input));
        return command;
    }

private:
    std::string text_;
    const Options& options_;
};

std::string numbers(std::initializer_list<double> values) {
    return fmt::format("{:.12g}", fmt::join(values, ","));
}

} // namespace

std::string renderCommand(const Options& options) {
    CommandText add("megatex render -o wall.png", options);
    const Query& query = options.query;
    const Window region = options.region.value_or(Window());
    add(options.region.has_value(), "--region", numbers({region.x, region.y, region.width, region.height}));
    for (const std::string& table : options.metadata)
        add(true, "--metadata", table);
    add(options.encoding != Options().encoding, "--encoding", options.encoding);
    add(query.layout != Layout::grid, "--layout", layoutNames[static_cast<std::size_t>(query.layout)]);
    add(query.columns > 0, "--columns", std::to_string(query.columns));
    add(query.gap.has_value(), "--gap", fmt::format("{}", query.gap.value_or(0)));
    add(!query.sort.empty(), "--sort", fmt::format("{}", fmt::join(query.sort, ",")));
    for (const std::string& filter : query.filters)
        add(true, "--filter", filter);
    add(!query.search.empty(), "--search", query.search);
    add(!query.group.empty() && (query.layout == Layout::groups || query.layout == Layout::histogram),
        "--group", query.group);
    add(query.layout == Layout::scatter, "--xy", query.xy[0] + "," + query.xy[1]);
    add(query.layout == Layout::scatter && query.snap, "--snap");
    add(options.frames.every > 1, "--every", std::to_string(options.frames.every));
    add(std::isfinite(options.frames.from), "--from", fmt::format("{:.6f}", options.frames.from));
    add(std::isfinite(options.frames.to), "--to", fmt::format("{:.6f}", options.frames.to));
    add(options.nulSeparated, "-0");
    return add.withInputs();
}

std::string terrainCommand(const Options& options) {
    CommandText add("megatex terrain -o view.png", options);
    const TerrainOptions& terrain = options.terrain;
    const TerrainView& view = terrain.view;
    add(view.topDown, "--top-down");
    for (const auto& [name, point] : {std::pair("--eye", terrain.eye), {"--target", terrain.target}})
        if (point && !view.topDown)
            add(true, name, numbers({point->x, point->y, point->z}));
    add(view.fov != TerrainView().fov, "--fov", numbers({view.fov}));
    add(view.exaggeration != 1, "--exaggeration", numbers({view.exaggeration}));
    add(view.sun != Sun(), "--sun", numbers({view.sun.azimuth, view.sun.elevation}));
    for (const std::string& file : terrain.imagery)
        add(true, "--imagery", file);
    add(!terrain.bands.empty(), "--bands", fmt::format("{}", fmt::join(terrain.bands, ",")));
    const ElevationConfig& config = terrain.elevation;
    const std::array range = config.range.value_or(std::array<double, 2>());
    const Size samples = config.samples.value_or(Size());
    add(config.range.has_value(), "--range", numbers({range[0], range[1]}));
    add(config.samples.has_value(), "--samples", fmt::format("{}x{}", samples.width, samples.height));
    add(config.spacing.has_value(), "--spacing", numbers({config.spacing.value_or(0)}));
    add(config.rgb != RgbHeights::none, "--rgb", rgbNames[static_cast<std::size_t>(config.rgb)]);
    add(config.unit.has_value(), "--unit", numbers({config.unit.value_or(0)}));
    add(!config.crs.empty(), "--crs", config.crs);
    return add.withInputs();
}

} // namespace megatex::app
