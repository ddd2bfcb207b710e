#pragma once

#include "isolation/workers.hpp"

#include <megatex/cache.hpp>

namespace megatex::isolation {

/// The files that have stopped a decoder, so that none is waited for twice. With a cache, later runs know
/// them too. Thread-safe.
class Verdicts {
public:
    explicit Verdicts(std::shared_ptr<Cache> cache);

    /// The frames of a film that cannot be had without a decode that failed.
    struct Frames {
        std::uint32_t first = 0;
        std::uint32_t last = ~0U;
    };
    static constexpr Frames wholeFile{0, ~0U};
    /// The one picture of a photograph, or of a film in a folder.
    static constexpr Frames still{~0U, ~0U};

    /// Of the file's present contents; 0 if there is none.
    static std::uint64_t stampOfFile(const std::string& path);

    /// Throws WorkerLost again if the file has not changed since.
    void check(const std::string& path, Frames frames) const;
    void add(std::uint64_t stamp, Frames frames, const WorkerLost& loss);

private:
    struct Verdict {
        std::uint64_t stamp = 0;
        Frames frames;
        std::uint32_t cause = 0;
        std::int32_t signal = 0;
    };

    std::shared_ptr<Cache> cache_;
    CacheKey key_;
    mutable std::mutex mutex_;
    std::vector<Verdict> verdicts_;
};

} // namespace megatex::isolation
