#include <megatex/loader.hpp>

#include "stream/job_queue.hpp"

#include <megatex/encode.hpp>
#include <megatex/parallel.hpp>

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include <pthread.h>

namespace megatex {

namespace {

constexpr std::size_t lookupBatchBytes = 256U << 10U;
constexpr std::size_t maxLookupBatch = 512;
constexpr std::size_t leastQueueToPurge = 1U << 16U;
/// How far down the queue to look for a tile whose image no other thread is decoding.
constexpr std::size_t tileLookahead = 256;

using Ticket = std::atomic<std::uint32_t>;

struct PageJob {
    PageLoad load;
    std::optional<CacheKey> key;
};

struct TileJob {
    TileLoad load;
    std::shared_ptr<Ticket> ticket;
    std::optional<CacheKey> key;
};

std::uint64_t blobNumber(const TileId& tile, PageFormat format) {
    return std::uint64_t{tile.key()} << 1U | static_cast<std::uint64_t>(format);
}

/// The reason that `work` failed, or nothing.
template <typename Work>
std::string attempt(Work work) {
    try {
        work();
        return {};
    } catch (const std::exception& error) {
        return *error.what() != '\0' ? error.what() : "the source failed";
    } catch (...) {
        return "the source failed";
    }
}

} // namespace

class Loader::Impl {
public:
    Impl(std::shared_ptr<PageSource> source, LoaderConfig config, Ladder ladder, PageFormat format,
         std::uint32_t imageCount)
        : source_(std::move(source)), config_(std::move(config)), ladder_(ladder),
          format_(config_.viaBc7 ? PageFormat::bc7 : format), expands_(format_ != format),
          tickets_(imageCount) {
        for (int i = config_.threads > 0 ? config_.threads : usableCores(); i > 0; --i)
            threads_.emplace_back([this] { work(true); });
        if (config_.cache)
            threads_.emplace_back([this] { work(false); });
    }

    ~Impl() {
        {
            const std::scoped_lock lock(mutex_);
            stopping_ = true;
        }
        ready_.notify_all();
    }

    Impl(const Impl&) = delete;
    Impl& operator=(const Impl&) = delete;

    void submit(const Plan& plan) {
        for (const std::uint32_t image : plan.cancelledImages)
            tickets_[image].store(0, std::memory_order_relaxed);
        if (plan.cancelledTiles.empty() && plan.pageLoads.empty() && plan.tileLoads.empty())
            return;
        {
            const std::scoped_lock lock(mutex_);
            for (const TileId& tile : plan.cancelledTiles)
                if (const auto node = tileTickets_.extract(tile))
                    *node.mapped() = 0;
            for (const PageLoad& load : plan.pageLoads) {
                tickets_[load.image].store(load.ticket, std::memory_order_relaxed);
                if (config_.cache)
                    pageLookups_.push(load, load.priority);
                else
                    pageLoads_.push({load, {}}, load.priority);
            }
            for (const TileLoad& load : plan.tileLoads) {
                const auto& ticket = tileTickets_[load.tile] = std::make_shared<Ticket>(load.ticket);
                (config_.cache ? tileLookups_ : tileLoads_).push({load, ticket, {}}, load.priority);
            }
        }
        // One thread wakes the rest, which keeps that cost off the host's frame. With a cache, new jobs are
        // lookups, which any thread takes.
        ready_.notify_one();
    }

    std::vector<LoadResults> collect() {
        const std::scoped_lock lock(resultsMutex_);
        return std::exchange(results_, {});
    }

    bool hasResults() const {
        const std::scoped_lock lock(resultsMutex_);
        return !results_.empty();
    }

    void discard(std::vector<LoadResults> results) {
        // Waiting for the lock, or waking a thread in every frame, would cost more than it saves.
        constexpr std::size_t worthWaking = 16;
        Lock lock(mutex_, std::try_to_lock);
        if (results.empty() || !lock)
            return;
        discarded_.push_back(std::move(results));
        const bool wakes = discarded_.size() >= worthWaking;
        lock.unlock();
        if (wakes)
            ready_.notify_one();
    }

