// Every frame of a film as an image, through FFmpeg's libraries. Only the named file is ever opened.
#pragma once

#include <megatex/raster_source.hpp>

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>

namespace megatex {

struct FrameSelection {
    /// Seconds from the film's start. A frame counts if from <= time < to.
    double from = -std::numeric_limits<double>::infinity();
    double to = std::numeric_limits<double>::infinity();
    /// Of those, the first and every so many after it.
    std::uint32_t every = 1;
};

/// A time as ffmpeg's -ss takes it: seconds, [HH:]MM:SS[.m], or with ms or us. Throws std::invalid_argument.
double parseFilmTime(const std::string& text);

/// Reads through a film's packets, and returns what a FilmSource must know of them. `onPacket` may throw to
/// stop. Throws with the reason if there is no video to show.
Bytes surveyFilm(const std::string& path, const std::function<void()>& onPacket = {});

/// Frames are numbered from 0 in the order in which the decoder puts them out, and come out as a player
/// shows them: turned, with square pixels, in sRGB. Unless `exact`, small mips start from scaled YUV.
class FilmSource : public RasterSource {
public:
    /// Unless the cache knows the film, calls `survey`, or if that is empty, surveyFilm with `onScan`.
    /// `onPacket` is called for each packet that later loads read, and may throw to stop.
    FilmSource(const std::string& path, const FrameSelection& selection = {},
               const RasterSourceConfig& config = {}, const std::function<void()>& onScan = {},
               const std::function<Bytes()>& survey = {}, const std::function<void()>& onPacket = {});
    ~FilmSource() override;

    /// As surveyFilm gives it. With this, another FilmSource need not read the file before its first frame.
    Bytes survey() const;

    /// Of the selected frames; it may be 0.
    std::uint32_t imageCount() const;
    std::uint32_t frameOf(std::uint32_t image) const;
    double timeOf(std::uint32_t image) const;
    Size frameSize() const;
    /// Set if the file is cut off or damaged.
    const std::string& warning() const;

    std::unique_ptr<Decoder> open(std::uint32_t image) override;
    std::optional<CacheKey> cacheKey(std::uint32_t image) override;
    /// A group of pictures.
    Run runOf(std::uint32_t image) const override;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// One representative frame, found without reading the whole file. An OpenFile for FileSource.
std::unique_ptr<Decoder> openFilmStill(const std::string& path, bool exact);

} // namespace megatex
