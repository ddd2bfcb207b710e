// What bench/run cannot time from outside the program, and the inputs that it needs.
#include "landscape.hpp"
#include "support.hpp"

#include "host/painter.hpp"
#include "table/column.hpp"
#include "table/join.hpp"

#include <megatex/arrangement.hpp>
#include <megatex/encode.hpp>
#include <megatex/film.hpp>
#include <megatex/jpeg.hpp>
#include <megatex/loader.hpp>
#include <megatex/photo.hpp>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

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

/// What a window waits for before it has a complete wall: a first, provisional page of every image.
void benchPreviews(const std::string& path) {
    std::uint32_t count = 0;
    const double ms = millisecondsOf([&] {
        std::shared_ptr<PageSource> source;
        if (std::filesystem::is_directory(path)) {
            FileList files;
            files.add(path);
            count = files.size();
            source = std::make_shared<PhotoSource>(std::move(files));
        } else {
            const auto film = std::make_shared<FilmSource>(path);
            count = film->imageCount();
            source = film;
        }
        // The level at which this many images fill a 4K screen, as far as previews go.
        constexpr Ladder ladder{{256, 256}, 7};
        const int level =
            std::clamp(static_cast<int>(std::ceil(std::log2(3840 / std::sqrt(count) / 4))), 0, 5);
        Loader loader(source, {.previews = true}, ladder, PageFormat::bc7, count);
        Plan plan;
        for (std::uint32_t image = 0; image < count; ++image)
            plan.pageLoads.push_back({image, 1, 0, static_cast<std::uint8_t>(level), 0, true});
        loader.submit(plan);
        for (std::size_t done = 0; done < count; std::this_thread::sleep_for(std::chrono::milliseconds(1)))
            for (const LoadResults& results : loader.collect())
                done += results.pages.size();
    });
    std::printf("%.3f\n", ms / 1000);
}

/// Opening a film and making every page of one frame.
void benchFrame(const std::string& path, std::uint32_t frame) {
    const double ms = millisecondsOf([&] {
        FilmSource film(path);
        const Ladder ladder{film.frameSize(), lastMip(film.frameSize()) + 1};
        film.loadPages({frame, ladder, 0, ladder.levels - 1, PageFormat::bc7});
    });
    std::printf("%.3f\n", ms / 1000);
}

/// A 10-gigapixel pyramidal TIFF, quick to write because all the tiles of a level point at a few JPEGs.
void writeSlide(const std::vector<Raster>& photographs, const std::string& path) {
    constexpr int side = 100'000;
    constexpr std::uint32_t distinct = 61;
    std::string file("II*\0\0\0\0\0", 8);
    const auto put = [&](std::size_t value, int bytes) {
        file.append(reinterpret_cast<const char*>(&value), bytes);
    };
    std::vector<std::array<std::size_t, 2>> tiles;
    for (std::uint32_t i = 0; i < distinct; ++i) {
        const Bytes jpeg = encodeJpeg(cropOf(photographs, {256, 256}, i).view(), {85, {2, 2}});
        tiles.push_back({file.size(), jpeg.size()});
        file.append(reinterpret_cast<const char*>(jpeg.data()), jpeg.size());
    }
    std::size_t link = 4;
    for (int size = side; size > 256; size /= 2) {
        const auto count = static_cast<std::size_t>(Size{divideUp(size, 256), divideUp(size, 256)}.area());
        const std::size_t lists = file.size();
        for (std::size_t i = 0; i < 2 * count; ++i)
            put(tiles[i % count % distinct][i / count], 4);
        const auto directory = static_cast<std::uint32_t>(file.size());
        std::memcpy(&file[link], &directory, 4);
        const auto edge = static_cast<std::size_t>(size);
        const std::vector<std::array<std::size_t, 3>> tags{{254, 1, size == side ? 0U : 1U},
                                                           {256, 1, edge},
                                                           {257, 1, edge},
                                                           {258, 1, 8},
                                                           {259, 1, 7},
                                                           {262, 1, 6},
                                                           {277, 1, 3},
                                                           {322, 1, 256},
                                                           {323, 1, 256},
                                                           {324, count, lists},
                                                           {325, count, lists + 4 * count}};
        put(tags.size(), 2);
        for (const auto& [tag, values, value] : tags) {
            put(tag | 4U << 16U, 4);
            put(values | value << 32U, 8);
        }
        link = file.size();
        put(0, 4);
    }
    std::ofstream(path, std::ios::binary) << file;
}

