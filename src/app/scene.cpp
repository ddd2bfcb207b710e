#include "app/scene.hpp"

#include "host/indexer.hpp"

#include <cmath>
#include <ranges>

#include <fmt/format.h>

namespace megatex::app {

using table::Column;

namespace {

void applyFilter(const std::string& filter, Metadata& metadata, const Metadata::OnProgress& onProgress,
                 std::vector<std::uint32_t>& items) {
    std::size_t at = filter.find_first_of("=<>");
    if (at == std::string::npos || at == 0)
        throw UsageError("the filter '" + filter +
                         "' is not COLUMN=VALUE, COLUMN>VALUE or COLUMN<VALUE; in a shell, put it in quotes");
    const std::size_t end = at + (at + 1 < filter.size() && filter[at + 1] == '=' ? 2 : 1);
    at -= filter[at] == '=' && filter[at - 1] == '!' ? 1 : 0;
    const std::string relation = filter.substr(at, end - at);
    table::filterRows(
        items, metadata.column(filter.substr(0, at), onProgress)
                   .test(relation == "==" ? "=" : relation, std::string(table::trimmed(filter.substr(end)))));
}

table::SortKey sortKeyOf(std::string_view text, Metadata& metadata, const Metadata::OnProgress& onProgress) {
    const std::string suffix = table::folded(text.substr(std::min(text.rfind(':'), text.size())));
    if (suffix == ":desc" || suffix == ":asc")
        text.remove_suffix(suffix.size());
    return {&metadata.column(std::string(text), onProgress), suffix == ":desc"};
}

/// Runs of items that belong together, and their names.
struct Groups {
    std::vector<std::uint32_t> counts;
    std::vector<std::string> names;

