// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_set>

#include "simulator/jobs/prerequisites.hpp"

namespace fairway::simulator {

/// Finds the rows that each dependency names.
class Prerequisites::Builder {
public:
    explicit Builder(Prerequisites& result) : result_(result), trace_(result.trace_) {}

    void build() {
        for (Index at = 0; at < trace_.requirements.size(); ++at) {
            const std::string& list = trace_.requirements[at].dependency;
            if (list.empty()) continue;
            for (const Dependency& term : lists_[at] = parse_dependencies(list)) {
                if (term.job) named_[term.job->id];
                has_singletons_ |= term.type == DependencyType::singleton;
            }
        }
        if (lists_.empty()) return;
        result_.gate_of_.assign(trace_.jobs.size(), no_index);
        for (Index row = 0; row < trace_.jobs.size(); ++row) index_row(row);
        for (Index row = 0; row < trace_.jobs.size(); ++row) add_gate(row);

        for (const auto& [term, ruling] : settled_) result_.decide(term, ruling);
        for (Index at = 0; at < result_.targets_.size(); ++at)
            result_.review_start(result_.targets_[at], last_rows_[at]);
        for (Namesakes& each : result_.namesakes_) result_.review_singletons(each, no_index);
        // No row has arrived yet.
        result_.decided.clear();
    }

private:
    /// The rows that one id stands for.
    struct Named {
        std::vector<Index> rows;
        std::multimap<std::uint32_t, Index> tasks;
        /// The row for what remains of its array.
        Index rest = no_index;
    };

    [[nodiscard]] const CarriedJob& carried(Index row) const {
        static const CarriedJob none;
        const Index at = trace_.jobs[row].carried;
        return at == no_index ? none : trace_.carried[at];
    }

    void index_row(Index row) {
        const TraceJob& job = trace_.jobs[row];
        const JobName name = JobName::parse(job.id).value_or(JobName{});
        if (const auto found = named_.find(name.id); found != named_.end()) {
            found->second.rows.push_back(row);
            if (name.task) found->second.tasks.emplace(*name.task, row);
            if (name.rest_of_array) found->second.rest = row;
        }
        if (const auto own = named_.find(carried(row).id);
            own != named_.end() && own->first != name.id) {
            own->second.rows.push_back(row);
        }
        const std::string_view job_name = trace_.requirements[job.requirements].name;
        if (!has_singletons_ || job_name.empty()) return;
        const auto [entry, is_new] = namesakes_.try_emplace(
            {job.user, job_name}, static_cast<Index>(result_.namesakes_.size()));
        if (is_new) result_.namesakes_.emplace_back();
        result_.namesakes_at_[row] = entry->second;
        Namesakes& namesakes = result_.namesakes_[entry->second];
        namesakes.unfinished.emplace_back(row, carried(row).tasks);
        if (carried(row).start != no_time) ++namesakes.running;
    }

    void add_gate(Index row) {
        const TraceJob& job = trace_.jobs[row];
        const auto list = lists_.find(job.requirements);
        if (list == lists_.end()) return;
        const JobName name = JobName::parse(job.id).value_or(JobName{});
        // The tasks of an array wait together, unless each waits for its counterpart.
        const bool is_shared =
            name.task && std::ranges::count(list->second, DependencyType::after_corresponding,
                                            &Dependency::type) == 0;
        Index gate = static_cast<Index>(result_.gates_.size());
        if (is_shared) gate = shared_.try_emplace({job.requirements, name.id}, gate).first->second;
        if (gate == result_.gates_.size()) {
            result_.gates_.push_back(
                {.any = has_alternatives(trace_.requirements[job.requirements].dependency),
                 .open = list->second.size()});
            for (const Dependency& term : list->second) add_term(term, gate, row, name.task);
        }
        result_.gates_[gate].rows.push_back(row);
        result_.gate_of_[row] = gate;
    }

