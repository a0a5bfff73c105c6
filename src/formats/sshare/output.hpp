// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

#include "model/snapshot.hpp"

namespace fairway {

/// Whether `text` has one of sshare's header lines, or is its JSON.
[[nodiscard]] bool looks_like_sshare_output(std::string_view text);

/// Reads saved output of sshare, from `clean_text`: fixed-width, parsable or JSON, pasted from a
/// terminal, mail or web page, or saved by a spreadsheet. Several tables of one cluster are merged,
/// and those of several clusters refused.
///
/// The figures go to `reported`. `whole_tree` says only that the rows form a tree under root, with
/// shares and usage; `infer_from_figures` then checks that against the figures. Throws
/// `InputError`.
[[nodiscard]] Snapshot read_sshare_output(std::string_view text, const std::string& file);

}  // namespace fairway
