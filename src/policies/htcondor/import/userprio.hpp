// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fairway::htcondor {

inline constexpr std::size_t userprio_size_limit = std::size_t{256} << 20;

/// What HTCondor's accountant has stored for a submitter.
struct StoredSubmitter {
    /// Such as "group_cms.ana@example.org".
    std::string name;
    std::size_t line = 0;
    std::optional<double> factor;
    std::optional<double> floor;
    std::optional<double> ceiling;
};

/// Reads `condor_userprio -allusers -long`: attributes that are numbered (Name2), or one ad for
/// each submitter with blank lines between. Groups are left out. Throws `InputError`.
[[nodiscard]] std::vector<StoredSubmitter> parse_userprio(std::string_view text,
                                                          const std::string& file);

}  // namespace fairway::htcondor
