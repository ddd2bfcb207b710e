#include "app/commands.hpp"
#include "app/entry.hpp"

namespace {

using namespace megatex::app;

Exit run(const Options& options, char** arguments) {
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
    case Command::terrain:
        if constexpr (MEGATEX_ELEVATION)
            handOverTo("megatex-terrain", arguments);
        throw std::runtime_error("this megatex was built without terrain");
    default:
        if constexpr (MEGATEX_WINDOW)
            return view(options);
        throw std::runtime_error("this megatex was built without a window; use 'megatex render -o FILE'");
    }
}

} // namespace

int main(int count, char** arguments) {
    return runProgram(count, arguments, [&](const Options& options) { return run(options, arguments); });
}
