#include "table/join.hpp"

#include <megatex/parallel.hpp>

#include <bit>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>

namespace megatex::table {

namespace {

constexpr std::uint32_t noFile = ~0U;
constexpr std::uint32_t severalFiles = noFile - 1;

/// Only a picture's extension is one: an id such as "1923.45" has none.
std::string_view stemOf(std::string_view name) {
    return kindOfName(name) != FileKind::other ? name.substr(0, name.rfind('.')) : name;
}

std::size_t hashOf(std::string_view folder, std::string_view name) {
    return std::hash<std::string>()(folded(stemOf(name))) + 31 * std::hash<std::string>()(folded(folder));
}

/// The last folder of a path that is empty or ends in a slash.
std::string_view lastFolder(std::string_view folders) {
    return folders.size() < 2 ? "" : folders.substr(folders.rfind('/', folders.size() - 2) + 1);
}

/// Files by the hash of their stem, with or without their folder's name, in chains.
class FilesByStem {
public:
    FilesByStem(const FileList& files, bool withFolder)
        : heads_(std::bit_ceil(2 * std::size_t{files.size()} + 1), noFile), next_(files.size()) {
        for (std::uint32_t file = files.size(); file-- > 0;)
            next_[file] = std::exchange(
                heads_[hashOf(withFolder ? lastFolder(files.folders()[files.folderOf(file)]) : "",
                              files.name(file)) %
                       heads_.size()],
                file);
    }

    /// The one file of the chain that passes, or noFile or severalFiles.
    template <typename Test>
    std::uint32_t find(std::size_t hash, Test test) const {
        std::uint32_t found = noFile;
        for (std::uint32_t file = heads_[hash % heads_.size()]; file != noFile && found != severalFiles;
             file = next_[file])
            if (test(file))
                found = found == noFile ? file : severalFiles;
        return found;
    }

private:
    std::vector<std::uint32_t> heads_;
    std::vector<std::uint32_t> next_;
};

class Matcher {
public:
    Matcher(const FileList& files, std::span<const std::string> roots, bool anyFolders)
        : files_(files), byStem_(files, false) {
        // Data sets repeat the same names in thousands of folders, which would make those chains long.
        if (anyFolders)
            byFolder_.emplace(files, true);
        for (const std::string& folder : files.folders()) {
            const auto root = std::ranges::find_if(roots, [&](const std::string& r) {
                return folder.starts_with(r.ends_with('/') ? r : r + '/');
            });
            relative_.push_back(composed(
                root == roots.end() ? folder : folder.substr(root->size() + (root->ends_with('/') ? 0 : 1))));
            whole_.push_back('/' + composed(folder));
        }
    }

    std::uint32_t match(std::string_view cell) const {
        std::string key = composed(cell);
        std::ranges::replace(key, '\\', '/');
        if (key.starts_with("./"))
            key.erase(0, 2);
        const std::string_view name = std::string_view(key).substr(key.rfind('/') + 1);
        const std::string folder = key.substr(0, key.size() - name.size());
        const std::string stem = folded(stemOf(name));
        const auto sameName = [&](std::uint32_t file) {
            return files_.name(file) == name || (!isAscii(name) && composed(files_.name(file)) == name);
        };
        const auto sameStem = [&](std::uint32_t file) { return folded(stemOf(files_.name(file))) == stem; };
        const auto inFolder = [&](std::uint32_t file) { return relative_[files_.folderOf(file)] == folder; };
        // A path from another computer, or from a folder above, shares only its end with ours.
        const auto endsAlike = [&](std::uint32_t file) {
            const std::string& relative = relative_[files_.folderOf(file)];
            return whole_[files_.folderOf(file)].ends_with('/' + folder) ||
                   (!relative.empty() && folder.ends_with('/' + relative));
        };

        const std::size_t hash = hashOf("", name);
        const FilesByStem& near = folder.empty() ? byStem_ : *byFolder_;
        const std::size_t nearHash = folder.empty() ? hash : hashOf(lastFolder(folder), name);
        std::uint32_t file = near.find(nearHash, [&](std::uint32_t f) { return sameName(f) && inFolder(f); });
        if (file == noFile && !folder.empty())
            file = near.find(nearHash, [&](std::uint32_t f) { return sameName(f) && endsAlike(f); });
        if (file == noFile && !folder.empty())
            file = near.find(nearHash, [&](std::uint32_t f) { return sameStem(f) && inFolder(f); });
        if (file == noFile)
            file = byStem_.find(hash, sameName);
        return file == noFile ? byStem_.find(hash, sameStem) : file;
    }

private:
    const FileList& files_;
    FilesByStem byStem_;
    std::optional<FilesByStem> byFolder_;
    std::vector<std::string> relative_;
    std::vector<std::string> whole_;
};

} // namespace

Join joinRows(const TextTable& table, const FileList& files, std::span<const std::string> roots) {
    const std::size_t key = table.keyColumn();
    const std::uint32_t rows = table.rowCount();
    const Matcher matcher(files, roots,
                          std::ranges::any_of(std::views::iota(0U, rows), [&](std::uint32_t row) {
                              return table.cell(row, key).find_first_of("/\\") != std::string_view::npos;
                          }));
    std::vector<std::uint32_t> fileOf(rows);
    parallelFor(
        rows,
        [&](std::size_t row) {
            fileOf[row] = matcher.match(table.cell(static_cast<std::uint32_t>(row), key));
        },
        4096);

    Join join;
    join.starts.resize(files.size() + 1);
    for (std::uint32_t row = 0; row < rows; ++row) {
        if (fileOf[row] < severalFiles)
            ++join.starts[fileOf[row]];
        else
            (fileOf[row] == noFile ? join.unmatched : join.ambiguous).push_back(row);
    }
    join.filesWithoutRow = static_cast<std::uint32_t>(std::ranges::count(join.starts, 0U)) - 1;
    std::partial_sum(join.starts.begin(), join.starts.end(), join.starts.begin());
    join.rows.resize(join.starts.back());
    for (std::uint32_t row = rows; row-- > 0;)
        if (fileOf[row] < severalFiles)
            join.rows[--join.starts[fileOf[row]]] = row;
    return join;
}

} // namespace megatex::table