/// Thirty 4K views at random places and scales, in a BC7 atlas of 128 MiB. It only requests, so any device
/// will do.
void benchTour(const std::string& path) {
    FileList files;
    files.add(path);
    const host::Context context({.compressInSoftware = true});
    host::Doorbell doorbell;
    MegaTexture texture(context.host(), std::make_shared<PhotoSource>(files),
                        host::forStills({.imageCount = 1, .memoryBytes = 128U << 20U}, doorbell));
    Wall wall(texture);
    const WallTarget target(context.device(), {3840, 2160});
    WallContent content(context.device(), Grid{1, 1, 3840, 3840});
    const std::function<void()> noProgress;
    host::Stills stills(context, texture, doorbell, noProgress);
    std::mt19937 random(1);
    std::uniform_real_distribution unit(0.0, 1.0);
    int split = 0;
    for (int stop = 0; stop < 30; ++stop) {
        const double zoom = std::pow(26, unit(random));
        const WallView view{unit(random) * 3840 * (1 - 1 / zoom), unit(random) * (3840 - 2160 / zoom), zoom};
        stills.paint(
            {0, 0, target.size()},
            [&](VkCommandBuffer commands, Rect part, Pass) {
                split += part.size.area() < std::int64_t{3840} * 2160 ? 1 : 0;
                wall.record(commands, target, content, view, part, Pass::requests);
            },
            [](Rect) {});
    }
    std::printf("%lu loads; %d passes did not fit the budget whole\n", texture.stats().loader.sourceLoads,
                split);
}

void benchTable(const std::string& path, const std::string& folder) {
    FileList files;
    files.add(folder);
    std::optional<table::TextTable> text;
    const double joinMs = millisecondsOf(
        [&] { table::joinRows(text.emplace(table::TextTable::read(path, "UTF-8")), files, {&folder, 1}); });
    std::printf("read and join %u rows: %.0f ms\n", text->rowCount(), joinMs);

    const std::uint32_t count = text->rowCount();
    std::vector<double> keys(count);
    std::ranges::generate(keys,
                          [random = std::mt19937_64(1)]() mutable { return static_cast<double>(random()); });
    const double sortMs = millisecondsOf([&] { std::sort(keys.begin(), keys.end()); });
    std::printf("std::sort %.0f ms; as multiples of that:", sortMs);
    const auto report = [&](const char* name, const auto& work) {
        std::printf(" %s %.1f;", name, millisecondsOf(work) / sortMs);
    };
    std::vector<std::uint32_t> rows(count);
    for (const auto& [name, index] : {std::pair{"numbers", 3}, {"text", 1}}) {
        std::optional<table::Column> column;
        std::iota(rows.begin(), rows.end(), 0U);
        report(name, [&, at = index] {
            column.emplace("", count,
                           [&text, at](std::uint32_t row) { return std::string(text->cell(row, at)); });
            table::sortRows(rows, std::array{table::SortKey{&*column}});
        });
        // The program filters before it sorts.
        std::iota(rows.begin(), rows.end(), 0U);
        report("filter", [&, at = index] {
            table::filterRows(rows, column->test("=", std::string(text->cell(0, at))));
        });
        rows.resize(count);
    }
    const Grid area{.width = 3840, .height = 2160};
    const Box box{area.width, area.height};
    const std::vector<float> aspects = mixedAspects(count);
    const auto points = clusteredPoints(count);
    report("rows", [&] { Arrangement(area, {}, layOutRows(aspects, box).images); });
    report("groups",
           [&] { Arrangement(area, {}, layOutGroups(std::vector(100, count / 100), 1.5, box).images); });
    report("scatter", [&] { Arrangement(area, {}, layOutScatter(points, false, box).images); });
    report("snap", [&] { Arrangement(area, {}, layOutScatter(points, true, box).images); });
    std::puts("");
}

} // namespace

int main(int count, char** values) {
    try {
        const std::vector<std::string> arguments(values + 1, values + count);
        if (arguments.size() == 2 && arguments[0] == "bc7") {
            benchBc7(readPhotographs(arguments[1]));
        } else if (arguments.size() == 2 && arguments[0] == "previews") {
            benchPreviews(arguments[1]);
        } else if (arguments.size() == 3 && arguments[0] == "frame") {
            benchFrame(arguments[1], static_cast<std::uint32_t>(std::stoul(arguments[2])));
        } else if (arguments.size() == 3 && arguments[0] == "tour") {
            writeSlide(readPhotographs(arguments[1]), arguments[2]);
            benchTour(arguments[2]);
        } else if (arguments.size() == 3 && arguments[0] == "table") {
            benchTable(arguments[1], arguments[2]);
        } else if (arguments.size() == 4 && arguments[0] == "mountains") {
            writeMountains(arguments[1], arguments[2], std::stoi(arguments[3]));
        } else if (arguments.size() == 6 && arguments[0] == "generate") {
            generateJpegs(readPhotographs(arguments[1]), arguments[2],
                          static_cast<std::uint32_t>(std::stoul(arguments[3])),
                          {std::stoi(arguments[4]), std::stoi(arguments[5])});
        } else {
            std::puts("usage: megatex-bench-cpu bc7 PHOTOS | previews FOLDER_OR_FILM | frame FILM N | tour "
                      "PHOTOS NEW.tif | table CSV FOLDER | generate PHOTOS FOLDER COUNT WIDTH HEIGHT | "
                      "mountains PHOTOS NEW.bin SIDE");
            return 2;
        }
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
