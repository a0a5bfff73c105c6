// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace_target.hpp"

FUZZ_TARGET(swf) {
    check_trace(bytes);
}
