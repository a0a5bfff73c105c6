// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// The words of Maui's priority formula, which the policy and the importer share.

namespace fairway::maui {

/// What a job runs under. Maui's class is Slurm's partition.
enum class Kind : std::uint8_t { user, group, account, qos, job_class };

enum class Component : std::uint8_t { credential, fair_share, service, target, resource };

/// The first five are in the order of `Kind`, and so are the next five.
enum class Factor : std::uint8_t {
    user,
    group,
    account,
    qos,
    job_class,
    user_share,
    group_share,
    account_share,
    qos_share,
    class_share,
    queue_time,
    expansion,
    bypass,
    queue_time_target,
    expansion_target,
    nodes,
    processors,
    memory,
    disk,
    processor_seconds,
    processor_equivalents,
    time_limit,
    user_processors,
    user_jobs,
};

/// One value for each member of an enumeration.
template <typename Key, typename Value, Key last>
struct Each : std::array<Value, static_cast<std::size_t>(last) + 1> {
    constexpr Value& operator[](Key key) { return this->data()[static_cast<std::size_t>(key)]; }
    constexpr const Value& operator[](Key key) const {
        return this->data()[static_cast<std::size_t>(key)];
    }
};
template <typename Value>
using ByKind = Each<Kind, Value, Kind::job_class>;
template <typename Value>
using ByComponent = Each<Component, Value, Component::resource>;
template <typename Value>
using ByFactor = Each<Factor, Value, Factor::user_jobs>;

// In these tables `key` is fairway.conf's, which is Maui's name but for letter case; "Weight" or
// "Cap" follows it. `name` is for people.

template <typename Id>
struct Named {
    Id id;
    std::string_view key;
    std::string_view name;
};
using KindName = Named<Kind>;
using ComponentName = Named<Component>;

inline constexpr ByKind<KindName> kinds{{{
    {Kind::user, "User", "user"},
    {Kind::group, "Group", "group"},
    {Kind::account, "Account", "account"},
    {Kind::qos, "QOS", "qos"},
    {Kind::job_class, "Class", "class"},
}}};

inline constexpr ByComponent<ComponentName> components{{{
    {Component::credential, "Cred", "credential"},
    {Component::fair_share, "FS", "fair share"},
    {Component::service, "Service", "service"},
    {Component::target, "Target", "target"},
    {Component::resource, "Res", "resource"},
}}};

struct FactorName {
    Factor id;
    Component component;
    std::string_view key;
    std::string_view name;
};

inline constexpr ByFactor<FactorName> factors{{{
    {Factor::user, Component::credential, "User", "user"},
    {Factor::group, Component::credential, "Group", "group"},
    {Factor::account, Component::credential, "Account", "account"},
    {Factor::qos, Component::credential, "QOS", "qos"},
    {Factor::job_class, Component::credential, "Class", "class"},
    {Factor::user_share, Component::fair_share, "FSUser", "fair share user"},
    {Factor::group_share, Component::fair_share, "FSGroup", "fair share group"},
    {Factor::account_share, Component::fair_share, "FSAccount", "fair share account"},
    {Factor::qos_share, Component::fair_share, "FSQOS", "fair share qos"},
    {Factor::class_share, Component::fair_share, "FSClass", "fair share class"},
    {Factor::queue_time, Component::service, "QueueTime", "queue time"},
    {Factor::expansion, Component::service, "XFactor", "expansion factor"},
    {Factor::bypass, Component::service, "Bypass", "bypass"},
    {Factor::queue_time_target, Component::target, "TargetQueueTime", "queue time target"},
    {Factor::expansion_target, Component::target, "TargetXFactor", "expansion target"},
    {Factor::nodes, Component::resource, "Node", "nodes"},
    {Factor::processors, Component::resource, "Proc", "processors"},
    {Factor::memory, Component::resource, "Mem", "memory"},
    {Factor::disk, Component::resource, "Disk", "disk"},
    {Factor::processor_seconds, Component::resource, "PS", "processor-seconds"},
    {Factor::processor_equivalents, Component::resource, "PE", "processor equivalents"},
    {Factor::time_limit, Component::resource, "WallTime", "time limit"},
    {Factor::user_processors, Component::resource, "UProc", "user's processors"},
    {Factor::user_jobs, Component::resource, "UJob", "user's jobs"},
}}};

[[nodiscard]] constexpr Factor priority_factor(Kind kind) {
    return static_cast<Factor>(kind);
}
[[nodiscard]] constexpr Factor share_factor(Kind kind) {
    return static_cast<Factor>(static_cast<std::size_t>(kind) + kinds.size());
}

/// The entry that stands in for credentials without one, and the QOS of jobs with no other.
inline constexpr std::string_view default_name = "DEFAULT";

/// Maui's own limit is 128.
inline constexpr std::size_t most_qos = 256;
inline constexpr unsigned deepest_history = 24;

}  // namespace fairway::maui
