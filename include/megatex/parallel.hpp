#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace megatex {

/// The cores that this process may use.
int usableCores();

/// Calls work(i) for every i below `count`, on all cores, which take `batch` of them at a time. The first
/// exception is passed on.
template <typename Work>
void parallelFor(std::size_t count, Work work, std::size_t batch = 1) {
    std::atomic<std::size_t> next = 0;
    const auto run = [&] {
        for (std::size_t first = 0; (first = next.fetch_add(batch)) < count;)
            for (std::size_t i = first; i < std::min(first + batch, count); ++i)
                work(i);
    };
    std::vector<std::future<void>> others;
    for (std::size_t i = 1; i * batch < count && i < static_cast<std::size_t>(usableCores()); ++i)
        others.push_back(std::async(std::launch::async, run));
    run();
    for (std::future<void>& other : others)
        other.get();
}

/// std::sort on all cores.
template <typename T, typename Less>
void parallelSort(std::vector<T>& items, Less less) {
    constexpr std::size_t leastPart = 1U << 14U;
    const std::size_t parts =
        std::clamp<std::size_t>(items.size() / leastPart, 1, static_cast<std::size_t>(usableCores()));
    const auto at = [&](std::size_t part) {
        return items.begin() + static_cast<std::ptrdiff_t>(items.size() * std::min(part, parts) / parts);
    };
    parallelFor(parts, [&](std::size_t part) { std::sort(at(part), at(part + 1), less); });
    for (std::size_t width = 1; width < parts; width *= 2) {
        parallelFor((parts + width - 1) / (2 * width), [&](std::size_t pair) {
            std::inplace_merge(at(2 * pair * width), at((2 * pair + 1) * width), at((2 * pair + 2) * width),
                               less);
        });
    }
}

} // namespace megatex
