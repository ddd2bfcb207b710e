#pragma once

#include "film/stream.hpp"

#include <megatex/page_source.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace megatex::film {

/// Which frame each packet becomes, and where decoding can start. Packets count from 0 in file order.
struct FrameIndex {
    static constexpr std::uint32_t noFrame = ~0U;

    struct Keyframe {
        std::uint32_t packet = 0;
        std::uint32_t frame = 0;
        /// What it is sought and recognised by.
        std::int64_t timestamp = 0;
        std::int64_t position = 0;
        std::int64_t size = 0;
    };

    /// Of the file that was scanned. Its packets would be the wrong ones in any other.
    struct Version {
        std::int64_t bytes = 0;
        std::int64_t seconds = 0;
        std::int64_t nanoseconds = 0;

        static Version of(const std::string& path);
        bool operator==(const Version&) const = default;
    };

    Version version;
    Presentation presentation;
    std::vector<std::uint32_t> frameOfPacket;
    /// By frame.
    std::vector<double> times;
    /// In order; the first is frame 0.
    std::vector<Keyframe> keyframes;
    bool damaged = false;

    /// The last keyframe that is not after the frame.
    std::size_t keyframeOf(std::uint32_t frame) const;

    /// Orders frames by their timestamps where those can be trusted, and otherwise by decoding the film.
    static FrameIndex scan(const std::string& path, const OnPacket& onPacket);

    Bytes serialise() const;
    static std::optional<FrameIndex> parse(std::span<const std::byte> bytes);
};

/// Sends a packet with its number in place of its timestamps, which the decoder hands on to its frame.
void sendNumbered(Codec& codec, AVPacket& packet, std::uint32_t number);

} // namespace megatex::film
