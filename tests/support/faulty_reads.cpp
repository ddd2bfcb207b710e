// Preloaded into the program, this makes a decoder fail for real as it reads a file whose name says how. It
// also runs the clocks that a hang is timed by ten times as fast.
#include <array>
#include <csignal>
#include <cstdlib>
#include <string>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

extern "C" {
#include <libavcodec/avcodec.h>
}

namespace {

constexpr int speed = 10;
/// The program itself reads no more than this of a file, to tell its format.
constexpr std::size_t signatureBytes = 18;

template <typename Function>
Function* original(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void crash() {
    // A sanitizer would make a report of it.
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
}

/// Leaves a mark in the working folder, and returns whether it is new.
bool mark(const char* name) {
    const int file = open(name, O_CREAT | O_EXCL | O_WRONLY, 0600);
    close(file);
    return file >= 0;
}

void hang() {
    for (mark("hanging");;)
        pause();
}

void misbehave(int descriptor, off_t offset) {
    static std::string poisoner;
    std::array<char, 4096> link{};
    if (readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), link.data(), link.size() - 1) < 0)
        return;
    const std::string path = link.data();
    const auto named = [&](const char* word) {
        return path.find(word, path.rfind('/')) != std::string::npos;
    };
    if (named("crash") || (!poisoner.empty() && poisoner != path))
        crash();
    if (offset > 0 && (named("late") || (named("once") && offset > 300'000 && mark("crashed"))))
        crash();
    if (named("poison"))
        poisoner = path;
    if (named("hang"))
        hang();
    if (named("killed"))
        std::raise(SIGKILL);
    if (static bool slept = false; named("slow") && offset > 0 && !slept)
        slept = usleep(15'000'000 / speed) == 0;
    for (const volatile bool spins = named("spin"); spins;)
        continue;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t pread(int descriptor, void* into, std::size_t count, off_t offset) {
    if (count > signatureBytes)
        misbehave(descriptor, offset);
    return original<decltype(pread)>("pread")(descriptor, into, count, offset);
}

int avcodec_send_packet(AVCodecContext* codec, const AVPacket* packet) {
    if (const char* number = std::getenv("CRASH_AT_PACKET");
        number && packet && packet->pts == std::atoi(number))
        crash();
    if (const char* number = std::getenv("HANG_FROM_PACKET");
        number && packet && packet->pts >= std::atoi(number))
        hang();
    return original<decltype(avcodec_send_packet)>("avcodec_send_packet")(codec, packet);
}

int setsockopt(int socket, int level, int option, const void* value, socklen_t size) noexcept {
    timeval shorter{};
    if (level == SOL_SOCKET && option == SO_RCVTIMEO) {
        const auto* timeout = static_cast<const timeval*>(value);
        const long microseconds = (timeout->tv_sec * 1'000'000 + timeout->tv_usec) / speed;
        shorter = {microseconds / 1'000'000, microseconds % 1'000'000};
        value = &shorter;
    }
    return original<decltype(setsockopt)>("setsockopt")(socket, level, option, value, size);
}

long sysconf(int name) noexcept {
    return original<decltype(sysconf)>("sysconf")(name) / (name == _SC_CLK_TCK ? speed : 1);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
