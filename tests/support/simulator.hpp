#pragma once

#include "support/basics.hpp"

#include <megatex/residency.hpp>

#include <map>

namespace megatex::test {

/// Plays the loaders and the GPU for a Residency. After every frame it checks that the tables show only
/// what was uploaded for them, and that no upload lands on a slot that a frame in flight may read.
class Simulator {
public:
    Simulator(const MegaTextureLayout& layout, const ResidencyConfig& config, std::uint32_t images,
              Size imageSize);

    void step(int frames = 1);
    /// Fails the test if the policy never comes to rest.
    void settle();

    DecodedEntry entry(std::uint32_t image, bool outgoing = false) const;

    Residency residency;
    std::function<Size(std::uint32_t)> sizeOf;
    /// Frames that a load takes; it may differ from load to load.
    std::function<int()> latency = [] { return 1; };
    bool previews = false;
    std::uint64_t frame = 0;
    std::vector<PageLoad> loadLog;
    std::vector<std::uint32_t> cancelLog;

    static constexpr std::uint64_t framesInFlight = 2;

private:
    struct Content {
        TileId page;
        Size size;
        std::uint64_t lastRead = 0;
    };
    using Place = std::array<int, 3>;

    void deliver();
    void upload(TileId page, Size size, SlotPosition at);
    void apply(const Plan& plan);
    void read(std::uint32_t address, TileId page);
    void checkTables();

    std::multimap<std::uint64_t, PageLoad> pageLoads_;
    std::multimap<std::uint64_t, TileLoad> tileLoads_;
    std::map<Place, Content> atlas_;
    std::map<std::uint32_t, std::vector<std::uint32_t>> records_;
    std::map<std::uint32_t, Entry> tileTable_;
};

} // namespace megatex::test
