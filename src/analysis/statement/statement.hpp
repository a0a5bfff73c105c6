// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analysis/charges/pricer.hpp"
#include "analysis/statement/reconciliation.hpp"

namespace fairway::statement {

enum class Grouping : std::uint8_t { job, member, month };

struct Question {
    /// One person's, or an account and all below it.
    std::vector<Index> associations;
    bool is_account = false;
    Grouping by = Grouping::job;
    /// Running time outside the two is left out of the lines.
    Time since = no_time;
    Time until = Time::max();
    Measure measure;
};

/// In the unit of the `Measure`.
struct Amounts {
    std::uint64_t runs = 0;
    /// With UsageFactor; before decay, resets and refunds.
    double billed = 0;
    /// The part of that which was given back.
    double refunded = 0;
    /// What decay, resets and refunds have left.
    double counts = 0;

    void add(const Amounts& other) {
        runs += other.runs;
        billed += other.billed;
        refunded += other.refunded;
        counts += other.counts;
    }
};

struct JobLine {
    RunRecord run;
    /// Empty at a site without pools.
    std::string pool;
    /// 0 to 1.
    double refunded_part = 0;
    charges::Assumptions assumed;
    Amounts amounts;
};

struct MemberLine {
    Amounts amounts;
    Difference difference;
};

/// A user and an account. With no user, it is what the account has inherited from former members.
using Member = std::pair<std::string, std::string>;

struct Statement {
    /// Only the grouping that was asked for is filled. Jobs are in the order of their starts.
    std::vector<JobLine> jobs;
    std::map<Member, MemberLine> members;
    /// By its first second.
    std::map<Time, Amounts> months;
    Amounts total;
    /// What still counts of running time outside the span.
    double outside = 0;
    Reconciliation reconciliation;
    /// The changes in the plugin's record that refund these runs, as sentences.
    std::vector<std::string> refunds;
    /// What was assumed of the prices, as sentences.
    std::vector<std::string> assumptions;
};

/// "2027-01", in this host's time zone.
[[nodiscard]] std::string month_of(Time time);

/// Makes a statement of runs, which may come in any order.
class StatementWriter {
public:
    /// `pricer` must outlive it.
    StatementWriter(const charges::Pricer& pricer, Question question);

    /// `run` is one of the person's, or of a job in one of the accounts.
    void add(const RunRecord& run);
    [[nodiscard]] Statement finish(const RecordGaps& gaps) &&;

private:
    [[nodiscard]] Amounts part_of(const RunRecord& run, const charges::Charge& charge, Time from,
                                  Time until) const;
    void add_to_months(const RunRecord& run, const charges::Charge& charge, Time from, Time until);
    [[nodiscard]] std::vector<std::string> refund_sentences() const;

    const charges::Pricer& pricer_;
    const Snapshot& snapshot_;
    Question question_;
    /// Indexed like the tree.
    std::vector<bool> is_asked_;
    Reconciler reconciler_;
    charges::AssumptionTally assumed_;
    /// The labels of the runs that have a refund.
    std::map<RunKey, std::string> refunded_;
    /// The first second of each month met so far, with that of the next.
    std::map<Time, Time> month_ends_;
    Statement statement_;
};

}  // namespace fairway::statement
