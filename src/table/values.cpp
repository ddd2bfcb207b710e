// Numbers and dates as people write them.
#include "table/column.hpp"

#include "table/text_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include <fmt/format.h>

namespace megatex::table {

namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

std::optional<double> plainNumber(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    // A whole number with more digits than a double holds is an identifier, and must stay distinct.
    if (std::abs(value) >= 0x1p53 && text.find_first_of(".eE") == std::string_view::npos)
        return std::nullopt;
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(value)
               ? std::optional(value)
               : std::nullopt;
}

bool skip(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

struct Field {
    int value = 0;
    std::size_t digits = 0;
};

Field takeField(std::string_view& text) {
    Field field;
    for (; field.digits < 5 && !text.empty() && isDigit(text[0]); ++field.digits, text.remove_prefix(1))
        field.value = 10 * field.value + (text[0] - '0');
    return field;
}

/// The seconds into the day, and the length of the last unit that was written.
std::optional<std::pair<double, double>> parseClock(std::string_view text) {
    Field hours = takeField(text);
    if (hours.digits == 0 || !skip(text, ":"))
        return std::nullopt;
    const Field minutes = takeField(text);
    const bool hasSeconds = skip(text, ":");
    const Field seconds = hasSeconds ? takeField(text) : Field();
    if (skip(text, "."))
        text.remove_prefix(std::min(text.find_first_not_of("0123456789"), text.size()));
    const std::string rest = folded(trimmed(text));
    int zoneMinutes = 0;
    if (std::string_view zone = rest; skip(zone, "+") || skip(zone, "-")) {
        const Field first = takeField(zone);
        zoneMinutes = first.digits == 4 ? first.value / 100 * 60 + first.value % 100
                                        : first.value * 60 + (skip(zone, ":") ? takeField(zone).value : 0);
        zoneMinutes *= rest[0] == '-' ? -1 : 1;
    } else if (rest == "am" || rest == "pm")
        hours.value = hours.value % 12 + (rest == "pm" ? 12 : 0);
    else if (!rest.empty() && rest != "z" && rest != "utc")
        return std::nullopt;
    if (hours.value > 24 || minutes.value > 59 || seconds.value > 60)
        return std::nullopt;
    return std::pair<double, double>(hours.value * 3600 + (minutes.value - zoneMinutes) * 60 + seconds.value,
                                     hasSeconds ? 1 : 60);
}

} // namespace

std::optional<double> parseNumber(std::string_view text, char decimalMark) {
    if (const std::optional<double> plain = decimalMark == '.' ? plainNumber(text) : std::nullopt)
        return plain;
    std::string digits = skip(text, "-") || skip(text, "−") ? "-" : "";
    if (digits.empty())
        skip(text, "+");
    // A mark between thousands must have digits before it and exactly three after.
    const std::array<std::string_view, 6> groupMarks{
        decimalMark == '.' ? "," : ".", " ", "\xc2\xa0", "\xe2\x80\xaf", "'", "’"};
    for (bool fraction = false; !text.empty();) {
        if (std::ranges::any_of(groupMarks, [&](std::string_view mark) { return skip(text, mark); })) {
            if (fraction || digits.empty() || digits == "0" || digits == "-0" || !isDigit(digits.back()) ||
                std::min(text.find_first_not_of("0123456789"), text.size()) != 3)
                return std::nullopt;
            continue;
        }
        fraction = fraction || text[0] == decimalMark;
        digits += text[0] == decimalMark ? '.' : text[0];
        text.remove_prefix(1);
    }
    return plainNumber(digits);
}

std::optional<Date> parseDate(std::string_view text, DayOrder order) {
    using namespace std::chrono;
    std::array<Field, 3> fields{takeField(text)};
    std::size_t count = 1;
    const char separator = text.empty() ? '-' : text[0];
    for (; count < 3 && std::string_view("-/.:").find(separator) != std::string_view::npos &&
           skip(text, {&separator, 1});
         ++count)
        fields[count] = takeField(text);
    if (fields[0].digits != 4 && count == 3 && order != DayOrder::yearFirst)
        fields = {fields[2], fields[order == DayOrder::dayFirst ? 1 : 0],
                  fields[order == DayOrder::dayFirst ? 0 : 1]};
    const year_month_day date{year(fields[0].value), month(count > 1 ? std::min(fields[1].value, 13) : 1),
                              day(count > 2 ? std::min(fields[2].value, 32) : 1)};
    if (fields[0].digits != 4 || !date.ok())
        return std::nullopt;
    const auto secondsOf = [](year_month_day when) {
        return 86400 * static_cast<double>(sys_days(when).time_since_epoch().count());
    };
    if (text.empty())
        return Date{secondsOf(date),
                    count == 3 ? secondsOf(date) + 86400 : secondsOf(date + months(count == 2 ? 1 : 12))};
    const auto clock = count == 3 && (skip(text, "T") || skip(text, " ")) ? parseClock(text) : std::nullopt;
    return clock ? std::optional(
                       Date{secondsOf(date) + clock->first, secondsOf(date) + clock->first + clock->second})
                 : std::nullopt;
}

std::string formatDate(double seconds, bool withTime) {
    using namespace std::chrono;
    const double whole = std::floor(seconds / 86400);
    const year_month_day date{sys_days(days(static_cast<int>(whole)))};
    const auto clock = static_cast<int>(seconds - whole * 86400);
    return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())) +
           (withTime ? fmt::format(" {:02}:{:02}:{:02}", clock / 3600, clock / 60 % 60, clock % 60) : "");
}

} // namespace megatex::table
