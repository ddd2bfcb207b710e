#include "elevation/geo_file.hpp"

#include <megatex/file_source.hpp>

#include <filesystem>

#include <cpl_string.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace megatex::elevation {

namespace fs = std::filesystem;

namespace {

/// Raise this whenever a change to reading or reprojecting changes heights or pixels.
constexpr int recipeVersion = 1;
constexpr std::size_t mostIdle = 96;
constexpr const char* unknownFormat = "not in a raster format that megatex reads";

/// None of these formats can refer to a host.
constexpr std::array<const char*, 21> drivers{
    "GTiff", "SRTMHGT", "USGSDEM", "DTED", "AAIGrid",  "EHdr", "ENVI", "HFA",  "BT",          "GSAG", "GSBG",
    "GS7BG", "XYZ",     "netCDF",  "SAGA", "Terragen", "PNG",  "JPEG", "WEBP", "JP2OpenJPEG", nullptr};
constexpr std::array<std::string_view, 7> sequentialDrivers{"USGSDEM", "AAIGrid", "GSAG", "XYZ",
                                                            "PNG",     "JPEG",    "WEBP"};

/// The files beside `path` that have its name or stem and one of these endings, in either case.
std::vector<fs::path> sidecarsOf(const fs::path& path, std::initializer_list<const char*> endings) {
    std::vector<fs::path> found;
    for (const char* ending : endings)
        for (const fs::path& base : {path, fs::path(path).replace_extension()})
            for (const std::string& cased : {std::string(ending), std::string(CPLString(ending).toupper())})
                if (std::error_code error; fs::is_regular_file(fs::path(base).concat(cased), error))
                    found.push_back(fs::path(base).concat(cased));
    return found;
}

Dataset open(const GeoFile& file) {
    // Some drivers open this one whatever they are shown, and with any driver.
    for (const fs::path& auxiliary : sidecarsOf(file.path, {".aux"}))
        if (GDALDriverH driver = GDALIdentifyDriver(auxiliary.c_str(), nullptr);
            driver != nullptr && !EQUAL(GDALGetDriverShortName(driver), "HFA"))
            throw std::runtime_error(auxiliary.string() + " is not what its name says; move it away");
    CPLStringList siblings;
    for (const std::string& name : file.family)
        siblings.AddString(name.c_str());
    // An uncompressed TIFF is then read without a copy in GDAL's cache.
    const CPLConfigOptionSetter direct("GTIFF_DIRECT_IO", "YES", true);
    Dataset dataset(GDALOpenEx(file.path.c_str(), GDAL_OF_RASTER | GDAL_OF_READONLY, drivers.data(), nullptr,
                               siblings.List()));
    if (!dataset && GDALIdentifyDriver(file.path.c_str(), siblings.List()) == GDALGetDriverByName("VRT"))
        throw std::runtime_error("a VRT can point anywhere, so it is not read; name the files that it lists");
    if (!dataset && extensionOf(file.path) == ".hgt")
        throw std::runtime_error("an SRTM tile must be whole, and named for its place, as N44W072.hgt is");
    GdalScope::check(dataset != nullptr, *CPLGetLastErrorMsg() != '\0' ? "cannot be read" : unknownFormat);
    if (GDALGetRasterCount(dataset.get()) == 0)
        throw std::runtime_error("it holds several rasters or none; extract one with gdal_translate");
    return dataset;
}

/// These drivers take any file that lies beside a header, and read what is missing as 0.
void checkHeaderFits(const fs::path& path, GDALDatasetH dataset) {
    constexpr std::array<std::string_view, 10> endings{"",     ".bil", ".bip", ".bsq", ".flt",
                                                       ".dat", ".img", ".bin", ".raw", ".dem"};
    if (std::ranges::count(endings, extensionOf(path)) == 0)
        throw std::runtime_error(unknownFormat);
    const Size size{GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)};
    const int pixelBytes = GDALGetRasterCount(dataset) *
                           GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
    if (fs::file_size(path) / pixelBytes < static_cast<std::uintmax_t>(size.area()))
        throw std::runtime_error("the file is cut off: it is shorter than its header says");
}

std::optional<std::uint64_t> hashOf(const fs::path& path) {
    const std::optional<FileStamp> stamp = stampOf(path, false);
    return stamp ? std::optional(stamp->hash) : std::nullopt;
}

} // namespace

std::string extensionOf(const std::string& path) {
    return CPLString(fs::path(path).extension().string()).tolower();
}

void DatasetPool::use(const GeoFile& file, const std::function<void(GDALDatasetH)>& work) {
    if (file.ownStamp && hashOf(file.path) != file.ownStamp)
        throw std::runtime_error("the file changed while it was being read");
    const GdalScope scope;
    std::list<Idle> taken;
    {
        // This thread's own has the blocks that it decoded last.
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find_if(idle_, [&](const Idle& idle) {
            return idle.path == file.path && (idle.user == std::this_thread::get_id() || !file.readsRegions);
        });
        if (found != idle_.end())
            taken.splice(taken.end(), idle_, found);
    }
    if (taken.empty())
        taken.push_back({file.path, std::this_thread::get_id(), open(file)});
    work(taken.front().dataset.get());
    const std::scoped_lock lock(mutex_);
    idle_.splice(idle_.begin(), taken);
    if (idle_.size() > mostIdle)
        taken.splice(taken.end(), idle_, std::prev(idle_.end()));
}

