#pragma once

#include "stream/chunk.hpp"

#include <chrono>
#include <functional>

namespace megatex::isolation {

/// One end of a socket over which two processes take turns to send a message.
class Channel {
public:
    /// The other process has ended, or makes no sense.
    struct Broken : std::exception {};

    /// Takes over the socket.
    Channel(int socket, std::chrono::milliseconds tick);
    ~Channel();
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;

    /// Called after each tick in which nothing moved. It may throw to stop waiting.
    using OnSilence = std::function<void()>;

    void send(ByteView head, ByteView rest, const OnSilence& onSilence) const;
    /// Valid until the next call.
    ByteView receive(const OnSilence& onSilence);

private:
    int socket_;
    Bytes buffer_;
};

template <typename T>
ByteView asBytes(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

/// Reads a value off the front of a message.
template <typename T>
T takeFrom(ByteView& message) {
    T value{};
    if (!take(message, value))
        throw Channel::Broken();
    return value;
}

} // namespace megatex::isolation
