// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <exception>
#include <new>
#include <string>

#include "slurm/compat/slurm.hpp"

namespace fairway::plugin {

// Every message begins "priority/fairway: ", for an administrator to grep.

inline void log_error(const std::string& message) {
    log_var(LOG_LEVEL_ERROR, "priority/fairway: %s", message.c_str());
}

inline void log_info(const std::string& message) {
    log_var(LOG_LEVEL_INFO, "priority/fairway: %s", message.c_str());
}

/// Whether DebugFlags has Priority.
[[nodiscard]] inline bool debugging() {
    return (slurm_conf.debug_flags & DEBUG_FLAG_PRIO) != 0;
}

/// Runs `work`, and logs an exception instead of letting it reach Slurm or end the thread.
template <typename Work>
void contain(const char* doing, Work work) noexcept {
    try {
        work();
    } catch (const std::bad_alloc&) {
        log_var(LOG_LEVEL_ERROR, "priority/fairway: %s failed: out of memory", doing);
    } catch (const std::exception& failure) {
        log_var(LOG_LEVEL_ERROR, "priority/fairway: %s failed: %s", doing, failure.what());
    } catch (...) {
        log_var(LOG_LEVEL_ERROR, "priority/fairway: %s failed", doing);
    }
}

}  // namespace fairway::plugin
