// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cmath>

#include "config/slurm_values.hpp"
#include "core/factors.hpp"
#include "sources/commands/parts.hpp"

// sprio prints each term twice: as a factor with seven decimals, and in whole points. It prints
// their sum to within a ten-thousandth of a point, as a part of the highest priority.

namespace fairway::commands {
namespace {

using namespace command_output;

struct PlainTerm {
    /// sprio's letter for the factor. Its capital gives the points.
    char letter;
    double ReportedTerms::*points;
    std::uint32_t Weights::*weight;
};

constexpr std::array<PlainTerm, 6> plain_terms{{
    {'a', &ReportedTerms::age, &Weights::age},
    {'b', &ReportedTerms::association, &Weights::association},
    {'f', &ReportedTerms::fair_share, &Weights::fair_share},
    {'j', &ReportedTerms::size, &Weights::size},
    {'p', &ReportedTerms::partition, &Weights::partition},
    {'q', &ReportedTerms::qos, &Weights::qos},
}};

/// Two columns for each of `plain_terms` come last.
namespace sprio_column {
enum : std::uint8_t { qos_and_id, partition, priority, part_of_highest, site, tres, first_term };
}

std::string sprio_format() {
    // Before 23.02 sprio has no %n. It then leaves out that field with its comma, and goes on.
    std::string format = "--format=%n,";
    const auto add = [&](char letter) {
        format.append("%").append(1, letter).append(Call::mark_stands_here);
    };
    for (const char letter : std::string_view{"irYyST"}) add(letter);
    for (const PlainTerm& term : plain_terms) {
        add(term.letter);
        add(static_cast<char>(term.letter - 'a' + 'A'));
    }
    return format;
}

class TermsReader {
public:
    explicit TermsReader(Snapshot& snapshot)
        : cluster_(snapshot.cluster), tables_(snapshot.cluster) {
        std::vector<std::string> tres = cluster_.tres;
        tres_weights_ = parse_tres_weights(snapshot.setting("PriorityWeightTRES"), tres);
        if (!tres_weights_.empty()) tres_weights_.resize(cluster_.tres.size());
        pending_.reserve(snapshot.jobs.size());
        for (JobRecord& job : snapshot.jobs) {
            if (job.pending()) pending_.emplace(job.job.id, &job);
        }
    }

    void add(const std::vector<std::string_view>& cells) {
        const std::string_view first = cells[sprio_column::qos_and_id];
        const std::size_t comma = first.rfind(',');
        const auto found =
            pending_.find(number_in<std::uint32_t>(first.substr(comma + 1), "JOBID"));
        if (found == pending_.end()) return;
        JobRecord& job = *found->second;
        const auto priority = number_in<double>(cells[sprio_column::priority], "PRIORITY");
        const auto part =
            number_in<double>(trimmed(cells[sprio_column::part_of_highest]), "PRIORITY");
        // One that was set by hand is not divided by the highest.
        job.fixed_priority = part == priority;
        if (job.fixed_priority) return;
        job.job.site = number_in<std::int32_t>(cells[sprio_column::site], "SITE");
        const std::string_view qos = comma == std::string_view::npos ? "" : first.substr(0, comma);
        for (Placement& placement : job.placements) {
            if (!tables_.matches(placement, cells[sprio_column::partition], qos)) continue;
            ReportedTerms& terms = placement.terms.emplace();
            estimates_.clear();
            read_plain_terms(cells, terms);
            read_tres_terms(cells[sprio_column::tres], job.view(placement), terms);
            const double sum = std::clamp(part * highest_priority, priority, priority + 1);
            if (sum > lowest_priority) fit_to_sum(sum - job.job.site + job.job.nice);
        }
    }

private:
    struct Estimate {
        double* points;
        /// How far off it may be.
        double doubt;
    };

    void read_plain_terms(const std::vector<std::string_view>& cells, ReportedTerms& terms) {
        std::size_t column = sprio_column::first_term;
        for (const PlainTerm& term : plain_terms) {
            const double weight = cluster_.settings.weights.*term.weight;
            const double scaled = weight * number_in<double>(cells[column++], "a factor");
            const auto whole = number_in<double>(cells[column++], "a term");
            const double doubt = std::min(weight * 0.5e-7, 0.5);
            // The factor is of no use if sprio divided by the weight of a stale slurm.conf.
            const double gap = std::abs(scaled - whole);
            const bool is_finer = doubt < 0.5 && gap > doubt && gap <= 0.5 + doubt;
            terms.*term.points = is_finer ? scaled : whole;
            estimates_.push_back({&(terms.*term.points), scaled == 0 ? 0 : gap > 1 ? 0.5 : doubt});
        }
    }

    /// These have only whole points, so the formula's value is taken where it rounds to them.
    void read_tres_terms(std::string_view list, const Job& job, ReportedTerms& terms) {
        if (tres_weights_.empty()) return;
        const std::vector<std::uint64_t> whole = tres_counts(list, cluster_.tres);
        JobContext context;
        if (job.partition != no_index)
            context.partition_tres = cluster_.partitions[job.partition].tres;
        terms.tres.resize(whole.size());
        for (std::size_t at = 0; at < whole.size(); ++at) {
            const double exact =
                tres_weights_[at] * tres_factor(job, context, cluster_.settings, at);
            const bool fits =
                !list.empty() && std::abs(exact - static_cast<double>(whole[at])) <= 0.5;
            terms.tres[at] = fits ? exact : static_cast<double>(whole[at]);
            estimates_.push_back({&terms.tres[at], fits || whole[at] == 0 ? 0 : 0.5});
        }
    }

    /// Shares out what the terms lack of their `sum`, so that rounding never costs a whole point.
    void fit_to_sum(double sum) const {
        constexpr double sum_doubt = 5e-5;
        const bool is_whole = std::abs(sum - std::round(sum)) < sum_doubt;
        double missing = is_whole ? std::round(sum) : sum;
        double doubt = 0;
        for (const Estimate& term : estimates_) {
            missing -= *term.points;
            doubt += term.doubt;
        }
        if (doubt == 0 || std::abs(missing) > doubt + sum_doubt) return;
        if (!is_whole && std::abs(missing) < sum_doubt) return;
        for (const Estimate& term : estimates_) *term.points += missing * term.doubt / doubt;
    }

    const Cluster& cluster_;
    JobTables tables_;
    std::vector<double> tres_weights_;
    std::unordered_map<std::uint32_t, JobRecord*> pending_;
    std::vector<Estimate> estimates_;
};

}  // namespace

PriorityCall::PriorityCall(const std::string& cluster)
    : sprio_(cluster, "sprio", {"--local", "--noheader", sprio_format()}) {}

void PriorityCall::read(Snapshot& snapshot) const {
    TermsReader reader{snapshot};
    sprio_.read([&](std::string_view text) {
        constexpr std::size_t columns = sprio_column::first_term + 2 * plain_terms.size();
        for (SeparatedRows rows{text, sprio_.mark(), columns}; rows.next();)
            reader.add(rows.cells());
    });
}

}  // namespace fairway::commands
