// CSV and TSV files as people save them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace megatex::table {

class TextTable {
public:
    /// `name` starts every error message. `encoding` applies to bytes with no byte-order mark.
    TextTable(std::string name, std::string_view bytes, const std::string& encoding = "UTF-8");
    static TextTable read(const std::string& path, const std::string& encoding);

    const std::string& name() const { return name_; }
    const std::vector<std::string>& header() const { return header_; }
    std::uint32_t rowCount() const { return static_cast<std::uint32_t>((ends_.size() - 1) / header_.size()); }
    /// In UTF-8, without the spaces around it.
    std::string_view cell(std::uint32_t row, std::size_t column) const {
        const std::size_t at = row * header_.size() + column;
        return std::string_view(text_).substr(ends_[at], ends_[at + 1] - ends_[at]);
    }

    /// The column that names files: one with a usual name for that, or else the first.
    std::size_t keyColumn() const;
    char delimiter() const { return delimiter_; }

    /// Tables past this size are refused.
    static constexpr std::size_t maxBytes = std::size_t{2} << 30U;

private:
    std::string name_;
    std::vector<std::string> header_;
    std::string text_;
    std::vector<std::uint32_t> ends_{0};
    char delimiter_ = ',';
};

/// Lower case and composed, so that texts which people take for the same compare equal.
std::string folded(std::string_view text);
/// Composed only.
std::string composed(std::string_view text);
/// Decomposed, so that an accented letter sorts beside its base letter.
std::string sortable(std::string_view text);
bool isAscii(std::string_view text);
std::string_view trimmed(std::string_view text);

/// One CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csvField(std::string_view text);

} // namespace megatex::table
