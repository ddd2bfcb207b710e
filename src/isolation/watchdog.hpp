#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include <sys/types.h>

namespace megatex::isolation {

/// Tells a process that hangs from one that is slow. Only time in which it computes or sleeps counts, and not
/// time in which it waits for a core or the disk, or is stopped.
class Watchdog {
public:
    static constexpr std::chrono::milliseconds tick{100};

    /// `pixels` is how many the process may have to decode before it has anything to show.
    Watchdog(pid_t process, std::int64_t pixels);

    /// To be called after each tick of silence, with a number that changes when the process makes progress.
    bool hangs(std::uint32_t pulse);

private:
    pid_t process_;
    double allowedSeconds_;
    double spentSeconds_ = 0;
    double cpuSeconds_ = 0;
    std::optional<std::uint32_t> pulse_;
};

} // namespace megatex::isolation
