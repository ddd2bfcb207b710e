#include "photo/vips_picture.hpp"

#include <cmath>
#include <map>
#include <mutex>

namespace megatex {

namespace {

constexpr const char* dateField = "exif-ifd2-DateTimeOriginal";

struct Loader {
    const char* operation;
    const char* name;
};

/// Naming the loader keeps libvips from trying those for PDF, SVG or ImageMagick.
Loader loaderOf(FileFormat format) {
    switch (format) {
    case FileFormat::jpeg:
        return {"jpegload", "JPEG"};
    case FileFormat::png:
        return {"pngload", "PNG"};
    case FileFormat::tiff:
        return {"tiffload", "TIFF"};
    case FileFormat::webp:
        return {"webpload", "WebP"};
    case FileFormat::gif:
        return {"gifload", "GIF"};
    case FileFormat::heif:
        return {"heifload", "HEIF"};
    case FileFormat::jpegXl:
        return {"jxlload", "JPEG XL"};
    default:
        return {"jp2kload", "JPEG 2000"};
    }
}

/// The length of the whole image in a level's pixels. A level whose size was rounded down lacks the last bit.
double spanOf(int level, int full) {
    const double exact = full / std::exp2(std::round(std::log2(static_cast<double>(full) / level)));
    return std::floor(exact) == level ? exact : level;
}

class VipsDecoder final : public Decoder {
public:
    VipsDecoder(std::string path, FileFormat format, bool exact)
        : path_(std::move(path)), format_(format),
          failure_(std::string("the ") + loaderOf(format).name +
                   " file is damaged, or of a kind that cannot be read"),
          details_(detailsOf(path_, format)), cutOff_(format == FileFormat::webp && isCutOffWebp(path_)),
          unread_(loadFirst()), size_{unread_->Xsize, unread_->Ysize} {
        checkImageSize(size_, details_.heldBytesPerPixel);
        // These two decoders have turned the pixels already.
        if (format != FileFormat::heif && format != FileFormat::jpegXl)
            orientation_ = Orientation(vips_image_get_orientation(unread_.get()));
        const char* date = nullptr;
        if (vips_image_get_typeof(unread_.get(), dateField) != 0 &&
            vips_image_get_string(unread_.get(), dateField, &date) == 0)
            date_ = date;
        // A file's own reductions average gamma-encoded values.
        if (exact && !details_.levels.empty())
            details_.levels.resize(1);
    }

    Size storedSize() const override { return size_; }
    Orientation orientation() const override { return orientation_; }
    bool readsRegions(int /*sourceMip*/) const override { return !details_.levels.empty(); }
    std::string dateTaken() const override { return date_; }

    std::string warning() const override {
        return cutOff_ ? std::string("the ") + loaderOf(format_).name +
                             " file is cut off or damaged; it is shown as far as it goes"
                       : "";
    }

    int sourceMip(int mip) const override {
        if (details_.levels.empty())
            return 0;
        // Slides step by 4, so a mip may come from a level twice its size. Small mips share one read.
        mip = std::min(mip, mipFitting(size_, {tileEdge, tileEdge}));
        const int reach = details_.levels.size() > 1 ? 2 : 1;
        while (mip > 0 && levelFor(mip).size.width > reach * (mipSize(size_, mip).width + 1))
            --mip;
        return mip;
    }

    void decode(int sourceMip, Rect region, RowReceiver& rows) override {
        if (readsRegions(sourceMip)) {
            decodeRegion(sourceMip, region, rows);
            return;
        }
        const VipsPicture picture(unread_ ? std::move(unread_) : load({}), details_, failure_);
        if (picture.size() != size_)
            throw FileChanged();
        rows.begin(size_, Window::of(size_));
        int done = picture.read({0, 0, size_}, [&](const Pixel* row) { rows.row(row); });
        if (done == 0)
            throw std::runtime_error(failure_);
        cutOff_ = cutOff_ || done < size_.height;
        for (const std::vector<Pixel> grey(static_cast<std::size_t>(size_.width), missingPixel);
             done < size_.height; ++done)
            rows.row(grey.data());
    }

private:
    using Level = FormatDetails::Level;

