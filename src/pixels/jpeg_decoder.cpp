#include <megatex/jpeg.hpp>

#include "pixels/color_profile.hpp"
#include "pixels/input_file.hpp"
#include "pixels/jpeg_errors.hpp"

#include <cmath>
#include <cstring>
#include <utility>

#include <libexif/exif-data.h>

namespace megatex {

namespace {

constexpr int scaledMip = 3;
/// A smaller image needs mips finer than 1/8 at once, so the shortcut would only add a decode.
constexpr int leastScaledSide = 257;
/// Below this, decoding the image is as quick as going through its thumbnail.
constexpr std::int64_t leastPreviewPixels = 1'000'000;

/// Feeds libjpeg from memory or from a file. The file is read, not mapped: it may shrink under us.
class Input : public jpeg_source_mgr {
public:
    explicit Input(std::span<const std::byte> bytes) : jpeg_source_mgr(callbacks()), memory_(bytes) {}
    explicit Input(const std::string& path)
        : jpeg_source_mgr(callbacks()), file_(path),
          buffer_(std::make_unique_for_overwrite<std::byte[]>(bufferSize)) {}

    /// Returns the first bytes.
    std::span<const std::byte> rewind() {
        const std::span<const std::byte> first = file_ ? file_->read(0, {buffer_.get(), firstRead}) : memory_;
        offset_ = 0;
        ended = false;
        supply(first);
        return first;
    }

    bool ended = false;

private:
    static constexpr std::size_t firstRead = 64U << 10U;
    static constexpr std::size_t bufferSize = 120U << 10U;

    static jpeg_source_mgr callbacks() {
        const auto nothing = [](j_decompress_ptr) {};
        const auto fill = [](j_decompress_ptr info) -> boolean {
            static_cast<Input*>(info->src)->fill(info);
            return TRUE;
        };
        const auto skip = [](j_decompress_ptr info, long count) {
            static_cast<Input*>(info->src)->skip(count);
        };
        return {nullptr, 0, nothing, fill, skip, jpeg_resync_to_restart, nothing};
    }

    void supply(std::span<const std::byte> bytes) {
        next_input_byte = reinterpret_cast<const JOCTET*>(bytes.data());
        bytes_in_buffer = bytes.size();
        offset_ += std::ssize(bytes);
    }

    void fill(j_decompress_ptr info) {
        static constexpr std::array endMarker{std::byte{0xff}, std::byte{JPEG_EOI}};
        const std::ptrdiff_t count =
            file_ && !ended ? file_->tryRead(offset_, {buffer_.get(), bufferSize}) : 0;
        if (count < 0)
            ERREXIT(info, JERR_FILE_READ);
        ended = count == 0;
        supply(ended ? std::span<const std::byte>(endMarker)
                     : std::span(buffer_.get(), static_cast<std::size_t>(count)));
    }

    void skip(long count) {
        const std::size_t buffered = std::min(static_cast<std::size_t>(std::max(count, 0L)), bytes_in_buffer);
        next_input_byte += buffered;
        bytes_in_buffer -= buffered;
        offset_ += std::max(count, 0L) - static_cast<long>(buffered);
    }

    std::span<const std::byte> memory_;
    std::optional<InputFile> file_;
    std::unique_ptr<std::byte[]> buffer_;
    std::int64_t offset_ = 0;
};

class JpegDecoder final : public Decoder {
public:
    template <typename Source>
    JpegDecoder(const Source& source, bool exact) : input_(source), exact_(exact) {
        info_.err = &errors_;
        errors_.guard([&] { jpeg_create_decompress(&info_); });
        info_.src = &input_;
    }
    ~JpegDecoder() override { jpeg_destroy_decompress(&info_); }

