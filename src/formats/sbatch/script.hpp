// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_file.hpp"

namespace fairway::sbatch {

/// Four times what slurmctld takes by default.
inline constexpr std::size_t script_size_limit = 16 * mebibyte;
inline constexpr std::size_t most_script_words = 1000;

struct Word {
    std::string text;
    /// In the script; 0 on the command line.
    std::size_t line = 0;
};

/// What a batch script says to sbatch.
struct Script {
    std::string file;
    /// Of all #SBATCH lines before the first command, without quotes and comments.
    std::vector<Word> words;
    /// The first #PBS or #BSUB line, which sbatch would translate; 0 if there is none.
    std::size_t foreign_line = 0;
    /// What sbatch would skip or refuse, as sentences.
    std::vector<std::string> notes;
};

/// Throws `InputError`.
[[nodiscard]] Script parse_script(std::string_view bytes, const std::string& file);

}  // namespace fairway::sbatch
