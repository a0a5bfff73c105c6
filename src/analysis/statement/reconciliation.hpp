// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/charges/pricer.hpp"

// The runs' records, held against the controller's usage.

namespace fairway::statement {

/// What a statement counts: RawUsage's billing-seconds, or the minutes that count against a budget.
struct Measure {
    /// `no_index` for GrpWall's.
    std::optional<Index> tres;

    /// What a second of the piece is billed, with UsageFactor.
    [[nodiscard]] double rate_of(const charges::Charge& charge, const charges::Piece& piece) const;
    [[nodiscard]] double counts_of(const charges::Charge& charge) const;
    /// Such as "billing-second" or "CPU-minute".
    [[nodiscard]] std::string unit(const Cluster& cluster) const;
};

/// What the records that were read may lack.
struct RecordGaps {
    /// slurmdbd's PrivateData hides the jobs of other people.
    bool hides_jobs = false;
    Time purged_before = no_time;
    bool has_runaways = false;
};

/// The controller's usage less what the runs count, by its cause.
struct Difference {
    /// The controller's figures are those of its last cycle, and are rounded.
    double timing = 0;
    /// The usage of people whose jobs the caller may not see.
    double hidden = 0;
    double unexplained = 0;

    void add(const Difference& other) {
        timing += other.timing;
        hidden += other.hidden;
        unexplained += other.unexplained;
    }
};

struct Reconciliation {
    /// The controller's; unset if it cannot be seen. `difference` then covers only the associations
    /// that can.
    std::optional<double> usage;
    Difference difference;
    /// Those with something hidden or unexplained. An account's is about its former members.
    std::map<Index, Difference> by_association;
    /// Of what is unexplained, as clauses.
    std::vector<std::string> causes;
};

class Reconciler {
public:
    /// `pricer` must outlive it.
    Reconciler(const charges::Pricer& pricer, Measure measure);

    /// `charge` has an association.
    void add(const RunRecord& run, const charges::Charge& charge);
    /// `associations` are one person's, or an account and then all below it.
    [[nodiscard]] Reconciliation finish(std::span<const Index> associations,
                                        const RecordGaps& gaps) const;

private:
    struct Recorded {
        double counts = 0;
        /// What ran so lately that the controller may not have charged it.
        double lately = 0;
    };

    [[nodiscard]] std::optional<double> usage_of(Index association) const;
    [[nodiscard]] Difference compare(Index association, double usage, double rounding,
                                     const RecordGaps& gaps) const;
    [[nodiscard]] std::vector<std::string> causes_of_more(bool in_account,
                                                          const RecordGaps& gaps) const;
    [[nodiscard]] std::vector<std::string> causes_of_less() const;

    const charges::Pricer& pricer_;
    const Snapshot& snapshot_;
    Measure measure_;
    /// How old the controller's figures can be.
    Seconds age_;
    std::map<Index, Recorded> recorded_;
    /// The accounts in which the caller has been shown another person's job.
    std::set<std::string> open_accounts_;
};

}  // namespace fairway::statement
