#include "isolation/watchdog.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include <unistd.h>

namespace megatex::isolation {

namespace {

constexpr double leastSeconds = 10;
/// Several times what the slowest decoders need: JPEG 2000, and developing a raw file.
constexpr double secondsPerPixel = 2e-6;

struct Activity {
    /// Without /proc, all time counts.
    bool sleeping = true;
    double cpuSeconds = 0;
};

Activity activityOf(pid_t process) {
    std::string line;
    if (!std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line))
        return {};
    // After the name come the state, ten other fields, and the user and system times.
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    char state = 0;
    fields >> state;
    for (int i = 0; i < 10; ++i)
        fields >> line;
    double user = 0;
    double system = 0;
    fields >> user >> system;
    return {state == 'S', (user + system) / static_cast<double>(sysconf(_SC_CLK_TCK))};
}

} // namespace

Watchdog::Watchdog(pid_t process, std::int64_t pixels)
    : process_(process), allowedSeconds_(leastSeconds + secondsPerPixel * static_cast<double>(pixels)) {}

bool Watchdog::hangs(std::uint32_t pulse) {
    const Activity now = activityOf(process_);
    const double computed = now.cpuSeconds - std::exchange(cpuSeconds_, now.cpuSeconds);
    if (std::exchange(pulse_, pulse) != pulse)
        spentSeconds_ = 0;
    else
        spentSeconds_ += std::max(computed, now.sleeping ? std::chrono::duration<double>(tick).count() : 0);
    return spentSeconds_ > allowedSeconds_;
}

} // namespace megatex::isolation
