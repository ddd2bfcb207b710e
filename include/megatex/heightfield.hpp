// A terrain of any size on the CPU: what is known of it, its tiles as pages, and queries. No device is
// needed.
#pragma once

#include <megatex/cache.hpp>
#include <megatex/height_source.hpp>
#include <megatex/page_source.hpp>
#include <megatex/terrain_atlas.hpp>
#include <megatex/vec3.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace megatex {

namespace terrain {
class Survey;
class ErrorTree;
} // namespace terrain

struct HeightfieldConfig {
    /// Keeps the survey and the coarser mips. Without one, each is made from the source when it is needed.
    std::shared_ptr<Cache> cache;
    /// A power of two from 32 to 1024. 0 takes 128, or more for a terrain that would have too many tiles.
    int tileSamples = 0;
    /// Called during the survey, from several threads, with 0 to 1. It may throw to stop.
    std::function<void(double done)> progress;
};

/// The surface joins the samples in triangles, split from north-west to south-east; a triangle that touches
/// a hole is left out. As a PageSource, image z * tilesX + x is the block of that tile, and its texels are
/// 32-bit floats.
class Heightfield final : public PageSource {
public:
    /// Surveys the source, which reads it all once on every core, unless the cache holds the result.
    /// Throws what the source throws, and std::invalid_argument for fewer than 2x2 samples, more than
    /// maxImageSide a side, or nothing but holes.
    explicit Heightfield(std::shared_ptr<HeightSource> source, const HeightfieldConfig& config = {});
    ~Heightfield() override;

    Size size() const;
    Spacing spacing() const;
    const TerrainAtlas& atlas() const;
    double lowest() const;
    double highest() const;

    /// These two are exact, read the tiles that they need, and may be called from any thread.
    std::optional<double> heightAt(double east, double north) const;
    std::optional<Vec3> hit(const Ray& ray) const;

    /// Surveys samples that the source has changed, and returns the tiles that hold any of them. No other
    /// call but the PageSource's may run meanwhile. If a Terrain draws this, call Terrain::replace instead.
    Rect resurvey(Rect samples);

    Pages loadPages(const PageRequest& request) override;
    Bytes loadTile(const TileRequest& request) override;
    std::optional<CacheKey> cacheKey(std::uint32_t image) override;
    Run runOf(std::uint32_t image) const override;

    /// For the library's own use.
    const terrain::Survey& survey() const;
    const terrain::ErrorTree& errors() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace megatex
