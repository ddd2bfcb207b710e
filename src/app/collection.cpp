#include "app/collection.hpp"

#include "app/console.hpp"
#include "app/picture_file.hpp"

#include <megatex/parallel.hpp>
#include <megatex/photo.hpp>

#include <filesystem>
#include <iostream>

namespace megatex::app {

namespace fs = std::filesystem;

namespace {

void addStandardInput(FileList& files, bool nulSeparated) {
    std::istream& input = std::cin;
    bool first = true;
    for (std::string line; std::getline(input, line, nulSeparated ? '\0' : '\n'); first = false) {
        // Lists saved on Windows start with a byte-order mark and end their lines in CR LF.
        if (first && line.starts_with("\xef\xbb\xbf"))
            line.erase(0, 3);
        if (!nulSeparated && line.ends_with('\r'))
            line.pop_back();
        if (line.find('\0') != std::string::npos)
            throw UsageError("standard input holds NUL bytes; add -0 if they separate the paths, or save the "
                             "list as UTF-8");
        if (!line.empty())
            files.add(line);
    }
}

/// An earlier picture of ours is left off the wall that replaces it. Any other input is an original.
void protectOriginals(FileList& files, const std::string& output) {
    std::error_code error;
    if (!fs::is_regular_file(output, error))
        return;
    const bool ours = PictureFile::wrote(output);
    const std::string name = fs::path(output).filename();
    for (std::uint32_t file = files.size(); file-- > 0;) {
        if ((ours && files.name(file) != name) || !fs::equivalent(files.path(file), output, error))
            continue;
        if (!ours || files.size() == 1)
            throw std::runtime_error(output +
                                     " is one of the inputs, and is never overwritten; choose another name");
        files.erase(file);
    }
}

FileList listInputs(const Options& options) {
    FileList files;
    for (const std::string& input : options.inputs) {
        if (input == "-")
            addStandardInput(files, options.nulSeparated);
        else
            files.add(input);
    }
    protectOriginals(files, options.output);
    if (kindOfName(options.stats) != FileKind::other)
        throw UsageError("--stats writes JSON, not a picture; give it another name than " + options.stats);
    if (files.size() == 0)
        throw std::runtime_error(
            "no images found in " +
            (options.inputs.size() == 1 && options.inputs[0] != "-" ? options.inputs[0] : "the inputs"));
    return files;
}

} // namespace

Collection::Collection(const Options& options, const RasterSourceConfig& config)
    : photos_(std::make_shared<PhotoSource>(listInputs(options), config)) {}

Size Collection::sizeOf(std::uint32_t image) const {
    return photos_->open(image)->displayedSize();
}

Collection::Sample Collection::sample() const {
    constexpr std::uint32_t most = 32;
    std::vector<Size> sizes(std::min(count(), most));
    parallelFor(sizes.size(), [&](std::size_t i) {
        try {
            sizes[i] = sizeOf(static_cast<std::uint32_t>(i * count() / sizes.size()));
        } catch (const std::exception&) {
            // It is reported when it loads.
            sizes[i] = {};
        }
    });
    std::erase(sizes, Size());
    Sample sample;
    if (sizes.empty())
        return sample;
    const auto aspectOf = [](Size size) { return static_cast<double>(size.width) / size.height; };
    std::ranges::sort(sizes, {}, aspectOf);
    sample.aspect = aspectOf(sizes[sizes.size() / 2]);
    if (std::ranges::count(sizes, sizes[0]) == std::ssize(sizes))
        sample.sizes.common = sizes[0];
    if (sizes.size() == count())
        for (const Size size : sizes)
            sample.sizes.largest = {std::max(sample.sizes.largest.width, size.width),
                                    std::max(sample.sizes.largest.height, size.height)};
    return sample;
}

} // namespace megatex::app
