// libjpeg's errors as exceptions.
#pragma once

#include <array>
#include <csetjmp>
#include <cstdio>
#include <stdexcept>

#include <jpeglib.h>
// The codes are numbered by the version that jpeglib.h defines.
#include <jerror.h>

namespace megatex {

class JpegErrors : public jpeg_error_mgr {
public:
    JpegErrors() {
        jpeg_std_error(this);
        error_exit = [](j_common_ptr info) {
            auto* self = static_cast<JpegErrors*>(info->err);
            self->format_message(info, self->message_.data());
            std::longjmp(self->escape_, 1);
        };
        emit_message = [](j_common_ptr info, int level) {
            // Other warnings, such as stray bytes between markers, leave the picture whole.
            const int code = info->err->msg_code;
            if (level < 0 &&
                (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
                static_cast<JpegErrors*>(info->err)->lostData = true;
        };
    }

    /// libjpeg leaves `calls` by longjmp, so it must hold no object with a destructor.
    template <typename Calls>
    void guard(Calls calls) {
        if (setjmp(escape_) != 0)
            throw std::runtime_error(message_.data());
        calls();
    }

    bool lostData = false;

private:
    std::jmp_buf escape_{};
    std::array<char, JMSG_LENGTH_MAX> message_{};
};

} // namespace megatex
