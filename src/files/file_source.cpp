#include <megatex/file_source.hpp>

#include <array>
#include <ctime>
#include <filesystem>
#include <unordered_map>

#include <sys/stat.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace megatex {

namespace {

/// Raise this whenever a change to decoding, resizing or encoding changes pages.
constexpr std::int64_t recipeVersion = 2;

/// The largest mips that, compressed, stay within a tenth of the file or 8 KB.
int keepEdgeFor(std::uint64_t fileBytes) {
    int edge = 64;
    while (edge < tileEdge && encodedBytes({2 * edge, 2 * edge}, PageFormat::bc7) * 3 / 2 <= fileBytes / 10)
        edge *= 2;
    return edge;
}

} // namespace

std::optional<FileStamp> stampOf(const std::string& absolutePath, bool exact) {
    struct stat status{};
    if (stat(absolutePath.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    // FAT counts in steps of two seconds, so a second edit within them would leave no trace.
    if (status.st_ctim.tv_nsec == 0 && std::abs(std::time(nullptr) - status.st_ctim.tv_sec) <= 2)
        return std::nullopt;
    const std::array<std::int64_t, 8> facts{
        recipeVersion,         exact ? 1 : 0,         static_cast<std::int64_t>(status.st_ino),
        status.st_size,        status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
        status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return FileStamp{XXH3_64bits_withSeed(absolutePath.data(), absolutePath.size(),
                                          XXH3_64bits(facts.data(), sizeof(facts))),
                     static_cast<std::uint64_t>(status.st_size)};
}

FileSource::FileSource(FileList files, OpenFile openFile, const RasterSourceConfig& config)
    : RasterSource(config), files_(std::move(files)), openFile_(std::move(openFile)), exact_(config.exact) {
    if (config.cache)
        numberFiles(*config.cache);
}

void FileSource::numberFiles(Cache& cache) {
    constexpr std::size_t unseen = ~std::size_t{0};
    folders_.resize(files_.folders().size());
    std::vector<std::size_t> groupOf(folders_.size(), unseen);
    std::vector<Cache::Group> groups;
    std::unordered_map<std::string, std::size_t> groupsByPath;
    for (std::uint32_t file = 0; file < files_.size(); ++file) {
        const std::uint32_t folder = files_.folderOf(file);
        if (groupOf[folder] == unseen) {
            std::error_code error;
            const std::string path = std::filesystem::canonical(files_.folders()[folder] + '.', error);
            folders_[folder].absolutePath = error ? files_.folders()[folder] : path + '/';
            groupOf[folder] = groupsByPath.emplace(path, groups.size()).first->second;
            if (groupOf[folder] == groups.size())
                groups.push_back({path, {}, 0, {}});
        }
        groups[groupOf[folder]].members.push_back(files_.name(file));
    }
    cache.assign(groups);

    std::vector<std::size_t> taken(groups.size());
    indices_.resize(files_.size());
    for (std::uint32_t file = 0; file < files_.size(); ++file) {
        const std::size_t group = groupOf[files_.folderOf(file)];
        folders_[files_.folderOf(file)].group = groups[group].id;
        if (groups[group].id != 0)
            indices_[file] = groups[group].indices[taken[group]++];
    }
}

std::unique_ptr<Decoder> FileSource::open(std::uint32_t image) {
    if (image >= files_.size())
        throw std::out_of_range("the list has no file for this image");
    return openFile_(files_.path(image), exact_);
}

std::optional<CacheKey> FileSource::cacheKey(std::uint32_t image) {
    if (image >= indices_.size())
        return std::nullopt;
    const Folder& folder = folders_[files_.folderOf(image)];
    const auto stamp =
        folder.group != 0 ? stampOf(folder.absolutePath + files_.name(image).data(), exact_) : std::nullopt;
    if (!stamp)
        return std::nullopt;
    // Uncompressed tiles would fill the cache for little gain.
    return CacheKey{folder.group, indices_[image], stamp->hash, keepEdgeFor(stamp->bytes),
                    exact_ ? tileEdge / 2 : tileEdge};
}

} // namespace megatex
