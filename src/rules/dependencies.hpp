// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/job_names.hpp"

namespace fairway {

enum class DependencyType : std::uint8_t {
    /// Its job has started or was cancelled.
    after,
    after_any,
    after_ok,
    after_not_ok,
    /// As `after_ok`, for the task with the same number.
    after_corresponding,
    singleton,
};

struct Dependency {
    /// As sbatch takes it: "afterok:12".
    std::string text;
    DependencyType type = DependencyType::after_any;
    /// Unset for `singleton`, and if it cannot be read.
    std::optional<JobName> job;
    /// For `after`, from the job's start.
    Seconds delay{0};
    /// The controller says that it cannot be met any more.
    bool failed = false;
};

/// One for each job that `list` names, as sbatch takes it ("afterok:12:13,singleton") or as the
/// controller reports it ("afterok:12_*(unfulfilled)"). Never empty.
[[nodiscard]] std::vector<Dependency> parse_dependencies(std::string_view list);

/// With "?" between its dependencies, any one of them will do.
[[nodiscard]] inline bool has_alternatives(std::string_view list) {
    return list.find('?') != std::string_view::npos;
}

}  // namespace fairway
