// The benchmarks that need a GPU. It links no libvips, FFmpeg or GDAL, so that it is small enough to carry.
#include "rig.hpp"

#include <cstdio>
#include <filesystem>
#include <map>

namespace {

using namespace megatex::bench;

int run(const std::vector<std::string>& arguments) {
    const std::map<std::string, void (*)(Rig&, const Inputs&)> benchmarks{
        {"quads", benchQuads},     {"uploads", benchUploads}, {"tilt", benchTilt},
        {"picture", benchPicture}, {"zooms", benchZooms},     {"files", benchFiles},
        {"layouts", benchLayouts}, {"terrain", benchTerrain}};
    if (arguments.size() < 3) {
        std::puts("usage: megatex-bench-gpu JPEG_FOLDER SCRATCH_FOLDER NAME[=COUNT]...\nPictures go to "
                  "SCRATCH_FOLDER. Names:");
        for (const auto& [name, benchmark] : benchmarks)
            std::printf("  %s\n", name.c_str());
        return 2;
    }
    std::filesystem::create_directories(arguments[1]);
    Inputs inputs{readJpegs(arguments[0]), arguments[0], arguments[1]};
    Rig rig({3840, 2160}, arguments[1]);
    std::puts(rig.device.properties.deviceName);
    for (const std::string& argument : std::span(arguments).subspan(2)) {
        const std::size_t equals = argument.find('=');
        inputs.count = equals == std::string::npos
                           ? 1'000'000
                           : static_cast<std::uint32_t>(std::stoul(argument.substr(equals + 1)));
        const auto found = benchmarks.find(argument.substr(0, equals));
        if (found == benchmarks.end())
            throw std::runtime_error("no benchmark is called " + argument);
        found->second(rig, inputs);
        std::fflush(stdout);
    }
    return 0;
}

} // namespace

int main(int count, char** arguments) {
    try {
        return run({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
