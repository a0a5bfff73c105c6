// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/runs/notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "formats/runs/refund_note.hpp"
#include "model/end_state.hpp"
#include "model/trace.hpp"
#include "sources/commands/calls.hpp"

namespace fairway {
namespace {

/// The records of one job id and one owner, oldest first. `sacctmgr modify job` reaches the last,
/// and those of earlier sizes.
using OwnersRecords = std::vector<const RunRecord*>;

runs::RefundNote note_for(const OwnersRecords& records, const Snapshot& snapshot,
                          const RefundedPart& refunded) {
    std::set<Time> noted_for_good;
    for (const RunRecord* const record : records) {
        if (record == records.back() || record->state == "RESIZING") continue;
        for (const auto& entry : runs::refund_note_in(record->comment))
            noted_for_good.insert(entry.first);
    }
    runs::RefundNote note;
    for (const RunRecord* const run : records) {
        if (!run->has_started() || run->is_open()) continue;
        std::optional<double> part = refunded(*run);
        if (!part) part = run->noted_refund;
        // A 0 is needed only where a reader would otherwise assume a refund.
        const auto state = end_state_named(run->state);
        const bool is_automatic =
            state && snapshot.cluster.settings.parameters.refund_states.contains(*state);
        if (part && (*part > 0 || is_automatic || noted_for_good.contains(run->start))) {
            note[run->start] = *part;
        }
    }
    return note;
}

/// What one call of sacctmgr does to its jobs.
struct CommentEdit {
    std::string comment;
    /// Further conditions, where the id has been that of another person's job.
    std::vector<std::string> owner;
    /// Such as "+1". Of a list of components, slurmdbd takes each job with each offset.
    std::string offset;

    auto operator<=>(const CommentEdit&) const = default;
};

/// Runs a few calls of sacctmgr at a time.
class CommentWriter {
public:
    explicit CommentWriter(const std::string& cluster) : cluster_(cluster) {}

    void write(const CommentEdit& edit, const std::vector<std::string>& jobs) {
        constexpr std::size_t most_jobs = 200;
        constexpr std::size_t most_calls = 4;
        for (auto first = jobs.begin(); first != jobs.end();) {
            const auto last = first + std::min<std::ptrdiff_t>(most_jobs, jobs.end() - first);
            if (calls_.size() == most_calls) await_oldest();
            if (!failed_.empty())
                return static_cast<void>(failed_.insert(failed_.end(), first, jobs.end()));
            std::vector<std::string> words{"where", "cluster=" + cluster_,
                                           fmt::format("jobid={}", fmt::join(first, last, ","))};
            words.insert(words.end(), edit.owner.begin(), edit.owner.end());
            words.insert(words.end(), {"set", "SystemComment=" + edit.comment});
            calls_.emplace_back(commands::Call{"", "sacctmgr modify job", {"--immediate"}, words},
                                std::vector<std::string>{first, last});
            first = last;
        }
    }

    /// Empty if all went well.
    [[nodiscard]] std::string finish() {
        while (!calls_.empty()) await_oldest();
        if (failed_.empty()) return "";
        return fmt::format(
            "The change is made, but 'fairway usage' will not show it to the owners of job {}, as "
            "it was not noted in slurmdbd ({}). Run the same command again to mend that.",
            first_few(failed_), cause_);
    }

private:
    void await_oldest() {
        const auto& [call, jobs] = calls_.front();
        try {
            call.read([](std::string_view) {});
        } catch (const commands::CommandError& failure) {
            cause_ = failure.what();
            failed_.insert(failed_.end(), jobs.begin(), jobs.end());
        }
        calls_.pop_front();
    }

    const std::string& cluster_;
    std::deque<std::pair<commands::Call, std::vector<std::string>>> calls_;
    std::vector<std::string> failed_;
    std::string cause_;
};

}  // namespace

std::vector<std::string> write_refund_notes(const Snapshot& snapshot,
                                            const std::vector<RunRecord>& records,
                                            const std::vector<RunKey>& runs,
                                            const RefundedPart& refunded) {
    const std::set<RunKey> changed(runs.begin(), runs.end());
    std::map<std::string, std::map<std::pair<std::uint32_t, std::string>, OwnersRecords>> jobs;
    for (const RunRecord& record : records) {
        jobs[record.label][{record.user_id, record.account}].push_back(&record);
    }
    std::map<CommentEdit, std::vector<std::string>> edits;
    std::vector<std::string> unfit;
    for (const auto& [label, by_owner] : jobs) {
        for (const auto& [owner, own] : by_owner) {
            const auto is_changed = [&](const RunRecord* run) {
                return changed.contains(run->key());
            };
            if (std::ranges::none_of(own, is_changed)) continue;
            const runs::RefundNote note = note_for(own, snapshot, refunded);
            const std::string& old = own.back()->comment;
            const auto comment = runs::with_refund_note(old, note);
            if (!comment && note != runs::refund_note_in(old)) unfit.push_back(label);
            if (!comment || *comment == old) continue;
            CommentEdit edit{.comment = *comment,
                             .offset = label.substr(std::min(label.find('+'), label.size()))};
            if (by_owner.size() > 1) {
                edit.owner = {fmt::format("users={}", owner.first), "accounts=" + owner.second};
            }
            edits[std::move(edit)].push_back(label);
        }
    }

    CommentWriter writer{snapshot.cluster.name};
    for (const auto& [edit, labels] : edits) writer.write(edit, labels);
    std::vector<std::string> failures;
    if (std::string failure = writer.finish(); !failure.empty())
        failures.push_back(std::move(failure));
    if (!unfit.empty()) {
        failures.push_back(fmt::format(
            "The change is made, but 'fairway usage' will not show it to the owners of job {}: "
            "sacctmgr would alter the SystemComment that is there, so no note was added.",
            first_few(unfit)));
    }
    return failures;
}

}  // namespace fairway
