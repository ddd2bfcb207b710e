#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace megatex::app {

/// Output that appears whole or not at all: it is written in a hidden folder beside its place, then moved.
class OutputFile {
public:
    /// Throws at once if the place cannot be written, before any work is spent.
    explicit OutputFile(const std::string& path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    /// Where to write. It has the target's extension.
    const std::filesystem::path& draft() const { return draft_; }
    const std::filesystem::path& target() const { return target_; }
    void commit();

    /// The first of "STEM-1EXTENSION", "STEM-2EXTENSION" and so on that does not exist.
    static std::string unusedName(const std::string& stem, const std::string& extension);

    /// Writes a whole text file. A pipe or terminal, such as /dev/stdout, is written directly.
    static void write(const std::string& path, std::string_view text);

private:
    std::filesystem::path target_;
    std::filesystem::path draft_;
};

} // namespace megatex::app
