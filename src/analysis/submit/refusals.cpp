// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/submit/refusals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/submit/association.hpp"
#include "analysis/why/obstacles/limit.hpp"
#include "base/closest_name.hpp"
#include "base/wording.hpp"
#include "model/resources/hostlist.hpp"
#include "rules/defaults.hpp"
#include "rules/in_force.hpp"
#include "rules/nodes/demand.hpp"

namespace fairway::submit {
namespace {

class Admission {
public:
    Admission(const Snapshot& snapshot, const Submission& job, const JobRecord& record)
        : snapshot_(snapshot), cluster_(snapshot.cluster), job_(job), record_(record) {}

    std::vector<std::string> run() && {
        if (record_.job.association != no_index) check_association(record_.job.association);
        if (record_.job.qos != no_index) check_qos(cluster_.qos[record_.job.qos]);
        check_names();
        if (job_.array_size > 0) check_array();
        return std::move(found_);
    }

private:
    void check_association(Index at) {
        const AssociationName& name = cluster_.names[at];
        for (const AssociationName& other : cluster_.names) {
            if (job_.partitions.size() < 2 || other.user != name.user ||
                other.account != name.account || !is_among(other.partition, job_.partitions)) {
                continue;
            }
            return found_.push_back(fmt::format(
                "{} has an association for partition {}, which Slurm then takes only on its own",
                name.user, other.partition));
        }
        const Index placed = record_.job.partition;
        if (placed == no_index && job_.partitions.empty()) return;
        const std::string& partition =
            placed == no_index ? job_.partitions.front() : cluster_.partitions[placed].name;
        if (!covers(name, partition) && enforces_associations(snapshot_)) {
            found_.push_back(fmt::format("{} has no association in {} for partition {}", name.user,
                                         name.account, partition));
        }
    }

    void check_qos(const Qos& qos) {
        if (qos.requires_reservation && job_.reservation.empty()) {
            found_.push_back("QOS " + qos.name + " is only for jobs in a reservation");
        }
        const auto access = cluster_.access.find(record_.job.association);
        if (access == cluster_.access.end() || !enforces_qos(snapshot_)) return;
        const auto& allowed = access->second.qos;
        if (!allowed || is_among(qos.name, *allowed)) return;
        found_.push_back(fmt::format("{} may not use QOS {}{}",
                                     association_label(cluster_, access->first), qos.name,
                                     allowed->empty() ? "" : ", only " + listed(*allowed)));
    }

    template <typename Named>
    void require(const std::vector<Named>& all, std::string_view name, std::string_view noun) {
        if (position_named(all, name) != no_index) return;
        std::vector<std::string> names;
        names.reserve(all.size());
        for (const Named& one : all) names.push_back(one.name);
        const auto closest = closest_name(name, names);
        found_.push_back(fmt::format("the cluster has no {} '{}'{}", noun, name,
                                     closest ? " (it has '" + *closest + "')" : ""));
    }

    void check_names() {
        if (snapshot_.reservations && snapshot_.whole_reservations) {
            for (const std::string_view name : words_of(job_.reservation, ",")) {
                require(*snapshot_.reservations, name, "reservation");
            }
        }
        if (snapshot_.licences && job_.licences.find('|') == std::string::npos) {
            for (const std::string_view entry : words_of(job_.licences, ",;")) {
                require(*snapshot_.licences, entry.substr(0, entry.find_first_of(":=*")),
                        "licence");
            }
        }
        // Slurm can hide cloud nodes, which their partitions still count.
        const Index partition = record_.job.partition;
        if (!snapshot_.nodes || partition == no_index) return;
        const auto shown = std::ranges::count_if(*snapshot_.nodes, [&](const Node& node) {
            return std::ranges::binary_search(node.partitions, partition);
        });
        const auto& holds = cluster_.partitions[partition].tres;
        if (shown == 0 || std::cmp_less(shown, amount_in(holds, tres_index::node))) return;
        for (const std::string& name : expand_hostlist(job_.required_nodes, any_number)) {
            if (found_.empty()) require(*snapshot_.nodes, name, "node");
        }
    }

    void check_array() {
        const auto size = parse_number<std::uint32_t>(snapshot_.setting("MaxArraySize"));
        if (size && job_.highest_array_index >= *size) {
            found_.push_back(fmt::format(
                "the cluster has MaxArraySize={}, and an array's indexes must be below that",
                *size));
        }
        if (enforcement_in_force(snapshot_) == Enforcement::none) return;
        const JobLimits limits = limits_of(cluster_, record_.view());
        for (const Bound& bound : limits.at(LimitStage::submitted)) {
            if (bound.overridden || job_.array_size <= bound.limit) continue;
            const Breach breach{.owner = bound.owner, .kind = bound.kind};
            found_.push_back(fmt::format("{} has {}={}, and the array has {}",
                                         why::owner_of(cluster_, bound.owner), why::name_of(breach),
                                         grouped(bound.limit), counted(job_.array_size, "task")));
        }
    }

    const Snapshot& snapshot_;
    const Cluster& cluster_;
    const Submission& job_;
    const JobRecord& record_;
    std::vector<std::string> found_;
};

}  // namespace

std::vector<std::string> refusals_of(const Snapshot& snapshot, const Submission& job,
                                     const JobRecord& record) {
    return Admission{snapshot, job, record}.run();
}

}  // namespace fairway::submit
