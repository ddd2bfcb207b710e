#pragma once

#include <functional>
#include <mutex>

#include <sys/types.h>

namespace megatex::isolation {

/// A process that forks children on request. A process with threads cannot safely do that itself, and
/// starting the program anew would load its libraries again. The children end when the program does.
class Nursery {
public:
    /// Must be called before the program starts any thread. `serve` is all that a child does.
    explicit Nursery(const std::function<void(int socket, std::size_t number)>& serve);
    ~Nursery();
    Nursery(const Nursery&) = delete;
    Nursery& operator=(const Nursery&) = delete;

    struct Child {
        pid_t id = 0;
        /// The caller's to close.
        int socket = -1;
    };
    Child start(std::size_t number);
    /// Kills the child if it still runs, and gives its status as waitpid does.
    int stop(pid_t child);

private:
    std::mutex mutex_;
    int socket_ = -1;
    pid_t id_ = 0;
};

} // namespace megatex::isolation
