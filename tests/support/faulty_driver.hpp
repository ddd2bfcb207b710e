// A Vulkan driver that passes everything on to lavapipe, and fails when told to. Being a driver, it lies
// under the validation layer, which so checks how failures are handled, and holds us to the limits that it
// reports.
#pragma once

#include <atomic>
#include <cstdint>

namespace megatex::test {

/// In another process, the first three are set by the environment variable beside each.
struct Faults {
    /// Counts down with each call that allocates or creates. The call that reaches 0 is out of memory.
    std::atomic<std::int64_t> allocationsToFailure; // MEGATEX_FAIL_ALLOCATION
    /// Counts down likewise. From that submission on the device is lost, and its mapped memory holds noise.
    std::atomic<std::int64_t> submissionsToLoss; // MEGATEX_LOSE_SUBMISSION
    /// 1 reports the least limits that Vulkan 1.2 allows, and 2 no optional feature as well.
    std::int64_t frugality; // MEGATEX_LEAST_DEVICE

    std::atomic<bool> lost = false;
    /// Of the device memory that exists now.
    std::atomic<std::int64_t> allocations = 0;
    std::atomic<std::int64_t> bytes = 0;
};

Faults& faults();

} // namespace megatex::test
