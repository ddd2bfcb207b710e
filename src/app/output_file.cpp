#include "app/output_file.hpp"

#include <cstdlib>
#include <fstream>

namespace megatex::app {

namespace fs = std::filesystem;

OutputFile::OutputFile(const std::string& path) : target_(path) {
    if (fs::is_directory(target_))
        throw std::runtime_error("cannot write " + path + ": it is a folder");
    std::string folder = fs::absolute(target_).parent_path() / ".megatex-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    draft_ = (fs::path(folder) / "draft").concat(target_.extension().string());
}

OutputFile::~OutputFile() {
    std::error_code ignored;
    fs::remove_all(draft_.parent_path(), ignored);
}

void OutputFile::commit() {
    fs::rename(draft_, target_);
}

std::string OutputFile::unusedName(const std::string& stem, const std::string& extension) {
    for (int number = 1;; ++number)
        if (std::string name = (stem + '-').append(std::to_string(number)).append(extension);
            !fs::exists(fs::symlink_status(name)))
            return name;
}

void OutputFile::write(const std::string& path, std::string_view text) {
    const auto put = [&](const fs::path& place, std::ios::openmode mode) {
        std::ofstream stream(place, std::ios::binary | mode);
        stream << text;
        stream.close();
        if (!stream)
            throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    };
    if (fs::is_other(path) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/")) {
        put(path, std::ios::app);
        return;
    }
    OutputFile file(path);
    put(file.draft(), std::ios::trunc);
    file.commit();
}

} // namespace megatex::app
