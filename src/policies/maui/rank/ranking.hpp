// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/policy.hpp"
#include "policies/maui/rank/formula.hpp"
#include "policies/maui/rank/scale.hpp"
#include "policies/maui/rank/windows.hpp"

namespace fairway::maui {

/// How often each pending job, by id, has seen a lower-ranked one start.
struct Bypasses {
    std::unordered_map<std::uint32_t, std::uint32_t> counts;
    /// Starts up to this time are counted.
    Time as_of = no_time;
};

/// The rules, with every name of one cluster looked up in them and in the windows.
class FormulaRanking final : public Ranking {
public:
    FormulaRanking(std::shared_ptr<const Rules> rules, const UsedShares& shares, Bypasses bypasses,
                   const RankInput& input);

    [[nodiscard]] Score score(const Job& job, const JobContext& context, Time now) const override;
    [[nodiscard]] Explanation explain(const Cluster& cluster, const Job& job,
                                      const JobContext& context, Time now) const override;

    [[nodiscard]] FormulaInputs inputs_of(const Job& job, Time now) const;
    [[nodiscard]] double standing(const Job& job, Time now) const;

    [[nodiscard]] const Rules& rules() const { return *rules_; }
    [[nodiscard]] const Scale& scale() const { return scale_; }
    [[nodiscard]] const Bypasses& bypasses() const { return bypasses_; }

private:
    struct CredentialUse {
        /// Position among the entries of its kind.
        Index entry = 0;
        double used_percent = 0;
    };
    struct UserInAccount {
        CredentialUse user;
        CredentialUse account;
    };
    struct JobClass {
        CredentialUse member;
        Seconds default_time{0};
        Seconds max_time = unlimited_time;
    };
    struct Running {
        double processors = 0;
        double jobs = 0;
    };

    void look_up(const Cluster& cluster, const UsedShares& shares);
    void count_bypasses(const RankInput& input);

    [[nodiscard]] Seconds wait_of(const Job& job, Time now) const;

    std::shared_ptr<const Rules> rules_;
    Capacity capacity_;
    bool has_usage_;
    /// Indexed like the cluster's associations, partitions and QOS.
    std::vector<UserInAccount> owners_;
    std::vector<JobClass> classes_;
    std::vector<Index> requests_;
    /// Indexed like the QOS entries.
    std::vector<double> qos_percent_;
    /// By group id and by user id.
    std::unordered_map<std::uint32_t, CredentialUse> groups_;
    std::unordered_map<std::uint32_t, Running> running_;
    Bypasses bypasses_;
    Scale scale_;
};

/// What `job` runs under, as `canonical_name`s; empty where the cluster does not say. The QOS is
/// Slurm's.
[[nodiscard]] ByKind<std::string> names_of(const Cluster& cluster, const Job& job);

struct PriorityReading {
    Explanation explanation;
    /// The priority that Maui itself would show.
    std::int64_t own_figure = 0;
};

/// The priority that the controller really gave, and what its reader lacks.
struct ReportedPriority {
    std::uint32_t priority = 0;
    /// Whether the policy was given the controller's saved windows.
    bool has_windows = false;
};

/// `Ranking::explain` with Maui's own figure. `ranking` must be this policy's.
///
/// With `reported`, the figure is that of the real priority and the terms add up to it: those
/// that only the controller knows become one term, which is what remains.
[[nodiscard]] PriorityReading read_priority(
    const Ranking& ranking, const Cluster& cluster, const Job& job, Time now,
    std::optional<ReportedPriority> reported = std::nullopt);

}  // namespace fairway::maui
