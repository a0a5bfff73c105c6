// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "policies/htcondor/import/lines.hpp"
#include "policies/htcondor/import/macros.hpp"

namespace fairway::htcondor {

/// The release of HTCondor that `if version` compares.
inline constexpr std::array<int, 3> assumed_version{25, 0, 0};

/// The `if` statements of one file. Its members throw `InputError`.
class Branches {
public:
    explicit Branches(std::string file) : file_(std::move(file)) {}

    /// Whether `statement` is one of if, elif, else and endif.
    bool follow(const Statement& statement, Macros& macros);

    [[nodiscard]] bool active() const { return open_.empty() || open_.back().active; }

    /// At the end of the file.
    void finish() const;

private:
    struct Branch {
        std::size_t line = 0;
        bool active = false;
        /// No later branch of this `if` can be taken.
        bool decided = false;
        bool had_else = false;
    };

    [[nodiscard]] bool holds(const Statement& statement, Macros& macros) const;

    std::string file_;
    std::vector<Branch> open_;
};

}  // namespace fairway::htcondor
