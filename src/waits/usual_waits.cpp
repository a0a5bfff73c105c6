// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/usual_waits.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "rules/time_limit.hpp"

namespace fairway::waits {
namespace {

constexpr std::size_t most_requests = 5000;
/// Fewer would show one job's wait to everyone.
constexpr std::uint64_t fewest_with_request = 3;
/// A wait's weight falls to 1/e in this time, or after this many more like it.
constexpr double request_memory_seconds = 14 * 86400;
constexpr double request_memory_jobs = 50;

/// The exact one, and the rough one.
std::array<Request, 2> requests_of(const SeenJob& job) {
    const Request exact{std::llround(job.amounts[0]), std::llround(job.amounts[1]),
                        bounded_or(job.time_limit, Seconds{0}).count()};
    Request rough{};
    std::ranges::transform(exact, rough.begin(), [](std::int64_t amount) {
        return -static_cast<std::int64_t>(octave_of(2 * static_cast<double>(amount), 64));
    });
    return {exact, rough};
}

}  // namespace

void UsualWaits::describe(std::string_view partition, const SeenJob& job, Inputs& inputs) const {
    const auto table = by_partition.find(partition);
    const auto recall = [&](const Request& request, std::size_t mean, std::size_t typical) {
        inputs[mean] = inputs[typical] = -1;
        if (table == by_partition.end()) return;
        const auto found = table->second.find(request);
        if (found == table->second.end()) return;
        put(inputs, mean, found->second[0]);
        put(inputs, typical, found->second[1]);
    };
    const auto [exact, rough] = requests_of(job);
    recall(exact, input::same_mean_wait, input::same_typical_wait);
    recall(rough, input::like_mean_wait, input::like_typical_wait);
}

void WaitLog::add(const std::string& partition, const SeenJob& job) {
    for (const Request& request : requests_of(job)) {
        Entry& entry = entries_[{partition, request}];
        const double pause = entry.jobs++ == 0 ? 0 : in_seconds(job.start - entry.last_start);
        entry.last_start = job.start;
        entry.weight =
            1 + entry.weight * std::exp(-pause / request_memory_seconds - 1 / request_memory_jobs);
        entry.mean += (job.wait() - entry.mean) / entry.weight;
        entry.mean_on_scale += (on_scale(job.wait()) - entry.mean_on_scale) / entry.weight;
    }
}

UsualWaits WaitLog::summary() {
    if (entries_.size() > most_requests) {
        std::vector<Time> starts;
        starts.reserve(entries_.size());
        for (const auto& [key, entry] : entries_) starts.push_back(entry.last_start);
        std::ranges::nth_element(starts, starts.begin() + most_requests, std::greater{});
        std::erase_if(entries_, [&](const auto& each) {
            return each.second.last_start <= starts[most_requests];
        });
    }
    UsualWaits result;
    for (const auto& [key, entry] : entries_) {
        if (entry.jobs < fewest_with_request) continue;
        result.by_partition[key.first][key.second] = {
            static_cast<std::uint32_t>(std::llround(entry.mean)),
            static_cast<std::uint32_t>(std::llround(off_scale(entry.mean_on_scale)))};
    }
    return result;
}

}  // namespace fairway::waits
