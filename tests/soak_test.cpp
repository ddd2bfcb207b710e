// A long random session. MEGATEX_SOAK_FRAMES sets its length.
#include "support/faulty_driver.hpp"
#include "support/gpu.hpp"

#include <cmath>
#include <set>

#include <malloc.h>

namespace megatex::test {
namespace {

constexpr int screen = 16;
constexpr int columns = 8;

int redOf(std::uint32_t image) {
    return static_cast<int>(image % 251);
}

/// Red names the image, and green and blue rise across and down it, so that a page of another image, mip or
/// place all show.
class MapSource final : public PageSource {
public:
    Pages loadPages(const PageRequest& request) override {
        const Size size = sizeOf(request.image);
        const MipRange mips = request.mipsFor(size);
        std::vector<Raster> rasters;
        for (int mip = mips.finest; mip <= mips.coarsest; ++mip)
            rasters.push_back(part(request.image, mip, {0, 0, mipSize(size, mip)}));
        return encodeMips(size, mips, rasters, request.format);
    }

    Bytes loadTile(const TileRequest& request) override {
        const TileId& tile = request.tile;
        return encodeTile(request, part(tile.image, tile.mip, tileRect(request.imageSize, tile)).view());
    }

    static int shade(double fraction) { return 64 + static_cast<int>(128 * std::clamp(fraction, 0.0, 1.0)); }

private:
    /// Never far from square, or drawing it in a square cell would blur more than the checks allow.
    static Size sizeOf(std::uint32_t id) {
        const int width = 64 + static_cast<int>(id * 37 % 900);
        return {width, width * static_cast<int>(8 + id * 7 % 17) / 16};
    }

    static Raster part(std::uint32_t image, int mip, Rect rect) {
        const Size size = mipSize(sizeOf(image), mip);
        std::vector<Pixel> across(static_cast<std::size_t>(rect.size.width));
        for (int x = 0; x < rect.size.width; ++x)
            across[x] = makePixel(redOf(image), shade((rect.x + x + 0.5) / size.width), 0);
        Raster pixels(rect.size);
        for (int y = 0; y < rect.size.height; ++y) {
            const Pixel down = makePixel(0, 0, shade((rect.y + y + 0.5) / size.height));
            Pixel* out = pixels.row(y);
            for (const Pixel* in = across.data(); in != across.data() + rect.size.width;)
                *out++ = *in++ | down;
        }
        return pixels;
    }
};

class Soak : public testing::Test {
protected:
    std::uint32_t anyImage() {
        return static_cast<std::uint32_t>(random.between(0, static_cast<int>(host.texture.imageCount()) - 1));
    }

    std::uint32_t imageAt(int x, int y) const {
        return static_cast<std::uint32_t>((top + y) / side * columns + (left + x) / side) %
               host.texture.imageCount();
    }

    void moveCamera() {
        if (random.oneIn(12)) {
            const std::uint32_t image = anyImage();
            side = static_cast<int>(screen * std::exp2(random.real(0, 6)));
            left = static_cast<int>(image % columns) * side + random.between(0, side);
            top = static_cast<int>(image / columns) * side + random.between(0, side);
        }
        left = std::max(left + random.between(-side / 16, side / 16), 0);
        top = std::max(top + random.between(-side / 16, side / 16), 0);
    }

    void edit() {
        const auto victim = [&] { return random.oneIn(4) ? imageAt(0, 0) : anyImage(); };
        if (random.oneIn(9)) {
            const std::uint32_t image = victim();
            host.texture.replace(image);
            removed.erase(image);
        }
        if (random.oneIn(40))
            host.texture.remove(*removed.insert(victim()).first);
        if (random.oneIn(20) && host.texture.imageCount() < mostImages)
            host.texture.add();
        host.texture.prefetch(anyImage(), random.between(0, 6), 4);
    }

    std::vector<Quad> quads() const {
        std::vector<Quad> visible;
        const auto real = [](int value) { return static_cast<float>(value); };
        for (int y = -(top % side); y < screen; y += side)
            for (int x = -(left % side); x < screen; x += side)
                visible.push_back(Quad::at(imageAt(x, y), real(x), real(y), real(side), real(side)));
        return visible;
    }

    /// On the move a pixel may be blank or blurred. At rest it must be from the right place.
    void check(RasterView picture, bool atRest) {
        for (int y = 0; y < screen; ++y) {
            for (int x = 0; x < screen; ++x) {
                const Pixel pixel = picture.at(x, y);
                const std::uint32_t image = imageAt(x, y);
                const auto along = [&](int at) { return MapSource::shade((at % side + 0.5) / side); };
                const Pixel exact =
                    removed.contains(image) ? 0 : makePixel(redOf(image), along(left + x), along(top + y));
                shown += pixel != 0 ? 1 : 0;
                if (atRest ? distance(pixel, exact) > 4 : pixel != 0 && channelOf(pixel, 0) != redOf(image))
                    FAIL() << "frame " << host.frame << ", image " << image << std::hex << ": " << pixel
                           << " should be " << exact;
            }
        }
    }

    void runUntil(std::uint64_t frame) {
        while (host.frame < frame && !HasFailure()) {
            moveCamera();
            edit();
            host.lag = random.between(0, mostLag);
            check(host.draw(quads()), false);
            if (random.oneIn(100))
                check(host.converge(quads()), true);
            EXPECT_LE(host.texture.stats().gpuBytes, config.memoryBytes);
        }
        host.lag = 0;
        check(host.converge(quads()), true);
    }

    /// Less the device's memory, which lavapipe takes from the heap. AddressSanitizer has its own heap.
    static std::int64_t heapBytes() {
        const struct mallinfo2 heap = mallinfo2();
        return std::max<std::int64_t>(static_cast<std::int64_t>(heap.uordblks + heap.hblkhd) - faults().bytes,
                                      0);
    }

    static constexpr int mostLag = 2;
    const MegaTextureConfig config{
        .imageCount = 60, .memoryBytes = 8U << 20U, .compress = false, .residency = {.crossfadeFrames = 3}};
    QuadHost host{std::make_shared<MapSource>(), config, {{screen, screen}}};
    Random random{7};
    std::int64_t mostImages = maxImages;
    std::set<std::uint32_t> removed;
    int left = 0;
    int top = 0;
    int side = screen;
    std::uint64_t shown = 0;
};

TEST_F(Soak, RandomMovesAndEditsShowNoWrongPageAndTakeNoMoreMemory) {
    const char* setting = std::getenv("MEGATEX_SOAK_FRAMES");
    const std::uint64_t frames = setting != nullptr ? std::stoull(setting) : 1000;
    const std::int64_t fixedAllocations = faults().allocations;
    runUntil(frames / 2);
    // A larger atlas rightly takes more, so from here images are only added while there is room.
    mostImages = host.texture.layout().imageCount();
    const std::int64_t heapBefore = heapBytes();
    runUntil(frames);

    const std::int64_t growth = heapBytes() - heapBefore;
    std::cout << host.frame << " frames, " << host.texture.imageCount()
              << " images; in the second half the heap grew by " << growth << " bytes\n";
    EXPECT_LE(growth, 512 << 10);
    // A frame in flight holds at most three staging buffers and one for feedback.
    EXPECT_LE(faults().allocations, fixedAllocations + 4 * (mostLag + 1));
    EXPECT_GT(shown, frames * screen * screen / 2);
}

} // namespace
} // namespace megatex::test
