#pragma once

#include "app/collection.hpp"
#include "app/console.hpp"

#include <megatex/mega_texture.hpp>
#include <megatex/wall.hpp>

#include <map>

namespace megatex::app {

/// Null if the options name no folder.
std::shared_ptr<Cache> openCache(const Options& options);
/// Says so on standard error if not all was written. The cache may be null.
void flushCache(const Options& options, Cache* cache);
/// What the options say of the budget, compression and the cache.
MegaTextureConfig streamingConfig(const Options& options, std::shared_ptr<Cache> cache);

/// What every command on images starts with and ends with: the cache, the collection, and the account of
/// what went wrong.
class Session {
public:
    Session(const Options& options, isolation::Workers& workers);

    const Collection& collection() const { return *collection_; }
    std::shared_ptr<PageSource> source() const { return collection_; }
    const std::shared_ptr<Cache>& cache() const { return cache_; }

    MegaTextureConfig textureConfig(const Collection::Sample& sample) const;

    /// Names the file on standard error, once. `shown` means that it is damaged but has a picture.
    void report(std::uint32_t image, const std::string& message, bool shown);
    void report(MegaTexture& texture);
    const std::map<std::string, std::string>& problems() const { return problems_; }

    /// How far the pyramid that is being built has come, or a negative number.
    double pyramidProgress() const { return pyramidProgress_; }

    /// Throws if not one image could be read.
    void requireReadable() const;

    using Numbers = std::vector<std::pair<const char*, double>>;
    static Numbers numbersOf(const MegaTexture& texture, std::uint64_t frames);
    /// Writes the statistics and gives the exit status.
    Exit finish(Numbers numbers) const;

private:
    const Options& options_;
    Stopwatch clock_;
    std::atomic<double> pyramidProgress_ = -1;
    std::shared_ptr<Cache> cache_;
    std::shared_ptr<Collection> collection_;
    /// By path.
    std::map<std::string, std::string> problems_;
    std::uint32_t failed_ = 0;
    std::uint32_t blank_ = 0;
};

/// Writes what --stats asks for, if it does.
void writeStats(const Options& options, const Session::Numbers& numbers);

} // namespace megatex::app
