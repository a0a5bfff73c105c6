// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "formats/slurm_conf/slurm_conf.hpp"

namespace fairway {

/// Whether clean text is the output of `scontrol show config`, whole or filtered, and not a
/// slurm.conf: it has that command's first line, or only `Key = value` lines as it spells them.
[[nodiscard]] bool looks_like_show_config(std::string_view text);

/// Its settings, up to the plugins' own sections. "(null)" is empty. Throws `InputError`.
[[nodiscard]] SlurmConf parse_show_config(std::string_view text, const std::string& file);

/// Whether a line is what a terminal, a ticket or an author puts round pasted text: a prompt with
/// or without its command, a fence, or dots for what was left out.
[[nodiscard]] bool frames_a_paste(std::string_view line);

}  // namespace fairway
