// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

namespace fairway::client {

/// The name of the cluster that requests go to.
[[nodiscard]] std::string cluster_name();

/// Throws `ControllerError` for the call to Slurm that has just failed and set errno. `wanted`
/// completes "cannot get …", as in "the jobs".
[[noreturn]] void throw_controller_error(std::string_view wanted);

/// Slurm retries a controller that is down for MessageTimeout, so that a restart goes unnoticed.
/// If this object lasts two seconds, it tells a user at a terminal what the wait is for.
class WaitNotice {
public:
    WaitNotice();
    ~WaitNotice() { cancel(); }
    WaitNotice(const WaitNotice&) = delete;
    WaitNotice& operator=(const WaitNotice&) = delete;

    static void cancel();
};

/// While it lives, Slurm's library prints no errors: for a request that is allowed to fail.
class QuietLibrary {
public:
    QuietLibrary();
    ~QuietLibrary();
    QuietLibrary(const QuietLibrary&) = delete;
    QuietLibrary& operator=(const QuietLibrary&) = delete;
};

}  // namespace fairway::client