    /// Returns false for what this decoder does not handle.
    bool open() {
        const std::span<const std::byte> first = input_.rewind();
        if (first.size() < 2 || first[0] != std::byte{0xff} || first[1] != std::byte{0xd8})
            return false;
        errors_.guard([&] {
            jpeg_save_markers(&info_, JPEG_APP0 + 1, 0xffff);
            jpeg_save_markers(&info_, JPEG_APP0 + 2, 0xffff);
            jpeg_read_header(&info_, TRUE);
        });
        if (info_.num_components != 1 && info_.num_components != 3)
            return false;
        size_ = {static_cast<int>(info_.image_width), static_cast<int>(info_.image_height)};

        // With several scans, libjpeg holds every coefficient.
        checkImageSize(size_, jpeg_has_multiple_scans(&info_) != FALSE ? 2 * info_.num_components : 0);
        readExif();
        readProfile();
        readSettings();
        return true;
    }

    Size storedSize() const override { return size_; }
    Orientation orientation() const override { return orientation_; }
    std::optional<JpegSettings> jpegSettings() const override { return settings_; }
    std::string warning() const override {
        return errors_.lostData ? "the JPEG is cut off or damaged; it is shown as far as it goes" : "";
    }

    std::string dateTaken() const override {
        const ExifEntry* entry =
            exif_ ? exif_content_get_entry(exif_->ifd[EXIF_IFD_EXIF], EXIF_TAG_DATE_TIME_ORIGINAL) : nullptr;
        return entry != nullptr && entry->data != nullptr
                   ? std::string(reinterpret_cast<const char*>(entry->data), entry->size)
                   : "";
    }

    int sourceMip(int mip) const override {
        return !exact_ && mip >= scaledMip && size_.longest() >= leastScaledSide ? scaledMip : 0;
    }

    void decode(int sourceMip, Rect /*region*/, RowReceiver& rows) override {
        if (std::exchange(started_, true))
            restart();
        info_.out_color_space = JCS_EXT_RGBA;
        info_.scale_num = 1;
        info_.scale_denom = 1U << static_cast<unsigned>(sourceMip);
        errors_.guard([&] { jpeg_start_decompress(&info_); });

        // A reduced size is rounded up, so the last row and column lie partly outside the image.
        const Size size = mipSize(size_, sourceMip);
        rows.begin(size, {0, 0, std::ldexp(size_.width, -sourceMip), std::ldexp(size_.height, -sourceMip)});
        Raster pair({size.width, 2});
        std::array lines{reinterpret_cast<JSAMPROW>(pair.row(0)), reinterpret_cast<JSAMPROW>(pair.row(1))};
        while (info_.output_scanline < info_.output_height) {
            const JDIMENSION first = info_.output_scanline;
            errors_.guard([&] { jpeg_read_scanlines(&info_, lines.data(), lines.size()); });
            for (int y = 0; y < static_cast<int>(info_.output_scanline - first); ++y) {
                if (profile_)
                    profile_->toSrgb({pair.row(y), static_cast<std::size_t>(size.width)});
                rows.row(pair.row(y));
            }
        }
        // A progressive file that ends between two scans raises no warning.
        if (input_.ended && info_.progressive_mode != FALSE)
            for (int c = 0; c < info_.num_components; ++c)
                errors_.lostData = errors_.lostData || std::ranges::any_of(info_.coef_bits[c], [](int bits) {
                                       return bits != 0;
                                   });
    }