    LoaderStats stats() const { return {cacheHits_, sourceLoads_}; }

private:
    using Lock = std::unique_lock<std::mutex>;

    CancelToken tokenOf(const PageLoad& load) const { return {tickets_[load.image], load.ticket, stopping_}; }
    CancelToken tokenOf(const TileJob& job) const { return {*job.ticket, job.load.ticket, stopping_}; }

    PageRequest requestOf(const PageLoad& load) const {
        return {load.image,
                ladder_,
                load.firstLevel,
                load.lastLevel,
                format_,
                config_.previews && load.blank,
                0,
                tokenOf(load)};
    }

    std::optional<CacheKey> keyOf(std::uint32_t image) {
        std::optional<CacheKey> key;
        attempt([&] { key = source_->cacheKey(image); });
        return key;
    }

    /// A thread that does not decode is always free for the cache.
    void work(bool decodes) {
        // A batch thread that wakes does not take the core from the thread that woke it: the host's.
        const sched_param none{};
        pthread_setschedparam(pthread_self(), SCHED_BATCH, &none);
        for (Lock lock(mutex_); !stopping_;) {
            const int lookup = std::min(pageLookups_.bestPriority(), tileLookups_.bestPriority());
            const int load = std::min(pageLoads_.bestPriority(), tileLoads_.bestPriority());
            if (!discarded_.empty()) {
                unlocked(lock, [results = std::exchange(discarded_, {})]() mutable { results.clear(); });
            } else if (lookup < priorityCount && (lookup <= load || !decodes)) {
                if (lookup == pageLookups_.bestPriority())
                    lookUpPages(lock);
                else
                    lookUpTile(lock);
            } else if (load < priorityCount && decodes) {
                if (load == pageLoads_.bestPriority())
                    loadPages(lock);
                else
                    loadTile(lock);
            } else {
                ready_.wait(lock);
            }
        }
    }

    /// Runs `job` without the lock.
    template <typename Job>
    void unlocked(Lock& lock, Job job) {
        const bool more =
            pageLookups_.size() + tileLookups_.size() + pageLoads_.size() + tileLoads_.size() > 0;
        lock.unlock();
        if (more)
            ready_.notify_all();
        job();
        lock.lock();
    }

    Pages forAtlas(Pages pages, const PageRequest& request) const {
        if (!expands_)
            return pages;
        const MipRange mips = request.mipsFor(pages.size);
        Bytes bytes(encodedBytes(pages.size, mips, PageFormat::rgba8));
        for (int mip = mips.finest; mip <= mips.coarsest; ++mip)
            expandPage(pages.page(mip, format_), mipSize(pages.size, mip),
                       bytes.data() + encodedBytes(pages.size, {mip + 1, mips.coarsest}, PageFormat::rgba8));
        pages.mips = mips;
        pages.bytes = std::move(bytes);
        return pages;
    }

    Bytes forAtlas(Bytes tile, const TileLoad& load) const {
        if (!expands_)
            return tile;
        const Size size = tileRect(load.imageSize, load.tile).size;
        Bytes bytes(encodedBytes(size, PageFormat::rgba8));
        expandPage(tile, size, bytes.data());
        return bytes;
    }

    void publish(LoadResults results) {
        if (results.pages.empty() && results.tiles.empty())
            return;
        {
            const std::scoped_lock lock(resultsMutex_);
            results_.push_back(std::move(results));
            if (results_.size() > 1)
                return;
        }
        if (config_.wake)
            config_.wake();
    }

    void publish(const PageLoad& load, Pages pages) {
        LoadResults results;
        if (!tokenOf(load).cancelled())
            results.pages.push_back({load, std::move(pages)});
        publish(std::move(results));
    }

