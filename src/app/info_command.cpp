#include "app/commands.hpp"
#include "app/session.hpp"

#include <megatex/parallel.hpp>

#include <fmt/format.h>

namespace megatex::app {

namespace {

struct Line {
    std::string text;
    std::string error;
};

Line describe(const Collection& collection, std::uint32_t image, bool json) {
    const std::string path = json ? jsonString(collection.path(image)) : printable(collection.path(image));
    try {
        const Size size = collection.sizeOf(image);
        return {
            json ? fmt::format(R"({{"path": {}, "width": {}, "height": {}}})", path, size.width, size.height)
                 : fmt::format("{}\t{}x{}", path, size.width, size.height),
            {}};
    } catch (const std::exception& error) {
        return {json ? fmt::format(R"({{"path": {}, "error": {}}})", path, jsonString(error.what()))
                     : fmt::format("{}\tunreadable", path),
                error.what()};
    }
}

} // namespace

Exit info(const Options& options) {
    constexpr std::uint32_t batch = 1U << 14U;
    Session session(options);
    const Collection& collection = session.collection();
    if (options.json)
        fmt::print("{{\"images\": [\n");
    for (std::uint32_t first = 0; first < collection.count(); first += batch) {
        std::vector<Line> lines(std::min(batch, collection.count() - first));
        parallelFor(lines.size(), [&](std::size_t i) {
            lines[i] = describe(collection, first + static_cast<std::uint32_t>(i), options.json);
        });
        for (std::uint32_t image = first; const Line& line : lines) {
            if (!line.error.empty())
                session.report(image, line.error, false);
            fmt::print("{}{}\n", line.text, ++image < collection.count() && options.json ? "," : "");
        }
    }
    if (options.json)
        fmt::print("]}}\n");
    return session.finish({});
}

} // namespace megatex::app
