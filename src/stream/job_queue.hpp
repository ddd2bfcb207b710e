#pragma once

#include <megatex/plan.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <vector>

namespace megatex {

/// First in, first out within each priority.
template <typename Job>
class JobQueue {
public:
    void push(Job job, unsigned priority) {
        queues_[priority].push_back(std::move(job));
        occupied_ |= std::uint64_t{1} << priority;
        ++size_;
    }

    std::size_t size() const { return size_; }
    /// priorityCount when empty.
    int bestPriority() const { return std::countr_zero(occupied_); }

    /// Takes up to `limit` of the most urgent jobs.
    std::vector<Job> pop(std::size_t limit) {
        std::deque<Job>& queue = best();
        const auto end = queue.begin() + static_cast<std::ptrdiff_t>(std::min(limit, queue.size()));
        std::vector<Job> jobs(std::make_move_iterator(queue.begin()), std::make_move_iterator(end));
        queue.erase(queue.begin(), end);
        removed(jobs.size(), bestPriority());
        return jobs;
    }

    /// Takes the most urgent job that passes the test, among the first `limit`; else the very first.
    template <typename Test>
    Job popPreferring(std::size_t limit, Test test) {
        int priority = bestPriority();
        auto choice = best().begin();
        bool found = false;
        for (std::uint64_t left = occupied_; left != 0 && limit > 0 && !found; left &= left - 1) {
            std::deque<Job>& queue = queues_[static_cast<std::size_t>(std::countr_zero(left))];
            for (auto it = queue.begin(); it != queue.end() && limit > 0 && !found; ++it, --limit) {
                found = test(*it);
                if (found) {
                    priority = std::countr_zero(left);
                    choice = it;
                }
            }
        }
        Job job = std::move(*choice);
        queues_[static_cast<std::size_t>(priority)].erase(choice);
        removed(1, priority);
        return job;
    }

    /// Removes the jobs for which `take` returns true.
    template <typename Take>
    void removeIf(Take take) {
        for (int priority = 0; priority < priorityCount; ++priority)
            removed(std::erase_if(queues_[static_cast<std::size_t>(priority)], take), priority);
    }

private:
    std::deque<Job>& best() { return queues_[static_cast<std::size_t>(bestPriority())]; }

    void removed(std::size_t count, int priority) {
        size_ -= count;
        if (queues_[static_cast<std::size_t>(priority)].empty())
            occupied_ &= ~(std::uint64_t{1} << priority);
    }

    std::array<std::deque<Job>, priorityCount> queues_;
    std::uint64_t occupied_ = 0;
    std::size_t size_ = 0;
};

} // namespace megatex
