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
    const std::vector<std::byte> bytes = encodeJpeg(pixels, quality, true);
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
