#include "stream/catalogue.hpp"

#include "stream/chunk.hpp"

#include <algorithm>
#include <chrono>
#include <unordered_map>

namespace megatex {

namespace {

/// A group's time of use is only rewritten once it is this old, so that most runs write nothing.
constexpr std::int64_t useResolutionSeconds = 600;

/// Finds members in a list of NUL-terminated names, appending those that are new.
class Members {
public:
    explicit Members(std::string_view stored) : stored_(stored), rest_(stored) {}

    std::uint32_t indexOf(std::string_view name) {
        // An unchanged folder matches in order, and needs no map.
        if (!mapped_ && rest_.size() > name.size() && rest_.starts_with(name) && rest_[name.size()] == '\0') {
            rest_.remove_prefix(name.size() + 1);
            return count_++;
        }
        if (!mapped_)
            map();
        const auto found = indices_.find(name);
        if (found != indices_.end())
            return found->second;
        added_.append(name).push_back('\0');
        return count_++;
    }

    const std::string& added() const { return added_; }

private:
    void map() {
        mapped_ = true;
        count_ = 0;
        indices_.reserve(static_cast<std::size_t>(std::ranges::count(stored_, '\0')));
        for (std::size_t begin = 0, end = 0; (end = stored_.find('\0', begin)) != std::string_view::npos;
             begin = end + 1)
            indices_.emplace(stored_.substr(begin, end - begin), count_++);
    }

    std::string_view stored_;
    std::string_view rest_;
    std::string added_;
    std::unordered_map<std::string_view, std::uint32_t> indices_;
    std::uint32_t count_ = 0;
    bool mapped_ = false;
};

std::uint64_t bytesInUse(Database& database) {
    const std::int64_t pages =
        database.number("PRAGMA page_count") - database.number("PRAGMA freelist_count");
    return static_cast<std::uint64_t>(pages * database.number("PRAGMA page_size"));
}

} // namespace

bool numberGroup(Database& database, Cache::Group& group, bool writes) {
    using namespace std::chrono;
    const std::int64_t now = duration_cast<seconds>(system_clock::now().time_since_epoch()).count();
    if (writes)
        database.run("INSERT INTO groups(name, used) SELECT ?1, 0 WHERE NOT EXISTS (SELECT 1 FROM groups "
                     "WHERE name = ?1)",
                     bytesOf(group.name));

    Bytes names;
    std::int64_t used = 0;
    {
        Query row =
            database.query("SELECT id, used, names FROM groups LEFT JOIN members USING(id) WHERE name = ?",
                           bytesOf(group.name));
        if (!row.next())
            return false;
        group.id = static_cast<std::uint32_t>(row.number(0));
        used = row.number(1);
        const ByteView stored = unseal(row.bytes(2), group.id).value_or(ByteView());
        Members members(textOf(stored));
        group.indices.resize(group.members.size());
        std::ranges::transform(group.members, group.indices.begin(),
                               [&](std::string_view name) { return members.indexOf(name); });
        if (!members.added().empty()) {
            appendBytes(names, stored);
            appendBytes(names, bytesOf(members.added()));
        }
    }
    if (!writes)
        return names.empty() && now - used < useResolutionSeconds;
    if (!names.empty()) {
        seal(names, group.id);
        database.run("REPLACE INTO members VALUES(?, ?)", group.id, names);
    }
    database.run("UPDATE groups SET used = ? WHERE id = ?", now, group.id);
    return true;
}

std::vector<Cache::Usage> listGroups(Database& database) {
    std::vector<Cache::Usage> groups;
    for (Query row = database.query("SELECT id, name FROM groups ORDER BY name"); row.next();) {
        const std::int64_t first = ChunkPlace::firstKey(row.number(0));
        const std::int64_t end = ChunkPlace::firstKey(row.number(0) + 1);
        Cache::Usage usage{std::string(textOf(row.bytes(1)))};
        usage.bytes = static_cast<std::uint64_t>(
            database.number("SELECT sum(length(data)) FROM chunks WHERE key >= ? AND key < ?", first, end) +
            database.number("SELECT sum(length(data)) FROM blobs WHERE image >= ? AND image < ?", first,
                            end));
        for (const PageFormat format : {PageFormat::rgba8, PageFormat::bc7}) {
            const CacheKey start{static_cast<std::uint32_t>(row.number(0))};
            std::uint64_t images = 0;
            Query chunk =
                database.query("SELECT key, data FROM chunks WHERE key >= ? AND key < ?",
                               ChunkPlace::of(start, format, 0).key, ChunkPlace::of(start, format, 1).key);
            while (chunk.next())
                for (const Record& record : parseChunk(chunk.bytes(1), chunk.number(0)))
                    images += record.payload.empty() ? 0U : 1U;
            usage.images = std::max(usage.images, images);
        }
        if (usage.bytes > 0)
            groups.push_back(std::move(usage));
    }
    return groups;
}

bool makeRoom(Database& database, std::uint64_t limit, std::uint64_t incoming,
              const std::set<std::uint32_t>& inUse) {
    const auto fits = [&] { return bytesInUse(database) + incoming <= limit; };
    if (fits())
        return true;
    std::vector<std::int64_t> oldestFirst;
    for (Query row = database.query("SELECT id FROM groups ORDER BY used, id"); row.next();)
        if (!inUse.contains(static_cast<std::uint32_t>(row.number(0))))
            oldestFirst.push_back(row.number(0));
    for (auto id = oldestFirst.begin(); id != oldestFirst.end() && !fits(); ++id) {
        const std::int64_t first = ChunkPlace::firstKey(*id);
        const std::int64_t end = ChunkPlace::firstKey(*id + 1);
        database.run("DELETE FROM chunks WHERE key >= ? AND key < ?", first, end);
        database.run("DELETE FROM blobs WHERE image >= ? AND image < ?", first, end);
        database.run("DELETE FROM members WHERE id = ?", *id);
        database.run("DELETE FROM groups WHERE id = ?", *id);
    }
    database.script("PRAGMA incremental_vacuum");
    return fits();
}

} // namespace megatex
