// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/resources/gres_book.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fairway::simulator {
namespace {

bool is_of_kind(const Gres& gres, std::string_view name, std::string_view type) {
    return equal_ignoring_case(gres.name, name) &&
           (type.empty() || equal_ignoring_case(gres.type, type));
}

}  // namespace

std::uint64_t gres_on(const Node& node, std::string_view name, std::string_view type) {
    std::uint64_t count = 0;
    for (const Gres& gres : node.gres) count += is_of_kind(gres, name, type) ? gres.count : 0;
    return count;
}

GresBook::GresBook(const Scenario& scenario) : scenario_(scenario), holds_(scenario.nodes.size()) {
    for (Index node = 0; node < scenario.nodes.size(); ++node) {
        const std::vector<Gres>& all = scenario.described(node).gres;
        counted_.push_back(all.size() > 1 || (all.size() == 1 && !is_of_kind(all[0], "gpu", "")));
    }
}

std::uint64_t GresBook::free_at(Index node, const GresDemand& wanted, Tick time,
                                std::span<const Yield> yields) const {
    std::uint64_t count = gres_on(scenario_.described(node), wanted.name, wanted.type);
    for (const Hold& hold : holds_[node]) {
        const bool yielded = hold.job < yields.size() && yields[hold.job] == Yield::everything;
        if (hold.until > time && !yielded && is_of_kind(*hold.gres, wanted.name, wanted.type)) {
            count -= hold.count;
        }
    }
    return count;
}

Tick GresBook::ready_time(Index node, const GresDemand& wanted,
                          std::span<const Yield> yields) const {
    const auto has_it_at = [&](Tick time) {
        return free_at(node, wanted, time, yields) >= wanted.on_each_node;
    };
    if (holds_[node].empty() || has_it_at(0)) return 0;
    Tick ready = never;
    for (const Hold& hold : holds_[node]) {
        if (hold.until < ready && has_it_at(hold.until)) ready = hold.until;
    }
    return ready;
}

std::uint64_t GresBook::take_some(Index job, Index node, const GresDemand& wanted, Tick until) {
    std::uint64_t taken = 0;
    for (const Gres& gres : scenario_.described(node).gres) {
        if (!is_of_kind(gres, wanted.name, wanted.type)) continue;
        std::uint64_t left = gres.count;
        for (const Hold& hold : holds_[node]) left -= hold.gres == &gres ? hold.count : 0;
        const std::uint64_t count = std::min(left, wanted.on_each_node - taken);
        if (count > 0) holds_[node].push_back({until, job, &gres, count});
        taken += count;
    }
    return taken;
}

void GresBook::take_counted(Index job, const Share& share, std::span<const GresDemand> wanted,
                            Tick until) {
    std::uint64_t gpus = share.held.gpus;
    for (const GresDemand& gres : wanted) {
        const std::uint64_t taken = take_some(job, share.node, gres, until);
        if (gres.name == "gpu") gpus -= std::min(gpus, taken);
    }
    // Its other GPUs are of a type that it named, as far as there are such.
    for (const GresDemand& gres : wanted) {
        if (gres.name == "gpu") gpus -= take_some(job, share.node, {"gpu", gres.type, gpus}, until);
    }
    take_some(job, share.node, {"gpu", "", gpus}, until);
}

void GresBook::move_limit(Index job, Index node, Tick until) {
    for (Hold& hold : holds_[node]) {
        if (hold.job == job) hold.until = until;
    }
}

}  // namespace fairway::simulator
