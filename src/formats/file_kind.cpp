// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/file_kind.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "config/policy_file.hpp"
#include "config/slurm_values.hpp"
#include "formats/account_dump/account_dump.hpp"
#include "formats/slurm_conf/show_config.hpp"
#include "formats/slurm_conf/slurm_conf.hpp"
#include "formats/snapshot/json.hpp"
#include "formats/sshare/output.hpp"

namespace fairway {
namespace {

/// Whether some line begins with a key that only a fairway.conf would begin it with.
bool looks_like_policy_file(std::string_view text) {
    return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
        const std::string key = lower_case(trimmed(line.substr(0, line.find('='))));
        return line.find('=') != std::string_view::npos && !key.starts_with('#') &&
               (key.ends_with("weight") ||
                list_has("version,group,user,account,class,partition,qos,fspolicy,poolsize,"
                         "groupsortexpr,defaultfactor,pool",
                         key));
    });
}

}  // namespace

FileKind kind_of_file(std::string_view text, const std::string& file, const std::string& advice) {
    const auto within = [&](std::size_t limit, FileKind kind) {
        if (text.size() <= limit) return kind;
        throw InputError(file, 0,
                         "larger than the limit of " + std::to_string(limit / mebibyte) +
                             " MiB for such a file; is it the right one?");
    };
    if (looks_like_snapshot(text)) return FileKind::snapshot;
    if (looks_like_sshare_output(text)) return FileKind::shares;
    if (trimmed(text).starts_with('{')) return FileKind::snapshot;
    // No other kind may be larger, and the search below is not worth its time on what is.
    within(account_dump_size_limit, FileKind::accounts);
    if (looks_like_account_dump(text)) return FileKind::accounts;
    if (("/" + file).ends_with("/fairway.conf"))
        return within(policy_file_size_limit, FileKind::policy);
    if (looks_like_show_config(text) || looks_like_slurm_conf(text)) {
        return within(slurm_conf_size_limit, FileKind::settings);
    }
    if (looks_like_policy_file(text)) return within(policy_file_size_limit, FileKind::policy);
    throw InputError(file, 0,
                     (trimmed(text).empty() ? "is empty; " : "is of no known kind; ") + advice);
}

}  // namespace fairway
