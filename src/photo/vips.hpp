#pragma once

#include <memory>
#include <stdexcept>

// Newer libvips would otherwise bring in its old names as macros, Rect among them.
#define VIPS_DISABLE_COMPAT
#include <vips/vips.h>

namespace megatex {

struct Unref {
    void operator()(void* object) const { g_object_unref(object); }
};
using VipsImagePtr = std::unique_ptr<VipsImage, Unref>;

/// Starts libvips on first use, which a folder of JPEGs never reaches.
void startVips();

/// Runs an operation that makes one image. libvips has one error buffer for all threads, so its text may
/// belong to another file; `failure` is used instead.
template <typename Operation>
VipsImagePtr runVips(const std::string& failure, Operation operation) {
    VipsImage* out = nullptr;
    if (operation(&out) != 0) {
        vips_error_clear();
        throw std::runtime_error(failure);
    }
    return VipsImagePtr(out);
}

} // namespace megatex
