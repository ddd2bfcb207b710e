#include "app/console.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace megatex::app {

namespace {

std::atomic<int> caughtSignal = 0;

const char* clearLine() {
    return isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "";
}

} // namespace

void catchInterrupts() {
    struct sigaction action{};
    action.sa_handler = [](int signal) { caughtSignal = signal; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        sigaction(signal, &action, nullptr);
}

void interrupt() {
    caughtSignal = SIGINT;
}

bool interrupted() {
    return caughtSignal != 0;
}

void throwIfInterrupted() {
    if (interrupted())
        throw Interrupted();
}

void endByInterrupt() {
    std::signal(caughtSignal, SIG_DFL);
    std::raise(caughtSignal);
    std::_Exit(128 + caughtSignal);
}

std::string printable(std::string_view text) {
    std::string out;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        // U+0080 to U+009F are controls too.
        const bool highControl =
            byte == 0xc2 && i + 1 < text.size() && (static_cast<unsigned char>(text[i + 1]) & 0xe0U) == 0x80;
        if (highControl)
            out += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[++i]));
        else if (byte < 0x20 || byte == 0x7f)
            out += fmt::format("\\x{:02x}", byte);
        else
            out += text[i];
    }
    return out;
}

std::string jsonString(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string shellWord(std::string_view text) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("+,-./:=_").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, plain))
        return std::string(text);
    std::string word = "'";
    for (const char c : text)
        word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + "'";
}

std::string byteCount(std::uint64_t bytes) {
    const auto value = static_cast<double>(bytes);
    if (bytes < 1U << 20U)
        return fmt::format("{:.0f} KiB", value / (1U << 10U));
    return bytes < 1U << 30U ? fmt::format("{:.1f} MiB", value / (1U << 20U))
                             : fmt::format("{:.2f} GiB", value / (1U << 30U));
}

void complain(std::string_view message) {
    std::fputs(fmt::format("{}megatex: {}\n", clearLine(), printable(message)).c_str(), stderr);
}

Progress::~Progress() {
    if (shown_)
        std::fputs(clearLine(), stderr);
}

void Progress::show(double done, double total, std::string_view unit) {
    constexpr int width = 24;
    const std::scoped_lock lock(mutex_);
    const double seconds = clock_.seconds();
    if (seconds < nextSeconds_ || done <= 0)
        return;
    nextSeconds_ = seconds + 0.1;
    if (isatty(STDERR_FILENO) == 0)
        return;
    shown_ = true;
    const int filled = static_cast<int>(width * std::min(done / total, 1.0));
    const auto left = static_cast<long>(seconds * (total - done) / done);
    const std::string counts =
        unit.empty() ? fmt::format("{:.0f}%", 100 * done / total)
                     : fmt::format("{:.0f}/{:.0f} {}, {:.0f}/s", done, total, unit, done / seconds);
    std::fputs(fmt::format("{}{} [{:=<{}}{:{}}] {}, {}:{:02} left", clearLine(), label_, "", filled, "",
                           width - filled, counts, left / 60, left % 60)
                   .c_str(),
               stderr);
}

} // namespace megatex::app
