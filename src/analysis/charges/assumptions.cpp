// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/charges/assumptions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/wording.hpp"

namespace fairway::charges {
namespace {

struct AssumptionWords {
    std::string_view name;
    std::string_view clause;
};

/// Indexed by `Assumption`.
constexpr std::array<AssumptionWords, assumption_count> assumption_words{{
    {"weights_changed",
     "TRESBillingWeights have changed since, so the billing in the record is assumed, which "
     "Slurm cuts down to a whole number"},
    {"partition_unknown",
     "the partition is gone or hidden, so the billing in the record is assumed, which Slurm cuts "
     "down to a whole number"},
    {"factor_unknown",
     "nothing tells the UsageFactor at the time, so the nearest that is known is assumed"},
    {"qos_unknown",
     "the QOS is gone or hidden, so its last known UsageFactor is assumed, or else 1"},
    {"recounted", "a recount set the price, and its weights are assumed to be today's"},
    {"association_gone", "the association has been deleted, so the account above it has the usage"},
    {"automatic_refund", "a refund is assumed, as PriorityParameters names the end state"},
}};

}  // namespace

std::vector<std::string_view> Assumptions::names() const {
    std::vector<std::string_view> all;
    for (std::size_t at = 0; at < assumption_count; ++at) {
        if (bits_[at]) all.push_back(assumption_words.at(at).name);
    }
    return all;
}

void AssumptionTally::add(const Assumptions& assumed, std::string_view label) {
    constexpr std::size_t most_named = 3;
    for (std::size_t at = 0; at < assumption_count && !assumed.empty(); ++at) {
        if (!assumed.has(static_cast<Assumption>(at))) continue;
        Kind& kind = kinds_.at(at);
        if (std::ranges::count(kind.first_jobs, label) > 0) continue;
        if (kind.runs++ < most_named) kind.first_jobs.emplace_back(label);
    }
}

std::vector<std::string> AssumptionTally::sentences() const {
    std::vector<std::string> all;
    for (std::size_t at = 0; at < assumption_count; ++at) {
        const Kind& kind = kinds_.at(at);
        if (kind.runs == 0) continue;
        std::vector<std::string> jobs = kind.first_jobs;
        if (kind.runs > jobs.size()) {
            jobs.push_back(grouped(static_cast<double>(kind.runs - jobs.size())) + " more");
        }
        all.push_back(fmt::format("For {} {}, {}.", kind.runs == 1 ? "job" : "jobs", listed(jobs),
                                  assumption_words.at(at).clause));
    }
    return all;
}

}  // namespace fairway::charges
