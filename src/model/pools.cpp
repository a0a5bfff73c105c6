// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/pools.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fairway {
namespace {

constexpr std::string_view pool_tres_stem = "license/pool_";

}  // namespace

std::string pool_tres_name(std::string_view pool) {
    return std::string{pool_tres_stem}.append(pool);
}

std::string pool_carried_by(std::string_view tres) {
    if (!equal_ignoring_case(tres.substr(0, pool_tres_stem.size()), pool_tres_stem)) return {};
    return lower_case(tres.substr(pool_tres_stem.size()));
}

Index pool_of_partition(std::span<const UsagePool> pools, std::string_view partition) {
    for (Index at = 0; at < pools.size(); ++at) {
        if (std::ranges::count(pools[at].partitions, partition) > 0) return at;
    }
    return default_pool;
}

Index pool_named(std::span<const UsagePool> pools, std::string_view name) {
    for (Index at = 0; at < pools.size(); ++at) {
        if (equal_ignoring_case(pools[at].name, name)) return at;
    }
    return no_index;
}

}  // namespace fairway
