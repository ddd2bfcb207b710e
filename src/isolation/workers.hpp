// Processes that decode for the program, one request at a time each, so that a crash or a hang has one
// suspect.
#pragma once

#include "isolation/nursery.hpp"
#include "isolation/worker.hpp"

#include <condition_variable>
#include <deque>
#include <thread>

namespace megatex::isolation {

/// A worker has ended, or was ended, before it answered.
struct WorkerLost : std::runtime_error {
    /// A worker that was killed, by the user or for lack of memory, says nothing about the file.
    enum class Cause : std::uint8_t { crashed, hung, killed };

    WorkerLost(Cause how, int signal);

    Cause cause;
    int signal;
};

struct Job {
    Request request;
    std::string_view path;
    /// For a film's frame: what Codecs::openFilm takes, and the first image that is decoded on the way.
    ByteView recipe;
    std::uint32_t runStart = 0;
    /// How many the decoder may have to work through before its first row.
    std::int64_t pixels = 0;
    RowReceiver* rows = nullptr;
};

class Workers {
public:
    /// Must be called before the program starts any thread. `onWait` is called while a worker is silent, and
    /// may throw to give up.
    Workers(const Codecs& codecs, std::function<void()> onWait);

    /// While one lives, its thread also stops waiting for workers when the token's loader stops.
    class Stoppable {
    public:
        explicit Stoppable(CancelToken cancel);
        ~Stoppable();
        Stoppable(const Stoppable&) = delete;
        Stoppable& operator=(const Stoppable&) = delete;
    };

    /// Returns the result, or throws the decoder's error. A worker may be lost through what an earlier file
    /// did to it, so the job is then tried in a new one, after a call of `onRetry`; if that is lost too,
    /// throws WorkerLost. Thread-safe.
    Bytes run(const Job& job, const std::function<void()>& onRetry);

private:
    struct Slot {
        std::size_t number = 0;
        pid_t process = 0;
        std::optional<Channel> channel;
        bool busy = false;
        /// What it was last asked, the latest first, and by whom.
        std::deque<Request> recent;
        std::thread::id thread;
    };
    class Delivery;

    Slot& borrow(const Job& job);
    void giveBack(Slot& slot);
    Bytes attempt(Slot& slot, const Job& job, Delivery& delivery);
    /// Returns the process's status.
    int retire(Slot& slot);

    std::function<void()> onWait_;
    std::vector<Slot> slots_;
    std::shared_ptr<Tray> trays_;
    Nursery nursery_;
    std::mutex mutex_;
    std::condition_variable freed_;
};

} // namespace megatex::isolation
