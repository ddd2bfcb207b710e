#include <megatex/cache.hpp>

#include "stream/cache_file.hpp"
#include "stream/catalogue.hpp"
#include "stream/chunk.hpp"

#include <array>
#include <chrono>
#include <map>
#include <shared_mutex>
#include <utility>

namespace megatex {

namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t flushBytes = 4U << 20U;
constexpr auto flushInterval = std::chrono::seconds(1);

/// What tier 0 starts with.
struct Header {
    Size size;
    Pixel averageColor = 0;
};

struct Stamped {
    std::uint64_t stamp = 0;
    Bytes payload;
};

/// Writes that have not reached the file.
struct Batch {
    /// By row and slot.
    std::map<std::pair<std::int64_t, std::uint16_t>, Stamped> records;
    /// Sealed, by image and number.
    std::map<std::pair<std::int64_t, std::uint64_t>, Bytes> blobs;
    std::size_t bytes = 0;
};

std::uint64_t blobSeed(const CacheKey& key, std::uint64_t number) {
    return key.stamp + number;
}

void store(Database& database, const Batch& batch) {
    for (auto it = batch.records.begin(); it != batch.records.end();) {
        const std::int64_t key = it->first.first;
        Bytes chunk;
        {
            Query row = database.query("SELECT data FROM chunks WHERE key = ?", key);
            std::vector<Record> records = parseChunk(row.next() ? row.bytes(0) : ByteView(), key);
            for (; it != batch.records.end() && it->first.first == key; ++it) {
                records.resize(std::max<std::size_t>(records.size(), it->first.second + 1U));
                records[it->first.second] = {it->second.stamp, it->second.payload};
            }
            chunk = buildChunk(records, key);
        }
        database.run("REPLACE INTO chunks VALUES(?, ?)", key, chunk);
    }
    for (const auto& [place, bytes] : batch.blobs)
        database.run("REPLACE INTO blobs VALUES(?, ?, ?)", place.first,
                     static_cast<std::int64_t>(place.second), bytes);
}

/// Puts an image's pages together from its tiers. `find(tier)` gives a payload, or nothing.
template <typename Find>
std::optional<Pages> assemble(const PageRequest& request, Find find) {
    ByteView base = find(0);
    Header header;
    if (!take(base, header) || header.size.empty() || header.size.longest() > maxImageSide)
        return std::nullopt;
    Pages pages;
    pages.size = header.size;
    pages.averageColor = header.averageColor;
    pages.mips = request.mipsFor(header.size);
    const int baseMip = mipFitting(header.size, {4, 4});
    pages.bytes.reserve(base.size() +
                        encodedBytes(mipSize(header.size, pages.mips.finest), request.format) * 3 / 2);
    int mip = pages.mips.coarsest;
    if (mip >= baseMip) {
        appendBytes(pages.bytes, base);
        // A ladder that is longer than the image repeats its last mip.
        const std::size_t texel = encodedBytes({1, 1}, request.format);
        for (int extra = lastMip(header.size); extra < mip && base.size() >= texel; ++extra)
            pages.bytes.insert(pages.bytes.begin(), base.begin(),
                               base.begin() + static_cast<std::ptrdiff_t>(texel));
        pages.mips = {std::min(pages.mips.finest, baseMip), std::max(mip, lastMip(header.size))};
        mip = baseMip - 1;
    }
    for (; mip >= pages.mips.finest; --mip) {
        const ByteView page = find(tierOf(mipSize(header.size, mip)));
        if (page.empty())
            return std::nullopt;
        appendBytes(pages.bytes, page);
    }
    return pages.satisfies(request) ? std::optional(std::move(pages)) : std::nullopt;
}

} // namespace

struct Cache::State {
    State(const std::filesystem::path& folder, std::uint64_t maxBytes) : file(folder), limit(maxBytes) {}

    CacheFile file;
    std::uint64_t limit;

