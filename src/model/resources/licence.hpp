// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>

namespace fairway {

struct Licence {
    /// "name@server" for one that slurmdbd hands out.
    std::string name;
    std::uint32_t total = 0;
    /// Held by running jobs.
    std::uint32_t used = 0;
    /// Set aside by reservations that have begun.
    std::uint32_t reserved = 0;
};

}  // namespace fairway