GeoFile::GeoFile(const std::string& name) {
    // An absolute path to a real file is never one of GDAL's connection strings.
    if (::access(name.c_str(), R_OK) != 0)
        throw std::runtime_error(std::generic_category().message(errno));
    if (!fs::is_regular_file(name))
        throw std::runtime_error("not a regular file");
    // The name is kept, even of a link: it places an SRTM tile, and finds the sidecars.
    const fs::path absolute = fs::canonical(fs::absolute(name).parent_path()) / fs::path(name).filename();
    path = absolute;
    family.push_back(absolute.filename());
    stamp = ownStamp = hashOf(absolute);
    for (const fs::path& sidecar :
         sidecarsOf(absolute, {".aux.xml", ".prj", ".hdr", ".sgrd", ".wld", ".tfw", ".tifw", ".tiffw", ".pgw",
                               ".pngw", ".jgw", ".jpgw", ".jpegw", ".j2w", ".blw"})) {
        family.push_back(sidecar.filename());
        const std::optional<std::uint64_t> more = hashOf(sidecar);
        stamp = stamp && more ? std::optional(*stamp + *more) : std::nullopt;
    }
}

void GeoFile::describe(GDALDatasetH dataset) {
    grid.size = {GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)};
    std::array<double, 6> transform{};
    std::array<double, 6> inverse{};
    grid.placed = GDALGetGeoTransform(dataset, transform.data()) == CE_None &&
                  transform != std::array<double, 6>{0, 1, 0, 0, 0, 1};
    if (grid.placed) {
        if (GDALInvGeoTransform(transform.data(), inverse.data()) == FALSE ||
            !std::isfinite(inverse[0] + inverse[3]))
            throw std::runtime_error("its pixels have no size on the ground");
        grid.transform = transform;
        setCrs(grid, GDALGetSpatialRef(dataset));
    }
    int blockColumns = 0;
    GDALGetBlockSize(GDALGetRasterBand(dataset, 1), &blockColumns, &blockRows);
    driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    if (driver == "ENVI" || driver == "EHdr")
        checkHeaderFits(path, dataset);
    selfContained =
        driver == "GTiff" && GDALGetMetadataItem(dataset, "OVERVIEW_FILE", "OVERVIEWS") == nullptr;
    readsRegions = std::ranges::find(sequentialDrivers, driver) == sequentialDrivers.end();
}

std::optional<std::uint64_t> stampOfAll(const std::vector<const GeoFile*>& files,
                                        const std::string& settings) {
    std::uint64_t hash = XXH3_64bits_withSeed(settings.data(), settings.size(), recipeVersion);
    for (const GeoFile* file : files) {
        if (!file->stamp)
            return std::nullopt;
        hash = XXH3_64bits_withSeed(&*file->stamp, sizeof(hash), hash);
    }
    return hash;
}

std::string nameOfAll(const std::vector<const GeoFile*>& files) {
    return files[0]->path + (files.size() > 1 ? " and " + std::to_string(files.size() - 1) + " more" : "");
}

void readBand(GDALRasterBandH band, Rect window, void* out, GDALDataType type, int pixelStride,
              std::int64_t rowStride) {
    GdalScope::check(GDALRasterIOEx(band, GF_Read, window.x, window.y, window.size.width, window.size.height,
                                    out, window.size.width, window.size.height, type, pixelStride, rowStride,
                                    nullptr) == CE_None,
                     "the file is damaged or cut off");
}

GDALRasterBandH validityOf(const GeoFile& file, GDALDatasetH dataset, int overview) {
    const auto sized = [&](int number) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, number);
        return overview < 0 ? band : GDALGetOverview(band, overview);
    };
    const int last = GDALGetRasterCount(dataset);
    if (last > 1 && GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, last)) == GCI_AlphaBand)
        return sized(last);
    return file.selfContained && GDALGetMaskFlags(sized(1)) == GMF_PER_DATASET ? GDALGetMaskBand(sized(1))
                                                                               : nullptr;
}

std::vector<Pixel> paletteOf(GDALRasterBandH band) {
    GDALColorTableH table = GDALGetRasterColorTable(band);
    std::vector<Pixel> palette(table != nullptr ? GDALGetColorEntryCount(table) : 0);
    for (int index = 0; Pixel & pixel : palette) {
        const GDALColorEntry& entry = *GDALGetColorEntry(table, index++);
        pixel = makePixel(entry.c1 & 0xff, entry.c2 & 0xff, entry.c3 & 0xff, entry.c4 & 0xff);
    }
    return palette;
}

} // namespace megatex::elevation
