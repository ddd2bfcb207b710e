// Finding the pictures among a user's files.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace megatex {

enum class FileKind : std::uint8_t { other, photo, raw, film };

/// By the name's extension, ignoring case.
FileKind kindOfName(std::string_view name);

/// Keys compare, as bytes, in natural order: case is ignored and runs of digits count as numbers.
std::string naturalKey(std::string_view text);

/// Paths in wall order, at a few bytes each beyond their names.
class FileList {
public:
    /// Adds a file whatever its name, or the pictures in and below a folder in natural order of their
    /// relative paths. Hidden files and folders are passed over, and a camera's raw file beside its JPEG.
    /// Throws std::system_error if `path` does not exist or is a folder that cannot be read.
    void add(const std::string& path);

    void erase(std::uint32_t file) { files_.erase(files_.begin() + file); }

    std::uint32_t size() const { return static_cast<std::uint32_t>(files_.size()); }
    /// Starts with the path that was given to add().
    std::string path(std::uint32_t file) const { return folders_[folderOf(file)] + name(file).data(); }
    /// Followed by a NUL.
    std::string_view name(std::uint32_t file) const { return names_.data() + files_[file].name; }
    std::uint32_t folderOf(std::uint32_t file) const { return files_[file].folder; }
    /// Each is empty or ends in a slash.
    std::span<const std::string> folders() const { return folders_; }

    /// Folders below the inputs that could not be read, each with the reason.
    std::span<const std::string> unreadableFolders() const { return unreadable_; }

private:
    struct File {
        std::uint32_t folder;
        std::uint32_t name;
    };
    struct Folder;

    void append(std::uint32_t folder, std::string_view name);
    void append(const Folder& folder);

    std::vector<File> files_;
    std::vector<std::string> folders_;
    std::string names_;
    std::vector<std::string> unreadable_;
};

} // namespace megatex
