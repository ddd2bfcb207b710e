#include "film/frame_index.hpp"

#include "stream/chunk.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <sys/stat.h>

namespace megatex::film {

namespace {

struct Packet {
    std::int64_t pts;
    std::int64_t dts;
    std::int64_t position;
    int size;
    bool key;
    /// Decoded for the sake of others, or cut by an edit list.
    bool hidden;
};

std::vector<Packet> readPackets(Demuxer& demuxer) {
    const bool vp8 = demuxer.stream().codecpar->codec_id == AV_CODEC_ID_VP8;
    std::vector<Packet> packets;
    while (const AVPacket* p = demuxer.next()) {
        if (packets.size() >= maxImages)
            throw std::runtime_error("the film has more than the limit of " + std::to_string(maxImages) +
                                     " frames");
        constexpr unsigned vp8ShowFrame = 0x10;
        packets.push_back(
            {p->pts, p->dts, p->pos, p->size, (p->flags & AV_PKT_FLAG_KEY) != 0,
             (p->flags & AV_PKT_FLAG_DISCARD) != 0 || (vp8 && (p->data[0] & vp8ShowFrame) == 0)});
    }
    return packets;
}

/// Whether a packet is known to be one frame.
bool isPredictable(const AVCodecParameters& codec) {
    const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec.codec_id);
    if (descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_INTRA_ONLY) != 0)
        return true;
    // Each field of interlaced H.264 may be a packet of its own.
    if (codec.codec_id == AV_CODEC_ID_H264)
        return codec.field_order == AV_FIELD_PROGRESSIVE || codec.field_order == AV_FIELD_UNKNOWN;
    return std::ranges::count(std::array{AV_CODEC_ID_HEVC, AV_CODEC_ID_VP8, AV_CODEC_ID_VP9, AV_CODEC_ID_AV1},
                              codec.codec_id) > 0;
}

/// The packets in the order of their frames, if the timestamps settle that.
std::optional<std::vector<std::uint32_t>> orderByTime(const std::vector<Packet>& packets,
                                                      const AVCodecParameters& codec) {
    if (!isPredictable(codec) || packets.empty() || !packets[0].key)
        return std::nullopt;
    std::vector<std::uint32_t> order;
    for (std::uint32_t i = 0; i < packets.size(); ++i) {
        if (packets[i].pts == AV_NOPTS_VALUE || (packets[i].pts < packets[0].pts && !packets[i].hidden))
            return std::nullopt;
        if (!packets[i].hidden)
            order.push_back(i);
    }
    const auto ptsOf = [&](std::uint32_t i) { return packets[i].pts; };
    // A stream that reorders frames, yet has its timestamps in file order, was stamped by a muxer that
    // guessed.
    if (std::ranges::is_sorted(order, {}, ptsOf))
        return codec.video_delay == 0 ? std::optional(order) : std::nullopt;
    std::ranges::sort(order, {}, ptsOf);
    // No codec moves a frame far, but a jump in the timestamps would.
    constexpr std::int64_t furthestMove = 64;
    for (std::size_t i = 1; i < order.size(); ++i)
        if (ptsOf(order[i]) == ptsOf(order[i - 1]) ||
            std::abs(std::int64_t{order[i]} - order[i - 1]) > furthestMove)
            return std::nullopt;
    return order;
}

/// The packets that become frames, in their order, when decoding starts at packet `first`.
std::vector<std::uint32_t> orderByDecoding(const std::string& path, std::uint32_t first,
                                           const OnPacket& onPacket) {
    Demuxer demuxer(path, onPacket);
    Codec codec(demuxer.stream(), 0);
    codec.context().skip_loop_filter = AVDISCARD_ALL;
    std::vector<std::uint32_t> order;
    const auto collect = [&] {
        while (const Frame frame = codec.receive())
            order.push_back(static_cast<std::uint32_t>(frame->pts));
    };
    for (std::uint32_t number = 0; AVPacket* packet = demuxer.next(); ++number) {
        if (number >= first)
            sendNumbered(codec, *packet, number);
        collect();
    }
    codec.send(nullptr);
    collect();
    return order;
}

