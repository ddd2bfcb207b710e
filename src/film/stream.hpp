// A film's video stream: its packets, and a decoder for them.
#pragma once

#include "pixels/input_file.hpp"

#include <megatex/raster.hpp>

#include <functional>
#include <memory>
#include <string>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

namespace megatex::film {

struct Free {
    void operator()(AVFormatContext* context) const { avformat_close_input(&context); }
    void operator()(AVCodecContext* context) const { avcodec_free_context(&context); }
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVIOContext* context) const {
        av_freep(static_cast<void*>(&context->buffer));
        avio_context_free(&context);
    }
};
template <typename T>
using Av = std::unique_ptr<T, Free>;
using Frame = std::shared_ptr<const AVFrame>;

/// How frames are shown.
struct Presentation {
    /// With square pixels, before it is turned.
    Size size;
    /// As EXIF numbers it.
    int orientation = 1;
};

using OnPacket = std::function<void()>;

class Demuxer {
public:
    /// Throws if the file is no film, or has only sound or cover art.
    explicit Demuxer(const std::string& path, OnPacket onPacket = {});

    AVFormatContext& format() const { return *format_; }
    AVStream& stream() const { return *stream_; }
    Presentation presentation() const;
    /// Seconds from the film's start.
    double secondsOf(std::int64_t timestamp) const;

    /// The next packet of the video stream, valid until the next call; null at the end.
    AVPacket* next();
    bool seekTime(std::int64_t timestamp);
    bool seekByte(std::int64_t position);

    /// Whether reading has met damage, or an end that came too soon.
    bool sawDamage() const { return damaged_; }

private:
    void chooseStream();

    OnPacket onPacket_;
    InputFile file_;
    std::int64_t position_ = 0;
    std::int64_t size_;
    Av<AVIOContext> io_;
    Av<AVFormatContext> format_;
    AVStream* stream_ = nullptr;
    Av<AVPacket> packet_{av_packet_alloc()};
    bool damaged_ = false;
};

class Codec {
public:
    /// `threads` of 0 means one for each core.
    Codec(const AVStream& stream, int threads);

    AVCodecContext& context() const { return *context_; }
    /// Null drains it. A packet that cannot be decoded is dropped, as players do.
    void send(const AVPacket* packet);
    /// Null if it needs another packet, or has ended.
    Frame receive();
    void reset();

private:
    Av<AVCodecContext> context_;
};

} // namespace megatex::film
