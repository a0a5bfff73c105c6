// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>
#include <vector>

#include "model/submission.hpp"

namespace fairway::sbatch {

/// An `optional` value has to be joined to its option, as in `--exclusive=user`.
enum class Argument : std::uint8_t { none, required, optional };

/// One of sbatch's options, in any release from 22.05 on.
struct Option {
    std::string_view name;
    /// 0 if it has no short form.
    char letter = 0;
    Argument argument = Argument::required;
    /// Null if it changes neither what a job gets nor where or when it runs. Throws
    /// `std::invalid_argument` with a cause and cure that lack the option's name.
    void (*set)(Submission& job, std::string_view value) = nullptr;
    /// The variable of the environment that sets it too, if any.
    const char* variable = nullptr;
    /// It can change what a job gets, in a way that `Submission` does not hold.
    bool is_left_out = false;
};

[[nodiscard]] const std::vector<Option>& options();

}  // namespace fairway::sbatch
