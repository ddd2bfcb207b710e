#include <megatex/film.hpp>

#include "film/frame_decoder.hpp"
#include "film/frame_reader.hpp"

#include <megatex/file_source.hpp>

#include <filesystem>

extern "C" {
#include <libavutil/parseutils.h>
}

namespace megatex {

using namespace film;

namespace {

/// The next number is taken whenever FrameIndex is stored in another form.
constexpr std::uint64_t indexBlob = (std::uint64_t{1} << 33U) + 1;

std::optional<CacheKey> keyOfFilm(const std::string& path, const RasterSourceConfig& config) {
    const std::string absolute = std::filesystem::canonical(path);
    const std::optional<FileStamp> stamp = config.cache ? stampOf(absolute, config.exact) : std::nullopt;
    if (!stamp)
        return std::nullopt;
    const std::uint32_t group = config.cache->groupId(absolute);
    // Larger mips would soon outgrow the film itself.
    return group != 0 ? std::optional(CacheKey{group, 0, stamp->hash, 64, 128}) : std::nullopt;
}

FrameIndex indexOf(Cache* cache, const std::optional<CacheKey>& key, const std::function<Bytes()>& survey) {
    if (const std::optional<Bytes> stored = key ? cache->readBlob(*key, indexBlob) : std::nullopt)
        if (std::optional<FrameIndex> index = FrameIndex::parse(*stored))
            return std::move(*index);
    const Bytes bytes = survey();
    std::optional<FrameIndex> index = FrameIndex::parse(bytes);
    if (!index)
        throw std::runtime_error("the survey of the film is damaged");
    if (key)
        cache->writeBlob(*key, indexBlob, bytes);
    return std::move(*index);
}

} // namespace

double parseFilmTime(const std::string& text) {
    std::int64_t microseconds = 0;
    if (av_parse_time(&microseconds, text.c_str(), 1) < 0 || microseconds < 0)
        throw std::invalid_argument("expected a time such as 90, 1:30 or 00:01:30.5");
    return static_cast<double>(microseconds) / 1e6;
}

Bytes surveyFilm(const std::string& path, const std::function<void()>& onPacket) {
    return FrameIndex::scan(path, onPacket).serialise();
}

struct FilmSource::State {
    State(const std::string& path, const RasterSourceConfig& config, const OnPacket& onScan,
          const OnPacket& onPacket, const std::function<Bytes()>& survey)
        : exact(config.exact), key(keyOfFilm(path, config)),
          index(
              indexOf(config.cache.get(), key, [&] { return survey ? survey() : surveyFilm(path, onScan); })),
          readers(path, index, onPacket) {}

    /// Every frame of a group of pictures stands in with its keyframe, which is decoded once.
    std::optional<Raster> preview(std::uint32_t frame) {
        const std::size_t keyframe = index.keyframeOf(frame);
        const std::uint32_t end = keyframe + 1 < index.keyframes.size()
                                      ? index.keyframes[keyframe + 1].frame
                                      : static_cast<std::uint32_t>(index.times.size());
        if (end - index.keyframes[keyframe].frame < 4 * every)
            return std::nullopt;
        std::unique_lock lock(mutex);
        auto found = std::ranges::find(previews, keyframe, &Preview::first);
        if (found == previews.end()) {
            lock.unlock();
            const Frame decoded = readers.readKeyframe(keyframe);
            if (!decoded)
                return std::nullopt;
            const Size size = index.presentation.size;
            Raster pixels = toSrgb(*decoded, mipSize(size, thumbnailMip(size) + 1));
            lock.lock();
            previews.resize(std::min<std::size_t>(previews.size(), 255));
            found = previews.emplace(previews.begin(), keyframe, std::move(pixels));
        }
        return copyClamped(found->second.view(), {0, 0, found->second.size()});
    }

    using Preview = std::pair<std::size_t, Raster>;

