#include "app/console.hpp"
#include "app/options.hpp"

#include <cmath>

#include <fmt/format.h>

namespace megatex::app {

std::string renderCommand(const Options& options) {
    std::string command = "megatex render -o wall.png";
    const auto add = [&](bool applies, const char* name, const std::string& value = {}) {
        if (applies)
            command +=
                value.empty() ? fmt::format(" {}", name) : fmt::format(" {}={}", name, shellWord(value));
    };
    const Query& query = options.query;
    const Size size = options.size.value_or(Size());
    const Window region = options.region.value_or(Window());
    const Pixel background = options.background.value_or(0);
    add(!size.empty(), "--size", fmt::format("{}x{}", size.width, size.height));
    add(options.region.has_value(), "--region",
        fmt::format("{:.12g},{:.12g},{:.12g},{:.12g}", region.x, region.y, region.width, region.height));
    add(options.background.has_value(), "--background",
        fmt::format("#{:02x}{:02x}{:02x}", channelOf(background, 0), channelOf(background, 1),
                    channelOf(background, 2)));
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
    add(options.exact, "--exact");
    add(options.nulSeparated, "-0");
    add(true, "--");
    for (const std::string& input : options.inputs)
        command += fmt::format(" {}", shellWord(input));
    return command;
}

} // namespace megatex::app
