#include "app/commands.hpp"
#include "app/decoding.hpp"
#include "app/output_file.hpp"
#include "app/scene.hpp"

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
        const Size size = collection.open(image)->displayedSize();
        std::string more;
        if (const std::optional<Collection::FilmFrame> frame = collection.frameOf(image))
            more = json ? fmt::format(R"(, "frame": {}, "time": {:.6f})", frame->number, frame->seconds)
                        : fmt::format("\t{}\t{:.3f}", frame->number, frame->seconds);
        return {json ? fmt::format(R"({{"path": {}, "width": {}, "height": {}{}}})", path, size.width,
                                   size.height, more)
                     : fmt::format("{}\t{}x{}{}", path, size.width, size.height, more),
                {}};
    } catch (const std::exception& error) {
        return {json ? fmt::format(R"({{"path": {}, "error": {}}})", path, jsonString(error.what()))
                     : fmt::format("{}\tunreadable", path),
                error.what()};
    }
}

} // namespace

Exit info(const Options& options) {
    constexpr std::size_t batch = 1U << 14U;
    const auto workers = startWorkers();
    Session session(options, *workers);
    const Collection& collection = session.collection();
    Metadata metadata(options, session);
    const Metadata::OnProgress quietly = [](double) {};
    const std::vector<std::uint32_t> items = selectItems(options.query, metadata, quietly);
    if (!options.exportCsv.empty())
        OutputFile::write(options.exportCsv, metadata.csv(items, quietly));
    if (options.json)
        fmt::print("{{\"images\": [\n");
    for (std::size_t first = 0; first < items.size(); first += batch) {
        std::vector<Line> lines(std::min(batch, items.size() - first));
        parallelFor(lines.size(), [&](std::size_t i) {
            lines[i] = describe(collection, metadata.imageOf(items[first + i]), options.json);
        });
        for (std::size_t i = first; const Line& line : lines) {
            if (!line.error.empty())
                session.report(metadata.imageOf(items[i]), line.error, false);
            fmt::print("{}{}\n", line.text, ++i < items.size() && options.json ? "," : "");
        }
    }
    if (options.json)
        fmt::print("]}}\n");
    return session.finish({});
}

} // namespace megatex::app
