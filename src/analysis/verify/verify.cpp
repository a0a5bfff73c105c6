// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/verify/verify.hpp"

#include <fmt/format.h>

#include <array>

#include "analysis/verify/figures.hpp"
#include "analysis/verify/pool_factors.hpp"
#include "config/parameters.hpp"
#include "core/algorithms/classic.hpp"
#include "core/pool_view.hpp"
#include "core/standings.hpp"
#include "engine/policy.hpp"
#include "rules/in_force.hpp"

namespace fairway::verify {
namespace {

Running running_plugin(const Snapshot& snapshot) {
    const std::string& type = snapshot.plugin;
    const bool names_fairway = type == "priority/fairway";
    const std::optional<bool> shows = snapshot.shows_fairway;
    if (shows.value_or(false)) {
        return {Plugin::fairway,
                names_fairway ? "slurmctld runs Fairway."
                : has_room_for_stand_in(snapshot)
                    ? "slurmctld runs Fairway, under the name priority/multifactor."
                    : fmt::format("slurmctld runs Fairway, though PriorityType is {}: a restart "
                                  "may load another plugin.",
                                  type)};
    }
    if (type.empty()) return {Plugin::unknown, "The source does not say which plugin runs."};
    if (!names_fairway && type != "priority/multifactor")
        return {Plugin::other, fmt::format("PriorityType is {}.", type)};
    if (shows) {
        return {Plugin::stock, names_fairway ? "PriorityType is priority/fairway, but Fairway does "
                                               "not answer: slurmctld runs the plugin that it "
                                               "started with, until it is restarted."
                                             : "slurmctld runs the stock plugin."};
    }
    if (has_room_for_stand_in(snapshot)) {
        return {Plugin::unknown,
                "PriorityType is priority/multifactor, and this source cannot tell whether that "
                "is the stock plugin or Fairway from a folder of PluginDir."};
    }
    // From 23.11 a reconfigure starts slurmctld anew.
    if (snapshot.slurm_version >= "23.11") {
        return {names_fairway ? Plugin::fairway : Plugin::stock,
                fmt::format("slurmctld runs {}, by its PriorityType and PluginDir.",
                            names_fairway ? "Fairway" : "the stock plugin")};
    }
    return {Plugin::unknown,
            fmt::format("PriorityType is {}. This source cannot tell whether slurmctld was started "
                        "with that, so which plugin runs is not certain.",
                        type)};
}

bool has_figures(const Standing& row) {
    return !std::isnan(row.norm_shares) || !std::isnan(row.effective_usage) ||
           !std::isnan(row.level_fs) || !std::isnan(row.fair_share);
}

/// Why the associations' figures cannot be compared; empty if they can.
std::string_view what_figures_lack(const Snapshot& snapshot) {
    if (!snapshot.reported) return "the source has none of the controller's figures";
    if (!snapshot.has_shares || !snapshot.has_usage)
        return "the source lacks RawShares or RawUsage";
    return snapshot.whole_tree ? "" : "their figures depend on associations that cannot be seen";
}

/// The controller's own figures, for the jobs to be compared with.
Figures figures_on_trust(const Evidence& evidence) {
    const ShareTree& tree = evidence.tree;
    Figures figures{present_standings(evidence.snapshot),
                    std::vector<std::vector<Factor>>(tree.size())};
    const bool fair_tree = evidence.settings.flags.algorithm == Algorithm::fair_tree;
    for (Index at = 0; at < tree.size(); ++at) {
        const Standing& row = figures.standings.rows[at];
        if (!evidence.snapshot.reported) {
            if (evidence.snapshot.whole_tree)
                figures.factors[at] = {{Range::around(row.job_factor, 0)}};
        } else if (fair_tree && !std::isnan(row.job_factor)) {
            figures.factors[at] = {{evidence.range_of(row.job_factor)}};
        } else if (!std::isnan(row.job_factor) && !tree[at].uses_parent()) {
            const Range usage = evidence.range_of(row.effective_usage);
            const Range shares = evidence.range_of(row.norm_shares);
            const std::uint32_t dampening = evidence.settings.dampening;
            figures.factors[at] = {{{classic_factor(usage.high, shares.low, dampening),
                                     classic_factor(usage.low, shares.high, dampening)}}};
        }
    }
    return figures;
}

Figures compare_figures(const Evidence& evidence, std::vector<Difference>& differences) {
    return evidence.settings.flags.algorithm == Algorithm::fair_tree
               ? compare_fair_tree(evidence, differences)
               : compare_classic(evidence, differences);
}

/// After a reconfigure to another algorithm, stock keeps all figures until its next cycle, and
/// NormShares for longer. If the figures are right under some other algorithm, that is the cause.
void try_other_algorithms(const Evidence& evidence, Figures& figures,
                          std::vector<Difference>& differences) {
    Evidence before{evidence.snapshot, Plugin::stock};
    for (const auto other :
         {Algorithm::fair_tree, Algorithm::classic, Algorithm::depth_oblivious}) {
        if (other == evidence.settings.flags.algorithm) continue;
        before.cluster.settings.flags.algorithm = other;
        std::vector<Difference> under_other;
        const Figures earlier = compare_figures(before, under_other);
        // Late siblings leave so much room that they would fit the classic figures too.
        const auto is_no_proof = [&](const Difference& each) {
            return !each.cause || (each.cause == Cause::late_siblings &&
                                   evidence.settings.flags.algorithm == Algorithm::classic);
        };
        if (std::ranges::any_of(under_other, is_no_proof)) continue;
        for (Difference& each : differences) {
            if (each.cause != Cause::stale_norm_shares) each.cause = Cause::edited_since_cycle;
        }
        for (Index at = 0; at < evidence.tree.size(); ++at) {
            for (const Factor& factor : earlier.factors[at])
                figures.factors[at].push_back({factor.value, Cause::edited_since_cycle});
        }
        return;
    }
}

Figures compare_associations(const Evidence& evidence, Result& result) {
    const Snapshot& snapshot = evidence.snapshot;
    const std::size_t listed = evidence.tree.size() - snapshot.implied.size();
    if (listed == 0) return figures_on_trust(evidence);
    if (const std::string_view lack = what_figures_lack(snapshot); !lack.empty()) {
        result.associations.left_out[std::string{lack}] = listed;
        if (snapshot.reported && snapshot.has_jobs)
            result.notes.emplace_back(
                "The jobs' FairShare is the controller's, and is not checked.");
        return figures_on_trust(evidence);
    }
    for (const Standing& row : snapshot.reported->rows) {
        ++(has_figures(row) ? result.associations.compared
                            : result.associations.left_out["without figures in the source"]);
    }
    Figures figures = compare_figures(evidence, result.differences);
    if (evidence.may_be_stock && result.unexplained() > 0)
        try_other_algorithms(evidence, figures, result.differences);
    return figures;
}

Result compare_under(const Snapshot& snapshot, Running running) {
    Result result{.running = std::move(running)};
    const Evidence evidence{snapshot, result.running.plugin};
    result.notes = snapshot.unseen;
    if (!snapshot.has_jobs) result.notes.emplace_back("The source has no jobs to compare.");
    if (!snapshot.has_settings && snapshot.reported)
        result.notes.emplace_back("The source has no settings; its figures tell the algorithm.");

    if (result.running.plugin != Plugin::other) {
        const Figures figures = compare_associations(evidence, result);
        compare_pool_usage(evidence, result.differences);
        compare_jobs(evidence, figures, result);
        if (!evidence.cluster.pools.empty() && !shows_pools(snapshot) && snapshot.has_jobs) {
            result.notes.emplace_back(
                "The jobs' FairShare in their pools is the controller's, and is not checked.");
        }
    }
    const auto shows_stock = [](const Difference& each) {
        return each.cause && is_stocks_fault(*each.cause);
    };
    if (result.running.plugin == Plugin::unknown &&
        std::ranges::any_of(result.differences, shows_stock)) {
        result.running = {Plugin::stock, "slurmctld runs the stock plugin: its faults show."};
    }
    give_verdict(evidence, result);
    return result;
}

}  // namespace

CauseWords words_for(Cause cause) {
    static constexpr auto words = std::to_array<CauseWords>({
        {"tied_accounts",
         "stock does not rank the members of tied accounts together, or misses a tie (fault 1)"},
        {"stale_norm_shares",
         "stock keeps the NormShares of the algorithm that it was started with (fault 3)"},
        {"late_siblings",
         "stock's depth-oblivious figures use the siblings' usage of earlier cycles"},
        {"wrapped_size", "stock's size factor wraps for a job that is larger than the cluster"},
        {"age_since_cycle", "the job has aged since the last cycle"},
        {"usage_since_cycle", "usage has changed since the cycle that the figure is from"},
        {"added_since_cycle", "an association was added since the last cycle"},
        {"edited_since_cycle",
         "shares or the algorithm were changed, or a user deleted, since the last cycle"},
        {"cycle_while_reading", "a cycle ran while the cluster was being read"},
    });
    return words.at(static_cast<std::size_t>(cause));
}

std::size_t Result::unexplained() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(differences, [](const Difference& each) { return !each.cause; }));
}

Parameters parameters_under_fairway(const Snapshot& snapshot) {
    const std::string_view text = snapshot.setting("PriorityParameters");
    return text.empty() ? snapshot.cluster.settings.parameters
                        : parse_parameters(text, policy_names()).parameters;
}

Result compare_with_controller(const Snapshot& snapshot) {
    const Running running = running_plugin(snapshot);
    Result result = compare_under(snapshot, running);
    const Parameters& assumed = snapshot.cluster.settings.parameters;
    const bool assumes_policy =
        assumed.interleave || assumed.policy != default_policy || !snapshot.cluster.pools.empty();
    if (running.plugin != Plugin::unknown || !assumes_policy) return result;
    Result as_stock =
        compare_under(snapshot, {Plugin::stock,
                                 "slurmctld runs the stock plugin: the priorities are stock's, "
                                 "and not those of PriorityParameters."});
    const bool fits_better = !result.passed() || as_stock.jobs.compared > result.jobs.compared;
    return as_stock.passed() && as_stock.jobs.compared > 0 && fits_better ? as_stock : result;
}

}  // namespace fairway::verify
