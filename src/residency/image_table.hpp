#pragma once

#include "residency/sharing.hpp"
#include "residency/slots.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace megatex {

inline constexpr std::uint32_t noImage = ~0U;

/// Levels are -1 for "none".
struct ImageState {
    std::uint32_t previous = noImage;
    std::uint32_t next = noImage;
    Size size;
    std::uint32_t averageColor = 0;
    /// Of the load in flight, or 0.
    std::uint32_t ticket = 0;
    /// The finest level in the atlas; every coarser one is there too.
    std::int8_t resident = -1;
    /// The last level of the load in flight.
    std::int8_t loading = -1;
    std::int8_t seen = -1;
    std::int8_t prefetched = -1;
    std::int8_t pinned = -1;
    /// The finest of the three above, as far as the image can meet it.
    std::int8_t wanted = -1;
    std::int8_t native = maxLevels;
    /// Its pages are outdated or provisional.
    bool stale : 1 = false;
    bool failed : 1 = false;
    bool removed : 1 = false;
    bool dirty : 1 = false;
    bool fading : 1 = false;
    bool background : 1 = false;

    int firstMissing() const { return stale ? 0 : resident + 1; }
    /// The level that a pin holds, as far as the image can meet it.
    [[nodiscard]] int pinnedLevel() const { return std::min<int>(pinned, wanted); }
};

/// The state of every image, filed by what it has and what it wants so that no frame scans them all,
/// and its copy in the GPU's tables.
class ImageTable {
public:
    /// Takes the place of the resident level when filing a stale image.
    static constexpr int staleRow = maxLevels;

    explicit ImageTable(Workspace& work);

    std::uint32_t count() const { return static_cast<std::uint32_t>(images_.size()); }
    void add(std::uint32_t count);
    const ImageState& operator[](std::uint32_t id) const { return images_[id]; }

    /// The only way to change an image: keeps the lists, the demand and the layers' worth in step.
    template <typename Change>
    void edit(std::uint32_t id, Change change) {
        unfile(id);
        change(images_[id]);
        file(id);
    }

    /// The image that has been longest in this state, among those with no load in flight.
    std::uint32_t oldest(int resident, int wanted) const { return lists_[listIndex(resident, wanted)].first; }

    Demand demand() const;
    std::array<std::int64_t, maxLevels> wantCounts() const { return wantCounts_; }

    /// The calls below are for use within edit().
    std::uint32_t& address(std::uint32_t id, int level) {
        return addresses_[id * levels_ + static_cast<std::size_t>(level)];
    }
    void markDirty(std::uint32_t id);
    /// Starts to fade out what the image shows now. With `hold`, the fade takes over that page's slot and
    /// releases it at the end. Returns false if there is to be no fade.
    bool startFade(std::uint32_t id, bool hold);
    void endFade(std::uint32_t id);

    bool fading() const { return !fades_.empty(); }
    /// Advances the fades and puts the changed images in the plan.
    void writeChanges();

private:
    struct List {
        std::uint32_t first = noImage;
        std::uint32_t last = noImage;
    };
    struct Fade {
        std::uint64_t start = 0;
        Entry outgoing{};
        bool holdsSlot = false;
    };

    static constexpr std::size_t columns = maxLevels + 1;
    static constexpr std::size_t listIndex(int resident, int wanted) {
        return static_cast<std::size_t>(resident + 1) * columns + static_cast<std::size_t>(wanted + 1);
    }
    List* listOf(const ImageState& image);
    void tally(std::uint32_t id, int sign);
    void file(std::uint32_t id);
    void unfile(std::uint32_t id);
    Entry entryOf(std::uint32_t id, int fade);

    Workspace& work_;
    std::size_t levels_;
    std::vector<ImageState> images_;
    std::vector<std::uint32_t> addresses_;
    std::array<List, (staleRow + 2) * columns> lists_;
    std::array<std::int64_t, maxLevels> wantCounts_{};
    std::array<std::int64_t, maxLevels> pinCounts_{};
    std::vector<std::uint32_t> dirty_;
    std::map<std::uint32_t, Fade> fades_;
};

} // namespace megatex
