// The near side: decoders whose work is done by worker processes.
#pragma once

#include "isolation/verdicts.hpp"

namespace megatex::isolation {

/// A file that crashes or hangs its decoder fails like any other, with an exception. Thread-safe, and must
/// outlive its decoders.
class RemoteDecoders {
public:
    RemoteDecoders(Workers& workers, std::shared_ptr<Cache> cache, bool exact);

    /// Through Codecs::openFile. The task is to describe or to glance.
    std::unique_ptr<Decoder> openFile(const std::string& path, Task task);
    /// Through Codecs::surveyFilm.
    Bytes surveyFilm(const std::string& path);

    struct Film {
        std::string path;
        /// For Codecs::openFilm.
        Bytes recipe;
        std::uint64_t id = newId();
    };
    struct Frame {
        std::uint32_t image = 0;
        /// The first image of its group of pictures.
        std::uint32_t runStart = 0;
        /// Its number in the film, and the last in that group.
        Verdicts::Frames numbers;
    };
    /// `header` is a decoder of the same frame, which is asked for its size and never for pixels.
    std::unique_ptr<Decoder> openFrame(const Film& film, const Frame& frame, const Decoder& header);

private:
    class Remote;

    static std::uint64_t newId();
    Bytes run(const Job& job, Verdicts::Frames frames);

    Workers& workers_;
    Verdicts verdicts_;
    bool exact_;
};

} // namespace megatex::isolation
