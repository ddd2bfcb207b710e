#pragma once

#include "app/console.hpp"
#include "app/options.hpp"

namespace megatex::flight {

/// What `megatex terrain` starts with and ends with: the files, opened and surveyed, and the account of what
/// went wrong.
class Landscape {
public:
    /// `progress` is called during the survey, from several threads.
    Landscape(const app::Options& options, const std::function<void(double)>& progress);

    /// Every file that is read.
    static std::vector<std::string> inputsOf(const app::Options& options);

    const ElevationSource& source() const { return *source_; }
    const std::shared_ptr<Heightfield>& field() const { return field_; }
    const TerrainConfig& config() const { return config_; }

    /// As the options describe it. Throws UsageError.
    TerrainView view(Size picture) const;

    /// The largest picture with the terrain's own proportions that fits.
    Size mapWithin(Size box) const;
    /// "WEST,SOUTH to EAST,NORTH"
    std::string extentText() const;

    /// Names what could not be read on standard error, once.
    void report(Terrain& terrain);
    /// How far the imagery's pyramid has come, or a negative number.
    double pyramidProgress() const { return pyramidProgress_; }
    /// Writes the statistics and gives the exit status.
    app::Exit finish(const Terrain& terrain, std::uint64_t frames) const;

private:
    const app::Options& options_;
    app::Stopwatch clock_;
    std::atomic<double> pyramidProgress_ = -1;
    std::shared_ptr<ElevationSource> source_;
    TerrainConfig config_;
    std::shared_ptr<Heightfield> field_;
    std::vector<std::string> problems_;
    std::size_t failed_ = 0;
};

app::Exit drawPicture(const app::Options& options);
app::Exit fly(const app::Options& options);

} // namespace megatex::flight
