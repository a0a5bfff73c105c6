// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lint/lint.hpp"

#include "analysis/page/page.hpp"
#include "base/text.hpp"
#include "config/policy_file.hpp"
#include "engine/policy.hpp"
#include "sources/files.hpp"
#include "target.hpp"

// Form feeds divide the input into slurm.conf, a dump and fairway.conf.
FUZZ_TARGET(lint) {
    const std::string text = text_of(bytes);
    const auto files = split(text, '\f');
    Site site = describe_site(parse_slurm_conf(files[0], "input", [](const auto&) { return ""; }),
                              policy_names());
    SiteView view{.origins = site.origins, .has_limits = true, .has_qos = true};
    view.snapshot.whole_tree = false;
    if (files.size() > 1) {
        AccountDump dump = parse_account_dump(files[1], "input");
        view.snapshot = snapshot_of_dump(dump);
    }
    add_settings(view.snapshot, snapshot_of_site(std::move(site), StandIn::unknown));
    if (files.size() > 2) {
        view.snapshot.cluster.tables = parse_policy_file(files[2], "input");
        view.snapshot.has_tables = true;
    }
    for (const Finding& finding : lint::check(view)) {
        require(!finding.message.empty(), "a finding says something");
    }
    require(page::as_markdown(page::describe_policy(view)).starts_with("# "), "a page has a title");
}