    VipsImagePtr loadFirst() {
        try {
            return load({});
        } catch (const std::runtime_error&) {
            // The GIF loader finds a cut with the header, and not among the rows.
            if (format_ != FileFormat::gif)
                throw;
            cutOff_ = true;
            return load({});
        }
    }

    VipsImagePtr load(const Level& level) const {
        if (cutOff_ && format_ == FileFormat::webp)
            return loadCutOffWebp(path_, failure_);
        const char* operation = loaderOf(format_).operation;
        if (vips_type_find("VipsOperation", operation) == 0)
            throw std::runtime_error(std::string("this libvips was built without ") + loaderOf(format_).name);
        // libvips' own limits are below ours. A sequential read never makes a temporary copy of the image.
        return runVips(failure_, [&](VipsImage** out) {
            const char* path = path_.c_str();
            if (format_ == FileFormat::tiff)
                return vips_call(operation, path, out, "access",
                                 details_.levels.empty() ? VIPS_ACCESS_SEQUENTIAL : VIPS_ACCESS_RANDOM,
                                 "fail_on", VIPS_FAIL_ON_TRUNCATED, "page", level.page, "subifd",
                                 level.subDirectory, nullptr);
            const bool limited = format_ == FileFormat::png || format_ == FileFormat::heif;
            return vips_call(operation, path, out, "access", VIPS_ACCESS_SEQUENTIAL, "fail_on",
                             cutOff_ && format_ == FileFormat::gif ? VIPS_FAIL_ON_NONE
                                                                   : VIPS_FAIL_ON_TRUNCATED,
                             limited ? "unlimited" : "memory", TRUE, nullptr);
        });
    }

    /// The smallest level that has the mip's resolution, give or take rounding.
    const Level& levelFor(int mip) const {
        const Level* best = &details_.levels.front();
        for (const Level& level : details_.levels)
            if (level.size.width >= size_.width >> mip)
                best = &level;
        return *best;
    }

    const VipsPicture& pictureOf(const Level& level) {
        const std::scoped_lock lock(mutex_);
        auto found = levels_.find(&level);
        if (found == levels_.end())
            found = levels_.try_emplace(&level, load(level), details_, failure_).first;
        return found->second;
    }

    void decodeRegion(int mip, Rect region, RowReceiver& rows) {
        const VipsPicture& picture = pictureOf(levelFor(mip));
        const Size size = mipSize(size_, mip);
        const double across = spanOf(picture.size().width, size_.width) / size.width;
        const double down = spanOf(picture.size().height, size_.height) / size.height;
        const Window wanted{region.x * across, region.y * down, region.size.width * across,
                            region.size.height * down};
        // A pixel more on each side for the filter, unless the pixels are used as they are.
        const int margin = picture.size() == size ? 0 : 1;
        const int left = static_cast<int>(wanted.x) - margin;
        const int top = static_cast<int>(wanted.y) - margin;
        const Rect rect = clip({left,
                                top,
                                {static_cast<int>(std::ceil(wanted.x + wanted.width)) + margin - left,
                                 static_cast<int>(std::ceil(wanted.y + wanted.height)) + margin - top}},
                               picture.size());
        rows.begin(rect.size, {wanted.x - rect.x, wanted.y - rect.y, wanted.width, wanted.height});
        if (picture.read(rect, [&](const Pixel* row) { rows.row(row); }) < rect.size.height)
            throw std::runtime_error(failure_);
    }

    std::string path_;
    FileFormat format_;
    std::string failure_;
    FormatDetails details_;
    bool cutOff_;
    VipsImagePtr unread_;
    Size size_;
    Orientation orientation_;
    std::string date_;
    std::mutex mutex_;
    std::map<const Level*, VipsPicture> levels_;
};

} // namespace

std::unique_ptr<Decoder> openWithVips(const std::string& path, FileFormat format, bool exact) {
    startVips();
    return std::make_unique<VipsDecoder>(path, format, exact);
}

} // namespace megatex
