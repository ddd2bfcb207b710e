#include "app/picture_file.hpp"

#include "app/console.hpp"
#include "app/png_writer.hpp"
#include "photo/vips.hpp"
#include "table/text_table.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <mutex>

#include <fmt/format.h>

namespace megatex::app {

namespace fs = std::filesystem;

struct PictureFile::Format {
    std::string_view extension;
    int longestSide;
    /// Null for PNG.
    int (*save)(VipsImage*, const char*);
};

namespace {

int bandRows(Size size) {
    constexpr std::int64_t bandPixels = 24'000'000;
    return static_cast<int>(std::clamp<std::int64_t>(bandPixels / size.width, 16, size.height + 16));
}

void writePng(const OutputFile& file, Size size, const std::function<Raster(Rect)>& paint) {
    std::ofstream out(file.draft(), std::ios::binary);
    PngWriter png(out, size, "DrawnByMegatex", MEGATEX_VERSION);
    for (int top = 0; top < size.height && out; top += bandRows(size)) {
        png.add(paint(clip({0, top, {size.width, bandRows(size)}}, size)).view());
        throwIfInterrupted();
    }
    out.close();
    if (!out)
        throw std::runtime_error(
            "cannot write " + file.target().string() + ": " +
            (errno == ENOSPC ? "the disk is full" : std::generic_category().message(errno)));
}

int saveJpeg(VipsImage* image, const char* path) {
    return vips_jpegsave(image, path, "Q", 92, nullptr);
}

int saveWebp(VipsImage* image, const char* path) {
    return vips_webpsave(image, path, "Q", 92, nullptr);
}

int saveTiff(VipsImage* image, const char* path) {
    const gboolean big = VIPS_IMAGE_SIZEOF_IMAGE(image) > 3'000'000'000U ? TRUE : FALSE;
    return vips_tiffsave(image, path, "compression", VIPS_FOREIGN_TIFF_COMPRESSION_DEFLATE, "level", 1,
                         "bigtiff", big, nullptr);
}

int saveDeepZoom(VipsImage* image, const char* path) {
    // It adds the extension itself.
    return vips_dzsave(image, fs::path(path).replace_extension().c_str(), "suffix", ".jpeg[Q=90]", nullptr);
}

/// Serves libvips' requests for rows from the last few painted bands.
class Bands {
public:
    Bands(Size size, const std::function<Raster(Rect)>& paint)
        : size_(size), paint_(paint), rows_(bandRows(size)) {}

    static int generate(VipsRegion* region, void* /*sequence*/, void* self, void* /*unused*/,
                        gboolean* /*stop*/) {
        return static_cast<Bands*>(self)->fill(region) ? 0 : -1;
    }

    void rethrow() const {
        if (error_)
            std::rethrow_exception(error_);
    }

private:
    std::shared_ptr<const Raster> band(int index) {
        // The encoder's threads ask slightly out of order.
        constexpr std::size_t kept = 3;
        const std::scoped_lock lock(mutex_);
        if (!error_ && !bands_.contains(index)) {
            try {
                if (bands_.size() >= kept)
                    bands_.erase(bands_.begin());
                bands_[index] =
                    std::make_shared<Raster>(paint_(clip({0, index * rows_, {size_.width, rows_}}, size_)));
            } catch (...) {
                error_ = std::current_exception();
            }
        }
        return error_ ? nullptr : bands_[index];
    }

    bool fill(VipsRegion* region) {
        const VipsRect& rect = region->valid;
        std::shared_ptr<const Raster> source;
        for (int y = rect.top; y < rect.top + rect.height; ++y) {
            if (!source || y % rows_ == 0)
                source = band(y / rows_);
            if (!source || interrupted())
                return false;
            VipsPel* out = VIPS_REGION_ADDR(region, rect.left, y);
            for (const Pixel pixel :
                 std::span(source->view().row(y % rows_) + rect.left, static_cast<std::size_t>(rect.width)))
                for (int channel = 0; channel < 3; ++channel)
                    *out++ = static_cast<VipsPel>(channelOf(pixel, channel));
        }
        return true;
    }