bool endsEarly(const Demuxer& demuxer, const std::vector<Packet>& packets) {
    AVStream& stream = demuxer.stream();
    const AVFormatContext& format = demuxer.format();
    const std::int64_t fileSize = avio_size(format.pb);
    const int entries = avformat_index_get_entries_count(&stream);
    if (entries > 0 && avformat_index_get_entry(&stream, entries - 1)->pos >= fileSize)
        return true;
    // A transport stream states no length, but comes in packets of a fixed size.
    if (std::string_view(format.iformat->name) == "mpegts")
        return fileSize % 188 != 0 && fileSize % 192 != 0 && fileSize % 204 != 0;
    // A file that was stopped in mid-write still states the length that it was meant to have.
    if (format.duration_estimation_method != AVFMT_DURATION_FROM_STREAM || format.duration <= 0)
        return false;
    const double stated = stream.duration > 0
                              ? static_cast<double>(stream.duration) * av_q2d(stream.time_base)
                              : static_cast<double>(format.duration) / AV_TIME_BASE;
    const std::int64_t last = std::ranges::max(packets, {}, &Packet::pts).pts;
    const double reached = last != AV_NOPTS_VALUE ? demuxer.secondsOf(last) : stated;
    const bool dataEndsHere =
        fileSize - packets.back().position <
        std::max<std::int64_t>(fileSize / 20,
                               8 * std::int64_t{std::ranges::max(packets, {}, &Packet::size).size});
    return dataEndsHere &&
           stated - reached > std::max(0.5, 4 * reached / static_cast<double>(packets.size())) &&
           (stream.duration > 0 || entries == 0 || format.nb_streams == 1);
}

std::vector<double> timesOf(const Demuxer& demuxer, const std::vector<Packet>& packets,
                            const std::vector<std::uint32_t>& order) {
    const AVRational rate = av_guess_frame_rate(&demuxer.format(), &demuxer.stream(), nullptr);
    const double step = rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 1.0 / 25;
    const bool stamped =
        std::ranges::none_of(order, [&](std::uint32_t i) { return packets[i].pts == AV_NOPTS_VALUE; });
    std::vector<double> times(order.size());
    // Where the timestamps start over, as in files that were joined, time goes on as it does in a player.
    double offset = 0;
    for (std::size_t frame = 0; frame < order.size(); ++frame) {
        const double time =
            stamped ? demuxer.secondsOf(packets[order[frame]].pts) : static_cast<double>(frame) * step;
        if (frame > 0 && time + offset < times[frame - 1] - 16 * step)
            offset = times[frame - 1] + step - time;
        times[frame] = std::max(time + offset, 0.0);
    }
    // A muxer that guessed leaves neighbouring frames with each other's times.
    std::ranges::sort(times);
    return times;
}

template <typename T>
void appendList(Bytes& bytes, const std::vector<T>& list) {
    append(bytes, static_cast<std::uint32_t>(list.size()));
    appendBytes(bytes, std::as_bytes(std::span(list)));
}

template <typename T>
bool takeList(ByteView& bytes, std::vector<T>& list) {
    std::uint32_t count = 0;
    if (!take(bytes, count) || count > bytes.size() / sizeof(T))
        return false;
    list.resize(count);
    return std::ranges::all_of(list, [&](T& item) { return take(bytes, item); });
}

