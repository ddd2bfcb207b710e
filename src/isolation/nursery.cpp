#include "isolation/nursery.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <set>
#include <system_error>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace megatex::isolation {

namespace {

/// With a socket, an order is the number of a child to start; without, the id of one to stop.
struct Order {
    int value = 0;
    int socket = -1;
};

struct Envelope {
    explicit Envelope(int& value) : data{&value, sizeof(value)} {}

    iovec data;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

bool sendOrder(int to, Order order) {
    Envelope envelope(order.value);
    cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
    rights->cmsg_len = CMSG_LEN(sizeof(int));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), &order.socket, sizeof(int));
    if (order.socket < 0)
        envelope.header.msg_controllen = 0;
    return TEMP_FAILURE_RETRY(sendmsg(to, &envelope.header, MSG_NOSIGNAL)) > 0;
}

bool receiveOrder(int from, Order& order) {
    order = {};
    Envelope envelope(order.value);
    if (TEMP_FAILURE_RETRY(recvmsg(from, &envelope.header, 0)) <= 0)
        return false;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header))
        std::memcpy(&order.socket, CMSG_DATA(rights), sizeof(int));
    return true;
}

[[noreturn]] void fail(int error) {
    throw std::system_error(error, std::generic_category(), "cannot start a process to decode in");
}

std::array<int, 2> socketPair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail(errno);
    return ends;
}

int reap(pid_t child) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status;
}

void withdraw() {
    // A terminal sends these to every process of a job. Ending on them would look like a file's fault.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
        std::signal(signal, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL);
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    // What a library prints must not end up in the program's output. A sanitizer's report, which bypasses
    // stdio, does.
    if (std::FILE* nowhere = std::fopen("/dev/null", "we"))
        stderr = nowhere;
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
}

[[noreturn]] void takeOrders(int socket, const std::function<void(int, std::size_t)>& serve) noexcept {
    const pid_t self = getpid();
    std::set<pid_t> children;
    for (Order order; receiveOrder(socket, order);) {
        int answer = -EINVAL;
        if (order.socket >= 0) {
            answer = fork();
            if (answer == 0) {
                close(socket);
                if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == self)
                    serve(order.socket, static_cast<std::size_t>(order.value));
                _exit(0);
            }
            answer = answer > 0 ? *children.insert(answer).first : -errno;
            close(order.socket);
        } else if (children.erase(order.value) != 0) {
            kill(order.value, SIGKILL);
            answer = reap(order.value);
        }
        send(socket, &answer, sizeof(answer), MSG_NOSIGNAL);
    }
    for (const pid_t child : children)
        kill(child, SIGKILL);
    // Waiting for them makes their time count as the program's.
    for (const pid_t child : children)
        reap(child);
    _exit(0);
}

/// The answer, or minus an error number.
int ask(int socket, Order order) {
    int answer = 0;
    const bool answered = sendOrder(socket, order) &&
                          TEMP_FAILURE_RETRY(recv(socket, &answer, sizeof(answer), MSG_WAITALL)) > 0;
    return answered ? answer : -ESRCH;
}

} // namespace

Nursery::Nursery(const std::function<void(int, std::size_t)>& serve) {
    const auto [ours, theirs] = socketPair();
    id_ = fork();
    if (id_ == 0) {
        close(ours);
        withdraw();
        takeOrders(theirs, serve);
    }
    const int error = errno;
    close(theirs);
    if (id_ < 0) {
        close(ours);
        fail(error);
    }
    socket_ = ours;
}

Nursery::~Nursery() {
    close(socket_);
    reap(id_);
}

Nursery::Child Nursery::start(std::size_t number) {
    const std::scoped_lock lock(mutex_);
    const auto [ours, theirs] = socketPair();
    const int answer = ask(socket_, {static_cast<int>(number), theirs});
    close(theirs);
    if (answer < 0) {
        close(ours);
        fail(-answer);
    }
    return {answer, ours};
}

int Nursery::stop(pid_t child) {
    const std::scoped_lock lock(mutex_);
    const int answer = ask(socket_, {child});
    // If the nursery was killed, its children were too.
    return answer >= 0 ? answer : W_EXITCODE(0, SIGKILL);
}

} // namespace megatex::isolation
