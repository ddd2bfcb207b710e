#pragma once

#include <megatex/elevation.hpp>

#include <memory>
#include <string>
#include <type_traits>

#include <gdal.h>
#include <ogr_srs_api.h>

namespace megatex::elevation {

/// Every use of GDAL goes inside one. On this thread it silences GDAL's messages and refuses its downloads.
class GdalScope {
public:
    GdalScope();
    ~GdalScope();
    GdalScope(const GdalScope&) = delete;
    GdalScope& operator=(const GdalScope&) = delete;

    /// Throws with GDAL's last message unless the call succeeded.
    static void check(bool succeeded, const std::string& doing);
};

struct CloseDataset {
    void operator()(GDALDatasetH dataset) const;
};
using Dataset = std::unique_ptr<std::remove_pointer_t<GDALDatasetH>, CloseDataset>;

using Crs = std::shared_ptr<std::remove_pointer_t<OGRSpatialReferenceH>>;
/// Takes over the handle, and has it put east before north.
Crs ownCrs(OGRSpatialReferenceH handle);
/// From WKT, a code such as "EPSG:4326", or a PROJ string.
Crs parseCrs(const std::string& text);
/// Leaves the grid as it is if the system is null.
void setCrs(GeoGrid& grid, OGRSpatialReferenceH crs);
std::string wktOf(OGRSpatialReferenceH crs);

/// Settings for a program whose only use of GDAL is this library's.
void configureGdalForProgram();

} // namespace megatex::elevation
