// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/limit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

using Found = std::optional<LimitReached>;

double amount_of(const std::vector<std::uint64_t>& counts, std::size_t tres) {
    return tres < counts.size() ? static_cast<double>(counts[tres]) : 0;
}

double in_minutes(Seconds span) {
    return in_seconds(span) / 60;
}

/// Slurm's reason names the kind of limit and of TRES, but not whose limit it is, nor its value.
class LimitSearch {
public:
    LimitSearch(const Snapshot& snapshot, const QueueEntry& entry)
        : snapshot_(snapshot),
          cluster_(snapshot.cluster),
          job_(*entry.job),
          place_(*entry.placement),
          reason_(lower_case(job_.reason)) {}

    [[nodiscard]] Found run() const {
        return reason_.starts_with("assoc") ? in_associations() : in_qos();
    }

private:
    [[nodiscard]] bool says(std::string_view word) const {
        return reason_.find(word) != std::string::npos;
    }

    [[nodiscard]] bool names_tres(std::string_view tres) const {
        return says(tres.substr(0, tres.find('/'))) || says("unknown");
    }

    [[nodiscard]] Found in_associations() const {
        for (Index at = job_.job.association; at != no_index; at = cluster_.tree[at].parent) {
            if (!cluster_.limits.contains(at)) continue;
            const auto use = snapshot_.association_use.find(at);
            const LimitUsage used =
                use != snapshot_.association_use.end() ? use->second : LimitUsage{};
            const Limits& limits = cluster_.limits.at(at);
            Found found = says("grp")       ? shared(limits, used)
                          : says("maxjobs") ? jobs("MaxJobs", limits.max_jobs, used)
                                            : per_job(limits);
            if (!found) continue;
            found->owner =
                (cluster_.tree[at].is_user ? "" : "account ") + association_label(cluster_, at);
            return found;
        }
        return std::nullopt;
    }

    [[nodiscard]] Found in_qos() const {
        Index first =
            place_.partition == no_index ? no_index : cluster_.partitions[place_.partition].qos;
        Index second = place_.qos;
        if (second != no_index && cluster_.qos[second].over_partition_qos) std::swap(first, second);
        for (const Index at : {first, second}) {
            Found found = at == no_index ? std::nullopt : in_one_qos(at);
            if (!found) continue;
            found->owner = "QOS " + cluster_.qos[at].name;
            return found;
        }
        return std::nullopt;
    }

    [[nodiscard]] Found in_one_qos(Index at) const {
        const Limits& limits = cluster_.qos[at].limits;
        if (says("grp")) {
            return shared(limits,
                          snapshot_.qos_use.contains(at) ? snapshot_.qos_use.at(at) : LimitUsage{});
        }
        if (says("runmins")) return std::nullopt;
        if (says("peruser")) {
            const LimitUsage used = running_under(at, &JobRecord::user);
            return says("maxjobs")
                       ? jobs("MaxJobsPerUser", limits.max_jobs, used)
                       : tres("MaxTRESPerUser", limits.max_tres_per_user, &used.tres, 1);
        }
        if (says("peraccount")) {
            const LimitUsage used = running_under(at, &JobRecord::account);
            return says("maxjobs")
                       ? jobs("MaxJobsPerAccount", limits.max_jobs_per_account, used)
                       : tres("MaxTRESPerAccount", limits.max_tres_per_account, &used.tres, 1);
        }
        return per_job(limits);
    }

    /// What the running jobs of the same user or account hold under a QOS.
    [[nodiscard]] LimitUsage running_under(Index qos, std::string JobRecord::*owner) const {
        LimitUsage used{.tres = std::vector<std::uint64_t>(cluster_.tres.size())};
        for (const JobRecord& other : snapshot_.jobs) {
            if (other.pending() || other.*owner != job_.*owner) continue;
            const Index partition = other.job.partition;
            if (other.job.qos != qos &&
                (partition == no_index || cluster_.partitions[partition].qos != qos)) {
                continue;
            }
            ++used.jobs;
            for (std::size_t at = 0; at < other.tres.size(); ++at) used.tres[at] += other.tres[at];
        }
        return used;
    }

