// The BC7 encoder beside stb_dxt, and the inputs that bench/run needs.
#include "support.hpp"

#include <megatex/encode.hpp>
#include <megatex/photo.hpp>

#include <cstdio>
#include <cstring>

#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>

namespace {

using namespace megatex;
using namespace megatex::bench;

std::vector<Raster> readPhotographs(const std::string& folder) {
    FileList files;
    files.add(folder);
    std::vector<Raster> rasters(files.size());
    for (std::uint32_t file = 0; file < files.size(); ++file)
        rasters[file] = decodeWhole(*openPhoto(files.path(file), true));
    return rasters;
}

void encodeBc1(RasterView source, std::byte* out) {
    std::array<Pixel, 16> block{};
    for (int y = 0; y + 4 <= source.size.height; y += 4) {
        for (int x = 0; x + 4 <= source.size.width; x += 4, out += 8) {
            for (int row = 0; row < 4; ++row)
                std::copy_n(source.row(y + row) + x, 4, &block[std::size_t{4} * row]);
            stb_compress_dxt_block(reinterpret_cast<unsigned char*>(out),
                                   reinterpret_cast<const unsigned char*>(block.data()), 0, STB_DXT_NORMAL);
        }
    }
}

void benchBc7(const std::vector<Raster>& photographs) {
    std::vector<double> quality;
    double ours = 0;
    double theirs = 0;
    double pixels = 0;
    for (const Raster& photograph : photographs) {
        std::vector<std::byte> blocks(encodedBytes(photograph.size(), PageFormat::bc7));
        const EncodeJob job{photograph.view(), blocks.data()};
        std::vector<double> bc1(5);
        std::vector<double> bc7(5);
        for (std::size_t run = 0; run < bc7.size(); ++run) {
            bc1[run] = millisecondsOf([&] { encodeBc1(job.source, job.out); });
            bc7[run] = millisecondsOf([&] { encodePages({&job, 1}, PageFormat::bc7); });
        }
        theirs += percentile(bc1, 0.5);
        ours += percentile(bc7, 0.5);
        pixels += static_cast<double>(photograph.size().area());
        Raster decoded(photograph.size());
        expandPage(blocks, decoded.size(), std::as_writable_bytes(decoded.pixels()).data());
        quality.push_back(psnr(decoded.view(), photograph.view()));
    }
    std::printf("BC7: mean %.2f dB at %.0f Mpx/s; stb_dxt %.0f Mpx/s (%.2fx)\n", mean(quality),
                pixels / ours / 1e3, pixels / theirs / 1e3, theirs / ours);
}

} // namespace

int main(int count, char** values) {
    try {
        const std::vector<std::string> arguments(values + 1, values + count);
        if (arguments.size() == 2 && arguments[0] == "bc7") {
            benchBc7(readPhotographs(arguments[1]));
        } else if (arguments.size() == 6 && arguments[0] == "generate") {
            generateJpegs(readPhotographs(arguments[1]), arguments[2],
                          static_cast<std::uint32_t>(std::stoul(arguments[3])),
                          {std::stoi(arguments[4]), std::stoi(arguments[5])});
        } else {
            std::puts("usage: megatex-bench-cpu bc7 PHOTOS\n       megatex-bench-cpu generate PHOTOS FOLDER "
                      "COUNT WIDTH HEIGHT");
            return 2;
        }
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
