// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/slurm_conf.hpp"

#include "engine/policy.hpp"
#include "formats/slurm_conf/refusals.hpp"
#include "sources/files.hpp"
#include "target.hpp"

// What follows a form feed is the text of every included file, so that no real one is opened.
FUZZ_TARGET(slurm_conf) {
    const std::string text = text_of(bytes);
    const auto cut = std::min(text.find('\f'), text.size());
    const auto include = [&](const std::string& /*path*/) { return text.substr(cut); };
    const SlurmConf conf = parse_slurm_conf(text.substr(0, cut), "input", include);
    for (const InputError& refusal : refusals_of(conf))
        require(refusal.line() > 0, "it has a line");
    const Snapshot site = snapshot_of_site(describe_site(conf, policy_names()), StandIn::unknown);
    for (const Partition& partition : site.cluster.partitions) {
        require(partition.tres.size() == site.cluster.tres.size(), "a count for each TRES");
    }
}