    void add_term(const Dependency& term, Index gate, Index row,
                  std::optional<std::uint32_t> task) {
        const auto at = static_cast<Index>(result_.terms_.size());
        result_.terms_.push_back({gate, term.type, std::min(term.delay, longest_run_time)});
        Namesakes* const namesakes =
            term.type == DependencyType::singleton ? result_.namesakes_of(row) : nullptr;
        if (term.type != DependencyType::after_corresponding) task.reset();
        const Index target = term.job ? target_of(*term.job, task, row) : no_index;
        if (term.failed) {
            settled_.emplace_back(at, Ruling{Ruling::State::failed});
        } else if (namesakes != nullptr) {
            namesakes->waiting.emplace_back(row, at);
        } else if (target != no_index) {
            result_.terms_[at].target = target;
            result_.targets_[target].terms.push_back(at);
        } else {
            settled_.emplace_back(at, Ruling{Ruling::State::met});
            result_.gates_[gate].names_unseen = true;
        }
    }

    /// `no_index` if the trace has no such job.
    Index target_of(const JobName& name, std::optional<std::uint32_t> counterpart, Index asker) {
        const Named& named = named_.at(name.id);
        const bool is_array = !named.tasks.empty() || named.rest != no_index;
        const auto task = name.task || !is_array ? name.task : counterpart;
        const auto [entry, is_new] = targets_.try_emplace({name.id, task}, no_index);
        if (!is_new) return entry->second;
        if (!task) return entry->second = add_target(named.rows, asker);
        std::vector<Index> rows;
        const auto [first, last] = named.tasks.equal_range(*task);
        for (auto each = first; each != last; ++each) rows.push_back(each->second);
        if (!rows.empty() || named.rest == no_index) return entry->second = add_target(rows, asker);
        const auto [rest, is_first] = rests_.try_emplace(named.rest);
        if (is_first) rest->second = add_target({named.rest}, asker);
        return entry->second = rest->second;
    }

    /// Of the rows with one id, the last that had come when `asker` was let go counts: earlier ones
    /// are runs that were requeued, and later ones have an id that was used again.
    Index add_target(const std::vector<Index>& rows, Index asker) {
        const auto at = static_cast<Index>(result_.targets_.size());
        Target target;
        Index last = no_index;
        std::unordered_set<std::string_view> seen;
        for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
            const TraceJob& job = trace_.jobs[*row];
            if (job.carried == no_index && job.submit > trace_.jobs[asker].eligible) continue;
            if (!seen.insert(job.id).second) continue;
            const CarriedJob& was = carried(*row);
            target.unfinished += was.tasks;
            target.unstarted += was.start == no_time ? was.tasks : 0;
            if (last == no_index || was.start > target.last_start) last = *row;
            target.last_start = std::max(target.last_start, was.start);
            result_.targets_with_[*row].push_back(at);
        }
        if (last == no_index) return no_index;
        result_.targets_.push_back(std::move(target));
        last_rows_.push_back(last);
        return at;
    }

    Prerequisites& result_;
    const Trace& trace_;
    /// By position in `Trace::requirements`.
    std::unordered_map<Index, std::vector<Dependency>> lists_;
    bool has_singletons_ = false;
    std::unordered_map<std::uint32_t, Named> named_;
    /// By user and name.
    std::map<std::pair<Index, std::string_view>, Index> namesakes_;
    /// Gates, by requirements and array.
    std::map<std::pair<Index, std::uint32_t>, Index> shared_;
    /// Targets, by id and task, and by the row for what remains of an array.
    std::map<std::pair<std::uint32_t, std::optional<std::uint32_t>>, Index> targets_;
    std::map<Index, Index> rests_;
    /// By target, the row that started last.
    std::vector<Index> last_rows_;
    /// The terms that no row will decide.
    std::vector<std::pair<Index, Ruling>> settled_;
};

Prerequisites::Prerequisites(const Trace& trace) : trace_(trace) {
    Builder{*this}.build();
}

}  // namespace fairway::simulator
