// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "engine/dry_run/backlogs.hpp"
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

protected:
    [[nodiscard]] const Settings& settings() const { return settings_; }

private:
    Settings settings_;
};

/// Multifactor, but a job's fair-share factor is 1 - k/N when k of the N eligible jobs stand
/// ahead of it in a dry run of fair share. Each pool has a dry run of its own.
[[nodiscard]] std::shared_ptr<const Ranking> interleaved(const RankInput& input);

/// That dry run. It deals all of `backlogs`, always to the owner that fair share then ranks best.
void deal_by_fair_share(const ShareTree& tree, const Standings& standings, Algorithm algorithm,
                        dry_run::Backlogs& backlogs);

/// What a job is charged in that dry run: its billing rate times its time limit, or times what is
/// left of that if it runs. With no limit of its own, its partition's or a day stands in.
[[nodiscard]] Usage expected_usage(const Job& job, const Cluster& cluster, Time now);

}  // namespace fairway::multifactor
