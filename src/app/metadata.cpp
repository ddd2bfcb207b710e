#include "app/metadata.hpp"

#include "host/indexer.hpp"

#include <megatex/parallel.hpp>

#include <cmath>

#include <fmt/format.h>
#include <sys/stat.h>

namespace megatex::app {

using table::Column;

namespace {

constexpr std::uint32_t noRow = ~0U;
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// In degrees from red; unknown for a grey.
double hueOf(Pixel color) {
    const double r = channelOf(color, 0);
    const double g = channelOf(color, 1);
    const double b = channelOf(color, 2);
    const double range = std::max({r, g, b}) - std::min({r, g, b});
    if (range == 0)
        return unknown;
    const double sector = r >= g && r >= b ? (g - b) / range
                          : g >= b         ? 2 + (b - r) / range
                                           : 4 + (r - g) / range;
    return std::round(std::fmod(sector + 6, 6) * 600) / 10;
}

double brightnessOf(Pixel color) {
    return std::round(
               (0.2126 * channelOf(color, 0) + 0.7152 * channelOf(color, 1) + 0.0722 * channelOf(color, 2)) /
               0.255) /
           1000;
}

void reportJoin(const table::TextTable& table, const table::Join& join) {
    const auto report = [&](const std::vector<std::uint32_t>& rows, const char* what) {
        if (!rows.empty())
            complain(fmt::format("{}: {} of {} rows {}, such as '{}'", table.name(), rows.size(),
                                 table.rowCount(), what, table.cell(rows[0], table.keyColumn())));
    };
    report(join.unmatched, "name no file");
    report(join.ambiguous, "have a name that several files share (give the relative path)");
    if (join.rows.empty())
        throw std::runtime_error(fmt::format(
            "{}: no row matches a file by its '{}' column; call the column of file names 'filename'",
            table.name(), table.header()[table.keyColumn()]));
    if (join.filesWithoutRow > 0)
        complain(fmt::format("{}: {} of {} files have no row; they are shown with empty cells", table.name(),
                             join.filesWithoutRow, join.starts.size() - 1));
}

} // namespace

Metadata::Metadata(const Options& options, const Session& session)
    : options_(options), session_(session), images_(host::firstIds(collection().count())) {
    for (const std::string& path : options.metadata)
        join(table::TextTable::read(path, options.encoding));
    for (const char* name :
         {"name", "folder", "date", "width", "height", "bytes", "hue", "brightness", "frame", "time"}) {
        const bool ofFilms = name == std::string("frame") || name == std::string("time");
        if (std::ranges::count(names_, name, table::folded) == 0 && (!ofFilms || collection().hasFilms()))
            names_.emplace_back(name);
    }
}

void Metadata::join(table::TextTable table) {
    const table::Join join = table::joinRows(table, collection().files(), options_.inputs);
    reportJoin(table, join);
    std::vector<std::uint32_t> parents;
    std::vector<std::uint32_t> rows;
    for (std::uint32_t item = 0; item < itemCount(); ++item) {
        const std::uint32_t file = collection().fileOf(images_[item]);
        if (join.starts[file] == join.starts[file + 1])
            rows.push_back(noRow);
        rows.insert(rows.end(), join.rows.begin() + join.starts[file],
                    join.rows.begin() + join.starts[file + 1]);
        if (rows.size() > maxImages)
            throw std::runtime_error(fmt::format(
                "{}: its repeated names make more than the limit of {} images", table.name(), maxImages));
        parents.resize(rows.size(), item);
    }
    const auto repeat = [&](std::vector<std::uint32_t>& values) {
        std::vector<std::uint32_t> repeated(parents.size());
        std::ranges::transform(parents, repeated.begin(), [&](std::uint32_t item) { return values[item]; });
        values = std::move(repeated);
    };
    repeat(images_);
    for (Joined& earlier : tables_)
        repeat(earlier.rows);

    for (std::size_t column = 0; column < table.header().size(); ++column) {
        std::string name = table.header()[column];
        // A column with no name, or with one that this table has used, must not hide another.
        if (name.empty() || std::ranges::count(std::span(table.header()).first(column), table::folded(name),
                                               table::folded) > 0)
            name = fmt::format("{}{}", name.empty() ? "column" : name, column + 1);
        const auto index = static_cast<std::size_t>(
            std::ranges::find(names_, table::folded(name), table::folded) - names_.begin());
        if (index == names_.size()) {
            names_.push_back(name);
            sources_.emplace_back();
        }
        sources_[index].emplace_back(tables_.size(), column);
    }
    tables_.push_back({std::move(table), std::move(rows)});
}

std::string_view Metadata::cell(std::size_t tableColumn, std::uint32_t item) const {
    std::string_view text;
    for (const auto& [index, column] : sources_[tableColumn])
        if (const Joined& joined = tables_[index];
            joined.rows[item] != noRow && !joined.table.cell(joined.rows[item], column).empty())
            text = joined.table.cell(joined.rows[item], column);
    return text;
}

std::vector<std::uint32_t> Metadata::unreadOf(std::span<const std::uint32_t> items,
                                              const std::vector<bool>& read) const {
    std::vector<std::uint32_t> images;
    for (const std::uint32_t item : items)
        if (!read[images_[item]])
            images.push_back(images_[item]);
    std::ranges::sort(images);
    images.erase(std::unique(images.begin(), images.end()), images.end());
    return images;
}

void Metadata::readHeaders(std::span<const std::uint32_t> items, const OnProgress& onProgress) {
    facts_.headerRead.resize(collection().count());
    for (auto* values : {&facts_.date, &facts_.width, &facts_.height, &facts_.bytes})
        values->resize(collection().count(), unknown);
    const std::vector<std::uint32_t> images = unreadOf(items, facts_.headerRead);
    constexpr std::size_t batch = 2048;
    for (std::size_t first = 0; first < images.size(); first += batch) {
        onProgress(static_cast<double>(first) / static_cast<double>(images.size()));
        const auto part = std::span(images).subspan(first, std::min(batch, images.size() - first));
        parallelFor(part.size(), [&](std::size_t i) {
            const std::uint32_t image = part[i];
            struct stat status{};
            std::tm local{};
            if (stat(collection().path(image).c_str(), &status) != 0 ||
                localtime_r(&status.st_mtime, &local) == nullptr)
                return;
            facts_.bytes[image] = static_cast<double>(status.st_size);
            facts_.date[image] = static_cast<double>(status.st_mtime + local.tm_gmtoff);
            try {
                const std::unique_ptr<Decoder> decoder = collection().open(image);
                facts_.width[image] = decoder->displayedSize().width;
                facts_.height[image] = decoder->displayedSize().height;
                if (const auto taken = table::parseDate(decoder->dateTaken().substr(0, 19));
                    taken && !decoder->dateTaken().starts_with("0000"))
                    facts_.date[image] = taken->first;
            } catch (const std::exception&) {
                // It is reported when it loads.
                return;
            }
        });
        for (const std::uint32_t image : part)
            facts_.headerRead[image] = true;
    }
}

void Metadata::readColors(std::span<const std::uint32_t> items, const OnProgress& onProgress) {
    facts_.colorRead.resize(collection().count());
    for (auto* values : {&facts_.hue, &facts_.brightness})
        values->resize(collection().count(), unknown);
    const std::vector<std::uint32_t> images = unreadOf(items, facts_.colorRead);
    double done = 0;
    const auto onPages = [&](const LoadedPages& loaded) {
        ++done;
        facts_.colorRead[loaded.load.image] = true;
        if (loaded.pages.size.empty())
            return;
        facts_.hue[loaded.load.image] = hueOf(loaded.pages.averageColor);
        facts_.brightness[loaded.load.image] = brightnessOf(loaded.pages.averageColor);
    };
    if (!images.empty())
        host::indexAll(session_.source(), session_.cache(), images, options_.pageFormat(), onPages,
                       [&] { onProgress(done / static_cast<double>(images.size())); });
}

Column Metadata::builtIn(const std::string& name, std::span<const std::uint32_t> items,
                         const OnProgress& onProgress) {
    const FileList& files = collection().files();
    const auto fileOf = [this, items](std::uint32_t row) { return collection().fileOf(images_[items[row]]); };
    const auto rows = static_cast<std::uint32_t>(items.size());
    if (name == "name")
        return Column::ofText(
            name, rows, [&files, fileOf](std::uint32_t row) { return std::string(files.name(fileOf(row))); });
    if (name == "folder") {
        return Column::ofText(name, rows, [&files, fileOf](std::uint32_t row) {
            const std::string& folder = files.folders()[files.folderOf(fileOf(row))];
            return folder.empty() ? "." : folder.substr(0, std::max<std::size_t>(folder.size() - 1, 1));
        });
    }
    std::vector<double> values(rows, unknown);
    if (name == "frame" || name == "time") {
        for (std::uint32_t row = 0; row < rows; ++row)
            if (const auto frame = collection().frameOf(images_[items[row]]))
                values[row] = name == "frame" ? frame->number : std::round(frame->seconds * 1e6) / 1e6;
        return {name, Column::Kind::number, std::move(values)};
    }
    if (name == "hue" || name == "brightness")
        readColors(items, onProgress);
    else
        readHeaders(items, onProgress);
    const std::map<std::string, const std::vector<double>*> facts{
        {"date", &facts_.date},   {"width", &facts_.width}, {"height", &facts_.height},
        {"bytes", &facts_.bytes}, {"hue", &facts_.hue},     {"brightness", &facts_.brightness}};
    std::ranges::transform(items, values.begin(), [&, &known = *facts.at(name)](std::uint32_t item) {
        return known[images_[item]];
    });
    return {name, name == "date" ? Column::Kind::date : Column::Kind::number, std::move(values)};
}

const Column& Metadata::column(const std::string& name, const OnProgress& onProgress) {
    const auto index = static_cast<std::size_t>(
        std::ranges::find(names_, table::folded(table::trimmed(name)), table::folded) - names_.begin());
    if (index == names_.size())
        throw UsageError(
            fmt::format("there is no column '{}'; there are: {}", name, fmt::join(names_, ", ")));
    if (const auto found = columns_.find(index); found != columns_.end())
        return found->second;
    if (index >= sources_.size())
        return columns_.emplace(index, builtIn(names_[index], everyItem(), onProgress)).first->second;
    const table::TextTable& table = tables_[sources_[index].back().first].table;
    const auto cells = [this, index](std::uint32_t item) { return std::string(cell(index, item)); };
    return columns_.try_emplace(index, names_[index], itemCount(), cells, table.delimiter() == ';')
        .first->second;
}

std::span<const std::uint32_t> Metadata::everyItem() {
    if (everyItem_.empty())
        everyItem_ = host::firstIds(itemCount());
    return everyItem_;
}

std::vector<float> Metadata::aspects(std::span<const std::uint32_t> items, const OnProgress& onProgress) {
    readHeaders(items, onProgress);
    std::vector<float> aspects(items.size());
    std::ranges::transform(items, aspects.begin(), [&](std::uint32_t item) {
        const double aspect = facts_.width[images_[item]] / facts_.height[images_[item]];
        return std::isnan(aspect) ? 1.0F : static_cast<float>(aspect);
    });
    return aspects;
}

std::string Metadata::csv(std::span<const std::uint32_t> items, const OnProgress& onProgress) {
    // The byte-order mark is what makes Excel read UTF-8.
    std::string text = std::ranges::count(names_, "path", table::folded) == 0 ? "\xef\xbb\xbfpath"
                                                                              : "\xef\xbb\xbf"
                                                                                "found at";
    std::vector<Column> builtIns;
    for (std::size_t i = 0; i < names_.size(); ++i) {
        text += ',' + table::csvField(names_[i]);
        if (i >= sources_.size())
            builtIns.push_back(builtIn(names_[i], items, onProgress));
    }
    for (std::uint32_t row = 0; row < items.size(); ++row) {
        text += "\r\n" + table::csvField(collection().path(images_[items[row]]));
        for (std::size_t i = 0; i < sources_.size(); ++i)
            text += ',' + table::csvField(cell(i, items[row]));
        for (const Column& column : builtIns)
            text += ',' + table::csvField(column.text(row));
    }
    return text + "\r\n";
}

} // namespace megatex::app
