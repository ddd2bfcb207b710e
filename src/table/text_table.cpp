#include "table/text_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <sstream>

#include <csv.h>
#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>

namespace megatex::table {

namespace {

constexpr std::array keyNames{"filename",  "file",  "path", "filepath", "file_name",
                              "file name", "image", "id",   "name"};

std::string toUtf8(std::string_view bytes, const std::string& encoding) {
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t markLength = 0;
    const std::string start(bytes.substr(0, 8));
    const char* marked = ucnv_detectUnicodeSignature(start.data(), static_cast<std::int32_t>(start.size()),
                                                     &markLength, &status);
    const icu::LocalUConverterPointer from(ucnv_open(marked != nullptr ? marked : encoding.c_str(), &status));
    if (U_FAILURE(status) != 0)
        throw std::runtime_error("no encoding is called " + encoding + "; try windows-1252");
    ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));

    std::string text;
    text.reserve(bytes.size());
    std::array<char, 1U << 16U> piece{};
    std::array<UChar, 1024> pivot{};
    UChar* pivotFrom = pivot.data();
    UChar* pivotTo = pivot.data();
    const char* in = bytes.data() + markLength;
    do {
        status = U_ZERO_ERROR;
        char* out = piece.data();
        ucnv_convertEx(to.getAlias(), from.getAlias(), &out, piece.data() + piece.size(), &in,
                       bytes.data() + bytes.size(), pivot.data(), &pivotFrom, &pivotTo,
                       pivot.data() + pivot.size(), 0, 1, &status);
        text.append(piece.data(), out);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    if (U_FAILURE(status) != 0)
        throw std::runtime_error(fmt::format(
            "line {} is not in the {} encoding; name the right one with --encoding (Excel on Windows: "
            "windows-1252), or save as CSV UTF-8",
            1 + std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')), encoding));
    if (text.find('\0') != std::string::npos)
        throw std::runtime_error(
            "not a text table; save it as CSV, or name its encoding with --encoding (such as UTF-16LE)");
    return text;
}

/// Collects fields into one string, and hands over each row that has any text.
struct RowParser {
    std::string& text;
    std::vector<std::uint32_t>& ends;
    /// Takes the index in `ends` of the row's first field; returns whether to keep the row.
    std::function<bool(std::size_t)> onRow;
    std::size_t rowStart = ends.size();
    std::exception_ptr error;

    void endRow() {
        const bool blank = ends.back() == ends[rowStart - 1];
        if (blank || !onRow(rowStart)) {
            ends.resize(rowStart);
            text.resize(ends.back());
        }
        rowStart = ends.size();
    }

    /// Returns whether the text ended outside quotes.
    bool parse(std::string_view input, char delimiter) {
        csv_parser parser{};
        csv_init(&parser, 0);
        const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
        csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
        csv_set_blk_size(&parser, 1U << 16U);
        const auto field = [](void* bytes, std::size_t size, void* opaque) {
            auto& self = *static_cast<RowParser*>(opaque);
            self.text += trimmed({static_cast<const char*>(bytes), size});
            self.ends.push_back(static_cast<std::uint32_t>(self.text.size()));
        };
        const auto row = [](int, void* opaque) {
            auto& self = *static_cast<RowParser*>(opaque);
            try {
                self.endRow();
            } catch (...) {
                self.error = self.error ? self.error : std::current_exception();
            }
        };
        csv_parse(&parser, input.data(), input.size(), field, row, this);
        csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
        const bool closed = csv_fini(&parser, field, row, this) == 0;
        if (error)
            std::rethrow_exception(error);
        return closed;
    }
};

using Row = std::vector<std::string>;

std::vector<Row> firstRows(std::string_view input, char delimiter) {
    std::string text;
    std::vector<std::uint32_t> ends{0};
    std::vector<Row> rows;
    RowParser{text, ends,
              [&](std::size_t first) {
                  Row& row = rows.emplace_back();
                  for (std::size_t i = first; i < ends.size(); ++i)
                      row.push_back(text.substr(ends[i - 1], ends[i] - ends[i - 1]));
                  return false;
              }}
        .parse(input.substr(0, 1U << 16U), delimiter);
    rows.resize(std::min<std::size_t>(rows.size(), 40));
    return rows;
}

bool isKeyName(const std::string& name) {
    return std::ranges::count(keyNames, folded(name)) > 0;
}

/// Where the header is if the text has this delimiter, and how well that explains the rows.
struct Guess {
    std::size_t headerRow = 0;
    std::tuple<bool, std::size_t, std::size_t> score;
};

Guess guessHeader(const std::vector<Row>& rows) {
    const auto filled = [](const Row& row) {
        return row.size() - static_cast<std::size_t>(std::ranges::count(row, ""));
    };
    std::size_t fullest = 0;
    for (const Row& row : rows)
        fullest = std::max(fullest, filled(row));
    // A title has fewer cells than the table under it.
    const auto isFull = [&](const Row& row) { return filled(row) >= std::min<std::size_t>(fullest, 2); };
    auto header = std::ranges::find_if(
        rows, [&](const Row& row) { return isFull(row) && std::ranges::any_of(row, isKeyName); });
    const bool named = header != rows.end();
    if (!named)
        header = std::ranges::find_if(
            rows, [&](const Row& row) { return filled(row) + 1 >= fullest && isFull(row); });
    if (header == rows.end())
        return {};
    const auto alike =
        std::count_if(header, rows.end(), [&](const Row& row) { return row.size() == header->size(); });
    return {static_cast<std::size_t>(header - rows.begin()),
            {named, header->size() > 1 ? static_cast<std::size_t>(alike) : 0, header->size()}};
}

std::string transformed(std::string_view text, bool fold,
                        const icu::Normalizer2* (*form)(UErrorCode&) = icu::Normalizer2::getNFCInstance) {
    std::string result;
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString wide =
        icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())});
    return form(status)->normalize(fold ? wide.foldCase() : wide, status).toUTF8String(result);
}

} // namespace

