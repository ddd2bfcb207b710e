#pragma once

#include "film/frame_index.hpp"

#include <list>
#include <mutex>

namespace megatex::film {

/// Decodes frames by number, going on from where it is when that is quicker than seeking.
class FrameReader {
public:
    FrameReader(std::string path, const FrameIndex& index, bool useThreads, OnPacket onPacket);

    /// Throws if the frame cannot be decoded.
    Frame read(std::uint32_t frame);
    /// The first frame of a group of pictures, from its one packet. Null if that is not enough.
    Frame readKeyframe(std::size_t keyframe);

    /// How many frames lie between it and this one, if it can get there without seeking.
    std::optional<std::uint32_t> distanceTo(std::uint32_t frame) const;

    /// Whether it stopped within a group of pictures, where someone may want it to go on.
    bool midway() const {
        return nextFrame_ < index_.times.size() &&
               index_.keyframes[index_.keyframeOf(nextFrame_)].frame != nextFrame_;
    }

    const bool threaded;

private:
    void seek(std::size_t keyframe);
    bool findPacket(const FrameIndex::Keyframe& key);
    void feed(std::uint32_t wanted);
    Frame decodeTo(std::uint32_t wanted);

    std::string path_;
    const FrameIndex& index_;
    OnPacket onPacket_;
    std::unique_ptr<Demuxer> demuxer_;
    Codec codec_;
    /// Read already while seeking, and not yet sent.
    AVPacket* pending_ = nullptr;
    std::uint32_t nextPacket_ = 0;
    std::uint32_t firstFrame_ = 0;
    /// The least frame that can still come out; noFrame until the next seek.
    std::uint32_t nextFrame_ = 0;
    bool drained_ = false;
};

/// Readers for any number of threads, and the last few frames that they gave.
class ReaderPool {
public:
    ReaderPool(std::string path, const FrameIndex& index, OnPacket onPacket)
        : path_(std::move(path)), index_(index), onPacket_(std::move(onPacket)) {}

    /// For a `closeUp`, all cores work on the one frame, and it is kept for the requests that follow.
    Frame read(std::uint32_t frame, bool closeUp);
    Frame readKeyframe(std::size_t keyframe);

private:
    std::unique_ptr<FrameReader> borrow(std::uint32_t frame, bool threaded);
    Frame withReader(std::uint32_t frame, bool threaded, const std::function<Frame(FrameReader&)>& work);

    std::string path_;
    const FrameIndex& index_;
    OnPacket onPacket_;
    std::mutex mutex_;
    /// The threads that are reading, and the most that ever were at once, which sets how much is kept.
    std::atomic<std::size_t> reading_ = 0;
    std::size_t mostReading_ = 1;
    /// Both with the most recent first.
    std::list<std::unique_ptr<FrameReader>> idle_;
    std::list<std::pair<std::uint32_t, Frame>> kept_;
};

} // namespace megatex::film