    void add(bool starts, const std::function<std::string()>& name) {
        if (starts || counts.empty()) {
            counts.push_back(0);
            names.push_back(name());
        }
        ++counts.back();
    }
};

constexpr const char* noValue = "(none)";

Groups groupByValue(const Column& column, std::vector<std::uint32_t>& items) {
    // An image with several tags appears under each.
    std::vector<std::uint32_t> owners;
    std::vector<std::string> tags;
    for (const std::uint32_t item : column.hasParts() ? std::span(items) : std::span<std::uint32_t>()) {
        std::vector<std::string> parts = column.parts(item);
        parts.resize(std::max<std::size_t>(parts.size(), 1));
        std::ranges::move(parts, std::back_inserter(tags));
        owners.resize(tags.size(), item);
    }
    if (column.hasParts()) {
        items = host::firstIds(static_cast<std::uint32_t>(tags.size()));
        Groups groups = groupByValue(Column::ofText("", static_cast<std::uint32_t>(tags.size()),
                                                    [&](std::uint32_t row) { return tags[row]; }),
                                     items);
        std::ranges::transform(items, items.begin(), [&](std::uint32_t row) { return owners[row]; });
        return groups;
    }
    // Dates go by the day, and the items of a day keep their order.
    const bool dated = column.kind() == Column::Kind::date;
    std::vector<double> keys = column.keys();
    for (double& key : keys)
        key = dated ? std::floor(key / 86400) * 86400 : key;
    const Column byKey("", Column::Kind::number, std::move(keys));
    table::sortRows(items, std::array{table::SortKey{&byKey}});
    Groups groups;
    double last = 0;
    for (const std::uint32_t item : items) {
        const double key = byKey.keys()[item];
        groups.add(key != last && !(std::isnan(key) && std::isnan(last)), [&] {
            return std::isnan(key) ? noValue : dated ? table::formatDate(key, false) : column.text(item);
        });
        last = key;
    }
    return groups;
}

/// Even steps along an axis of numbers or dates, empty ones included.
Groups groupByRange(const Column& column, std::vector<std::uint32_t>& items) {
    constexpr double mostBars = 32;
    const bool dated = column.kind() == Column::Kind::date;
    std::vector<double> values = column.numbers();
    const auto rangeOf = [&] {
        std::pair range(std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest());
        for (const std::uint32_t item : items)
            range = {std::fmin(range.first, values[item]), std::fmax(range.second, values[item])};
        return range.first <= range.second ? range : std::pair(0.0, 0.0);
    };
    // Dates count in days, months or years, whichever their spread calls for.
    const double days = (rangeOf().second - rangeOf().first) / 86400;
    const int months = !dated || days < 120 ? 0 : days < 1800 ? 1 : 12;
    for (double& value : values) {
        if (dated && !std::isnan(value)) {
            const std::chrono::year_month_day date{
                std::chrono::sys_days(std::chrono::days(static_cast<int>(std::floor(value / 86400))))};
            value = std::floor(months == 0 ? value / 86400
                                           : (12.0 * static_cast<int>(date.year()) +
                                              static_cast<unsigned>(date.month()) - 1) /
                                                 months);
        }
    }
    const auto [least, most] = rangeOf();
    const bool whole = std::ranges::all_of(
        items, [&](std::uint32_t item) { return !(std::floor(values[item]) < values[item]); });
    const double rough =
        std::max(most / mostBars - least / mostBars, whole ? 1 : std::max(std::abs(most) * 1e-9, 1e-300));
    double step = std::pow(10, std::floor(std::log10(rough)));
    step *= rough <= step ? 1 : rough <= 2 * step ? 2 : rough <= 5 * step ? 5 : 10;

    const double first = std::floor(least / step + 1e-9);
    const auto bars = static_cast<std::size_t>(std::floor(most / step + 1e-9) - first) + 1;
    Groups groups{std::vector<std::uint32_t>(bars + 1)};
    for (double& value : values)
        value = std::isnan(value) ? static_cast<double>(bars) : std::floor(value / step + 1e-9) - first;
    for (const std::uint32_t item : items)
        ++groups.counts[static_cast<std::size_t>(values[item])];
    for (std::size_t bar = 0; bar < bars; ++bar) {
        const double start = (first + static_cast<double>(bar)) * step;
        groups.names.push_back(
            dated && months == 0 ? table::formatDate(start * 86400, false)
            : months == 1 ? fmt::format("{:.0f}-{:02.0f}", std::floor(start / 12), std::fmod(start, 12) + 1)
                          : fmt::format("{:.10g}", start));
    }
    groups.names.emplace_back(noValue);
    groups.counts.resize(bars + (groups.counts.back() > 0 ? 1 : 0));
    const Column byBar("", Column::Kind::number, std::move(values));
    table::sortRows(items, std::array{table::SortKey{&byBar}});
    return groups;
}

Frames framesOfGroups(const Query& query, Metadata& metadata, Box box, double aspect,
                      const Metadata::OnProgress& onProgress, Scene& scene) {
    const bool bars = query.layout == Layout::histogram;
    const Column& column = !query.group.empty() ? metadata.column(query.group, onProgress)
                           : bars && !query.sort.empty()
                               ? *sortKeyOf(query.sort[0], metadata, onProgress).column
                               : metadata.column(bars ? "date" : "folder", onProgress);
    const bool ranged = bars && column.kind() != Column::Kind::text;
    const Groups groups = ranged ? groupByRange(column, scene.items) : groupByValue(column, scene.items);
    Frames frames = (bars ? layOutHistogram : layOutGroups)(groups.counts, std::clamp(aspect, 0.5, 2.5), box);
    // Along an axis, a label on every few stacks has the room to be read.
    const std::size_t every = ranged ? divideUp<std::size_t>(frames.labels.size(), 9) : 1;
    for (std::size_t i = 0; i < frames.labels.size(); ++i) {
        Window frame = frames.labels[i];
        const bool last = i + 1 == frames.labels.size();
        frame.width *=
            static_cast<double>(std::min(every, std::max<std::size_t>(frames.labels.size() - 1 - i, 1)));
        if ((i % every == 0 && (every == 1 || i + every < frames.labels.size())) ||
            (last && groups.names[i] == noValue))
            scene.labels.push_back(
                {bars ? groups.names[i] : fmt::format("{} ({})", groups.names[i], groups.counts[i]), frame});
    }
    if (!groups.counts.empty() && groups.names[groups.counts.size() - 1] == noValue)
        scene.notes.push_back(fmt::format("{} images have no {}; they are under {}", groups.counts.back(),
                                          column.name(), noValue));
    return frames;
}

Frames framesOfScatter(const Query& query, Metadata& metadata, Box box,
                       const Metadata::OnProgress& onProgress, Scene& scene) {
    const std::vector<double>& x = metadata.column(query.xy[0], onProgress).numbers();
    const std::vector<double>& y = metadata.column(query.xy[1], onProgress).numbers();
    std::vector<std::array<double, 2>> points(scene.items.size());
    std::ranges::transform(scene.items, points.begin(),
                           [&](std::uint32_t item) { return std::array{x[item], y[item]}; });
    Frames frames = layOutScatter(points, query.snap, box);
    if (!frames.labels.empty()) {
        const auto unplaced =
            std::ranges::count_if(points, [](const auto& point) { return std::isnan(point[0] + point[1]); });
        scene.labels.push_back(
            {fmt::format("no {} or {} ({})", query.xy[0], query.xy[1], unplaced), frames.labels[0]});
        scene.notes.push_back(fmt::format("{} images have no {} or {}; they are underneath", unplaced,
                                          query.xy[0], query.xy[1]));
    }
    return frames;
}

} // namespace

std::vector<std::uint32_t> selectItems(const Query& query, Metadata& metadata,
                                       const Metadata::OnProgress& onProgress) {
    std::vector<std::uint32_t> items = host::firstIds(metadata.itemCount());
    for (const std::string& filter : query.filters)
        applyFilter(filter, metadata, onProgress, items);
    if (!query.search.empty()) {
        table::filterRows(items, [&, wanted = table::folded(query.search)](std::uint32_t item) {
            bool found = table::folded(metadata.collection().path(metadata.imageOf(item))).find(wanted) !=
                         std::string::npos;
            for (std::size_t column = 0; column < metadata.tableColumnCount() && !found; ++column)
                found = table::folded(metadata.cell(column, item)).find(wanted) != std::string::npos;
            return found;
        });
    }
    std::vector<table::SortKey> keys(query.sort.size());
    std::ranges::transform(query.sort, keys.begin(),
                           [&](const std::string& key) { return sortKeyOf(key, metadata, onProgress); });
    table::sortRows(items, keys);
    return items;
}

Scene arrange(const Query& query, Metadata& metadata, Box box, double aspect,
              const Metadata::OnProgress& onProgress) {
    Scene scene;
    scene.items = selectItems(query, metadata, onProgress);
    Frames frames;
    if (query.layout == Layout::rows)
        frames = layOutRows(metadata.aspects(scene.items, onProgress), box);
    else if (query.layout == Layout::groups || query.layout == Layout::histogram)
        frames = framesOfGroups(query, metadata, box, aspect, onProgress, scene);
    else if (query.layout == Layout::scatter)
        frames = framesOfScatter(query, metadata, box, onProgress, scene);

    const auto count = static_cast<std::uint32_t>(scene.items.size());
    std::vector<std::uint32_t> images(count);
    std::ranges::transform(scene.items, images.begin(),
                           [&](std::uint32_t item) { return metadata.imageOf(item); });
    if (std::ranges::equal(images, std::views::iota(0U, count)))
        images = {};
    const bool barcode = query.layout == Layout::barcode;
    const std::uint32_t columns = query.columns > 0 ? query.columns
                                  : barcode         ? std::max(count, 1U)
                                                    : Grid::bestColumns(count, box.width, box.height, aspect);
    const Grid grid{count, columns, box.width, box.height, query.gap, barcode};
    scene.arrangement = frames.images.empty() ? std::make_shared<Arrangement>(grid, std::move(images))
                                              : std::make_shared<Arrangement>(grid, std::move(images),
                                                                              std::move(frames.images));
    return scene;
}

Pixel labelColor(Pixel background) {
    return channelOf(background, 0) + 2 * channelOf(background, 1) + channelOf(background, 2) < 512
               ? makePixel(225, 225, 228)
               : makePixel(30, 30, 32);
}

} // namespace megatex::app
