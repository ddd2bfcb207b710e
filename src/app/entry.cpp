#include "app/entry.hpp"

#include <csignal>
#include <cstdio>
#include <filesystem>

#include <unistd.h>

namespace megatex::app {

namespace {

Exit runReporting(int count, const char* const* arguments, const std::function<Exit(const Options&)>& run) {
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

int runProgram(int count, const char* const* arguments, const std::function<Exit(const Options&)>& run) {
    // A limit on file size should fail the write, as a full disk does, and not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    return static_cast<int>(runReporting(count, arguments, run));
}

void handOverTo(const char* program, char** arguments) {
    const std::string path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(program);
    ::execv(path.c_str(), arguments);
    throw std::system_error(errno, std::generic_category(), "cannot run " + path);
}

} // namespace megatex::app