    /// Guards the batches and `lastFlush`. `writing` only changes while `flushing` is held too.
    std::shared_mutex mutex;
    Batch gathering;
    Batch writing;
    Clock::time_point lastFlush = Clock::now();

    std::mutex flushing;
    std::set<std::uint32_t> inUse;
    bool nothingDropped = true;

    void flushLocked() {
        {
            const std::scoped_lock lock(mutex);
            writing = std::exchange(gathering, {});
            lastFlush = Clock::now();
        }
        bool stored = writing.bytes == 0;
        const auto write = [&](Database& database) {
            stored = makeRoom(database, limit, writing.bytes, inUse);
            if (stored)
                store(database, writing);
            else
                file.note("it has reached its size limit");
        };
        if (!(stored || file.use(true, write)) || !stored)
            nothingDropped = false;
        Batch written;
        const std::scoped_lock lock(mutex);
        std::swap(written, writing);
    }

    template <typename Add>
    void gather(Add add) {
        std::unique_lock lock(mutex);
        gathering.bytes += add(gathering);
        const bool due = gathering.bytes >= flushBytes || Clock::now() - lastFlush >= flushInterval;
        const bool overdue = gathering.bytes >= 4 * flushBytes;
        lock.unlock();
        // Whoever finds a flush due does it; the others carry on unless the disk has fallen far behind.
        std::unique_lock flush(flushing, std::defer_lock);
        if (overdue)
            flush.lock();
        if (overdue || (due && flush.try_lock()))
            flushLocked();
    }

    void readPending(std::span<Lookup> lookups) {
        const std::shared_lock lock(mutex);
        if (gathering.records.empty() && writing.records.empty())
            return;
        for (Lookup& lookup : lookups) {
            lookup.pages = assemble(lookup.request, [&](int tier) {
                const ChunkPlace place = ChunkPlace::of(lookup.key, lookup.request.format, tier);
                for (const Batch* batch : {&gathering, &writing}) {
                    const auto found = batch->records.find({place.key, place.slot});
                    if (found != batch->records.end() && found->second.stamp == lookup.key.stamp)
                        return ByteView(found->second.payload);
                }
                return ByteView();
            });
        }
    }
};

Cache::Cache(const std::filesystem::path& folder, std::uint64_t limit)
    : state_(std::make_unique<State>(folder, limit)) {}

Cache::~Cache() {
    try {
        flush();
    } catch (const std::exception& error) {
        state_->file.note(error.what());
    }
}

void Cache::assign(std::span<Group> groups) {
    std::vector<Group*> unwritten;
    const auto look = [&](Database& database) {
        for (Group& group : groups)
            if (!numberGroup(database, group, false))
                unwritten.push_back(&group);
    };
    if (!state_->file.use(false, look)) {
        // A damaged file has just been replaced by an empty one.
        unwritten.clear();
        for (Group& group : groups) {
            group.id = 0;
            unwritten.push_back(&group);
        }
    }
    if (!unwritten.empty()) {
        state_->file.use(true, [&](Database& database) {
            for (Group* group : unwritten)
                numberGroup(database, *group, true);
        });
    }
    const std::scoped_lock lock(state_->flushing);
    for (const Group& group : groups) {
        state_->inUse.insert(group.id);
        // A group without a number has no keys, so its pages never get as far as a write that could fail.
        state_->nothingDropped = state_->nothingDropped && group.id != 0;
    }
}

std::uint32_t Cache::groupId(std::string name) {
    std::array groups{Group{std::move(name)}};
    assign(groups);
    return groups[0].id;
}

