#include "support.hpp"

#include <megatex/file_list.hpp>
#include <megatex/jpeg.hpp>
#include <megatex/parallel.hpp>

#include <filesystem>
#include <fstream>
#include <random>

namespace megatex::bench {

std::vector<Raster> readJpegs(const std::string& folder) {
    FileList files;
    files.add(folder);
    std::vector<Raster> rasters;
    for (std::uint32_t file = 0; file < files.size(); ++file)
        if (const std::unique_ptr<Decoder> decoder = openJpeg(files.path(file), true))
            rasters.push_back(decoder->orientation().display(decodeWhole(*decoder).view()));
    if (rasters.empty())
        throw std::runtime_error("no JPEG in " + folder);
    return rasters;
}

void writeJpeg(RasterView pixels, const std::string& path, int quality) {
    const std::vector<std::byte> bytes = encodeJpeg(pixels, {quality, {2, 2}});
    if (!std::ofstream(path, std::ios::binary)
             .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)))
        throw std::runtime_error("cannot write " + path);
}

Raster cropOf(const std::vector<Raster>& photographs, Size size, std::uint32_t seed) {
    std::minstd_rand random(seed * 2654435761U + 1);
    const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
    const RasterView source = photographs[seed % photographs.size()].view();
    const auto mirror = [](int at, int length) {
        return std::min(at % (2 * length), 2 * length - 1 - at % (2 * length));
    };
    const int left = below(2 * source.size.width);
    const int top = below(std::max(source.size.height - size.height, source.size.height / 4));
    std::vector<int> columns(static_cast<std::size_t>(size.width));
    for (int x = 0; x < size.width; ++x)
        columns[x] = mirror(left + x, source.size.width);
    Raster crop(size);
    for (int y = 0; y < size.height; ++y)
        std::ranges::transform(
            columns, crop.row(y),
            [row = source.row(mirror(top + y, source.size.height))](int x) { return row[x]; });
    return crop;
}

std::vector<float> mixedAspects(std::size_t count) {
    std::minstd_rand random(1);
    std::vector<float> aspects(count);
    std::ranges::generate(aspects,
                          [&] { return std::array{1.5F, 4.0F / 3, 0.75F, 16.0F / 9, 1.0F}[random() % 5]; });
    return aspects;
}

std::vector<std::array<double, 2>> clusteredPoints(std::size_t count) {
    std::mt19937 random(1);
    std::normal_distribution normal;
    std::vector<std::array<double, 2>> points(count);
    for (std::array<double, 2>& point : points) {
        const auto cluster = static_cast<double>(random() % 40);
        const double spread = 0.15 + std::fmod(cluster * 0.37, 0.5);
        point = {1.7 * std::sqrt(cluster) * std::cos(2.4 * cluster) + spread * normal(random),
                 std::sqrt(cluster) * std::sin(2.4 * cluster) + spread * normal(random)};
    }
    return points;
}

void generateJpegs(const std::vector<Raster>& photographs, const std::string& folder, std::uint32_t count,
                   Size size) {
    constexpr std::uint32_t perFolder = 1000;
    for (std::uint32_t first = 0; first < count; first += perFolder)
        std::filesystem::create_directories(folder + "/" + std::to_string(first / perFolder));
    const std::uint32_t folders = divideUp(count, perFolder);
    parallelFor(std::size_t{folders} * perFolder, [&](std::size_t turn) {
        // Threads work in different folders, or they would queue for one folder's lock.
        const auto image = static_cast<std::uint32_t>(turn % folders * perFolder + turn / folders);
        if (image < count)
            writeJpeg(cropOf(photographs, size, image).view(), folder + "/" +
                                                                   std::to_string(image / perFolder) + "/" +
                                                                   std::to_string(image) + ".jpg");
    });
}

} // namespace megatex::bench
