#include "flight/heights_file.hpp"

namespace megatex::flight {

using elevation::GdalScope;

void HeightsFile::check(bool succeeded) const {
    GdalScope::check(succeeded, "cannot write " + file_.target().string());
}

void HeightsFile::begin(const GeoGrid& grid) {
    const GdalScope scope;
    constexpr std::array<const char*, 2> options{"BIGTIFF=IF_SAFER", nullptr};
    dataset_.reset(GDALCreate(GDALGetDriverByName("GTiff"), file_.draft().c_str(), grid.size.width,
                              grid.size.height, 1, GDT_Float32, options.data()));
    check(dataset_ != nullptr);
    GDALSetRasterNoDataValue(GDALGetRasterBand(dataset_.get(), 1), NAN);
    GDALSetRasterUnitType(GDALGetRasterBand(dataset_.get(), 1), "m");
    if (grid.placed) {
        std::array transform = grid.transform;
        GDALSetGeoTransform(dataset_.get(), transform.data());
    }
    if (!grid.crs.empty()) {
        // The heights are metres now, whatever the source's were.
        const elevation::Crs crs = elevation::parseCrs(grid.crs);
        OSRStripVertical(crs.get());
        GDALSetSpatialRef(dataset_.get(), crs.get());
    }
}

void HeightsFile::write(Rect band, const Raster& heights) {
    const GdalScope scope;
    check(GDALRasterIO(GDALGetRasterBand(dataset_.get(), 1), GF_Write, band.x, band.y, band.size.width,
                       band.size.height, const_cast<Pixel*>(heights.pixels().data()), band.size.width,
                       band.size.height, GDT_Float32, 0, 0) == CE_None);
}

void HeightsFile::close() {
    const GdalScope scope;
    GDALClose(dataset_.release());
    check(CPLGetLastErrorType() < CE_Failure);
}

} // namespace megatex::flight
