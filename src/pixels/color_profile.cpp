#include "pixels/color_profile.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include <lcms2.h>

namespace megatex {

std::shared_ptr<const ColorProfile> ColorProfile::find(std::string_view icc, bool grey) {
    constexpr std::size_t maxKept = 16;
    thread_local std::array<std::map<std::string, std::shared_ptr<const ColorProfile>, std::less<>>, 2> kept;
    auto& known = kept[grey ? 1 : 0];
    if (const auto found = known.find(icc); found != known.end())
        return found->second;
    if (known.size() >= maxKept)
        known.clear();
    return known.emplace(icc, prepare(icc, grey)).first->second;
}

std::shared_ptr<const ColorProfile> ColorProfile::prepare(std::string_view icc, bool grey) {
    using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
    const Profile source(cmsOpenProfileFromMem(icc.data(), static_cast<cmsUInt32Number>(icc.size())),
                         cmsCloseProfile);
    if (!source)
        return nullptr;
    const Profile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
    const bool greyProfile = cmsGetColorSpace(source.get()) == cmsSigGrayData;
    if (greyProfile && !grey)
        return nullptr;
    void* transform = cmsCreateTransform(source.get(), greyProfile ? TYPE_GRAY_8 : TYPE_RGBA_8, srgb.get(),
                                         TYPE_RGBA_8, INTENT_RELATIVE_COLORIMETRIC,
                                         greyProfile ? cmsFLAGS_NOOPTIMIZE : cmsFLAGS_NOCACHE);
    if (transform == nullptr)
        return nullptr;
    auto profile = std::make_shared<ColorProfile>();
    profile->transform_.reset(transform, cmsDeleteTransform);
    if (greyProfile) {
        std::array<std::uint8_t, 256> ramp{};
        std::iota(ramp.begin(), ramp.end(), std::uint8_t{0});
        cmsDoTransform(transform, ramp.data(), profile->greys_.data(), ramp.size());
        profile->transform_.reset();
    }
    return profile->changesColors() ? profile : nullptr;
}

bool ColorProfile::changesColors() const {
    std::vector<Pixel> before;
    for (unsigned value = 0; value < 256; value += 5) {
        before.push_back(makePixel(value, value, value));
        if (transform_)
            before.insert(before.end(),
                          {makePixel(value, 128, 64), makePixel(64, value, 128), makePixel(128, 64, value)});
    }
    std::vector<Pixel> after = before;
    toSrgb(after);
    return !std::ranges::equal(before, after, [](Pixel a, Pixel b) {
        return std::ranges::all_of(std::array{0, 1, 2},
                                   [&](int c) { return std::abs(channelOf(a, c) - channelOf(b, c)) <= 1; });
    });
}

void ColorProfile::toSrgb(std::span<Pixel> pixels) const {
    if (transform_) {
        cmsDoTransform(transform_.get(), pixels.data(), pixels.data(),
                       static_cast<cmsUInt32Number>(pixels.size()));
        return;
    }
    for (Pixel& pixel : pixels)
        pixel = greys_[static_cast<std::size_t>(channelOf(pixel, 0))] | (pixel & makePixel(0, 0, 0));
}

} // namespace megatex