bool isSound(const FrameIndex& index) {
    const auto& keys = index.keyframes;
    const auto outOfOrder = [](const FrameIndex::Keyframe& a, const FrameIndex::Keyframe& b) {
        return a.frame >= b.frame || a.packet >= b.packet;
    };
    const Size size = index.presentation.size;
    return !size.empty() && size.longest() <= maxImageSide && !keys.empty() && keys[0].frame == 0 &&
           keys.back().frame < index.times.size() && keys.back().packet < index.frameOfPacket.size() &&
           std::ranges::adjacent_find(keys, outOfOrder) == keys.end() &&
           std::ranges::all_of(
               index.times, [](double time) { return std::isfinite(time); }) &&
           std::ranges::is_sorted(index.times);
}

} // namespace

void sendNumbered(Codec& codec, AVPacket& packet, std::uint32_t number) {
    packet.pts = number;
    packet.dts = AV_NOPTS_VALUE;
    codec.send(&packet);
}

FrameIndex::Version FrameIndex::Version::of(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0)
        throw std::system_error(errno, std::generic_category());
    return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

FrameIndex FrameIndex::scan(const std::string& path, const OnPacket& onPacket) {
    FrameIndex index;
    index.version = Version::of(path);
    Demuxer demuxer(path, onPacket);
    const std::vector<Packet> packets = readPackets(demuxer);
    index.presentation = demuxer.presentation();
    index.damaged = demuxer.sawDamage() || (!packets.empty() && endsEarly(demuxer, packets));

    std::optional<std::vector<std::uint32_t>> timed = orderByTime(packets, *demuxer.stream().codecpar);
    std::vector<std::uint32_t> order = timed ? std::move(*timed) : orderByDecoding(path, 0, onPacket);
    if (timed && index.damaged) {
        // Only the decoder knows what is left of the last group of pictures.
        const auto lastKey =
            std::find_if(order.rbegin(), order.rend(), [&](std::uint32_t i) { return packets[i].key; });
        const std::uint32_t first = lastKey != order.rend() ? *lastKey : 0;
        order.erase(lastKey != order.rend() ? std::prev(lastKey.base()) : order.begin(), order.end());
        std::ranges::copy(orderByDecoding(path, first, onPacket), std::back_inserter(order));
    }
    if (order.empty())
        throw std::runtime_error("the film has no frame that can be decoded");

    index.frameOfPacket.assign(packets.size(), noFrame);
    index.keyframes.push_back({0, 0, AV_NOPTS_VALUE, packets[0].position, packets[0].size});
    for (std::uint32_t frame = 0; frame < order.size(); ++frame) {
        // A few decoders do not hand on every packet's number; readers then count on from the last frame.
        const std::uint32_t number = order[frame] =
            std::min<std::uint32_t>(order[frame], static_cast<std::uint32_t>(packets.size() - 1));
        const Packet& packet = packets[number];
        if (index.frameOfPacket[number] != noFrame)
            continue;
        index.frameOfPacket[number] = frame;
        if (packet.key && frame > 0 && number > index.keyframes.back().packet)
            index.keyframes.push_back({number, frame, packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts,
                                       packet.position, packet.size});
    }
    index.times = timesOf(demuxer, packets, order);
    return index;
}

std::size_t FrameIndex::keyframeOf(std::uint32_t frame) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(keyframes, frame, {}, &Keyframe::frame) -
                                    keyframes.begin()) -
           1;
}

Bytes FrameIndex::serialise() const {
    Bytes bytes{static_cast<std::byte>(damaged)};
    append(bytes, version);
    append(bytes, presentation);
    appendList(bytes, frameOfPacket);
    appendList(bytes, times);
    appendList(bytes, keyframes);
    return bytes;
}

std::optional<FrameIndex> FrameIndex::parse(std::span<const std::byte> bytes) {
    FrameIndex index;
    std::uint8_t damaged = 0;
    if (!take(bytes, damaged) || !take(bytes, index.version) || !take(bytes, index.presentation) ||
        !takeList(bytes, index.frameOfPacket) || !takeList(bytes, index.times) ||
        !takeList(bytes, index.keyframes) || !isSound(index))
        return std::nullopt;
    index.damaged = damaged != 0;
    return index;
}

} // namespace megatex::film
