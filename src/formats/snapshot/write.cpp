// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "config/parameters.hpp"
#include "formats/snapshot/json.hpp"
#include "formats/snapshot/layout.hpp"

namespace fairway {
namespace snapshot_layout {
namespace {

/// Whether a member can be left out, as the reader would give it the same value.
template <typename Value>
bool same_as_default(const Value& value, const Value& usual) {
    if constexpr (is_optional<Value>) {
        return !value;
    } else if constexpr (Table<Value> || Sequence<Value>) {
        return value.empty() && usual.empty();
    } else if constexpr (requires { value == usual; }) {
        return value == usual;
    } else {
        return false;
    }
}

using OrderedJson = nlohmann::ordered_json;

template <typename Value>
OrderedJson json_of(const Value& value);

template <typename Owner>
void add_members(const Owner& owner, OrderedJson::object_t& object) {
    static const Owner usual{};
    fields(Of<Owner>{}, [&]<typename Member>(std::string_view key, Member Owner::*pointer) {
        if constexpr (is_inline<Member>) {
            add_members(owner.*pointer, object);
        } else if (!same_as_default(owner.*pointer, usual.*pointer)) {
            object.emplace_back(key, json_of(owner.*pointer));
        }
    });
}

template <typename Value>
OrderedJson json_of(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
        return words<Value>.at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_floating_point_v<Value>) {
        if (std::isinf(value) && value > 0) return "inf";
        const bool whole = value == std::trunc(value) && std::abs(value) < 0x1p53;
        return whole ? OrderedJson(static_cast<std::int64_t>(value)) : OrderedJson(value);
    } else if constexpr (std::is_integral_v<Value> || std::is_same_v<Value, std::string>) {
        return value;
    } else if constexpr (std::is_same_v<Value, EndStates>) {
        return names_of(value);
    } else if constexpr (std::is_same_v<Value, Seconds>) {
        return value.count();
    } else if constexpr (std::is_same_v<Value, Time>) {
        return to_epoch(value);
    } else if constexpr (is_optional<Value>) {
        return value ? json_of(*value) : OrderedJson();
    } else if constexpr (Sequence<Value>) {
        OrderedJson::array_t array;
        array.reserve(value.size());
        for (const auto& element : value) array.push_back(json_of(element));
        return array;
    } else {
        // It is a vector, which `operator[]` would search, and which copies all it has as it grows.
        OrderedJson::object_t object;
        if constexpr (Table<Value>) {
            object.reserve(value.size());
            for (const auto& [key, element] : value) {
                object.emplace_back(fmt::to_string(key), json_of(element));
            }
        } else {
            object.reserve(32);
            add_members(value, object);
        }
        return object;
    }
}

std::string ascii_of(const OrderedJson& json) {
    return json.dump(-1, ' ', /*ensure_ascii=*/true, OrderedJson::error_handler_t::replace);
}

AssociationRow association_row(const Snapshot& snapshot, Index at) {
    const Cluster& cluster = snapshot.cluster;
    AssociationRow row{.name = cluster.names[at], .figures = cluster.tree[at]};
    if (snapshot.reported) row.reported = snapshot.reported->rows[at];
    if (cluster.limits.contains(at)) row.limits = cluster.limits.at(at);
    if (snapshot.association_use.contains(at)) row.used = snapshot.association_use.at(at);
    if (cluster.access.contains(at)) row.access = cluster.access.at(at);
    return row;
}

}  // namespace
}  // namespace snapshot_layout

void write_snapshot(const Snapshot& snapshot, const std::function<void(std::string_view)>& write) {
    using namespace snapshot_layout;
    write(fmt::format("{{\"schema\":{},\n\"kind\":\"fairway snapshot\"", snapshot_schema));
    auto head = json_of(snapshot);
    if (snapshot.reported) head["users"] = snapshot.reported->users;
    const PoolUsage& pool_usage = snapshot.cluster.pool_usage;
    if (!pool_usage.by_pool.empty()) head["pool_usage"] = json_of(pool_usage);
    for (const auto& member : head.items()) {
        write(fmt::format(",\n\"{}\":{}", member.key(), ascii_of(member.value())));
    }
    const auto write_rows = [&](std::string_view key, std::size_t count, const auto& row) {
        write(fmt::format(",\n\"{}\":[", key));
        for (Index at = 0; at < count; ++at) write((at == 0 ? "\n" : ",\n") + ascii_of(row(at)));
        write("\n]");
    };
    if (const auto& nodes = snapshot.nodes) {
        write_rows("nodes", nodes->size(), [&](Index at) { return json_of((*nodes)[at]); });
    }
    write_rows("associations", snapshot.cluster.tree.size(),
               [&](Index at) { return json_of(association_row(snapshot, at)); });
    write_rows("jobs", snapshot.jobs.size(), [&](Index at) { return json_of(snapshot.jobs[at]); });
    write("}\n");
}

}  // namespace fairway