    std::optional<Raster> preview() override {
        if (!exif_ || exif_->size == 0 || size_.area() < leastPreviewPixels)
            return std::nullopt;
        try {
            const std::unique_ptr<Decoder> decoder =
                openJpeg(std::as_bytes(std::span(exif_->data, exif_->size)), true);
            if (!decoder || decoder->storedSize().area() > leastPreviewPixels)
                return std::nullopt;
            Raster thumbnail = decodeWhole(*decoder);
            if (profile_)
                profile_->toSrgb(thumbnail.pixels());
            // Cameras pad thumbnails to 4:3 with black bars.
            const Size full = thumbnail.size();
            const double scale = std::min(full.width / static_cast<double>(size_.width),
                                          full.height / static_cast<double>(size_.height));
            const Size used{std::max(1, static_cast<int>(size_.width * scale)),
                            std::max(1, static_cast<int>(size_.height * scale))};
            return copyClamped(thumbnail.view(),
                               {(full.width - used.width) / 2, (full.height - used.height) / 2, used});
        } catch (const std::runtime_error&) {
            return std::nullopt;
        }
    }

private:
    void restart() {
        jpeg_abort_decompress(&info_);
        input_.rewind();
        errors_.guard([&] { jpeg_read_header(&info_, TRUE); });
        if (Size{static_cast<int>(info_.image_width), static_cast<int>(info_.image_height)} != size_)
            throw FileChanged();
    }

    void readExif() {
        for (const auto* marker = info_.marker_list; marker != nullptr && !exif_; marker = marker->next) {
            if (marker->marker != JPEG_APP0 + 1 || marker->data_length < 6 ||
                std::memcmp(marker->data, "Exif\0", 6) != 0)
                continue;
            exif_.reset(exif_data_new());
            exif_data_unset_option(exif_.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
            exif_data_load_data(exif_.get(), marker->data, marker->data_length);
            const ExifEntry* entry = exif_content_get_entry(exif_->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
            const ExifByteOrder order = exif_data_get_byte_order(exif_.get());
            if (entry != nullptr && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
                orientation_ = Orientation(exif_get_short(entry->data, order));
            else if (entry != nullptr && entry->format == EXIF_FORMAT_LONG && entry->size >= 4)
                orientation_ = Orientation(static_cast<int>(exif_get_long(entry->data, order)));
        }
    }

    void readSettings() {
        const bool grey = info_.num_components == 1;
        const Size subsampling = grey ? Size{2, 2} : Size{info_.max_h_samp_factor, info_.max_v_samp_factor};
        if (profile_ || subsampling.longest() > 2 ||
            (!grey && (info_.jpeg_color_space != JCS_YCbCr ||
                       info_.comp_info[1].h_samp_factor * info_.comp_info[1].v_samp_factor != 1)))
            return;
        std::array<std::array<unsigned, DCTSIZE2>, 2> tables{};
        for (int i = 0; i < 2; ++i) {
            const int number = info_.comp_info[grey ? 0 : i].quant_tbl_no;
            if (number >= NUM_QUANT_TBLS || info_.quant_tbl_ptrs[number] == nullptr)
                return;
            std::ranges::copy(info_.quant_tbl_ptrs[number]->quantval, tables[i].begin());
        }
        settings_ = {.subsampling = subsampling, .tables = tables};
    }

    void readProfile() {
        JOCTET* icc = nullptr;
        unsigned length = 0;
        errors_.guard([&] { jpeg_read_icc_profile(&info_, &icc, &length); });
        if (const std::unique_ptr<JOCTET, decltype(&std::free)> owner(icc, std::free); owner)
            profile_ =
                ColorProfile::find({reinterpret_cast<const char*>(icc), length}, info_.num_components == 1);
    }

    Input input_;
    JpegErrors errors_;
    jpeg_decompress_struct info_{};
    std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif_{nullptr, exif_data_unref};
    std::shared_ptr<const ColorProfile> profile_;
    Size size_;
    Orientation orientation_;
    bool exact_;
    std::optional<JpegSettings> settings_;
    bool started_ = false;
};

template <typename Source>
std::unique_ptr<Decoder> open(const Source& source, bool exact) {
    auto decoder = std::make_unique<JpegDecoder>(source, exact);
    return decoder->open() ? std::move(decoder) : nullptr;
}

} // namespace

std::unique_ptr<Decoder> openJpeg(const std::string& path, bool exact) {
    return open(path, exact);
}

std::unique_ptr<Decoder> openJpeg(std::span<const std::byte> bytes, bool exact) {
    return open(bytes, exact);
}

} // namespace megatex
