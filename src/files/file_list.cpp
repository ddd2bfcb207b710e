#include <megatex/file_list.hpp>

#include "layout/text.hpp"

#include <megatex/file_format.hpp>
#include <megatex/parallel.hpp>

#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <system_error>
#include <unordered_set>

#include <dirent.h>
#include <sys/stat.h>

namespace megatex {

namespace {

struct Item {
    std::string key;
    /// A folder's ends in a slash, which makes the order that of whole relative paths.
    std::string name;
    FileKind kind = FileKind::other;
};

std::string stemKey(const Item& item) {
    return naturalKey(std::string_view(item.name).substr(0, item.name.rfind('.')));
}

void dropPairedRaws(std::vector<Item>& items) {
    if (std::ranges::find(items, FileKind::raw, &Item::kind) == items.end())
        return;
    std::unordered_set<std::string> stems;
    for (const Item& item : items)
        if (item.key.ends_with(".jpg") || item.key.ends_with(".jpeg") || item.key.ends_with(".heic") ||
            item.key.ends_with(".hif"))
            stems.insert(stemKey(item));
    std::erase_if(
        items, [&](const Item& item) { return item.kind == FileKind::raw && stems.contains(stemKey(item)); });
}

bool looksLikeImage(const std::string& path) {
    try {
        const FileFormat format = formatOfFile(path);
        return format != FileFormat::unknown && format != FileFormat::empty;
    } catch (const std::system_error&) {
        return false;
    }
}

/// TypeScript sources share an extension with transport streams, whose packets start with a G.
bool isFilm(const std::string& path) {
    if (!path.ends_with(".ts") && !path.ends_with(".mts"))
        return true;
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    std::array<char, 197> start{};
    return !file || (std::fread(start.data(), start.size(), 1, file.get()) == 1 &&
                     ((start[0] == 'G' && start[188] == 'G') || (start[4] == 'G' && start[196] == 'G')));
}

} // namespace

struct FileList::Folder {
    std::string path;
    const Folder* parent = nullptr;
    std::pair<dev_t, ino_t> identity;
    int error = 0;
    /// The names in order, each followed by a NUL.
    std::string names;
    std::vector<Folder> children;

    bool isOwnAncestor() const {
        for (const Folder* above = parent; above != nullptr; above = above->parent)
            if (above->identity == identity)
                return true;
        return false;
    }

    std::optional<Item> itemOf(DIR* directory, const dirent& entry) const {
        const std::string_view name = entry.d_name;
        if (name.starts_with('.') || name == "@eaDir")
            return std::nullopt;
        bool folder = entry.d_type == DT_DIR;
        bool file = entry.d_type == DT_REG;
        FileKind kind = kindOfName(name);
        if (entry.d_type == DT_LNK || entry.d_type == DT_UNKNOWN) {
            struct stat status{};
            // A broken link with a picture's name keeps its place, and is reported.
            file = fstatat(dirfd(directory), entry.d_name, &status, 0) != 0 ? errno != ELOOP
                                                                            : S_ISREG(status.st_mode);
            folder = S_ISDIR(status.st_mode);
        }
        if (file && name.find('.') == std::string_view::npos && looksLikeImage(path + entry.d_name))
            kind = FileKind::photo;
        if (!folder &&
            (!file || kind == FileKind::other || (kind == FileKind::film && !isFilm(path + entry.d_name))))
            return std::nullopt;
        std::string full = std::string(name) + (folder ? "/" : "");
        return Item{naturalKey(full), std::move(full), folder ? FileKind::other : kind};
    }

    void read() {
        const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
        struct stat status{};
        if (!directory || fstat(dirfd(directory.get()), &status) != 0) {
            error = errno;
            return;
        }
        identity = {status.st_dev, status.st_ino};
        if (isOwnAncestor())
            return;
        std::vector<Item> items;
        while (const dirent* entry = readdir(directory.get()))
            if (std::optional<Item> item = itemOf(directory.get(), *entry))
                items.push_back(std::move(*item));
        dropPairedRaws(items);
        parallelSort(items, [](const Item& a, const Item& b) {
            return std::tie(a.key, a.name) < std::tie(b.key, b.name);
        });
        for (const Item& item : items) {
            names.append(item.name).push_back('\0');
            if (item.name.ends_with('/'))
                children.push_back({path + item.name, this, {}, 0, {}, {}});
        }
    }
};

void FileList::add(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0)
        throw std::system_error(errno, std::generic_category(), path);
    if (!S_ISDIR(status.st_mode)) {
        const std::size_t nameStart = path.rfind('/') + 1;
        if (folders_.empty() || folders_.back() != std::string_view(path).substr(0, nameStart))
            folders_.push_back(path.substr(0, nameStart));
        append(static_cast<std::uint32_t>(folders_.size() - 1), std::string_view(path).substr(nameStart));
        return;
    }
    Folder root;
    root.path = path.ends_with('/') ? path : path + '/';
    for (std::vector<Folder*> depth{&root}; !depth.empty();) {
        parallelFor(depth.size(), [&](std::size_t i) { depth[i]->read(); });
        std::vector<Folder*> deeper;
        for (Folder* folder : depth)
            for (Folder& child : folder->children)
                deeper.push_back(&child);
        depth = std::move(deeper);
    }
    if (root.error != 0)
        throw std::system_error(root.error, std::generic_category(), path);
    append(root);
}

void FileList::append(std::uint32_t folder, std::string_view name) {
    if (files_.size() >= maxImages || names_.size() >= std::numeric_limits<std::uint32_t>::max())
        throw std::length_error(text("more than the limit of ", maxImages, " images; name fewer folders"));
    files_.push_back({folder, static_cast<std::uint32_t>(names_.size())});
    names_.append(name).push_back('\0');
}

void FileList::append(const Folder& folder) {
    if (folder.error != 0)
        unreadable_.push_back(folder.path + ": " + std::generic_category().message(folder.error));
    const auto index = static_cast<std::uint32_t>(folders_.size());
    folders_.push_back(folder.path);
    auto child = folder.children.begin();
    for (std::size_t at = 0; at < folder.names.size();) {
        const std::string_view name = folder.names.data() + at;
        at += name.size() + 1;
        if (name.ends_with('/'))
            append(*child++);
        else
            append(index, name);
    }
}

} // namespace megatex