    void lookUpPages(Lock& lock) {
        std::vector<PageLoad> loads = pageLookups_.pop(1);
        const std::size_t batch = std::min(
            maxLookupBatch, lookupBatchBytes / encodedBytes(ladder_.pageSize(loads[0].lastLevel), format_));
        if (batch > 1 && pageLookups_.bestPriority() == loads[0].priority)
            std::ranges::copy(pageLookups_.pop(batch - 1), std::back_inserter(loads));

        std::vector<PageJob> misses;
        unlocked(lock, [&] {
            std::erase_if(loads, [&](const PageLoad& load) { return tokenOf(load).cancelled(); });
            std::ranges::sort(loads, {}, &PageLoad::image);
            std::vector<Cache::Lookup> lookups;
            lookups.reserve(loads.size());
            std::erase_if(loads, [&](const PageLoad& load) {
                const std::optional<CacheKey> key = keyOf(load.image);
                if (key)
                    lookups.push_back({*key, requestOf(load), {}});
                else
                    misses.push_back({load, {}});
                return !key;
            });
            config_.cache->read(lookups);
            LoadResults results;
            results.pages.reserve(loads.size());
            for (std::size_t i = 0; i < loads.size(); ++i) {
                std::optional<Pages>& pages = lookups[i].pages;
                if (!pages ||
                    !attempt([&] {
                         results.pages.push_back({loads[i], forAtlas(std::move(*pages), lookups[i].request)});
                     }).empty())
                    misses.push_back({loads[i], lookups[i].key});
            }
            cacheHits_ += results.pages.size();
            publish(std::move(results));
        });
        for (const PageJob& job : misses)
            pageLoads_.push(job, job.load.priority);
        if (!misses.empty())
            ready_.notify_all();
    }

    void loadPages(Lock& lock) {
        std::vector<PageJob> jobs = pageLoads_.pop(1);
        if (pageLoads_.size() > purgeAt_) {
            // Cancelled jobs behind more urgent ones would otherwise pile up.
            pageLoads_.removeIf([&](const PageJob& job) { return tokenOf(job.load).cancelled(); });
            purgeAt_ = 2 * pageLoads_.size() + leastQueueToPurge;
        }
        if (tokenOf(jobs[0].load).cancelled())
            return;
        const PageSource::Run run = source_->runOf(jobs[0].load.image);
        if (run.count > 1) {
            pageLoads_.removeIf([&](const PageJob& job) {
                const bool inRun = job.load.image - run.first < run.count;
                if (inRun && !tokenOf(job.load).cancelled())
                    jobs.push_back(job);
                return inRun;
            });
            std::ranges::sort(jobs, {}, [](const PageJob& job) { return job.load.image; });
        }
        unlocked(lock, [&] { decode(jobs); });
    }

    void decode(const std::vector<PageJob>& jobs) {
        std::vector<PageRequest> requests;
        for (const PageJob& job : jobs) {
            requests.push_back(requestOf(job.load));
            if (job.key && job.load.firstLevel == 0)
                requests.back().keepEdge = job.key->keepEdge;
        }
        std::vector<bool> delivered(jobs.size());
        std::string error = attempt([&] {
            source_->loadRun(requests, [&](std::size_t i, Pages pages) {
                PageRequest needed = requests.at(i);
                if (pages.size.empty() && !pages.warning.empty()) {
                    delivered[i] = true;
                    publish(jobs[i].load, {.warning = std::move(pages.warning)});
                    return;
                }
                needed.keepEdge = 0;
                if (!pages.satisfies(needed))
                    throw std::runtime_error("the source's pages do not match PageRequest::mipsFor");
                // A damaged image is not kept, so that every run reports it.
                if (const auto& key = jobs[i].key; key && !pages.provisional && pages.warning.empty())
                    config_.cache->write(*key, format_, pages);
                pages.provisional = pages.provisional && needed.previewAllowed;
                pages = forAtlas(std::move(pages), needed);
                delivered[i] = true;
                ++sourceLoads_;
                publish(jobs[i].load, std::move(pages));
            });
        });
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            if (delivered[i])
                continue;
            Pages failure;
            failure.warning = error.empty() ? "the source gave no pages" : error;
            publish(jobs[i].load, std::move(failure));
        }
    }

