#include "table/column.hpp"

#include "table/text_table.hpp"

#include <megatex/file_list.hpp>
#include <megatex/parallel.hpp>

#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

namespace megatex::table {

namespace {

constexpr double none = std::numeric_limits<double>::quiet_NaN();

/// How people and programs write "no value" among numbers.
bool meansNothing(const std::string& cell) {
    constexpr std::array words{"",    "-",   "–",    "—",    "?",    "na",   "n/a",    "#n/a",
                               "nan", "inf", "-inf", "null", "none", "n.d.", "unknown"};
    return cell.size() <= 7 && std::ranges::count(words, folded(cell)) > 0;
}

std::string sortKeyOf(const std::string& text) {
    return isAscii(text) ? naturalKey(text) : naturalKey(sortable(text));
}

bool differ(const std::vector<double>& a, const std::vector<double>& b, std::uint32_t& row) {
    row = static_cast<std::uint32_t>(
        std::ranges::mismatch(a, b, [](double x, double y) { return x == y || std::isnan(x); }).in1 -
        a.begin());
    return row < a.size();
}

} // namespace

template <typename Parse>
bool Column::readAll(Parse parse) {
    std::vector<double> values;
    values.reserve(rows_);
    for (std::uint32_t row = 0; row < rows_; ++row) {
        const std::string cell = cells_(row);
        const std::optional<double> value = parse(cell);
        values.push_back(value.value_or(none));
        if (!value && !meansNothing(cell)) {
            example_ = example_.empty() ? cell : example_;
            return false;
        }
    }
    values_ = std::move(values);
    return true;
}

void Column::readNumbersOrDates(bool decimalCommas) {
    bool marked = false;
    const auto numbersWith = [&](char mark) {
        return readAll([&](const std::string& cell) {
            marked = marked || cell.find(decimalCommas ? '.' : ',') != std::string::npos;
            return parseNumber(cell, mark);
        });
    };
    const auto datesIn = [&](DayOrder order) {
        return readAll([&](const std::string& cell) {
            const std::optional<Date> date = parseDate(cell, order);
            return date ? std::optional(date->first) : std::nullopt;
        });
    };
    std::uint32_t row = 0;
    if (numbersWith(decimalCommas ? ',' : '.')) {
        kind_ = Kind::number;
        // Only a mark that was taken for thousands can have been meant otherwise.
        if (const std::vector<double> first = marked ? values_ : std::vector<double>();
            marked && numbersWith(decimalCommas ? '.' : ',') && differ(first, values_, row))
            throw std::runtime_error(fmt::format("in column '{}', '{}' could be {} or {}; write numbers with "
                                                 "a decimal point and no thousands mark",
                                                 name_, cells_(row), first[row], values_[row]));
    } else if (numbersWith(decimalCommas ? '.' : ',')) {
        kind_ = Kind::number;
    } else if (datesIn(DayOrder::dayFirst)) {
        kind_ = Kind::date;
        // With points between its parts, a date starts with the day everywhere.
        if (std::vector<double> first = values_;
            datesIn(DayOrder::monthFirst) && differ(first, values_, row) && cells_(row).find('.') > 2)
            throw std::runtime_error(fmt::format(
                "in column '{}', '{}' could have the day or the month first; write dates as YYYY-MM-DD",
                name_, cells_(row)));
        else
            values_ = std::move(first);
    } else if (datesIn(DayOrder::monthFirst)) {
        kind_ = Kind::date;
    }
}

Column::Column(std::string name, std::uint32_t rows, Cells cells, bool decimalCommas)
    : name_(std::move(name)), rows_(rows), cells_(std::move(cells)) {
    separators_ = folded(name_) == "tags" ? "|" : folded(name_) == "keywords" ? ",|" : "";
    if (separators_.empty())
        readNumbersOrDates(decimalCommas);
}

Column::Column(std::string name, Kind kind, std::vector<double> values)
    : name_(std::move(name)), rows_(static_cast<std::uint32_t>(values.size())), kind_(kind),
      values_(std::move(values)) {}

Column Column::ofText(std::string name, std::uint32_t rows, Cells cells) {
    Column column(std::move(name), Kind::text, {});
    column.rows_ = rows;
    column.cells_ = std::move(cells);
    column.example_ = rows > 0 ? column.cells_(0) : "";
    return column;
}

std::string Column::text(std::uint32_t row) const {
    if (cells_)
        return cells_(row);
    return std::isnan(values_[row]) ? ""
           : kind_ == Kind::date    ? formatDate(values_[row])
                                    : fmt::format("{:.15g}", values_[row]);
}

const std::vector<double>& Column::keys() const {
    if (kind_ != Kind::text || values_.size() == rows_)
        return values_;
    std::vector<std::string> keys(rows_);
    parallelFor(
        rows_, [&](std::size_t row) { keys[row] = sortKeyOf(cells_(static_cast<std::uint32_t>(row))); },
        4096);
    // Most comparisons end within the first bytes that differ at all, and those travel with the row.
    std::optional<std::string_view> shared;
    for (const std::string& key : keys)
        if (!key.empty())
            shared = shared
                         ? shared->substr(0, static_cast<std::size_t>(
                                                 std::ranges::mismatch(*shared, key).in1 - shared->begin()))
                         : key;
    struct Ranked {
        std::uint64_t start;
        std::uint32_t row;
        /// Whether `start` is all of the key.
        bool whole;
    };
    std::vector<Ranked> ranked;
    ranked.reserve(rows_);
    for (std::uint32_t row = 0; row < rows_; ++row) {
        if (keys[row].empty())
            continue;
        const std::string_view rest = std::string_view(keys[row]).substr(shared->size());
        std::uint64_t start = 0;
        for (std::size_t i = 0; i < sizeof(start); ++i)
            start = start << 8U | (i < rest.size() ? static_cast<unsigned char>(rest[i]) : 0U);
        ranked.push_back({start, row, rest.size() < sizeof(start) && !rest.ends_with('\0')});
    }
    const auto before = [&](const Ranked& a, const Ranked& b) {
        return a.start != b.start ? a.start < b.start : !(a.whole && b.whole) && keys[a.row] < keys[b.row];
    };
    parallelSort(ranked, before);
    values_.assign(rows_, none);
    double rank = 0;
    for (std::size_t i = 0; i < ranked.size(); ++i)
        values_[ranked[i].row] = rank += i > 0 && before(ranked[i - 1], ranked[i]) ? 1 : 0;
    return values_;
}

const std::vector<double>& Column::numbers() const {
    if (kind_ == Kind::text)
        throw std::runtime_error(
            fmt::format("column '{}' must hold numbers or dates, but has '{}'", name_, example_));
    return values_;
}

std::vector<std::string> Column::parts(std::uint32_t row) const {
    const std::string cell = text(row);
    std::vector<std::string> found;
    for (std::size_t begin = 0; begin < cell.size();) {
        const std::size_t end = std::min(cell.find_first_of(separators_, begin), cell.size());
        if (const std::string_view part = trimmed(std::string_view(cell).substr(begin, end - begin));
            !part.empty())
            found.emplace_back(part);
        begin = end + 1;
    }
    return found;
}

std::function<bool(std::uint32_t)> Column::test(std::string_view relation, const std::string& value) const {
    const bool below = relation[0] == '<' || relation == "!=";
    const bool equal = relation.back() == '=' && relation != "!=";
    const bool above = relation[0] == '>' || relation == "!=";
    if (below == above && (kind_ == Kind::text || value.empty())) {
        return [this, equal, wanted = folded(value)](std::uint32_t row) {
            if (kind_ != Kind::text)
                return std::isnan(values_[row]) == equal;
            return (folded(text(row)) == wanted ||
                    (hasParts() && std::ranges::count(parts(row), wanted, folded) > 0)) == equal;
        };
    }
    if (kind_ == Kind::text) {
        // "c. 1890" among years must not quietly turn a comparison of numbers into one of text.
        if (parseNumber(value))
            numbers();
        return [=, this, wanted = sortKeyOf(value)](std::uint32_t row) {
            const std::string key = sortKeyOf(text(row));
            return !key.empty() && (key < wanted ? below : key == wanted ? equal : above);
        };
    }
    std::optional<Date> span = kind_ == Kind::date ? parseDate(value) : std::nullopt;
    if (const std::optional<double> number =
            parseNumber(value, value.find('.') == std::string::npos && !parseNumber(value) ? ',' : '.');
        number && kind_ == Kind::number)
        span = {*number, std::nextafter(*number, std::numeric_limits<double>::infinity())};
    if (!span)
        throw std::runtime_error(fmt::format("column '{}' holds {}, and '{}' is not one", name_,
                                             kind_ == Kind::date ? "dates such as 2024-03-31" : "numbers",
                                             value));
    return [=, this, span = *span](std::uint32_t row) {
        const double cell = values_[row];
        return std::isnan(cell)    ? below && above
               : cell < span.first ? below
               : cell < span.end   ? equal
                                   : above;
    };
}

void filterRows(std::vector<std::uint32_t>& rows, const std::function<bool(std::uint32_t)>& test) {
    constexpr std::uint32_t dropped = ~0U;
    parallelFor(rows.size(), [&](std::size_t i) { rows[i] = test(rows[i]) ? rows[i] : dropped; }, 8192);
    std::erase(rows, dropped);
}

void sortRows(std::vector<std::uint32_t>& rows, std::span<const SortKey> keys) {
    struct Keyed {
        double key;
        std::uint32_t place;
        std::uint32_t row;
    };
    std::vector<Keyed> keyed(keys.empty() ? 0 : rows.size());
    for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
        const std::vector<double>& values = key->column->keys();
        for (std::uint32_t i = 0; i < rows.size(); ++i) {
            const double value = values[rows[i]];
            keyed[i] = {std::isnan(value) ? std::numeric_limits<double>::infinity()
                        : key->descending ? -value
                                          : value,
                        i, rows[i]};
        }
        parallelSort(keyed, [](const Keyed& a, const Keyed& b) {
            return a.key < b.key || (a.key == b.key && a.place < b.place);
        });
        std::ranges::transform(keyed, rows.begin(), &Keyed::row);
    }
}

} // namespace megatex::table
