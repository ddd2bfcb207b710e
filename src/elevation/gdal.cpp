#include "elevation/gdal.hpp"

#include <array>
#include <mutex>
#include <numbers>
#include <stdexcept>

#include <cpl_conv.h>
#include <cpl_http.h>

namespace megatex::elevation {

namespace {

CPLHTTPResult* refuseDownload(const char* /*url*/, CSLConstList /*options*/, GDALProgressFunc /*progress*/,
                              void* /*progressData*/, CPLHTTPFetchWriteFunc /*write*/, void* /*writeData*/,
                              void* /*own*/) {
    auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
    result->nStatus = 1;
    return result;
}

} // namespace

GdalScope::GdalScope() {
    CPLPushErrorHandler(CPLQuietErrorHandler);
    static std::once_flag registered;
    std::call_once(registered, GDALAllRegister);
    CPLErrorReset();
    CPLHTTPPushFetchCallback(refuseDownload, nullptr);
}

GdalScope::~GdalScope() {
    CPLHTTPPopFetchCallback();
    CPLPopErrorHandler();
}

void GdalScope::check(bool succeeded, const std::string& doing) {
    if (!succeeded)
        throw std::runtime_error(*CPLGetLastErrorMsg() != '\0' ? doing + ": " + CPLGetLastErrorMsg() : doing);
}

void CloseDataset::operator()(GDALDatasetH dataset) const {
    const GdalScope scope;
    GDALClose(dataset);
}

Crs ownCrs(OGRSpatialReferenceH handle) {
    GdalScope::check(handle != nullptr, "the coordinate system has no place on a globe");
    OSRSetAxisMappingStrategy(handle, OAMS_TRADITIONAL_GIS_ORDER);
    return {handle, OSRRelease};
}

Crs parseCrs(const std::string& text) {
    Crs crs = ownCrs(OSRNewSpatialReference(nullptr));
    GdalScope::check(OSRSetFromUserInput(crs.get(), text.c_str()) == OGRERR_NONE,
                     text.substr(0, 60) + " is not a coordinate system");
    return ownCrs(OSRClone(crs.get()));
}

std::string wktOf(OGRSpatialReferenceH crs) {
    constexpr std::array<const char*, 2> options{"FORMAT=WKT2_2018", nullptr};
    char* text = nullptr;
    if (crs != nullptr)
        OSRExportToWktEx(crs, &text, options.data());
    const std::unique_ptr<char, decltype(&VSIFree)> owner(text, VSIFree);
    return text != nullptr ? text : "";
}

void setCrs(GeoGrid& grid, OGRSpatialReferenceH crs) {
    if (crs == nullptr)
        return;
    grid.crs = wktOf(crs);
    grid.turn = OSRIsGeographic(crs) != FALSE
                    ? std::round(2 * std::numbers::pi / OSRGetAngularUnits(crs, nullptr))
                    : 0;
}

void configureGdalForProgram() {
    // The default, a twentieth of all memory, fills with blocks that are read once.
    GDALSetCacheMax64(std::int64_t{192} << 20U);
    OSRSetPROJEnableNetwork(FALSE);
    // Or a cut-off JPEG would be grey from there on, and pass for whole.
    CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "YES");
}

} // namespace megatex::elevation
