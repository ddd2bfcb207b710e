#include "isolation/workers.hpp"

#include "isolation/watchdog.hpp"

#include <megatex/parallel.hpp>

#include <csignal>
#include <cstring>

#include <sys/mman.h>
#include <sys/wait.h>

namespace megatex::isolation {

namespace {

/// About as many frames as a worker's film keeps.
constexpr std::size_t recentRequests = 6;

thread_local CancelToken threadToken;

struct Hung : std::exception {};

std::string reasonFor(WorkerLost::Cause cause, int signal) {
    if (cause == WorkerLost::Cause::killed)
        return "the decoder was killed, perhaps for lack of memory";
    if (cause == WorkerLost::Cause::hung)
        return "the file hangs its decoder";
    return "the file crashes its decoder" + (signal != 0 ? " (" + std::string(strsignal(signal)) + ")" : "");
}

std::shared_ptr<Tray> mapTrays(std::size_t count) {
    void* memory = mmap(nullptr, count * sizeof(Tray), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        throw std::bad_alloc();
    return {static_cast<Tray*>(memory), [count](Tray* trays) { munmap(trays, count * sizeof(Tray)); }};
}

/// Puts the other workers' trays out of reach of a decoder that runs wild.
Tray& keepOnly(std::span<Tray> trays, std::size_t number) {
    for (Tray& tray : trays)
        if (&tray != &trays[number])
            mprotect(&tray, sizeof(Tray), PROT_NONE);
    return trays[number];
}

} // namespace

WorkerLost::WorkerLost(Cause how, int bySignal)
    : std::runtime_error(reasonFor(how, bySignal)), cause(how), signal(bySignal) {}

/// Hands each row to the receiver once, though a second attempt starts from the top.
class Workers::Delivery {
public:
    explicit Delivery(RowReceiver* rows) : rows_(rows) {}

    void restart() { seen_ = 0; }

    void take(const Reply& reply, std::span<const Pixel> strip) {
        if (reply.rows <= 0 || error_)
            return;
        if (rows_ == nullptr || reply.size.empty() || reply.rows > reply.size.height - seen_ ||
            Size{reply.size.width, reply.rows}.area() > std::ssize(strip))
            throw Channel::Broken();
        try {
            if (delivered_ == 0)
                rows_->begin(size_ = reply.size, reply.window);
            if (reply.size != size_)
                throw FileChanged();
            for (int y = 0; y < reply.rows; ++y) {
                if (seen_++ < delivered_)
                    continue;
                rows_->row(&strip[static_cast<std::size_t>(y) * size_.width]);
                ++delivered_;
            }
        } catch (...) {
            // The worker is told to stop, and is kept.
            error_ = std::current_exception();
        }
    }

    bool wantsMore() const { return !error_; }

