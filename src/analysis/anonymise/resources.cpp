// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/anonymise/resources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <unordered_map>
#include <utility>
#include <variant>

#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "model/limit_kinds.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway::anonymous {
namespace {

/// Renames each name in a list or an expression, such as "matlab:2,ansys" or "[rack1*2&fast]". The
/// signs and the counts stay.
void rename_each(std::string& text, Aliases& aliases) {
    std::string renamed;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find_first_of(",;|&[]():*="));
        const bool is_count = (renamed.ends_with(':') || renamed.ends_with('*')) &&
                              parse_number<std::uint32_t>(word).has_value();
        renamed += is_count ? std::string{word} : aliases(word);
        rest.remove_prefix(word.size());
        if (rest.empty()) break;
        renamed += rest.front();
        rest.remove_prefix(1);
    }
    text = std::move(renamed);
}

/// "node[1-4,7]". Without ranges, a wide job's list would be thousands of times as long as it was.
std::string as_host_list(const std::vector<std::size_t>& numbers) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
        ranges.push_back(first == last ? std::to_string(numbers[first])
                                       : fmt::format("{}-{}", numbers[first], numbers[last]));
    }
    if (numbers.size() < 2) return ranges.empty() ? "" : "node" + ranges.front();
    return fmt::format("node[{}]", fmt::join(ranges, ","));
}

class ResourceRenamer {
public:
    ResourceRenamer(const Cluster& cluster, Aliases& pools)
        : tres_(&cluster.tres), pools_(&pools) {}

    void rename(Node& node) {
        node.name = fmt::format("node{}", node_number(node.name));
        node.reason.clear();
        for (std::string& feature : node.features) rename_each(feature, features_);
        for (Gres& gres : node.gres) rename_gres(gres.name, gres.type);
    }

    void rename(Reservation& reservation, SiteAliases& names) {
        rename_each(reservation.name, reservations_);
        rename_hosts(reservation.nodes);
        for (const auto& [node, cores] : std::exchange(reservation.cores, {})) {
            reservation.cores[fmt::format("node{}", node_number(node))] = cores;
        }
        rename_each(reservation.licences, licences_);
        for (const auto& [list, aliases] : {std::pair{&reservation.users, &names.users},
                                            {&reservation.accounts, &names.accounts},
                                            {&reservation.groups, &names.groups}}) {
            for (std::string& name : *list) {
                name = name.starts_with('-') ? '-' + (*aliases)(name.substr(1)) : (*aliases)(name);
            }
        }
    }

    void rename(Licence& licence) { licences_.replace(licence.name); }

    void rename(JobRecord& job) {
        job.reason_text.clear();
        rename_each(job.reservation, reservations_);
        rename_each(job.licences, licences_);
        rename_each(job.features, features_);
        for (auto* const list : {&job.nodes, &job.required_nodes, &job.excluded_nodes}) {
            rename_hosts(*list);
        }
        if (!job.shape) return;
        for (GresRequest& gres : job.shape->gres) rename_gres(gres.name, gres.type);
    }

    void rename(Limits& limits) {
        for (const LimitKind& kind : limit_kinds()) {
            const auto* const member = std::get_if<TresLimits Limits::*>(&kind.member);
            if (member == nullptr) continue;
            for (const auto& [name, limit] : std::exchange(limits.**member, {})) {
                (limits.**member)[renamed_tres(name)] = limit;
            }
        }
    }

    /// Of "license/matlab", or of "license/matlab=5" in a setting.
    [[nodiscard]] std::string renamed_tres(std::string_view entry) {
        constexpr std::string_view prefix = "license/";
        if (!equal_ignoring_case(entry.substr(0, prefix.size()), prefix)) return std::string{entry};
        const std::string_view whole = entry.substr(0, entry.find('='));
        if (const std::string pool = pool_carried_by(whole); !pool.empty())
            return pool_tres_name((*pools_)(pool)).append(entry.substr(whole.size()));
        entry.remove_prefix(prefix.size());
        const std::string_view name = entry.substr(0, entry.find('='));
        return std::string{prefix}.append(licences_(name)).append(entry.substr(name.size()));
    }

private:
    /// What the name of a TRES shows stays, so that the two still match.
    void rename_gres(std::string& name, std::string& type) {
        const auto is_tres = [&](const std::string& text) {
            return std::ranges::count(*tres_, "gres/" + text) > 0;
        };
        if (is_tres(name + ':' + type)) return;
        gres_types_.replace(type);
        if (!is_tres(name)) gres_.replace(name);
    }

    [[nodiscard]] std::size_t node_number(const std::string& name) {
        return node_numbers_.try_emplace(name, node_numbers_.size() + 1).first->second;
    }

    void rename_hosts(std::string& list) {
        if (list.empty()) return;
        const auto [known, is_new] = host_lists_.try_emplace(list);
        if (is_new) known->second = renamed_hosts(list);
        list = known->second;
    }

    /// A few bytes can stand for any number of nodes, so the work on all lists is bounded.
    [[nodiscard]] std::string renamed_hosts(std::string_view list) {
        const std::size_t limit = std::min(host_budget_, longest_list);
        host_budget_ -= limit;
        try {
            const std::vector<std::string> hosts = expand_hostlist(list, limit);
            host_budget_ += limit - hosts.size();
            std::vector<std::size_t> numbers;
            numbers.reserve(hosts.size());
            for (const std::string& host : hosts) numbers.push_back(node_number(host));
            return as_host_list(numbers);
        } catch (const std::invalid_argument&) {
            return "other";
        }
    }

    static constexpr std::size_t longest_list = 500'000;

    const std::vector<std::string>* tres_;
    Aliases* pools_;
    std::unordered_map<std::string, std::size_t> node_numbers_;
    Aliases features_{"feature", LetterCase::counts};
    Aliases gres_{"gres", LetterCase::ignored, "gpu"};
    Aliases gres_types_{"type", LetterCase::ignored};
    Aliases reservations_{"reservation", LetterCase::counts};
    Aliases licences_{"licence", LetterCase::ignored};
    std::unordered_map<std::string, std::string> host_lists_;
    std::size_t host_budget_ = 10 * longest_list;
};

}  // namespace

void rename_resources(Snapshot& snapshot, SiteAliases& names) {
    Cluster& cluster = snapshot.cluster;
    ResourceRenamer renamer{cluster, names.pools};
    if (snapshot.nodes) {
        for (Node& node : *snapshot.nodes) renamer.rename(node);
    }
    if (snapshot.licences) {
        for (Licence& licence : *snapshot.licences) renamer.rename(licence);
    }
    if (snapshot.reservations) {
        for (Reservation& reservation : *snapshot.reservations) renamer.rename(reservation, names);
    }
    for (JobRecord& job : snapshot.jobs) renamer.rename(job);

    for (std::string& name : cluster.tres) name = renamer.renamed_tres(name);
    for (auto& [association, limits] : cluster.limits) renamer.rename(limits);
    for (Qos& qos : cluster.qos) renamer.rename(qos.limits);
    for (Assignment& setting : snapshot.config) {
        if (!list_has("AccountingStorageTRES,PriorityWeightTRES", setting.key)) continue;
        std::string entries;
        for (const std::string_view entry : list_entries(setting.value)) {
            entries += (entries.empty() ? "" : ",") + renamer.renamed_tres(entry);
        }
        setting.value = std::move(entries);
    }
}

}  // namespace fairway::anonymous
