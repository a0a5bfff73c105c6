// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/show_config.hpp"

#include "engine/policy.hpp"
#include "formats/slurm_conf/site.hpp"
#include "target.hpp"

FUZZ_TARGET(show_config) {
    const std::string text = text_of(bytes);
    static_cast<void>(looks_like_show_config(text));
    const SlurmConf conf = parse_show_config(text, "input");
    require(describe_site(conf, policy_names()).config.size() == conf.settings.size(),
            "no setting is lost");
}
