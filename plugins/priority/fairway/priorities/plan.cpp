// SPDX-License-Identifier: GPL-2.0-or-later

#include "priorities/plan.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "slurm/compat/job_priorities.hpp"

namespace fairway::plugin {

StoredScore::StoredScore(const Score& score, const JobContext& context, const Settings& settings)
    : age(score.terms.age),
      association(score.terms.association),
      // UsageThreshold reads this, so it shows real usage under every policy.
      fair_share(settings.weights.fair_share * context.fair_share),
      size(score.terms.size),
      partition(score.terms.partition),
      qos(score.terms.qos),
      priority(score.priority) {}

void StoredScore::write_factors(job_record_t& job) const {
    slurm::Factors& factors = *job.prio_factors;
    factors.priority_age = age;
    factors.priority_assoc = association;
    factors.priority_fs = fair_share;
    factors.priority_js = size;
    factors.priority_part = partition;
    factors.priority_qos = qos;
    factors.priority_site = job.site_factor;
}

Plan::Plan(const PriorityBasis& basis, const Ranker& ranker, const Queue& queue)
    : positions_(queue.jobs.size()) {
    const ClusterCopy& copy = *basis.copy;
    entries_.reserve(queue.jobs.size());
    std::vector<std::uint32_t> eligible;
    for (std::size_t at = 0; at < queue.jobs.size(); ++at) {
        const Job& job = queue.jobs[at];
        if (job.state == JobState::running) continue;
        JobContext context = ranker.context(job);
        if (job.partition != no_index) context.partition = copy.partition_ratings[job.partition];
        if (job.qos != no_index) context.qos = copy.qos_ratings[job.qos];
        const Score score = basis.ranking->score(job, context, basis.ranked_at);
        positions_.set(job.id, static_cast<Index>(entries_.size()));
        entries_.push_back({job.id, queue.priorities[at], {score, context, basis.settings}});
        if (job.state == JobState::eligible) eligible.push_back(score.priority);
    }
    find_head(std::move(eligible));
    // The copy has no ratings of associations that are sure to be Slurm's.
    if (basis.settings.weights.association > 0) entries_.clear();
}

void Plan::find_head(std::vector<std::uint32_t> best) {
    // Several times what the main scheduler looks at by default.
    constexpr std::size_t head_of_queue = 512;
    std::uint32_t threshold = lowest_priority;
    if (best.size() > head_of_queue) {
        std::nth_element(best.begin(), best.begin() + head_of_queue, best.end(), std::greater{});
        threshold = std::max(threshold, best[head_of_queue]);
    }
    for (const auto& [job, old, score] : entries_) {
        const std::uint32_t next = score.priority;
        if (old != 0 && next != old && std::max(next, old) >= threshold) head_.push_back(job);
    }
}

const StoredScore* Plan::take(const job_record_t& job) {
    const bool is_next = next_ < entries_.size() && entries_[next_].job == job.job_id;
    const Index at = is_next ? next_ : positions_.find(job.job_id);
    if (at == no_index) return nullptr;
    next_ = at + 1;
    // Whatever changes a job's terms, holds it or releases it also changes its priority.
    return entries_[at].old_priority == job.priority ? &entries_[at].score : nullptr;
}

}  // namespace fairway::plugin
