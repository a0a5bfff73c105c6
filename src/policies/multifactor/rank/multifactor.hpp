// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "engine/policy.hpp"

namespace fairway::multifactor {

/// Slurm's own formula: a job's priority is a weighted sum, whatever else is in the queue.
class FactorSum : public Ranking {
public:
    explicit FactorSum(Settings settings);

    [[nodiscard]] Score score(const Job& job, const JobContext& context, Time now) const override;

    [[nodiscard]] std::uint32_t rescore(const Score& own, const Job& job, const JobContext& context,
                                        Time now) const override;

    /// A term for each factor that has a weight, and for a site factor or nice value.
    [[nodiscard]] Explanation explain(const Cluster& cluster, const Job& job,
                                      const JobContext& context, Time now) const override;

private:
    Settings settings_;
};

[[nodiscard]] std::unique_ptr<Policy> make_policy();

}  // namespace fairway::multifactor
