// Matching a table's rows to files.
#pragma once

#include "table/text_table.hpp"

#include <megatex/file_list.hpp>

namespace megatex::table {

struct Join {
    /// The rows of file f are rows[starts[f]] up to rows[starts[f + 1]], in the table's order.
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> rows;

    /// Rows that name no file, and rows whose name several files have.
    std::vector<std::uint32_t> unmatched;
    std::vector<std::uint32_t> ambiguous;
    std::uint32_t filesWithoutRow = 0;
};

/// By path relative to one of `roots`, then by unique name, then by unique name without its extension and
/// case.
Join joinRows(const TextTable& table, const FileList& files, std::span<const std::string> roots);

} // namespace megatex::table
