// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/units.hpp"
#include "model/policy_tables.hpp"
#include "policies/maui/rank/terms.hpp"

// fairway.conf under policy=maui. Each `line` is where the setting was made; 0 if it was not.

namespace fairway::maui {

struct Weighting {
    double weight = 0;
    /// An upper bound on the value before it is weighted; off unless positive.
    double cap = 0;
    std::size_t line = 0;
};

/// With `none`, a credential has no target and does not take DEFAULT's.
enum class TargetMode : std::uint8_t { plain, floor, ceiling, none };

struct ShareTarget {
    /// Of all delivered usage; 0 means none.
    double percent = 0;
    TargetMode mode = TargetMode::plain;
    std::size_t line = 0;
};

/// Positions among the entries of `Kind::qos`.
using QosSet = std::bitset<most_qos>;

/// No mark, `&` and `^`.
enum class ListMode : std::uint8_t { adds, restricts, replaces };

struct QosAccess {
    /// With `default_qos` in it.
    QosSet list;
    ListMode mode = ListMode::adds;
    /// 0, which is DEFAULT, if it names none.
    Index default_qos = 0;
};

/// A user, group, account, QOS or class, with what it inherits from DEFAULT filled in.
struct Credential {
    std::string name;
    std::size_t line = 0;
    double priority = 0;
    std::size_t priority_line = 0;
    ShareTarget target;
    QosAccess access;
    /// Of a group: replaces ClassWeight if positive.
    double class_weight = 0;
    /// Of a QOS: added to QueueTimeWeight and XFactorWeight.
    double queue_time_weight = 0;
    double expansion_weight = 0;
    /// Of a QOS; 0 means none.
    Seconds queue_time_target{0};
    std::size_t queue_time_target_line = 0;
    double expansion_target = 0;
    std::size_t expansion_target_line = 0;
};

/// The entries of one kind, in the order of first mention after DEFAULT, which is always first.
class Credentials {
public:
    Credentials() : entries_(1, Credential{.name = std::string{default_name}}) {}

    [[nodiscard]] const std::vector<Credential>& entries() const { return entries_; }
    [[nodiscard]] const Credential& operator[](Index position) const { return entries_[position]; }
    [[nodiscard]] Credential& operator[](Index position) { return entries_[position]; }

    /// `name` is a `canonical_name`. 0 if it has no entry.
    [[nodiscard]] Index position(const std::string& name) const;
    [[nodiscard]] const Credential& find(const std::string& name) const {
        return entries_[position(name)];
    }

    /// The position of `name`, which gets an entry if it has none.
    Index add(const std::string& name, std::size_t line);

private:
    std::vector<Credential> entries_;
    std::unordered_map<std::string, Index> positions_;
};

/// `name` as entries and usage are filed under.
[[nodiscard]] std::string canonical_name(Kind kind, std::string_view name);

enum class Metric : std::uint8_t { none, processor_seconds, equivalent_seconds };

struct WindowRules {
    Metric metric = Metric::none;
    /// The value is 1 - used / target, and not target - used.
    bool relative = false;
    Seconds interval = std::chrono::hours{12};
    /// 1 to `deepest_history`.
    unsigned depth = 8;
    /// 0 to 1.
    double decay = 1;
};

/// Usage within one stretch of time.
struct UsageWindow {
    Seconds length{0};
    Usage total = 0;
    ByKind<std::map<std::string, Usage>> usage;
};

enum class WaitFrom : std::uint8_t { accrue, eligible, submit };

struct Rules {
    ByComponent<Weighting> components{{{{1}, {1}, {1}, {1}, {1}}}};
    ByFactor<Weighting> factors;
    ByKind<Credentials> credentials;
    /// For every job.
    QosAccess access;
    /// The Slurm QOS that stands for asking for none.
    std::string unrequested_qos = "normal";
    WindowRules windows;
    /// Usage from before the policy ran, by its start. It counts besides what is charged.
    std::map<Time, UsageWindow> history;
    bool negatives = false;
    WaitFrom wait_from = WaitFrom::accrue;
    /// The least time limit that the expansion factor divides by.
    Seconds least_limit = std::chrono::minutes{2};
    /// For a job to which neither it nor its partition sets a limit.
    Seconds assumed_limit = std::chrono::days{1};

    Rules() { factors[Factor::queue_time].weight = 1; }

    /// The factor's weight times its component's.
    [[nodiscard]] double weight(Factor factor) const {
        return factors[factor].weight * components[maui::factors[factor].component].weight;
    }

    /// Whether usage is gathered and has a weight.
    [[nodiscard]] bool weighs_usage() const;
};

/// Throws `InputError` for an unknown key or a bad value.
[[nodiscard]] Rules parse_rules(const PolicyTables& tables);

/// The entries that a job runs under.
using JobEntries = ByKind<const Credential*>;

/// The QOS entry that a job with this Slurm QOS asks for; `no_index` for none.
[[nodiscard]] Index requested_qos(const Rules& rules, std::string_view slurm_qos);

/// The QOS entry that a job gets: the one `requested` if its lists allow that, else its default.
/// The QOS in `entries` is not read.
[[nodiscard]] Index resolve_qos(const Rules& rules, const JobEntries& entries, Index requested);

}  // namespace fairway::maui