void Cache::read(std::span<Lookup> lookups) {
    state_->readPending(lookups);
    struct Row {
        std::int64_t key = -1;
        Bytes data;
        std::vector<Record> records;
    };
    std::array<Row, tierCount> rows;
    state_->file.use(false, [&](Database& database) {
        for (Lookup& lookup : lookups) {
            if (lookup.pages)
                continue;
            lookup.pages = assemble(lookup.request, [&](int tier) {
                if (tier >= tierCount)
                    return ByteView();
                const ChunkPlace place = ChunkPlace::of(lookup.key, lookup.request.format, tier);
                Row& row = rows[static_cast<std::size_t>(tier)];
                if (std::exchange(row.key, place.key) != place.key) {
                    Query query = database.query("SELECT data FROM chunks WHERE key = ?", place.key);
                    const ByteView data = query.next() ? query.bytes(0) : ByteView();
                    row.data.assign(data.begin(), data.end());
                    row.records = parseChunk(row.data, place.key);
                }
                const bool found =
                    place.slot < row.records.size() && row.records[place.slot].stamp == lookup.key.stamp;
                return found ? row.records[place.slot].payload : ByteView();
            });
        }
    });
}

void Cache::write(const CacheKey& key, PageFormat format, const Pages& pages) {
    std::array<Bytes, tierCount> tiers;
    const int last = lastMip(pages.size);
    const int baseMip = mipFitting(pages.size, {4, 4});
    const bool hasBase = pages.mips.coarsest >= last && pages.mips.finest <= baseMip;
    if (hasBase)
        append(tiers[0], Header{pages.size, pages.averageColor});
    for (int mip = std::min(hasBase ? last : baseMip - 1, pages.mips.coarsest); mip >= pages.mips.finest;
         --mip) {
        const Size size = mipSize(pages.size, mip);
        if (size.longest() <= key.storeEdge && tierOf(size) < tierCount)
            appendBytes(tiers[static_cast<std::size_t>(tierOf(size))], pages.page(mip, format));
    }
    state_->gather([&](Batch& batch) {
        std::size_t bytes = 0;
        for (int tier = 0; tier < tierCount; ++tier) {
            Bytes& payload = tiers[static_cast<std::size_t>(tier)];
            const ChunkPlace place = ChunkPlace::of(key, format, tier);
            bytes += payload.size();
            if (!payload.empty())
                batch.records[{place.key, place.slot}] = {key.stamp, std::move(payload)};
        }
        return bytes;
    });
}

std::optional<Bytes> Cache::readBlob(const CacheKey& key, std::uint64_t number) {
    std::optional<Bytes> result;
    const auto open = [&](ByteView sealed) {
        if (const auto bytes = unseal(sealed, blobSeed(key, number)); bytes && !result)
            result.emplace(bytes->begin(), bytes->end());
    };
    {
        const std::shared_lock lock(state_->mutex);
        for (const Batch* batch : {&state_->gathering, &state_->writing})
            if (const auto found = batch->blobs.find({imageKey(key), number}); found != batch->blobs.end())
                open(found->second);
    }
    if (!result) {
        state_->file.use(false, [&](Database& database) {
            Query row = database.query("SELECT data FROM blobs WHERE image = ? AND number = ?", imageKey(key),
                                       static_cast<std::int64_t>(number));
            if (row.next())
                open(row.bytes(0));
        });
    }
    return result;
}

void Cache::writeBlob(const CacheKey& key, std::uint64_t number, std::span<const std::byte> bytes) {
    Bytes sealed;
    sealed.reserve(bytes.size() + sizeof(std::uint64_t));
    appendBytes(sealed, bytes);
    seal(sealed, blobSeed(key, number));
    state_->gather(
        [&](Batch& batch) { return (batch.blobs[{imageKey(key), number}] = std::move(sealed)).size(); });
}

bool Cache::flush() {
    const std::scoped_lock lock(state_->flushing);
    state_->flushLocked();
    return state_->nothingDropped;
}

std::vector<Cache::Usage> Cache::list() {
    flush();
    std::vector<Usage> groups;
    state_->file.use(false, [&](Database& database) { groups = listGroups(database); });
    return groups;
}

bool Cache::exists(const std::filesystem::path& folder) {
    return CacheFile::exists(folder);
}

std::uint64_t Cache::clear(const std::filesystem::path& folder) {
    return CacheFile::remove(folder);
}

std::string Cache::problem() const {
    return state_->file.problem();
}

} // namespace megatex
