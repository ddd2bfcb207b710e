#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace megatex {

/// A file open for reading. Errors carry the system's own words.
class InputFile {
public:
    // Without O_NONBLOCK, opening a pipe would wait for ever.
    explicit InputFile(const std::string& path)
        : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
        if (descriptor_ < 0)
            throw std::system_error(errno, std::generic_category());
    }
    ~InputFile() { ::close(descriptor_); }
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    /// The number of bytes read, or -1 with errno set.
    std::ptrdiff_t tryRead(std::int64_t offset, std::span<std::byte> into) const noexcept {
        return ::pread(descriptor_, into.data(), into.size(), offset);
    }

    std::span<std::byte> read(std::int64_t offset, std::span<std::byte> into) const {
        const std::ptrdiff_t count = tryRead(offset, into);
        if (count < 0)
            throw std::system_error(errno, std::generic_category());
        return into.first(static_cast<std::size_t>(count));
    }

private:
    int descriptor_;
};

} // namespace megatex
