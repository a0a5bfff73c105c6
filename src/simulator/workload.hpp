// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/trace.hpp"
#include "simulator/requests/requests.hpp"
#include "simulator/scenario.hpp"

namespace fairway::simulator {

/// A job of the trace, in the scenario's terms.
struct Binding {
    Index association = no_index;
    Index qos = no_index;
    /// A position in `Workload::requests`.
    Index request = no_index;
    /// The job in its next partition: a position in `Workload::alternatives`, or `no_index`.
    Index next = no_index;
};

struct Workload {
    /// Indexed like `Trace::jobs`.
    std::vector<Binding> jobs;
    std::vector<Binding> alternatives;
    /// By row, for those with `CarriedJob::requeued_as`.
    std::unordered_map<Index, Binding> requeued;
    RequestBook requests;
    /// What had to be assumed, as sentences.
    std::vector<std::string> notes;

    /// Null after the job's last partition.
    [[nodiscard]] const Binding* next_of(const Binding& binding) const {
        return binding.next == no_index ? nullptr : &alternatives[binding.next];
    }
};

/// Finds each job's association, partition and QOS. Users and accounts that the tree lacks are
/// added to it with one share each; jobs of an unknown partition go to the default one.
/// `scenario` must have a partition.
[[nodiscard]] Workload bind_trace(const Trace& trace, Scenario& scenario);

}  // namespace fairway::simulator
