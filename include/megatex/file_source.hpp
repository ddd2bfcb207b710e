// A source for image files.
#pragma once

#include <megatex/file_list.hpp>
#include <megatex/raster_source.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace megatex {

/// Opens a file; `exact` forbids shortcuts that lose quality. openJpeg and openPhoto are such functions.
using OpenFile = std::function<std::unique_ptr<Decoder>(const std::string& path, bool exact)>;

/// What identifies a file's present contents.
struct FileStamp {
    /// Of its path, inode, size and times, and of `exact`.
    std::uint64_t hash = 0;
    std::uint64_t bytes = 0;
};

/// Nothing if the file is gone, or could still change without its times showing it.
std::optional<FileStamp> stampOf(const std::string& absolutePath, bool exact);

/// Image n is file n of the list. With a cache, a file is decoded again only when it has changed.
class FileSource : public RasterSource {
public:
    FileSource(FileList files, OpenFile openFile, const RasterSourceConfig& config = {});

    const FileList& files() const { return files_; }

    std::unique_ptr<Decoder> open(std::uint32_t image) override;
    std::optional<CacheKey> cacheKey(std::uint32_t image) override;

private:
    void numberFiles(Cache& cache);

    struct Folder {
        std::string absolutePath;
        std::uint32_t group = 0;
    };

    FileList files_;
    OpenFile openFile_;
    bool exact_;
    std::vector<Folder> folders_;
    /// Each file's number in its folder's group.
    std::vector<std::uint32_t> indices_;
};

} // namespace megatex