    Size size_;
    const std::function<Raster(Rect)>& paint_;
    int rows_;
    std::mutex mutex_;
    std::map<int, std::shared_ptr<const Raster>> bands_;
    std::exception_ptr error_;
};

fs::path tilesOf(const fs::path& descriptor) {
    return fs::path(descriptor).replace_extension().concat("_files");
}

} // namespace

const PictureFile::Format& PictureFile::formatOf(const std::string& path, Size size) {
    static constexpr std::array<Format, 7> formats{{{".png", maxImageSide, nullptr},
                                                    {".jpg", 65500, saveJpeg},
                                                    {".jpeg", 65500, saveJpeg},
                                                    {".tif", maxImageSide, saveTiff},
                                                    {".tiff", maxImageSide, saveTiff},
                                                    {".webp", 16383, saveWebp},
                                                    {".dzi", maxImageSide, saveDeepZoom}}};
    const std::string extension = table::folded(fs::path(path).extension().native());
    const auto* format = std::ranges::find(formats, extension, &Format::extension);
    if (format == formats.end())
        throw UsageError(path + ": end the name in .png, .jpg, .tif, .webp or .dzi");
    if (size.longest() > format->longestSide)
        throw UsageError(fmt::format("a {} file holds at most {} pixels a side; write .tif or .png",
                                     extension, format->longestSide));
    return *format;
}

PictureFile::PictureFile(const std::string& path, Size size)
    : format_(formatOf(path, size)), size_(size), file_(path) {
    const fs::path tiles = tilesOf(path);
    if (format_.save == saveDeepZoom && fs::exists(tiles) &&
        !(fs::exists(path) && fs::exists(tiles / "vips-properties.xml")))
        throw std::runtime_error(tiles.string() +
                                 " exists and is not an earlier Deep Zoom output; choose another name");
}

void PictureFile::write(const std::function<Raster(Rect)>& paint) {
    if (format_.save == nullptr) {
        writePng(file_, size_, paint);
        file_.commit();
        return;
    }
    startVips();
    Bands bands(size_, paint);
    const VipsImagePtr image(vips_image_new());
    vips_image_init_fields(image.get(), size_.width, size_.height, 3, VIPS_FORMAT_UCHAR, VIPS_CODING_NONE,
                           VIPS_INTERPRETATION_sRGB, 72 / 25.4, 72 / 25.4);
    vips_image_set_blob_copy(image.get(), VIPS_META_XMP_NAME, signature.data(), signature.size());
    const fs::path draft = fs::path(file_.draft()).replace_extension(format_.extension);
    const bool failed =
        vips_image_pipelinev(image.get(), VIPS_DEMAND_STYLE_FATSTRIP, nullptr) != 0 ||
        vips_image_generate(image.get(), nullptr, Bands::generate, nullptr, &bands, nullptr) != 0 ||
        format_.save(image.get(), draft.c_str()) != 0;
    bands.rethrow();
    throwIfInterrupted();
    if (failed) {
        const std::string reason = vips_error_buffer();
        const bool full = fs::space(draft.parent_path()).available < 1U << 20U;
        throw std::runtime_error("cannot write " + file_.target().string() + ": " +
                                 (full ? "the disk is full" : reason.substr(0, reason.find('\n'))));
    }
    if (format_.save == saveDeepZoom) {
        // Earlier tiles go to the draft's folder, and are removed with it.
        if (fs::exists(tilesOf(file_.target())))
            fs::rename(tilesOf(file_.target()), draft.parent_path() / "earlier");
        fs::rename(tilesOf(draft), tilesOf(file_.target()));
    }
    fs::rename(draft, file_.draft());
    file_.commit();
}

} // namespace megatex::app
