#pragma once

#include "app/session.hpp"
#include "table/column.hpp"
#include "table/join.hpp"

#include <map>

namespace megatex::app {

/// The columns that images are sorted, grouped and filtered by. An item is one appearance of an image:
/// an image that a table lists several times is several items.
class Metadata {
public:
    /// Reads and joins the tables, and says on standard error what did not match.
    Metadata(const Options& options, const Session& session);

    std::uint32_t itemCount() const { return static_cast<std::uint32_t>(images_.size()); }
    std::uint32_t imageOf(std::uint32_t item) const { return images_[item]; }
    const Collection& collection() const { return session_.collection(); }

    /// The tables' columns, then the built-in ones.
    const std::vector<std::string>& columnNames() const { return names_; }
    std::size_t tableColumnCount() const { return sources_.size(); }
    /// Any thread may read these.
    std::string_view cell(std::size_t tableColumn, std::uint32_t item) const;

    /// Called now and then while a built-in column is read from the files, with the share done. It may throw.
    using OnProgress = std::function<void(double)>;

    /// Made on first use, by one thread at a time. Throws UsageError, listing the real names.
    const table::Column& column(const std::string& name, const OnProgress& onProgress);

    /// Width over height; 1 where it cannot be read.
    std::vector<float> aspects(std::span<const std::uint32_t> items, const OnProgress& onProgress);

    /// The items, with a header and every column.
    std::string csv(std::span<const std::uint32_t> items, const OnProgress& onProgress);

private:
    struct Joined {
        table::TextTable table;
        /// By item.
        std::vector<std::uint32_t> rows;
    };
    /// NaN until read.
    struct Facts {
        std::vector<double> date, width, height, bytes, hue, brightness;
        std::vector<bool> headerRead, colorRead;
    };

    std::span<const std::uint32_t> everyItem();
    void join(table::TextTable table);
    void readHeaders(std::span<const std::uint32_t> items, const OnProgress& onProgress);
    void readColors(std::span<const std::uint32_t> items, const OnProgress& onProgress);
    std::vector<std::uint32_t> unreadOf(std::span<const std::uint32_t> items,
                                        const std::vector<bool>& read) const;
    /// Row n is items[n].
    table::Column builtIn(const std::string& name, std::span<const std::uint32_t> items,
                          const OnProgress& onProgress);

    const Options& options_;
    const Session& session_;
    std::vector<std::uint32_t> images_;
    std::vector<std::uint32_t> everyItem_;
    std::vector<Joined> tables_;
    std::vector<std::string> names_;
    /// For each name, the tables that have it and where; the last with a value wins.
    std::vector<std::vector<std::pair<std::size_t, std::size_t>>> sources_;
    std::map<std::size_t, table::Column> columns_;
    Facts facts_;
};

} // namespace megatex::app