bool isAscii(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 128; });
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view noBreakSpace = "\xc2\xa0";
    for (;;) {
        if (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ')
            text.remove_prefix(1);
        else if (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ')
            text.remove_suffix(1);
        else if (text.starts_with(noBreakSpace))
            text.remove_prefix(2);
        else if (text.ends_with(noBreakSpace))
            text.remove_suffix(2);
        else
            return text;
    }
}

std::string composed(std::string_view text) {
    return isAscii(text) ? std::string(text) : transformed(text, false);
}

std::string sortable(std::string_view text) {
    return isAscii(text) ? std::string(text) : transformed(text, true, icu::Normalizer2::getNFDInstance);
}

std::string folded(std::string_view text) {
    if (!isAscii(text))
        return transformed(text, true);
    std::string result(text);
    for (char& c : result)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return result;
}

std::string csvField(std::string_view text) {
    double number = 0;
    const bool isNumber =
        !text.empty() &&
        std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size() &&
        text.back() <= '9';
    const std::string_view start = trimmed(text);
    const bool runs =
        !isNumber && ((!text.empty() && (text[0] == '\t' || text[0] == '\r')) ||
                      (!start.empty() && std::string_view("=+-@").find(start[0]) != std::string_view::npos));
    std::string safe = std::string(runs ? 1 : 0, '\'').append(text);
    if (safe.find_first_of(",;\"\r\n\t") == std::string::npos && start.size() == text.size())
        return safe;
    std::string quoted(csv_write(nullptr, 0, safe.data(), safe.size()), '\0');
    csv_write(quoted.data(), quoted.size(), safe.data(), safe.size());
    return quoted;
}

TextTable::TextTable(std::string name, std::string_view bytes, const std::string& encoding)
    : name_(std::move(name)) {
    try {
        const std::string input = toUtf8(bytes, encoding);
        if (input.size() > maxBytes)
            throw std::runtime_error("the table is past the limit of 2 GiB");
        Guess best;
        for (const char delimiter : {',', '\t', ';', '|'}) {
            if (const Guess guess = guessHeader(firstRows(input, delimiter)); guess.score > best.score) {
                best = guess;
                delimiter_ = delimiter;
            }
        }
        text_.reserve(input.size());
        std::size_t row = 0;
        const auto onRow = [&](std::size_t first) {
            if (row++ <= best.headerRow) {
                header_.clear();
                for (std::size_t i = first; i < ends_.size(); ++i)
                    header_.push_back(
                        composed(std::string_view(text_).substr(ends_[i - 1], ends_[i] - ends_[i - 1])));
                return false;
            }
            const std::size_t end = first + header_.size();
            if (ends_.size() > end && ends_.back() != ends_[end - 1])
                throw std::runtime_error(fmt::format(
                    "row {} has more cells than the header; put quotes around text that holds '{}'", row,
                    delimiter_));
            if (end > maxBytes / 4)
                throw std::runtime_error("the table is past the limit of 500 million cells");
            ends_.resize(end, std::uint32_t{ends_.back()});
            return true;
        };
        if (!RowParser{text_, ends_, onRow}.parse(input, delimiter_))
            throw std::runtime_error(fmt::format("a quote in row {} is never closed", row + 1));
        if (header_.empty())
            throw std::runtime_error("the table is empty");
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(name_ + ": " + error.what());
    }
}

TextTable TextTable::read(const std::string& path, const std::string& encoding) {
    std::ifstream file(path, std::ios::binary);
    if (!file || std::filesystem::is_directory(path))
        throw std::system_error(file ? EISDIR : errno, std::generic_category(), path);
    if (std::error_code error; std::filesystem::file_size(path, error) > maxBytes && !error)
        throw std::runtime_error(path + ": the table is past the limit of 2 GiB");
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return {path, bytes.view(), encoding};
}

std::size_t TextTable::keyColumn() const {
    for (const char* name : keyNames)
        if (const auto found = std::ranges::find(header_, name, folded); found != header_.end())
            return static_cast<std::size_t>(found - header_.begin());
    return 0;
}

} // namespace megatex::table