    void finishTile(Lock& lock, const TileJob& job, Bytes bytes, std::string error) {
        if (tokenOf(job).cancelled())
            return;
        tileTickets_.erase(job.load.tile);
        LoadResults results;
        results.tiles.push_back({job.load, std::move(bytes), std::move(error)});
        unlocked(lock, [&] { publish(std::move(results)); });
    }

    std::size_t bytesOf(const TileLoad& load) const {
        return encodedBytes(tileRect(load.imageSize, load.tile).size, format_);
    }

    void lookUpTile(Lock& lock) {
        TileJob job = std::move(tileLookups_.pop(1).front());
        if (tokenOf(job).cancelled())
            return;
        Bytes bytes;
        unlocked(lock, [&] {
            job.key = keyOf(job.load.tile.image);
            if (job.key && job.key->storeEdge < tileEdge)
                job.key.reset();
            auto stored = job.key ? config_.cache->readBlob(*job.key, blobNumber(job.load.tile, format_))
                                  : std::nullopt;
            if (stored && stored->size() == bytesOf(job.load))
                attempt([&] { bytes = forAtlas(std::move(*stored), job.load); });
        });
        if (!bytes.empty()) {
            ++cacheHits_;
            finishTile(lock, job, std::move(bytes), {});
        } else {
            tileLoads_.push(job, job.load.priority);
            ready_.notify_all();
        }
    }

    void loadTile(Lock& lock) {
        const TileJob job = tileLoads_.popPreferring(tileLookahead, [&](const TileJob& other) {
            return !busyImages_.contains(other.load.tile.image);
        });
        if (tokenOf(job).cancelled())
            return;
        const auto busy = busyImages_.insert(job.load.tile.image);
        Bytes bytes;
        std::string error;
        unlocked(lock, [&] {
            error = attempt([&] {
                Bytes loaded = source_->loadTile({job.load.tile, job.load.imageSize, format_, tokenOf(job)});
                if (loaded.size() != bytesOf(job.load))
                    throw std::runtime_error("the source's tile does not match tileRect");
                if (job.key)
                    config_.cache->writeBlob(*job.key, blobNumber(job.load.tile, format_), loaded);
                bytes = forAtlas(std::move(loaded), job.load);
                ++sourceLoads_;
            });
        });
        busyImages_.erase(busy);
        finishTile(lock, job, std::move(bytes), std::move(error));
    }

    std::shared_ptr<PageSource> source_;
    LoaderConfig config_;
    Ladder ladder_;
    /// Of the source and the cache.
    PageFormat format_;
    bool expands_;
    std::vector<Ticket> tickets_;
    std::atomic<std::uint64_t> cacheHits_ = 0;
    std::atomic<std::uint64_t> sourceLoads_ = 0;

    std::mutex mutex_;
    std::condition_variable ready_;
    JobQueue<PageLoad> pageLookups_;
    JobQueue<PageJob> pageLoads_;
    JobQueue<TileJob> tileLookups_;
    JobQueue<TileJob> tileLoads_;
    std::map<TileId, std::shared_ptr<Ticket>> tileTickets_;
    std::multiset<std::uint32_t> busyImages_;
    std::vector<std::vector<LoadResults>> discarded_;
    std::size_t purgeAt_ = leastQueueToPurge;
    std::atomic<bool> stopping_ = false;

    mutable std::mutex resultsMutex_;
    std::vector<LoadResults> results_;

    /// Last, so that they are joined before anything that they use is destroyed.
    std::vector<std::jthread> threads_;
};

Loader::Loader(std::shared_ptr<PageSource> source, LoaderConfig config, Ladder ladder, PageFormat format,
               std::uint32_t imageCount)
    : impl_(std::make_unique<Impl>(std::move(source), std::move(config), ladder, format, imageCount)) {}

Loader::~Loader() = default;

void Loader::submit(const Plan& plan) {
    impl_->submit(plan);
}

std::vector<LoadResults> Loader::collect() {
    return impl_->collect();
}

bool Loader::hasResults() const {
    return impl_->hasResults();
}

void Loader::discard(std::vector<LoadResults> results) {
    impl_->discard(std::move(results));
}

LoaderStats Loader::stats() const {
    return impl_->stats();
}

} // namespace megatex