    [[nodiscard]] Found shared(const Limits& limits, const LimitUsage& used) const {
        const double minutes = in_minutes(job_.job.time_limit);
        if (says("grpjobs")) return jobs("GrpJobs", limits.grp_jobs, used);
        if (says("grpwall")) return wall("GrpWall", limits.grp_wall, in_minutes(used.wall));
        if (says("runminutes")) {
            return tres("GrpTRESRunMins", limits.grp_tres_run_mins, &used.tres_run_mins, minutes);
        }
        if (!says("minutes")) return tres("GrpTRES", limits.grp_tres, &used.tres, 1);
        // With AccountingStorageEnforce=safe, what running jobs have yet to use is set aside.
        std::vector<std::uint64_t> spoken_for = used.tres_mins;
        spoken_for.resize(cluster_.tres.size());
        for (std::size_t at = 0; at < used.tres_run_mins.size(); ++at) {
            spoken_for[at] += used.tres_run_mins[at];
        }
        return tres("GrpTRESMins", limits.grp_tres_mins, &spoken_for, minutes);
    }

    [[nodiscard]] Found per_job(const Limits& limits) const {
        if (says("maxwall")) return wall("MaxWall", limits.max_wall, std::nullopt);
        if (!says("perjob") || says("minutes")) return std::nullopt;
        return tres("MaxTRESPerJob", limits.max_tres_per_job, nullptr, 1);
    }

    [[nodiscard]] static Found jobs(const char* name, std::optional<std::uint32_t> limit,
                                    const LimitUsage& used) {
        if (!limit || used.jobs < *limit) return std::nullopt;
        return LimitReached{.name = name, .limit = 1.0 * *limit, .used = used.jobs, .asked = 1};
    }

    [[nodiscard]] Found wall(const char* name, std::optional<Seconds> limit,
                             std::optional<double> used) const {
        const double asked = in_minutes(job_.job.time_limit);
        if (!limit || used.value_or(0) + asked <= in_minutes(*limit)) return std::nullopt;
        return LimitReached{
            .name = name, .limit = in_minutes(*limit), .used = used, .asked = asked};
    }

    [[nodiscard]] Found tres(const char* name, const TresLimits& limits,
                             const std::vector<std::uint64_t>* used, double times) const {
        for (std::size_t at = 0; at < cluster_.tres.size(); ++at) {
            const auto limit = limits.find(cluster_.tres[at]);
            if (limit == limits.end() || !names_tres(limit->first)) continue;
            LimitReached found{.name = name,
                               .tres = limit->first,
                               .limit = static_cast<double>(limit->second),
                               .asked = amount_of(job_.tres, at) * times};
            if (used != nullptr) found.used = amount_of(*used, at);
            if (found.used.value_or(0) + found.asked > found.limit) return found;
        }
        return std::nullopt;
    }

    const Snapshot& snapshot_;
    const Cluster& cluster_;
    const JobRecord& job_;
    const Placement& place_;
    std::string reason_;
};

}  // namespace

std::optional<LimitReached> find_limit(const Snapshot& snapshot, const QueueEntry& entry) {
    return LimitSearch{snapshot, entry}.run();
}

std::string describe(const LimitReached& limit) {
    const bool is_time = limit.name.ends_with("Wall");
    const char* const unit = is_time ? " minutes" : limit.tres == "mem" ? "M" : "";
    const auto amount = [&](double number) { return grouped(number) + unit; };
    std::string text = fmt::format("{} has {}{}={}", limit.owner, limit.name,
                                   limit.tres.empty() ? "" : " " + limit.tres, amount(limit.limit));
    if (limit.tres.empty() && !is_time) {
        return fmt::format("{}, with {} running", text, amount(limit.used.value_or(0)));
    }
    if (limit.used) text += fmt::format(", with {} taken", amount(*limit.used));
    return fmt::format("{}, and the job needs {}", text, amount(limit.asked));
}

}  // namespace fairway::why
