// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/edit_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <string>
#include <utility>

#include "log.hpp"
#include "usage/figures.hpp"
#include "usage/tables.hpp"

namespace fairway::plugin {
namespace {

/// Folds one more value into a digest, which any changed bit changes.
constexpr std::uint64_t fold(std::uint64_t digest, std::uint64_t value) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return std::rotl((digest ^ value) * golden_ratio, 29);
}

/// Takes all of its digits, so that a small user's reset shows beside a large site's usage.
std::uint64_t fold_usage(std::uint64_t digest, long double usage) {
    const auto rounded = static_cast<double>(usage);
    return fold(fold(digest, std::bit_cast<std::uint64_t>(rounded)),
                std::bit_cast<std::uint64_t>(static_cast<double>(usage - rounded)));
}

template <typename Record>
std::uint64_t fold_record(std::uint64_t digest, const Record& record) {
    digest = fold_usage(fold_usage(digest, record.usage_raw), record.grp_used_wall);
    for (const long double& usage : std::span{record.usage_tres_raw, record.tres_cnt}) {
        if (has_bits(usage)) digest = fold_usage(digest, usage);
    }
    return digest;
}

std::uint64_t digest_of(const slurmdb_qos_rec_t& qos) {
    const std::uint64_t digest = fold(fold(fold(0, qos.id), never_decays(&qos) ? 1 : 0),
                                      std::bit_cast<std::uint64_t>(qos.usage_factor));
    // A reset clears all of a QOS's figures, so one that is not 0 stands for the rest.
    const long double usage = qos.usage->usage_raw;
    return usage != 0 ? fold_usage(digest, usage) : fold_record(digest, *qos.usage);
}

/// No cluster comes near this, and any number of such figures can be added up in a double.
constexpr long double most_usage = 1e200;

/// Says whether `record` has a figure that is infinite or not a number, and clears it if asked to.
template <typename Record>
bool find_nonsense(Record& record, bool clears) {
    bool found = false;
    const auto look_at = [&](auto& figure) {
        if (std::abs(figure) < most_usage) return;
        found = true;
        if (clears) figure = 0;
    };
    look_at(record.usage_raw);
    look_at(record.grp_used_wall);
    std::for_each_n(record.usage_tres_raw, record.tres_cnt, look_at);
    return found;
}

void log_cleared(const std::string& owner) {
    log_error(fmt::format("the usage of {} was infinite or not a number, and is now 0", owner));
}

void clear_nonsense(AssociationRecords associations) {
    for (slurmdb_assoc_rec_t* const it : associations) {
        if (it->leaf_usage == nullptr || !find_nonsense(*it->leaf_usage, /*clears=*/true)) continue;
        log_cleared(it->user != nullptr ? fmt::format("user {} in account {}", it->user, it->acct)
                                        : fmt::format("the deleted users of account {}", it->acct));
    }
}

slurmdb_assoc_rec_t* account_that_forgot(std::uint32_t id) {
    slurmdb_assoc_rec_t* const account = find_association(id);
    return account != nullptr && account->leaf_usage == nullptr ? account : nullptr;
}

bool has_only_decayed(const state::UsageTable& before, const state::UsageTable& now, double kept) {
    return before.ids == now.ids &&
           std::equal(before.values.begin(), before.values.end(), now.values.begin(),
                      now.values.end(), [&](double earlier, double later) {
                          return std::abs(earlier * kept - later) <= 1e-14 * std::abs(later) + 1e-9;
                      });
}

}  // namespace

EditWatch::RootSummary EditWatch::RootSummary::take() {
    RootSummary now{.root = assoc_mgr_root_assoc, .digest = g_tres_count, .total = total_usage()};
    if (assoc_mgr_assoc_list != nullptr) now.associations = list_count(assoc_mgr_assoc_list);
    if (now.root != nullptr) now.digest = fold_record(now.digest, *assoc_mgr_root_assoc->usage);
    return now;
}

EditWatch::QosSummary EditWatch::QosSummary::take() {
    QosSummary now;
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) { now.add(&qos); });
    return now;
}

void EditWatch::QosSummary::add(const slurmdb_qos_rec_t* qos) {
    if (qos == nullptr) return;
    digest += digest_of(*qos);
    total += qos->usage->usage_raw;
}

void EditWatch::QosSummary::remove(const slurmdb_qos_rec_t* qos) {
    if (qos == nullptr) return;
    digest -= digest_of(*qos);
    total -= qos->usage->usage_raw;
}

bool EditWatch::root_is_edited() const {
    const RootSummary now = RootSummary::take();
    return now.root != root_.root || now.associations != root_.associations ||
           now.digest != root_.digest;
}

bool EditWatch::sees_edit() const {
    return root_is_edited() || QosSummary::take().digest != qos_.digest;
}

void EditWatch::mend() const {
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [](auto& qos) {
        if (find_nonsense(*qos.usage, /*clears=*/true))
            log_cleared(fmt::format("QOS {}", qos.name));
    });
    slurmdb_assoc_rec_t* const root = assoc_mgr_root_assoc;
    if (root == nullptr) return;
    // In that swap it counts the root twice, and forgets what accounts hold of deleted children.
    const bool was_swapped = root_.root != nullptr && root_.root != root;
    if (!was_swapped && !find_nonsense(*root->usage, /*clears=*/false)) return;
    const Associations associations;
    if (was_swapped) add_usage(inherited_, account_that_forgot);
    clear_nonsense(associations.records());
    resum(associations.records());
}

bool EditWatch::accept(const Associations& associations, double kept) {
    root_ = RootSummary::take();
    qos_ = QosSummary::take();
    // The sum does not depend on the order of the list, which a change of shares alters.
    std::uint64_t shape = 0;
    associations.for_each_link(
        [&](state::Link link) { shape += fold(fold(0, link.child), link.parent); });
    // A user who is deleted and added again has the same id, and only this has changed.
    const state::UsageTable before =
        std::exchange(inherited_, export_usage(associations.holders_of_deleted()));
    return std::exchange(shape_, shape) != shape || !has_only_decayed(before, inherited_, kept);
}

}  // namespace fairway::plugin
