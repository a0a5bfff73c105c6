// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/charges/pricer.hpp"
#include "state/changes/request.hpp"

namespace fairway::charges {

/// Puts runs into the terms of a request to the plugin.
class RunWriter {
public:
    /// `reading` has Slurm's ids. With an empty one, the runs are good only for `estimate_refund`.
    RunWriter(const Pricer& pricer, const state::Reading& reading);

    /// A request has one price for a run, so `charge`'s are averaged by what each piece weighs.
    [[nodiscard]] state::EndedRun operator()(const RunRecord& run, const Charge& charge) const;

private:
    const Pricer& pricer_;
    /// Indexed like `Cluster::tres`.
    std::vector<std::uint32_t> tres_ids_;
};

/// By position in `tres`, the id that `reading` has for it; 0 if none.
[[nodiscard]] std::vector<std::uint32_t> tres_ids_of(const std::vector<std::string>& tres,
                                                     const state::Reading& reading);

/// What bringing a run's refund up to `fraction` would do to its association, as far as that can be
/// told without the plugin.
[[nodiscard]] state::RunChange estimate_refund(state::EndedRun run, const Charge& charge,
                                               double fraction);

/// With UsageFactor; before decay.
[[nodiscard]] Usage billed_for(const state::EndedRun& run);

}  // namespace fairway::charges
