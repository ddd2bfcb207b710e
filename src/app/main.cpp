#include "app/commands.hpp"

#include <csignal>
#include <cstdio>

namespace {

using namespace megatex::app;

Exit run(const Options& options) {
    switch (options.command) {
    case Command::render:
        return render(options);
    case Command::index:
        return index(options);
    case Command::info:
        return info(options);
    case Command::listCache:
        return listCache(options);
    case Command::clearCache:
        return clearCache(options);
    default:
        if constexpr (MEGATEX_WINDOW)
            return view(options);
        throw std::runtime_error("this megatex was built without a window; use 'megatex render -o FILE'");
    }
}

Exit runReporting(int count, const char* const* arguments) {
    try {
        const std::optional<Options> options = parseOptions(count, arguments);
        const Exit status = options ? run(*options) : Exit::done;
        if (std::fflush(stdout) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
        return status;
    } catch (const Interrupted&) {
        endByInterrupt();
    } catch (const UsageError& error) {
        complain(error.what());
        return Exit::wrongUsage;
    } catch (const std::bad_alloc&) {
        complain("out of memory");
    } catch (const std::exception& error) {
        complain(error.what());
    }
    return Exit::failed;
}

} // namespace

int main(int count, char** arguments) {
    // A limit on file size should fail the write, as a full disk does, and not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    return static_cast<int>(runReporting(count, arguments));
}
