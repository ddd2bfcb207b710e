#include "app/inputs.hpp"

#include "app/console.hpp"
#include "app/picture_file.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>

namespace megatex::app {

namespace fs = std::filesystem;

namespace {

void addInput(Inputs& inputs, const std::string& path) {
    inputs.files.add(path);
    const FileKind kind = kindOfName(path);
    if ((kind == FileKind::film || kind == FileKind::other) && fs::is_regular_file(path))
        inputs.named.push_back(inputs.files.size() - 1);
}

void addStandardInput(Inputs& inputs, bool nulSeparated) {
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
            addInput(inputs, line);
    }
}

/// An earlier picture of ours is left off the wall that replaces it. Any other input is an original.
void protectOriginals(Inputs& inputs, const std::string& output) {
    FileList& files = inputs.files;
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
        for (std::uint32_t& named : inputs.named)
            named -= named > file ? 1 : 0;
    }
}

} // namespace

Inputs listInputs(const Options& options) {
    Inputs inputs;
    for (const std::string& input : options.inputs) {
        if (input == "-")
            addStandardInput(inputs, options.nulSeparated);
        else
            addInput(inputs, input);
    }
    protectOriginals(inputs, options.output);
    for (const std::string& output : {options.stats, options.exportCsv}) {
        std::error_code error;
        if (kindOfName(output) != FileKind::other ||
            std::ranges::any_of(options.metadata, [&](const std::string& table) {
                return fs::equivalent(table, output, error);
            }))
            throw UsageError("writing to " + output + " could overwrite an original; choose another name");
    }
    if (inputs.files.size() == 0)
        throw std::runtime_error(
            "no images found in " +
            (options.inputs.size() == 1 && options.inputs[0] != "-" ? options.inputs[0] : "the inputs"));
    return inputs;
}

} // namespace megatex::app
