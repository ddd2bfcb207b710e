#include <megatex/page_source.hpp>

#include <megatex/encode.hpp>
#include <megatex/resize.hpp>

namespace megatex {

MipRange PageRequest::mipsFor(Size size) const {
    const int native = ladder.nativeLevel(size);
    MipRange mips{native - std::min(lastLevel, native), std::max(native - firstLevel, 0)};
    if (keepEdge > 0)
        mips.finest = std::min(mips.finest, mipFitting(size, {keepEdge, keepEdge}));
    // The mean colour is the last mip.
    if (firstLevel == 0)
        mips.coarsest = std::max(mips.coarsest, lastMip(size));
    return mips;
}

std::span<const std::byte> Pages::page(int mip, PageFormat format) const {
    return std::span(bytes).subspan(encodedBytes(size, {mip + 1, mips.coarsest}, format),
                                    encodedBytes(size, {mip, mip}, format));
}

bool Pages::satisfies(const PageRequest& request) const {
    if (size.empty() || size.longest() > maxImageSide || mips.finest < 0 || mips.coarsest >= 31)
        return false;
    const MipRange wanted = request.mipsFor(size);
    return mips.finest <= wanted.finest && mips.coarsest >= wanted.coarsest &&
           bytes.size() == encodedBytes(size, mips, request.format);
}

void PageSource::loadRun(std::span<const PageRequest> requests, const Deliver& deliver) {
    for (std::size_t i = 0; i < requests.size(); ++i) {
        if (requests[i].cancel.cancelled())
            continue;
        Pages pages;
        try {
            pages = loadPages(requests[i]);
        } catch (const std::exception& error) {
            pages.warning = error.what();
        }
        deliver(i, std::move(pages));
    }
}

Pages encodeMips(Size imageSize, MipRange mips, std::span<const Raster> rasters, PageFormat format) {
    Pages pages;
    pages.size = imageSize;
    pages.averageColor = rasters.back().at(0, 0);
    pages.mips = mips;
    pages.bytes.resize(encodedBytes(imageSize, mips, format));
    std::vector<EncodeJob> jobs;
    std::byte* out = pages.bytes.data() + pages.bytes.size();
    for (const Raster& raster : rasters) {
        out -= encodedBytes(raster.size(), format);
        jobs.push_back({raster.view(), out});
    }
    encodePages(jobs, format);
    return pages;
}

Pages makePages(const PageRequest& request, RasterView pixels, Size imageSize) {
    const MipRange mips = request.mipsFor(imageSize);
    const int first = std::min(mipFitting(imageSize, pixels.size), mips.finest);
    std::vector<Raster> rasters;
    for (int mip = mips.finest; mip <= mips.coarsest; ++mip)
        rasters.emplace_back(mipSize(imageSize, mip));
    MipChain chain(pixels.size, Window::of(pixels.size), mipSize(imageSize, first),
                   {mips.finest - first, mips.coarsest - first}, [&](int step, int y, const Pixel* row) {
                       Raster& raster = rasters[static_cast<std::size_t>(first + step - mips.finest)];
                       std::copy_n(row, raster.size().width, raster.row(y));
                   });
    for (int y = 0; y < pixels.size.height; ++y)
        chain.push(pixels.row(y));
    return encodeMips(imageSize, mips, rasters, request.format);
}

Bytes encodeTile(const TileRequest& request, RasterView texels) {
    const Rect rect = tileRect(request.imageSize, request.tile);
    Raster padded;
    if (texels.size != rect.size) {
        padded = copyClamped(texels, {std::min(rect.x, 0), std::min(rect.y, 0), rect.size});
        texels = padded.view();
    }
    Bytes bytes(encodedBytes(rect.size, request.format));
    const EncodeJob job{texels, bytes.data()};
    encodePages({&job, 1}, request.format);
    return bytes;
}

} // namespace megatex
