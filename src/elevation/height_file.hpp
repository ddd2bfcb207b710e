#pragma once

#include "elevation/geo_file.hpp"

namespace megatex::elevation {

/// One elevation file, as metres on its own grid.
class HeightFile {
public:
    /// Throws if it cannot be read, or does not say all that is needed.
    HeightFile(const std::string& name, const ElevationConfig& config, DatasetPool& pool);

    const GeoFile& file() const { return file_; }
    /// Row by row, with NaN for holes.
    void read(Rect window, std::span<float> heights) const;

private:
    void describeRaw(const ElevationConfig& config);
    void describeValues(GDALDatasetH dataset, const ElevationConfig& config);
    void applyRange(GDALDataType type, const ElevationConfig& config);
    void readRaw(Rect window, std::span<float> values) const;
    void readColors(GDALDatasetH dataset, Rect window, std::span<float> values) const;

    GeoFile file_;
    DatasetPool& pool_;
    /// Of a headerless file.
    GDALDataType rawType_ = GDT_Unknown;
    bool colors_ = false;
    double scale_ = 1;
    double offset_ = 0;
    /// Stored values that mean a hole; NaN matches nothing.
    std::array<float, 5> holes_{NAN, NAN, NAN, NAN, NAN};
};

} // namespace megatex::elevation
