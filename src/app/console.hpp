// What the program says on the terminal, and how it ends.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>

namespace megatex::app {

enum class Exit : std::uint8_t { done = 0, failed = 1, wrongUsage = 2, someUnreadable = 3 };

struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Interrupted : std::runtime_error {
    Interrupted() : std::runtime_error("interrupted") {}
};

/// After this, Ctrl-C sets a flag instead of ending the process; a second one ends it.
void catchInterrupts();
/// Sets that flag.
void interrupt();
bool interrupted();
void throwIfInterrupted();
/// Ends the process as the signal would have, so that a calling script stops too.
[[noreturn]] void endByInterrupt();

/// With control characters spelt out, so that a file's name cannot drive the terminal.
std::string printable(std::string_view text);
/// As a JSON string, quotes included.
std::string jsonString(std::string_view text);
/// As one word for a POSIX shell.
std::string shellWord(std::string_view text);
std::string byteCount(std::uint64_t bytes);

/// One line on standard error.
void complain(std::string_view message);

class Stopwatch {
public:
    double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// A bar on standard error, if that is a terminal and the work takes a while. Thread-safe.
class Progress {
public:
    explicit Progress(std::string label) : label_(std::move(label)) {}
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    /// With a `unit`, the counts and their rate are shown too.
    void show(double done, double total, std::string_view unit = {});

private:
    std::string label_;
    Stopwatch clock_;
    std::mutex mutex_;
    double nextSeconds_ = 0.3;
    bool shown_ = false;
};

} // namespace megatex::app
