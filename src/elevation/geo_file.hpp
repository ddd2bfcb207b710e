// Raster files, opened in a way that keeps them from naming other files or hosts.
#pragma once

#include "elevation/gdal.hpp"

#include <megatex/elevation.hpp>

#include <list>
#include <mutex>
#include <thread>

namespace megatex::elevation {

struct GeoFile;

/// With its dot, in lower case.
std::string extensionOf(const std::string& path);

/// A GDAL dataset serves one thread at a time, and a mosaic may have more files than can be open at once.
class DatasetPool {
public:
    /// Calls work(dataset) inside a GdalScope. Throws if the file has changed.
    void use(const GeoFile& file, const std::function<void(GDALDatasetH)>& work);

private:
    struct Idle {
        std::string path;
        std::thread::id user;
        Dataset dataset;
    };
    std::mutex mutex_;
    std::list<Idle> idle_;
};

struct GeoFile {
    /// Throws with the reason if it is no regular file.
    explicit GeoFile(const std::string& name);

    /// Fills in the rest from the open file.
    void describe(GDALDatasetH dataset);

    std::string path;
    /// The names of the file and of its headers and world files. GDAL is shown no others.
    std::vector<std::string> family;
    /// Of them all, unless one could still change unseen.
    std::optional<std::uint64_t> stamp;
    std::optional<std::uint64_t> ownStamp;

    GeoGrid grid;
    std::string driver;
    /// Whether GDAL may be asked for masks and overviews. Other drivers would look for them in other files,
    /// and open those with any driver.
    bool selfContained = false;
    bool readsRegions = true;
    int blockRows = 1;
};

/// A hash of files and of whatever else shapes what is made of them.
std::optional<std::uint64_t> stampOfAll(const std::vector<const GeoFile*>& files,
                                        const std::string& settings);
std::string nameOfAll(const std::vector<const GeoFile*>& files);

/// Reads a window of one band. The strides are in bytes; 0 packs it.
void readBand(GDALRasterBandH band, Rect window, void* out, GDALDataType type, int pixelStride = 0,
              std::int64_t rowStride = 0);

/// The band that says which pixels exist, apart from a nodata value; null if all do. `overview` is -1 for
/// the full size.
GDALRasterBandH validityOf(const GeoFile& file, GDALDatasetH dataset, int overview = -1);

/// A colour table as pixels, or nothing.
std::vector<Pixel> paletteOf(GDALRasterBandH band);

/// Runs `work`, and puts the name before the message of what it throws.
template <typename Work>
auto naming(const std::string& name, Work work) {
    try {
        return work();
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(name + ": " + error.what());
    }
}

} // namespace megatex::elevation
