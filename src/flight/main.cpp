// `megatex terrain` hands over to this program, so that no other command waits for GDAL to load.
#include "app/entry.hpp"
#include "elevation/geo_file.hpp"
#include "flight/landscape.hpp"

#include <filesystem>

namespace {

using namespace megatex;
using namespace megatex::app;

void protectOriginals(const Options& options) {
    namespace fs = std::filesystem;
    const std::vector<std::string> inputs = flight::Landscape::inputsOf(options);
    std::vector<fs::path> outputs;
    for (const std::string& output : {options.output, options.terrain.heights, options.stats}) {
        std::error_code error;
        if (std::ranges::any_of(
                inputs, [&](const std::string& input) { return fs::equivalent(input, output, error); }))
            throw UsageError(output + " is one of the inputs, and is never overwritten; choose another name");
        if (output.empty())
            continue;
        const fs::path place = fs::weakly_canonical(fs::absolute(output), error);
        if (!error && std::ranges::count(outputs, place) > 0)
            throw UsageError(output + " is named for two outputs");
        outputs.push_back(place);
    }
}

Exit run(const Options& options) {
    if (options.command != Command::terrain)
        throw UsageError("this program serves 'megatex terrain' alone");
    if (const std::string& heights = options.terrain.heights;
        !heights.empty() && !elevation::extensionOf(heights).starts_with(".tif"))
        throw UsageError(heights + ": heights are written as a TIFF; end the name in .tif");
    protectOriginals(options);
    catchInterrupts();
    elevation::configureGdalForProgram();
    if (!options.output.empty() || !options.terrain.heights.empty())
        return flight::drawPicture(options);
    if constexpr (MEGATEX_WINDOW)
        return flight::fly(options);
    throw std::runtime_error("this megatex was built without a window; use 'megatex terrain -o FILE'");
}

} // namespace

int main(int count, char** arguments) {
    return runProgram(count, arguments, run);
}
