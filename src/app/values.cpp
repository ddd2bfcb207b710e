#include "app/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string>

namespace megatex::app {

namespace {

void expect(bool holds, const std::string& form) {
    if (!holds)
        throw std::invalid_argument("expected " + form);
}

/// Reads a number off the front, with the spaces around it.
template <typename Number, typename... Base>
bool take(std::string_view& text, Number& value, Base... base) {
    const auto skipSpaces = [&] { text.remove_prefix(std::min(text.find_first_not_of(' '), text.size())); };
    skipSpaces();
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    skipSpaces();
    return error == std::errc();
}

bool skip(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

} // namespace

std::vector<double> parseNumbers(std::string_view text, std::size_t count, const char* form) {
    std::vector<double> numbers(count);
    for (std::size_t i = 0; i < count; ++i)
        expect((i == 0 || skip(text, ",")) && take(text, numbers[i]) && std::isfinite(numbers[i]), form);
    expect(text.empty(), form);
    return numbers;
}

Size parseSize(std::string_view text) {
    Size size;
    const bool read = take(text, size.width) && (skip(text, "x") || skip(text, "X") || skip(text, "×")) &&
                      take(text, size.height);
    expect(read && text.empty() && !size.empty() && size.longest() <= maxImageSide,
           "WIDTHxHEIGHT such as 1920x1080, each from 1 to " + std::to_string(maxImageSide));
    return size;
}

Window parseRegion(std::string_view text) {
    constexpr const char* form = "X,Y,W,H as fractions of the picture, such as 0.5,0,0.25,0.25";
    constexpr double least = 1e-12;
    const std::vector<double> n = parseNumbers(text, 4, form);
    const Window region{n[0], n[1], n[2], n[3]};
    // It may reach past the picture, as a window's view can, but must show some of it.
    expect(region.width >= least && region.height >= least && std::max(region.width, region.height) <= 100 &&
               region.x < 1 && region.y < 1 && region.x + region.width > 0 && region.y + region.height > 0,
           form);
    return region;
}

Pixel parseColor(std::string_view text) {
    skip(text, "#");
    std::string digits(text);
    if (digits.size() == 3)
        digits = {text[0], text[0], text[1], text[1], text[2], text[2]};
    text = digits;
    unsigned value = 0;
    expect(digits.size() == 6 && digits.find(' ') == std::string::npos && take(text, value, 16) &&
               text.empty(),
           "a colour such as '#202020'");
    return makePixel(value >> 16U, value >> 8U & 0xffU, value & 0xffU);
}

std::uint64_t parseBytes(std::string_view text) {
    constexpr const char* form = "an amount such as 256M or 2G";
    double value = 0;
    expect(take(text, value), form);
    std::string unit(text);
    std::ranges::transform(unit, unit.begin(),
                           [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    text = unit;
    for (int power = 1; const char* prefix : {"K", "M", "G", "T"}) {
        if (skip(text, prefix)) {
            value = std::ldexp(value, 10 * power);
            skip(text, "I");
            break;
        }
        ++power;
    }
    skip(text, "B");
    expect(text.empty() && value >= 1 && value < 1e18, form);
    return static_cast<std::uint64_t>(value);
}

} // namespace megatex::app