    bool exact;
    std::optional<CacheKey> key;
    FrameIndex index;
    ReaderPool readers;
    std::uint32_t first = 0;
    std::uint32_t every = 1;
    std::uint32_t count = 0;
    std::string warning;
    std::mutex mutex;
    /// The most recent first.
    std::list<Preview> previews;
};

FilmSource::FilmSource(const std::string& path, const FrameSelection& selection,
                       const RasterSourceConfig& config, const std::function<void()>& onScan,
                       const std::function<Bytes()>& survey, const std::function<void()>& onPacket)
    : RasterSource(config), state_(std::make_unique<State>(path, config, onScan, onPacket, survey)) {
    // Times are given to the microsecond, and a frame's own is a fraction.
    const auto firstAt = [&](double time) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(state_->index.times, time - 1e-6) -
                                          state_->index.times.begin());
    };
    state_->first = firstAt(selection.from);
    state_->every = std::clamp(selection.every, 1U, maxImages);
    state_->count = divideUp(std::max(firstAt(selection.to), state_->first) - state_->first, state_->every);
    if (state_->index.damaged)
        state_->warning = "the film is cut off or damaged; the frames that exist are shown";
}

FilmSource::~FilmSource() = default;

Bytes FilmSource::survey() const {
    return state_->index.serialise();
}

std::uint32_t FilmSource::imageCount() const {
    return state_->count;
}

std::uint32_t FilmSource::frameOf(std::uint32_t image) const {
    return state_->first + image * state_->every;
}

double FilmSource::timeOf(std::uint32_t image) const {
    return state_->index.times.at(frameOf(image));
}

Size FilmSource::frameSize() const {
    return Orientation(state_->index.presentation.orientation).apply(state_->index.presentation.size);
}

const std::string& FilmSource::warning() const {
    return state_->warning;
}

std::unique_ptr<Decoder> FilmSource::open(std::uint32_t image) {
    if (image >= imageCount())
        throw std::out_of_range("the film has no frame for this image");
    const std::uint32_t frame = frameOf(image);
    return std::make_unique<FrameDecoder>(
        state_->index.presentation, state_->exact,
        [this, frame](bool closeUp) { return state_->readers.read(frame, closeUp); },
        [this, frame] { return state_->preview(frame); });
}

std::optional<CacheKey> FilmSource::cacheKey(std::uint32_t image) {
    std::optional<CacheKey> key = state_->key;
    if (key)
        key->index = frameOf(image);
    return key;
}

PageSource::Run FilmSource::runOf(std::uint32_t image) const {
    const State& s = *state_;
    const auto imageAt = [&](std::size_t keyframe) {
        return keyframe < s.index.keyframes.size()
                   ? std::min(
                         divideUp(std::max(s.index.keyframes[keyframe].frame, s.first) - s.first, s.every),
                         s.count)
                   : s.count;
    };
    const std::size_t keyframe = s.index.keyframeOf(frameOf(image));
    return image < s.count ? Run{imageAt(keyframe), imageAt(keyframe + 1) - imageAt(keyframe)}
                           : Run{image, 1};
}

std::unique_ptr<Decoder> openFilmStill(const std::string& path, bool exact) {
    const auto fetch = [path](bool /*closeUp*/) {
        // A third of the way in is past the titles. If seeking there fails, the start will do.
        for (const bool seeks : {true, false}) {
            Demuxer demuxer(path);
            const std::int64_t third = std::max<std::int64_t>(demuxer.format().start_time, 0) +
                                       std::max<std::int64_t>(demuxer.format().duration, 0) / 3;
            const std::int64_t wanted =
                seeks ? av_rescale_q(third, AVRational{1, AV_TIME_BASE}, demuxer.stream().time_base)
                      : AV_NOPTS_VALUE;
            demuxer.seekTime(wanted);
            Codec codec(demuxer.stream(), 1);
            Frame best;
            // The frames after the keyframe matter in a short clip, whose only keyframe may be black.
            constexpr int furthest = 60;
            for (int decoded = 0; const AVPacket* packet = demuxer.next();) {
                codec.send(packet);
                for (Frame frame; (frame = codec.receive()); ++decoded)
                    best = std::move(frame);
                if (best && (best->pts >= wanted || decoded >= furthest))
                    return best;
            }
            codec.send(nullptr);
            if (Frame frame = best ? best : codec.receive())
                return frame;
        }
        throw std::runtime_error("the film has no frame that can be decoded");
    };
    return std::make_unique<FrameDecoder>(Demuxer(path).presentation(), exact, fetch);
}

} // namespace megatex
