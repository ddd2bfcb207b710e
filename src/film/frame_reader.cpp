#include "film/frame_reader.hpp"

#include <megatex/decoder.hpp>
#include <megatex/parallel.hpp>

#include <utility>

namespace megatex::film {

namespace {

/// Each thread of a decoder holds frames of its own.
constexpr int maxCodecThreads = 6;
constexpr std::size_t keptFramesPerThread = 6;
constexpr std::size_t maxKeptFrames = 12;

} // namespace

FrameReader::FrameReader(std::string path, const FrameIndex& index, bool useThreads, OnPacket onPacket)
    : threaded(useThreads), path_(std::move(path)), index_(index), onPacket_(std::move(onPacket)),
      demuxer_(std::make_unique<Demuxer>(path_, onPacket_)),
      codec_(demuxer_->stream(), useThreads ? std::min(usableCores() + 1, maxCodecThreads) : 1) {}

std::optional<std::uint32_t> FrameReader::distanceTo(std::uint32_t frame) const {
    if (frame < nextFrame_ || index_.keyframes[index_.keyframeOf(frame)].frame > nextFrame_)
        return std::nullopt;
    return frame - nextFrame_;
}

bool FrameReader::findPacket(const FrameIndex::Keyframe& key) {
    while ((pending_ = demuxer_->next()) != nullptr && pending_->pos <= key.position)
        if (pending_->pos == key.position && pending_->size == key.size)
            return true;
    return false;
}

void FrameReader::seek(std::size_t keyframe) {
    const FrameIndex::Keyframe& key = index_.keyframes[keyframe];
    // Containers seek roughly, so aim ever earlier until the very packet turns up; failing that, count.
    bool found = false;
    for (std::size_t back = 0; back < keyframe && back <= 8 && !found && key.position >= 0;
         back = std::max<std::size_t>(2 * back, 1)) {
        const FrameIndex::Keyframe& aim = index_.keyframes[keyframe - back];
        found = (demuxer_->seekTime(aim.timestamp) && findPacket(key)) ||
                (demuxer_->seekByte(aim.position) && findPacket(key));
    }
    if (!found) {
        demuxer_ = std::make_unique<Demuxer>(path_, onPacket_);
        for (std::uint32_t packet = 0; packet <= key.packet; ++packet)
            pending_ = demuxer_->next();
    }
    codec_.reset();
    nextPacket_ = key.packet;
    firstFrame_ = nextFrame_ = key.frame;
    drained_ = false;
}

void FrameReader::feed(std::uint32_t wanted) {
    AVPacket* packet = pending_ != nullptr ? std::exchange(pending_, nullptr) : demuxer_->next();
    if (packet == nullptr || nextPacket_ >= index_.frameOfPacket.size()) {
        codec_.send(nullptr);
        drained_ = true;
        return;
    }
    // Frames on the way that no other frame refers to need not be decoded at all.
    const bool skippable =
        codec_.context().codec_id == AV_CODEC_ID_H264 && index_.frameOfPacket[nextPacket_] < wanted;
    codec_.context().skip_frame = skippable ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
    sendNumbered(codec_, *packet, nextPacket_++);
}

Frame FrameReader::decodeTo(std::uint32_t wanted) {
    while (nextFrame_ <= wanted) {
        const Frame frame = codec_.receive();
        if (!frame && drained_)
            break;
        if (!frame) {
            feed(wanted);
            continue;
        }
        const bool numbered = frame->pts >= 0 && frame->pts < std::ssize(index_.frameOfPacket);
        const std::uint32_t listed =
            numbered ? index_.frameOfPacket[static_cast<std::size_t>(frame->pts)] : FrameIndex::noFrame;
        // In an open group of pictures, the frames before the keyframe refer to what was not decoded.
        if (listed < firstFrame_ && nextFrame_ == firstFrame_)
            continue;
        nextFrame_ = (listed != FrameIndex::noFrame ? std::max(listed, nextFrame_) : nextFrame_) + 1;
        if (nextFrame_ == wanted + 1)
            return frame;
    }
    nextFrame_ = FrameIndex::noFrame;
    return nullptr;
}

Frame FrameReader::read(std::uint32_t frame) {
    if (distanceTo(frame))
        if (Frame decoded = decodeTo(frame))
            return decoded;
    // A keyframe that only starts a gradual refresh gives no picture for a while, so try earlier ones too.
    const std::size_t keyframe = index_.keyframeOf(frame);
    for (const std::size_t back : {0, 1, 4, 16}) {
        seek(keyframe - std::min(back, keyframe));
        if (Frame decoded = decodeTo(frame))
            return decoded;
        if (back >= keyframe)
            break;
    }
    throw std::runtime_error("the film is damaged; frame " + std::to_string(frame) + " cannot be decoded");
}

Frame FrameReader::readKeyframe(std::size_t keyframe) {
    seek(keyframe);
    feed(0);
    codec_.send(nullptr);
    nextFrame_ = FrameIndex::noFrame;
    return codec_.receive();
}

std::unique_ptr<FrameReader> ReaderPool::borrow(std::uint32_t frame, bool threaded) {
    std::unique_lock lock(mutex_);
    mostReading_ = std::max<std::size_t>(mostReading_, reading_);
    // A reader that must seek comes from the far end, since the recent ones are about to be used again.
    auto best = idle_.end();
    std::uint32_t bestDistance = FrameIndex::noFrame;
    for (auto it = idle_.begin(); it != idle_.end(); ++it) {
        const std::uint32_t distance = (*it)->distanceTo(frame).value_or(FrameIndex::noFrame);
        if (distance <= bestDistance && (distance != FrameIndex::noFrame || (*it)->threaded == threaded)) {
            best = it;
            bestDistance = distance;
        }
    }
    const bool spare = best != idle_.end() && (!(*best)->midway() || idle_.size() > mostReading_);
    if (bestDistance == FrameIndex::noFrame && !spare) {
        lock.unlock();
        return std::make_unique<FrameReader>(path_, index_, threaded, onPacket_);
    }
    std::unique_ptr<FrameReader> reader = std::move(*best);
    idle_.erase(best);
    return reader;
}

Frame ReaderPool::withReader(std::uint32_t frame, bool threaded,
                             const std::function<Frame(FrameReader&)>& work) {
    if (FrameIndex::Version::of(path_) != index_.version)
        throw FileChanged();
    ++reading_;
    const auto leave = [](std::atomic<std::size_t>* count) { --*count; };
    const std::unique_ptr<std::atomic<std::size_t>, decltype(leave)> counted(&reading_);
    std::unique_ptr<FrameReader> reader = borrow(frame, threaded);
    Frame decoded = work(*reader);
    const std::scoped_lock lock(mutex_);
    idle_.push_front(std::move(reader));
    idle_.resize(std::min(idle_.size(), mostReading_ + 2));
    return decoded;
}

Frame ReaderPool::read(std::uint32_t frame, bool closeUp) {
    if (closeUp) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = std::ranges::find(kept_, frame, &decltype(kept_)::value_type::first);
            found != kept_.end())
            return found->second;
    }
    Frame decoded = withReader(frame, closeUp, [&](FrameReader& reader) { return reader.read(frame); });
    if (closeUp) {
        const std::scoped_lock lock(mutex_);
        kept_.emplace_front(frame, decoded);
        kept_.resize(std::min({kept_.size(), keptFramesPerThread * mostReading_, maxKeptFrames}));
    }
    return decoded;
}

Frame ReaderPool::readKeyframe(std::size_t keyframe) {
    return withReader(index_.keyframes[keyframe].frame, false,
                      [&](FrameReader& reader) { return reader.readKeyframe(keyframe); });
}

} // namespace megatex::film
