#include "isolation/channel.hpp"

#include <cerrno>

#include <sys/socket.h>
#include <unistd.h>

namespace megatex::isolation {

namespace {

constexpr std::size_t usualBytes = 4096;
constexpr std::uint32_t mostBytes = 1U << 30U;

/// How many bytes a call moved.
std::size_t moved(ssize_t result, const Channel::OnSilence& onSilence) {
    if (result > 0)
        return static_cast<std::size_t>(result);
    if (result == 0 || (errno != EAGAIN && errno != EINTR))
        throw Channel::Broken();
    if (errno == EAGAIN && onSilence)
        onSilence();
    return 0;
}

} // namespace

Channel::Channel(int socket, std::chrono::milliseconds tick) : socket_(socket) {
    const timeval timeout{tick.count() / 1000, tick.count() % 1000 * 1000};
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
        setsockopt(socket_, SOL_SOCKET, option, &timeout, sizeof(timeout));
}

Channel::~Channel() {
    close(socket_);
}

void Channel::send(ByteView head, ByteView rest, const OnSilence& onSilence) const {
    Bytes message;
    message.reserve(sizeof(std::uint32_t) + head.size() + rest.size());
    append(message, static_cast<std::uint32_t>(head.size() + rest.size()));
    appendBytes(message, head);
    appendBytes(message, rest);
    for (std::size_t sent = 0; sent < message.size();)
        sent += moved(::send(socket_, &message[sent], message.size() - sent, MSG_NOSIGNAL), onSilence);
}

ByteView Channel::receive(const OnSilence& onSilence) {
    if (buffer_.size() != usualBytes)
        buffer_ = Bytes(usualBytes);
    std::uint32_t length = 0;
    for (std::size_t got = 0; got < sizeof(length) + length;) {
        got += moved(recv(socket_, &buffer_[got], buffer_.size() - got, 0), onSilence);
        if (ByteView start(buffer_.data(), got); take(start, length) && length > mostBytes)
            throw Broken();
        buffer_.resize(std::max(buffer_.size(), sizeof(length) + length));
    }
    return ByteView(buffer_).subspan(sizeof(length), length);
}

} // namespace megatex::isolation
