#pragma once

#include "photo/decoders.hpp"
#include "photo/vips.hpp"
#include "pixels/color_profile.hpp"

#include <functional>

namespace megatex {

/// Stands for what a cut-off file lacks.
inline constexpr Pixel missingPixel = makePixel(128, 128, 128);

bool isCutOffWebp(const std::string& path);
/// As much of the first frame as is there.
VipsImagePtr loadCutOffWebp(const std::string& path, const std::string& failure);

/// An image from a libvips loader, read as rows of sRGB pixels on the calling thread.
class VipsPicture {
public:
    VipsPicture(VipsImagePtr loaded, const FormatDetails& details, const std::string& failure);

    Size size() const { return {image_->Xsize, image_->Ysize}; }

    /// Returns how many rows could be read. Several threads may read a tiled image at once.
    int read(Rect rect, const std::function<void(const Pixel*)>& take) const;

private:
    void convert(const VipsPel* in, std::span<Pixel> out, std::vector<std::uint16_t>& wide) const;

    VipsImagePtr image_;
    std::shared_ptr<const ColorProfile> profile_;
    std::optional<ColorConverter> converter_;
};

} // namespace megatex