    void rethrow() const {
        if (error_)
            std::rethrow_exception(error_);
    }

private:
    RowReceiver* rows_;
    Size size_;
    int seen_ = 0;
    int delivered_ = 0;
    std::exception_ptr error_;
};

Workers::Stoppable::Stoppable(CancelToken cancel) {
    threadToken = cancel;
}

Workers::Stoppable::~Stoppable() {
    threadToken = {};
}

// Each loader thread may build a pyramid in two passes. A slot gets its process only when it is first needed.
Workers::Workers(const Codecs& codecs, std::function<void()> onWait)
    : onWait_(std::move(onWait)), slots_(2 * static_cast<std::size_t>(usableCores()) + 2),
      trays_(mapTrays(slots_.size())), nursery_([&](int socket, std::size_t number) {
          serve(socket, keepOnly({trays_.get(), slots_.size()}, number), codecs);
      }) {
    for (std::size_t number = 0; number < slots_.size(); ++number)
        slots_[number].number = number;
}

Workers::Slot& Workers::borrow(const Job& job) {
    const Request& request = job.request;
    const auto sameFilm = [&](const Request& other) {
        return request.film != 0 && other.film == request.film;
    };
    // Lower is better. Decoding a frame again may mean decoding all since its keyframe.
    const auto cost = [&](const Slot& slot) -> std::pair<int, std::uint32_t> {
        constexpr int never = 9;
        if (slot.recent.empty())
            return {6, 0};
        const Request& last = slot.recent.front();
        if (sameFilm(last) && std::ranges::any_of(slot.recent, [&](const Request& other) {
                return sameFilm(other) && other.image == request.image;
            }))
            return {1, slot.busy ? 1 : 0};
        if (slot.busy)
            return {never, 0};
        if (last.decoder == request.decoder)
            return {0, 0};
        if (sameFilm(last) && last.image >= job.runStart && last.image < request.image)
            return {2, request.image - last.image};
        // Another thread's worker may hold the decoder that it is about to use.
        return {slot.thread == std::this_thread::get_id() ? 3 : 4, 0};
    };
    std::unique_lock lock(mutex_);
    Slot* best = nullptr;
    freed_.wait(lock, [&] {
        best = &*std::ranges::min_element(slots_, {}, cost);
        return !best->busy;
    });
    best->busy = true;
    best->thread = std::this_thread::get_id();
    if (!best->recent.empty() && best->recent.front().decoder == request.decoder)
        best->recent.pop_front();
    best->recent.push_front(request);
    best->recent.resize(std::min(best->recent.size(), recentRequests));
    return *best;
}

void Workers::giveBack(Slot& slot) {
    {
        const std::scoped_lock lock(mutex_);
        slot.busy = false;
    }
    freed_.notify_all();
}

int Workers::retire(Slot& slot) {
    const int status = nursery_.stop(slot.process);
    slot.channel.reset();
    return status;
}

Bytes Workers::attempt(Slot& slot, const Job& job, Delivery& delivery) {
    if (!slot.channel) {
        const Nursery::Child child = nursery_.start(slot.number);
        slot.process = child.id;
        slot.channel.emplace(child.socket, Watchdog::tick);
    }
    const Tray& tray = trays_.get()[slot.number];
    Watchdog watchdog(slot.process, job.pixels);
    const Channel::OnSilence watch = [&] {
        onWait_();
        if (threadToken.stopping())
            throw Cancelled();
        if (watchdog.hangs(tray.pulse))
            throw Hung();
    };
    Reply reply;
    ByteView message;
    try {
        delivery.restart();
        slot.channel->send(asBytes(job.request), bytesOf(job.path), watch);
        for (unsigned strips = 0;;) {
            message = slot.channel->receive(watch);
            reply = takeFrom<Reply>(message);
            if (reply.kind == Reply::Kind::needsFilm) {
                slot.channel->send(job.recipe, {}, watch);
                continue;
            }
            delivery.take(reply, tray.strips[strips++ % 2]);
            if (reply.kind != Reply::Kind::rows)
                break;
            slot.channel->send(asBytes(delivery.wantsMore()), {}, watch);
        }
    } catch (const Channel::Broken&) {
        const int status = retire(slot);
        const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        throw WorkerLost(signal == SIGKILL ? WorkerLost::Cause::killed : WorkerLost::Cause::crashed, signal);
    } catch (const Hung&) {
        retire(slot);
        throw WorkerLost(WorkerLost::Cause::hung, 0);
    } catch (...) {
        retire(slot);
        throw;
    }
    delivery.rethrow();
    if (reply.kind != Reply::Kind::done)
        throw std::runtime_error(std::string(textOf(message)));
    return {message.begin(), message.end()};
}

Bytes Workers::run(const Job& job, const std::function<void()>& onRetry) {
    const auto release = [this](Slot* slot) { giveBack(*slot); };
    const std::unique_ptr<Slot, decltype(release)> slot(&borrow(job), release);
    Delivery delivery(job.rows);
    try {
        return attempt(*slot, job, delivery);
    } catch (const WorkerLost&) {
        delivery.rethrow();
        onRetry();
        return attempt(*slot, job, delivery);
    }
}

} // namespace megatex::isolation
