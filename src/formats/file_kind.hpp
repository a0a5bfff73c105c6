// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fairway {

enum class FileKind : std::uint8_t {
    /// slurm.conf, or the output of `scontrol show config`.
    settings,
    /// fairway.conf.
    policy,
    /// What `sacctmgr dump` writes.
    accounts,
    /// The output of sshare.
    shares,
    snapshot,
};

/// What clean text is, by its content. Throws `InputError` if it is none of these, or larger than
/// the limit for its kind. `advice` ends the message for the former.
[[nodiscard]] FileKind kind_of_file(std::string_view text, const std::string& file,
                                    const std::string& advice);

}  // namespace fairway
