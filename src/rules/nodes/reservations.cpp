// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/nodes/reservations.hpp"

#include <algorithm>
#include <ctime>
#include <span>

#include "base/text.hpp"

namespace fairway {
namespace {

/// Whether a reservation's list of users or accounts lets in a job that has `names`.
bool list_admits(const std::vector<std::string>& list, std::span<const std::string_view> names) {
    const bool shuts_out = list.empty() || list.front().starts_with('-');
    const bool named = std::ranges::any_of(list, [&](std::string_view entry) {
        if (entry.starts_with('-')) entry.remove_prefix(1);
        return std::ranges::find(names, entry) != names.end();
    });
    return named != shuts_out;
}

LicenceShortage standing_of(const Snapshot& snapshot, const JobRecord& job, const Licence& licence,
                            RunSpan span) {
    LicenceShortage result{&licence, licences_in(job.licences, licence.name)};
    if (result.needed == 0) return result;
    const std::vector<std::string_view> own = split(job.reservation, ',');
    std::uint64_t shown_now = 0;
    static const std::vector<Reservation> none;
    for (const Reservation& each : snapshot.reservations ? *snapshot.reservations : none) {
        const std::uint64_t count = licences_in(each.licences, licence.name);
        if (each.start <= snapshot.taken) shown_now += count;
        if (count == 0 || !span.meets(each) || std::ranges::count(own, each.name) > 0) continue;
        if (each.magnetic && each.start <= snapshot.taken &&
            may_use(snapshot, job, each).value_or(true)) {
            continue;
        }
        result.reserved += count;
        result.reservations.push_back(&each);
    }
    if (!snapshot.whole_reservations && licence.reserved > shown_now) {
        result.reserved += licence.reserved - shown_now;
    }
    return result;
}

}  // namespace

std::optional<bool> may_use(const Snapshot& snapshot, const JobRecord& job,
                            const Reservation& reservation) {
    if (reservation.floating) return false;
    const Cluster& cluster = snapshot.cluster;
    std::vector<std::string_view> accounts{job.account};
    for (Index at = job.job.association; at != no_index; at = cluster.tree[at].parent) {
        accounts.emplace_back(cluster.names[at].account);
    }
    const std::string_view user = job.user;
    const std::string id = std::to_string(job.job.user_id);
    if (!list_admits(reservation.users, std::vector<std::string_view>{user, id})) {
        // Newer releases let root in, and a name that this host lacks shows as a number.
        return user == "root" || user == id ? std::nullopt : std::optional{false};
    }
    if (!list_admits(reservation.accounts, accounts)) {
        const bool sees_parents = snapshot.whole_tree && job.job.association != no_index;
        return sees_parents && user != "root" ? std::optional{false} : std::nullopt;
    }
    if (reservation.groups.empty()) return true;
    const auto group = cluster.groups.find(job.job.group_id);
    const bool is_member =
        group != cluster.groups.end() && std::ranges::count(reservation.groups, group->second) > 0;
    return is_member ? std::optional{true} : std::nullopt;
}

Time next_occurrence(Recurrence repeats, Time start) {
    if (repeats == Recurrence::hourly) return start + std::chrono::hours{1};
    const std::time_t epoch = to_epoch(start);
    std::tm local{};
    localtime_r(&epoch, &local);
    const auto is_its_day = [&](int weekday) {
        const bool is_weekend = weekday == 0 || weekday == 6;
        return repeats == Recurrence::weekly
                   ? weekday == local.tm_wday
                   : repeats == Recurrence::daily || is_weekend == (repeats == Recurrence::weekend);
    };
    int days = 1;
    while (!is_its_day((local.tm_wday + days) % 7)) ++days;
    local.tm_mday += days;
    local.tm_isdst = -1;
    return std::max(from_epoch(std::mktime(&local)), start + std::chrono::hours{1});
}

RunSpan span_of(const JobRecord& job, Seconds time_limit, Time now, bool backfills) {
    if (backfills && job.least_time > Seconds{0}) time_limit = std::min(time_limit, job.least_time);
    // Slurm takes a job without a limit to run for a year.
    constexpr Seconds year = std::chrono::days{365};
    return {std::max(now, job.job.eligible),
            time_limit >= unlimited_time ? year : std::max(time_limit, Seconds{1})};
}

Seconds longest_gap(const Reservation& reservation) {
    using std::chrono::days;
    using std::chrono::hours;
    const Seconds length = reservation.end - reservation.start;
    // A change of the clocks can make a day an hour longer.
    switch (reservation.repeats) {
        case Recurrence::hourly: return hours{1} - length;
        case Recurrence::daily: return days{1} + hours{1} - length;
        case Recurrence::weekday: return days{3} + hours{1} - length;
        case Recurrence::weekend: return days{6} + hours{1} - length;
        case Recurrence::weekly: return days{7} + hours{1} - length;
        case Recurrence::none: break;
    }
    return unlimited_time;
}

std::uint64_t licences_in(std::string_view list, std::string_view name) {
    std::uint64_t count = 0;
    for (const std::string_view entry : words_of(list, ",;|")) {
        const std::size_t sign = entry.find_first_of(":=");
        if (entry.substr(0, sign) != name) continue;
        count += sign == std::string_view::npos
                     ? 1
                     : parse_number<std::uint32_t>(entry.substr(sign + 1)).value_or(0);
    }
    return count;
}

std::vector<LicenceShortage> licence_shortages(const Snapshot& snapshot, const JobRecord& job,
                                               RunSpan span) {
    std::vector<LicenceShortage> found;
    if (job.licences.empty() || !snapshot.licences) return found;
    for (const Licence& licence : *snapshot.licences) {
        LicenceShortage standing = standing_of(snapshot, job, licence, span);
        // A name that is listed twice is counted for each group of nodes, which is not modelled.
        if (standing.needed > standing.free() &&
            std::ranges::count(*snapshot.licences, licence.name, &Licence::name) == 1) {
            found.push_back(std::move(standing));
        }
    }
    const auto alternatives = static_cast<std::size_t>(std::ranges::count(job.licences, '|')) + 1;
    if (alternatives == 1) return found;
    if (found.size() < alternatives) return {};
    if (!std::ranges::all_of(found, &LicenceShortage::never)) {
        std::erase_if(found, [](const LicenceShortage& each) { return each.never(); });
    }
    return found;
}

}  // namespace fairway
