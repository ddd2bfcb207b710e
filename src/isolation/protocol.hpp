// What the program and a worker process say to each other. Both are the same binary, so structs go as they
// are.
#pragma once

#include <megatex/decoder.hpp>
#include <megatex/pyramid.hpp>

#include <array>
#include <atomic>
#include <bit>

namespace megatex::isolation {

/// The pages of memory that one worker shares with the program. Only what is touched is ever allocated.
struct Tray {
    /// The worker fills one while the program reads the other.
    std::array<std::array<Pixel, maxImageSide + 1>, 2> strips;
    /// Rises with progress that gives no rows.
    std::atomic<std::uint32_t> pulse;
    /// Up to whole pages of any size, so that each tray can be protected on its own.
    std::array<std::byte, (1 << 16) - sizeof(pulse)> padding;
};
static_assert(sizeof(Tray) % (1 << 16) == 0);

enum class Task : std::uint8_t {
    describe,
    /// The same, and a small image's coarsest source mip with it: a second exchange would cost as much again.
    glance,
    preview,
    decode,
    survey
};

/// Followed by the file's path. Any worker can take any request: one that lacks the decoder opens it again.
struct Request {
    Task task = Task::describe;
    bool exact = false;
    /// Stands for one opened decoder.
    std::uint64_t decoder = 0;
    /// Stands for one opened film; 0 for a file with one picture.
    std::uint64_t film = 0;
    std::uint32_t image = 0;
    /// As described before; empty if it has not been.
    Size storedSize;
    int sourceMip = 0;
    Rect region;
};

struct Reply {
    enum class Kind : std::uint8_t {
        /// More will follow once the program has answered whether it wants them.
        rows,
        /// The program answers with the film's recipe.
        needsFilm,
        /// Followed by the result: Facts, the date and a warning; a warning alone; or a film's survey.
        done,
        /// Followed by the reason.
        failed
    };
    Kind kind = Kind::done;
    /// As RowReceiver::begin takes them.
    Size size;
    Window window;
    /// That wait in the tray, in the two strips by turns.
    int rows = 0;
};

/// All that a Decoder tells without decoding, but for its date.
struct Facts {
    static constexpr int mips = std::bit_width(static_cast<unsigned>(maxImageSide)) + 1;

    Size storedSize;
    Orientation orientation;
    std::array<std::uint8_t, mips> sourceMips{};
    std::array<bool, mips> readsRegions{};
    std::optional<JpegSettings> jpegSettings;
    std::uint32_t dateBytes = 0;

    static Facts of(const Decoder& decoder) {
        checkImageSize(decoder.storedSize());
        Facts facts{decoder.storedSize(), decoder.orientation(), {}, {}, decoder.jpegSettings()};
        for (int mip = 0; mip < mips; ++mip) {
            facts.sourceMips[mip] = static_cast<std::uint8_t>(decoder.sourceMip(mip));
            facts.readsRegions[mip] = decoder.readsRegions(mip);
        }
        return facts;
    }
};

} // namespace megatex::isolation
