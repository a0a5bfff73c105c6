// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/origins.hpp"

namespace fairway {

/// Whether clean text is the output of `scontrol show config`, whole or filtered, and not a
/// slurm.conf: it has that command's first line, or its padded `Key = value` lines alone.
[[nodiscard]] bool looks_like_show_config(std::string_view text);

/// Its settings, up to the plugins' own sections. "(null)" is empty. Throws `InputError`.
[[nodiscard]] std::vector<Written> parse_show_config(std::string_view text,
                                                     const std::string& file);

}  // namespace fairway
