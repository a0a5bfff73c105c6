// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/format_1.hpp"

#include <algorithm>
#include <unordered_map>

#include "state/fields.hpp"

namespace fairway::state::format_1 {

Checkpoint read_checkpoint(Reader& reader) {
    Checkpoint it{.cycle = read_cycle(reader)};
    auto& [associations, qos] = it.usage;
    reader(it.at_shutdown, associations.tres_ids, associations.ids, associations.values, qos.ids,
           qos.values, it.runs.marks, it.policy);
    qos.tres_ids = associations.tres_ids;
    return it;
}

CycleRecord read_cycle(Reader& reader) {
    CycleRecord it;
    UsageFile& file = it.files.associations;
    reader(it.stamp, it.previous_stamp, file.written, file.checksum,
           it.previous_totals.associations, it.totals.associations);
    file.total = unknown_totals.associations;
    return it;
}

Stretch read_stretch(Reader& reader, const Checkpoint& checkpoint) {
    Stretch it;
    Payer& payer = it.payer;
    std::vector<std::uint64_t> counts;
    reader(it.mark, payer.association, payer.qos, payer.partition_qos, payer.user_id,
           payer.group_id, payer.cpus, payer.nodes, payer.memory_mb, payer.disk_mb, payer.rate,
           payer.usage_factor, payer.partition, counts, it.totals.associations);
    const auto& ids = checkpoint.usage.associations.tres_ids;
    for (std::size_t at = 0; at < std::min(counts.size(), ids.size()); ++at) {
        if (counts[at] != 0) payer.tres.push_back({ids[at], counts[at]});
    }
    return it;
}

void complete(Found& found, const Decay& present) {
    if (!found.checkpoint) return;
    const auto complete_cycle = [&](CycleRecord& cycle) {
        cycle.decay = present;
        // slurmctld writes the two files together, so only a missing one can be told apart.
        const bool is_there = found.files.qos.written != no_time;
        cycle.files.qos = is_there ? found.files.qos : cycle.files.associations;
    };
    complete_cycle(found.checkpoint->cycle);

    std::unordered_map<std::uint32_t, Mark> marks;
    for (const Mark& mark : found.checkpoint->runs.marks) marks[mark.job] = mark;
    for (auto& record : found.journal) {
        if (auto* const cycle = std::get_if<CycleRecord>(&record)) {
            complete_cycle(*cycle);
            continue;
        }
        // A stretch stands for all of its run since the last word of it.
        auto& stretch = std::get<Stretch>(record);
        Mark& last = marks[stretch.mark.job];
        stretch.from = last.start == stretch.mark.start
                           ? last.charged_until
                           : std::max(stretch.mark.start, found.checkpoint->cycle.stamp.last_ran);
        stretch.mark.charged_until = std::max(stretch.mark.charged_until, stretch.from);
        last = stretch.mark;
    }
}

}  // namespace fairway::state::format_1
