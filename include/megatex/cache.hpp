// Pages on disk, in one SQLite file that several processes may share.
#pragma once

#include <megatex/page_source.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace megatex {

/// Every method is thread-safe. A cache never fails a load: what is damaged or missing is a miss, what
/// cannot be written is dropped, and problem() says why.
class Cache {
public:
    static constexpr std::uint64_t defaultLimit = std::uint64_t{16} << 30U;

    /// Creates the folder, private to the user. Past `limit` bytes, the groups used longest ago go first.
    explicit Cache(const std::filesystem::path& folder, std::uint64_t limit = defaultLimit);
    /// Writes what is pending.
    ~Cache();
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;

    /// Images that are stored, listed and evicted together, such as the files of one folder.
    struct Group {
        std::string name;
        std::vector<std::string_view> members;
        /// Filled in by assign(). An id of 0 means that the group cannot be cached.
        std::uint32_t id = 0;
        std::vector<std::uint32_t> indices;
    };

    /// Gives each group and member a number that stays the same from run to run. New members are numbered
    /// in the order given, which is the order in which they are fastest to read.
    void assign(std::span<Group> groups);
    /// The id of a group whose images have no names, such as a film; 0 if it cannot be cached.
    std::uint32_t groupId(std::string name);

    struct Lookup {
        CacheKey key;
        PageRequest request;
        std::optional<Pages> pages;
    };

    /// Fills in `pages` where all that was requested is stored. Neighbours share reads, so sort by key.
    void read(std::span<Lookup> lookups);
    void write(const CacheKey& key, PageFormat format, const Pages& pages);

    /// Anything else that belongs to an image, under a number of the caller's choice. Numbers below 2^33
    /// are the library's.
    std::optional<Bytes> readBlob(const CacheKey& key, std::uint64_t number);
    void writeBlob(const CacheKey& key, std::uint64_t number, std::span<const std::byte> bytes);

    /// Writes are gathered and go to disk about once a second. Returns whether all so far have.
    bool flush();

    struct Usage {
        std::string name;
        std::uint64_t images = 0;
        std::uint64_t bytes = 0;
    };
    std::vector<Usage> list();

    static bool exists(const std::filesystem::path& folder);
    /// Removes the cache's own files from a folder, and returns their size.
    static std::uint64_t clear(const std::filesystem::path& folder);

    /// Why the cache last had to do without its file; empty if it never has.
    std::string problem() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace megatex
