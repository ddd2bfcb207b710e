// The far side: what runs in a worker process.
#pragma once

#include "isolation/channel.hpp"
#include "isolation/protocol.hpp"

#include <megatex/file_source.hpp>

namespace megatex::isolation {

/// Everything that reads what is in a user's file. A film calls `pulse` for each packet that it reads.
struct Codecs {
    using Pulse = std::function<void()>;

    OpenFile openFile;
    std::function<Bytes(const std::string& path, const Pulse& pulse)> surveyFilm;
    std::function<std::unique_ptr<RasterSource>(const std::string& path, bool exact, ByteView recipe,
                                                const Pulse& pulse)>
        openFilm;
};

/// Answers requests until the program closes the socket.
void serve(int socket, Tray& tray, const Codecs& codecs);

} // namespace megatex::isolation
