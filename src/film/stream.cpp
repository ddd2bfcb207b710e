#include "film/stream.hpp"

#include <megatex/decoder.hpp>

#include <cmath>
#include <filesystem>
#include <mutex>

extern "C" {
#include <libavutil/opt.h>
}

namespace megatex::film {

namespace {

/// Containers only. Playlists and scripts, which name other files, are left out.
constexpr const char* containers =
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,ogg,asf,mxf,nut,dv,ivf,yuv4mpegpipe,h264,hevc,m4v,obu,rm,"
    "mp3,wav,flac,aac";

const std::int32_t* displayMatrixOf(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    const AVPacketSideData* side = av_packet_side_data_get(
        stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side != nullptr ? reinterpret_cast<const std::int32_t*>(side->data) : nullptr;
#else
    return reinterpret_cast<const std::int32_t*>(
        av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
#endif
}

/// The matrix takes a stored point (x, y) to (m0 x + m3 y, m1 x + m4 y).
int orientationOf(const std::int32_t* m) {
    if (m == nullptr)
        return 1;
    if (std::abs(static_cast<double>(m[0])) >= std::abs(static_cast<double>(m[1])))
        return m[0] >= 0 ? (m[4] >= 0 ? 1 : 4) : (m[4] >= 0 ? 2 : 3);
    return m[1] > 0 ? (m[3] > 0 ? 5 : 6) : (m[3] > 0 ? 8 : 7);
}

} // namespace

Demuxer::Demuxer(const std::string& path, OnPacket onPacket)
    : onPacket_(std::move(onPacket)), file_(path),
      size_(static_cast<std::int64_t>(std::filesystem::file_size(path))) {
    static std::once_flag quieted;
    std::call_once(quieted, [] { av_log_set_level(AV_LOG_QUIET); });

    const auto read = [](void* opaque, std::uint8_t* into, int count) {
        auto& self = *static_cast<Demuxer*>(opaque);
        const std::ptrdiff_t got = self.file_.tryRead(
            self.position_, std::as_writable_bytes(std::span(into, static_cast<std::size_t>(count))));
        self.position_ += std::max<std::ptrdiff_t>(got, 0);
        return got > 0 ? static_cast<int>(got) : got == 0 ? AVERROR_EOF : AVERROR(errno);
    };
    const auto seek = [](void* opaque, std::int64_t offset, int whence) {
        auto& self = *static_cast<Demuxer*>(opaque);
        if ((whence & AVSEEK_SIZE) != 0)
            return self.size_;
        whence &= ~AVSEEK_FORCE;
        return self.position_ = offset + (whence == SEEK_CUR   ? self.position_
                                          : whence == SEEK_END ? self.size_
                                                               : 0);
    };
    constexpr int bufferSize = 1 << 16;
    io_.reset(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(bufferSize)), bufferSize, 0, this, read,
                                 nullptr, seek));
    AVFormatContext* format = avformat_alloc_context();
    format->pb = io_.get();
    format->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
        return AVERROR(EPERM);
    };
    av_opt_set(format, "format_whitelist", containers, 0);
    av_opt_set(format, "protocol_whitelist", "none", 0);
    if (avformat_open_input(&format, "", nullptr, nullptr) < 0)
        throw std::runtime_error(size_ == 0
                                     ? "the file is empty"
                                     : "not an image or film in a known format, or too damaged to open");
    format_.reset(format);
    avformat_find_stream_info(format, nullptr);
    chooseStream();
}

void Demuxer::chooseStream() {
    const auto rank = [](const AVStream* s) {
        return s == nullptr
                   ? std::pair(false, std::int64_t{-1})
                   : std::pair(s->nb_frames != 1, std::int64_t{s->codecpar->width} * s->codecpar->height);
    };
    for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
        stream->discard = AVDISCARD_ALL;
        const bool art =
            (stream->disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS)) != 0;
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !art && rank(stream) > rank(stream_))
            stream_ = stream;
    }
    if (stream_ == nullptr)
        throw std::runtime_error("the file has no video, only sound or cover art");
    stream_->discard = AVDISCARD_DEFAULT;
    checkImageSize(presentation().size, 64);
}

Presentation Demuxer::presentation() const {
    const AVRational pixel = av_guess_sample_aspect_ratio(format_.get(), stream_, nullptr);
    const double stretch = pixel.num > 0 && pixel.den > 0 ? std::clamp(av_q2d(pixel), 0.1, 10.0) : 1;
    return {{static_cast<int>(std::lround(stream_->codecpar->width * stretch)), stream_->codecpar->height},
            orientationOf(displayMatrixOf(*stream_))};
}

double Demuxer::secondsOf(std::int64_t timestamp) const {
    const double start =
        format_->start_time != AV_NOPTS_VALUE ? static_cast<double>(format_->start_time) / AV_TIME_BASE : 0;
    return static_cast<double>(timestamp) * av_q2d(stream_->time_base) - start;
}

AVPacket* Demuxer::next() {
    for (;;) {
        av_packet_unref(packet_.get());
        if (const int result = av_read_frame(format_.get(), packet_.get()); result < 0) {
            damaged_ = damaged_ || result != AVERROR_EOF;
            return nullptr;
        }
        if (packet_->stream_index == stream_->index && packet_->size > 0) {
            if (onPacket_)
                onPacket_();
            damaged_ = damaged_ || (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0;
            return packet_.get();
        }
    }
}

bool Demuxer::seekTime(std::int64_t timestamp) {
    return timestamp != AV_NOPTS_VALUE &&
           av_seek_frame(format_.get(), stream_->index, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

bool Demuxer::seekByte(std::int64_t position) {
    return position >= 0 && av_seek_frame(format_.get(), stream_->index, position, AVSEEK_FLAG_BYTE) >= 0;
}

Codec::Codec(const AVStream& stream, int threads) {
    const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
    if (codec != nullptr) {
        context_.reset(avcodec_alloc_context3(codec));
        avcodec_parameters_to_context(context_.get(), stream.codecpar);
        context_->thread_count = threads;
    }
    if (codec == nullptr || avcodec_open2(context_.get(), codec, nullptr) < 0)
        throw std::runtime_error(std::string("this FFmpeg cannot decode ") +
                                 avcodec_get_name(stream.codecpar->codec_id));
}

void Codec::send(const AVPacket* packet) {
    avcodec_send_packet(context_.get(), packet);
}

Frame Codec::receive() {
    constexpr int maxErrors = 64;
    Av<AVFrame> frame(av_frame_alloc());
    for (int errors = 0; errors < maxErrors; ++errors) {
        const int result = avcodec_receive_frame(context_.get(), frame.get());
        if (result >= 0)
            return frame;
        if (result == AVERROR(EAGAIN) || result == AVERROR_EOF)
            break;
    }
    return nullptr;
}

void Codec::reset() {
    avcodec_flush_buffers(context_.get());
}

} // namespace megatex::film
