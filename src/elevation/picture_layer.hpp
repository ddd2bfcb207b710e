#pragma once

#include "elevation/geo_file.hpp"

namespace megatex::elevation {

/// One file of imagery, as sRGB pixels on its own grid.
class PictureLayer {
public:
    /// Deep values are stretched as `like` has them, if it is given, so that a mosaic has no seams.
    PictureLayer(const std::string& name, std::vector<int> bands, DatasetPool& pool,
                 const PictureLayer* like);

    const GeoFile& file() const { return file_; }
    /// The file's own size, and then that of each overview inside it.
    const std::vector<Size>& sizes() const { return sizes_; }
    /// Of one of those, with straight alpha.
    std::vector<Pixel> read(std::size_t level, Rect window) const;

private:
    void chooseBands(GDALDatasetH dataset);
    void chooseStretch(GDALDatasetH dataset);
    bool isMissing(float value) const { return std::isnan(value) || value == noData_; }

    GeoFile file_;
    DatasetPool& pool_;
    std::vector<Size> sizes_;
    std::vector<int> bands_;
    std::vector<Pixel> palette_;
    GDALDataType type_ = GDT_Byte;
    float noData_ = NAN;
    float black_ = 0;
    float white_ = 255;
};

} // namespace megatex::elevation
