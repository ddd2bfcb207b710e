// A column's cells as the numbers, dates or text that they spell.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace megatex::table {

/// Seconds since 1970 in UTC if a zone is written, and otherwise on the clock as written.
struct Date {
    double first = 0;
    /// The end of the year, month, day, minute or second that was written.
    double end = 0;
};
enum class DayOrder : std::uint8_t { yearFirst, dayFirst, monthFirst };
std::optional<Date> parseDate(std::string_view text, DayOrder order = DayOrder::yearFirst);
std::string formatDate(double seconds, bool withTime = true);

std::optional<double> parseNumber(std::string_view text, char decimalMark = '.');

class Column {
public:
    enum class Kind : std::uint8_t { number, date, text };
    using Cells = std::function<std::string(std::uint32_t row)>;

    /// Works out the kind from all the cells. Throws, naming a cell, if they can be read in two ways.
    /// `decimalCommas` settles 1,234 as a fraction.
    Column(std::string name, std::uint32_t rows, Cells cells, bool decimalCommas = false);
    static Column ofText(std::string name, std::uint32_t rows, Cells cells);
    /// NaN is an empty cell.
    Column(std::string name, Kind kind, std::vector<double> values);

    const std::string& name() const { return name_; }
    Kind kind() const { return kind_; }
    std::string text(std::uint32_t row) const;

    /// What rows sort by: the number, the date, or the text's rank in natural order. NaN if the cell is
    /// empty.
    const std::vector<double>& keys() const;
    /// Throws, naming a cell, if the column is text.
    const std::vector<double>& numbers() const;

    /// The tags of a `tags` or `keywords` cell; otherwise the cell itself.
    std::vector<std::string> parts(std::uint32_t row) const;
    bool hasParts() const { return !separators_.empty(); }

    /// A test of rows against a value; `relation` is one of = != < <= > >=. Throws if the value is of another
    /// kind.
    std::function<bool(std::uint32_t)> test(std::string_view relation, const std::string& value) const;

private:
    template <typename Parse>
    bool readAll(Parse parse);
    void readNumbersOrDates(bool decimalCommas);

    std::string name_;
    std::uint32_t rows_;
    Cells cells_;
    Kind kind_ = Kind::text;
    std::string separators_;
    /// A cell that is no number.
    std::string example_;
    mutable std::vector<double> values_;
};

/// Keeps the rows that pass, testing them on all cores.
void filterRows(std::vector<std::uint32_t>& rows, const std::function<bool(std::uint32_t)>& test);

struct SortKey {
    const Column* column;
    bool descending = false;
};

/// Stable, with empty cells last in both directions.
void sortRows(std::vector<std::uint32_t>& rows, std::span<const SortKey> keys);

} // namespace megatex::table
