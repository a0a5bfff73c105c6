// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

namespace fairway::anonymous {

/// For text that Slurm or Fairway should have chosen, such as a job's reason or a list of
/// parameters. Numbers, punctuation and their words stay; any other word becomes "other".
[[nodiscard]] std::string with_known_words(std::string_view text);

}  // namespace fairway::anonymous
