// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "simulator/scenario.hpp"

namespace fairway::simulator {

/// The kinds of thing that the schedulers do not model.
enum class Omission : std::uint8_t {
    oversubscribe,
    exclusive_user,
    max_cpus_per_node,
    allow_groups,
    unknown_outage,
    unknown_feature,
    counted_feature,
    matching_feature,
    unknown_node,
    unknown_gpu_type,
    unknown_reservation,
    unknown_licence,
    licence_choice,
    option,
};

/// Gathers what a replay leaves out, so that the user is told.
class LeftOut {
public:
    /// Begins with what it leaves out of the site.
    explicit LeftOut(const Scenario& scenario);

    void add(Omission kind, std::string_view name) { names_[kind].emplace(name); }

    [[nodiscard]] std::vector<std::string> sentences() const;

private:
    std::vector<std::string> of_site_;
    std::map<Omission, std::set<std::string>> names_;
};

}  // namespace fairway::simulator
