// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lint/lint.hpp"

#include <fmt/ranges.h>

#include <set>
#include <tuple>

#include "base/input_error.hpp"
#include "engine/pools.hpp"

namespace fairway::lint {
namespace {

void check_ignored_settings(Review& review) {
    const Settings& settings = review.settings;
    const ReportTraits traits = report_traits(settings);
    const auto needs_database = [&](bool applies, std::string_view key, std::string_view what) {
        if (!applies || has_database(review.site)) return;
        review.report("needs-slurmdbd", review.at(key),
                      "{} is ignored without slurmdbd; set it up, with "
                      "AccountingStorageType=accounting_storage/slurmdbd",
                      what.empty() ? key : what);
    };
    needs_database(traits.adds_factors && settings.weights.age > 0, "PriorityWeightAge", "");
    needs_database(traits.adds_factors && settings.weights.fair_share > 0,
                   "PriorityWeightFairshare", "");
    needs_database(!traits.adds_factors && traits.reads_usage, "PriorityParameters",
                   "who owns a job under policy=" + settings.parameters.policy);
    if (settings.dampening > 1 && review.knows("PriorityFlags") &&
        settings.flags.algorithm == Algorithm::fair_tree) {
        review.report("dampening-unused", review.at("FairShareDampeningFactor"),
                      "Fair Tree does not use FairShareDampeningFactor={}; remove it, or choose "
                      "the classic formula with PriorityFlags=NO_FAIR_TREE",
                      settings.dampening);
    }
}

/// Every policy but the default one has its rules in fairway.conf.
bool reads_policy_file(const Review& review) {
    return review.settings.parameters.policy != default_policy;
}

void check_policy(Review& review) {
    if (reads_policy_file(review) && review.cluster.tables.records.empty()) return;
    try {
        report_of(review.settings).lint(review);
    } catch (const InputError& failure) {
        review.report("policy-file", review.in_policy_file(failure.line()), "{}", failure.cause());
    }
}

void check_policy_file(Review& review) {
    const std::string_view policy = review.settings.parameters.policy;
    const PolicyTables& tables = review.cluster.tables;
    if (!review.settings.parameters.pools.empty()) return;
    if (!reads_policy_file(review) && std::ranges::any_of(tables.records, is_pool_line)) {
        review.report("policy-file-unused", review.in_policy_file(tables.records[0][0].line),
                      "no pool is in force to have these shares; add pool=NAME:PARTITION to "
                      "PriorityParameters");
    } else if (!reads_policy_file(review) && !tables.records.empty()) {
        review.report("policy-file-unused", review.in_policy_file(tables.records[0][0].line),
                      "the {} policy does not read this file; add policy={} to PriorityParameters",
                      policy, fmt::join(policy_names().subspan(1), " or policy="));
    } else if (reads_policy_file(review) && tables.records.empty() &&
               review.site.snapshot.whole_config && !tables.file.empty()) {
        review.report("policy-file-missing", review.at("PriorityParameters"),
                      "{} is missing or empty, so policy={} runs on its bare defaults; write it as "
                      "fairway.conf(5) describes",
                      tables.file, policy);
    }
}

}  // namespace

std::vector<Finding> check(const SiteView& site, const std::vector<Finding>& refused,
                           const Texts& texts, const std::vector<std::string>& disabled) {
    Review review{site, rules()};
    for (const Finding& one : refused) review.refused.emplace(one.origin.file, one.origin.line);
    const bool has_settings = site.snapshot.has_settings;
    if (has_settings) check_spelling(review);
    if (!has_settings || check_plugin(review)) {
        if (has_settings) check_ignored_settings(review);
        check_policy(review);
        if (has_settings) {
            check_usage(review);
            check_billing(review);
            check_scheduler(review);
        }
        check_accounts(review);
        check_pools(review);
        check_refunds(review);
        check_policy_file(review);
    }
    std::vector<Finding>& findings = review.findings;
    const auto place = [](const Finding& one) {
        return std::pair{one.origin.file, one.origin.line};
    };
    std::set<std::tuple<std::string, std::size_t, std::string>> seen;
    std::erase_if(findings, [&](const Finding& one) {
        // A DEFAULT line is met once for each partition below it.
        return !seen.emplace(one.origin.file, one.origin.line, one.message).second;
    });
    findings.insert(findings.end(), refused.begin(), refused.end());
    drop_disabled(findings, texts, disabled);
    std::ranges::stable_sort(findings, {}, place);
    return std::move(findings);
}

std::vector<std::string> unchecked(const SiteView& site) {
    const Snapshot& snapshot = site.snapshot;
    std::vector<std::string> gaps;
    if (!snapshot.has_settings) {
        gaps.emplace_back("The settings were not checked; name the slurm.conf as well.");
    } else if (!snapshot.whole_config) {
        gaps.emplace_back(settings_are_partial);
    } else if (site.origins.settings.empty()) {
        gaps.emplace_back("The spelling of the settings was not checked; name the slurm.conf.");
    } else if (snapshot.cluster.partitions.empty()) {
        gaps.emplace_back(
            "No partition was seen, so tiers, billing and limits of time were not "
            "checked.");
    }
    if (!site.has_limits && has_database(site)) {
        gaps.emplace_back(snapshot.cluster.tree.empty() ? "Shares, QOS and limits"
                                                        : "QOS and limits");
        gaps.back() += " were not checked; name a snapshot or a file of 'sacctmgr dump' as well.";
    } else if (!site.has_qos && has_database(site)) {
        gaps.emplace_back("The QOS were not checked; a snapshot has them.");
    }
    if (!snapshot.has_tables || !snapshot.has_pool_shares)
        gaps.emplace_back("fairway.conf was not checked; name it as well.");
    return gaps;
}

}  // namespace fairway::lint
