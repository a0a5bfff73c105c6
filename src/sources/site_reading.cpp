// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/site_reading.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "config/assignments.hpp"
#include "config/policy_file.hpp"
#include "engine/policy.hpp"
#include "engine/pools.hpp"
#include "formats/file_kind.hpp"
#include "formats/slurm_conf/refusals.hpp"
#include "formats/snapshot/json.hpp"
#include "sources/files.hpp"

namespace fairway {
namespace {

/// Of the policies that have a file, the one that reads more of `tables`.
std::string_view likely_policy(const PolicyTables& tables) {
    const auto lines_read = [&](std::string_view policy) {
        try {
            Cluster cluster{.tables = tables};
            cluster.settings.parameters.policy = policy;
            static_cast<void>(make_policy(cluster));
            return std::numeric_limits<std::size_t>::max();
        } catch (const InputError& failure) {
            return failure.line();
        }
    };
    const PolicyNames others = policy_names().subspan(1);
    return *std::max_element(others.begin(), others.end(), [&](auto left, auto right) {
        return lines_read(left) < lines_read(right);
    });
}

/// For a fairway.conf without its slurm.conf.
void assume_parameters(const PolicyTables& tables, Parameters& parameters) {
    std::set<std::string> pools;
    for (const Record& record : tables.records) {
        if (const Assignment* const pool = find_assignment(record, "Pool"))
            pools.insert(lower_case(pool->value));
    }
    if (pools.empty()) parameters.policy = likely_policy(tables);
    for (const std::string& name : pools) parameters.pools.push_back({.name = name});
}

class Assembly {
public:
    void add_file(const std::string& path) {
        const std::string file = input_name(path);
        std::string text = read_text_file(path, snapshot_size_limit);
        const FileKind kind =
            kind_of_file(text, file,
                         "name a slurm.conf, a fairway.conf, a snapshot, or saved output of "
                         "'scontrol show config', 'sacctmgr dump' or sshare with its header");
        claim(kind, file);
        try {
            parse(kind, text, file);
        } catch (const InputError& failure) {
            if (failure.line() == 0) throw;
            reading_.flaws.push_back({"syntax", failure});
        }
        if (kind != FileKind::snapshot && kind != FileKind::shares)
            reading_.texts[file] = std::move(text);
    }

    void add_controller(const Source& source) {
        SiteView& view = reading_.view;
        view.snapshot = load_snapshot(source, {});
        view.source = {"cluster " + view.snapshot.cluster.name};
        view.has_limits = view.snapshot.has_accounting;
        view.has_qos = !view.snapshot.cluster.qos.empty();
        if (source.cluster.empty()) locate_running_settings();
    }

    SiteReading finish() && {
        SiteView& view = reading_.view;
        Snapshot& snapshot = view.snapshot;
        if (site_) {
            adopt_origins(*site_);
            view.source = {conf_file_, 1};
            add_settings(snapshot, snapshot_of_site(std::move(*site_), StandIn::unknown));
        }
        const std::string& policy = snapshot.cluster.settings.parameters.policy;
        const bool has_pools = !snapshot.cluster.settings.parameters.pools.empty();
        if (has_pools && !conf_file_.empty() && site_) snapshot.has_pool_shares = false;
        if ((policy != default_policy || has_pools) && !conf_file_.empty() &&
            !claimed_.contains(FileKind::policy)) {
            look_for_tables();
        }
        if (tables_) {
            if (!snapshot.knows("PriorityParameters")) {
                assume_parameters(*tables_, snapshot.cluster.settings.parameters);
            }
            snapshot.cluster.tables = std::move(*tables_);
            snapshot.has_tables = snapshot.has_pool_shares = true;
        }
        settle_pools();
        return std::move(reading_);
    }

    Assembly() { reading_.view.snapshot.has_settings = reading_.view.snapshot.whole_tree = false; }

private:
    void claim(FileKind kind, const std::string& file) {
        const bool has_accounts = kind != FileKind::settings && kind != FileKind::policy;
        const auto [first, is_new] =
            claimed_.emplace(has_accounts ? FileKind::accounts : kind, file);
        if (is_new) return;
        throw UsageError(first->second + " and " + file + " both hold " +
                         (has_accounts ? "the accounts" : "settings of one kind") +
                         "; name one at a time");
    }

    void parse(FileKind kind, const std::string& text, const std::string& file) {
        SiteView& view = reading_.view;
        if (view.source.file.empty()) view.source = {file};
        switch (kind) {
            case FileKind::settings: {
                const SlurmConf conf = parse_conf(text, file);
                site_ = describe_site(conf, policy_names());
                conf_file_ = file;
                view.is_report = conf.is_report;
                note_flaws(conf);
                view.has_node_lines = !conf.nodes.empty();
                break;
            }
            case FileKind::policy: tables_ = parse_policy_file(text, file); break;
            case FileKind::accounts: adopt_dump(parse_account_dump(text, file)); break;
            case FileKind::snapshot:
                view.snapshot = snapshot_of_json(text, file);
                view.has_limits = view.has_qos =
                    !view.snapshot.cluster.qos.empty() && !view.snapshot.cluster.tree.empty();
                break;
            case FileKind::shares: view.snapshot = snapshot_of_shares(text, file); break;
        }
    }

    SlurmConf parse_conf(std::string_view text, const std::string& file) {
        return parse_slurm_conf(
            text, file,
            [this](const std::string& path) {
                return reading_.texts[path] = read_included_file(path);
            },
            MissingInclude::skip);
    }

    void note_flaws(const SlurmConf& conf) {
        for (const InputError& error : conf.missing) {
            reading_.flaws.push_back({"missing-include", error});
        }
        for (const InputError& error : refusals_of(conf)) {
            reading_.flaws.push_back({"bad-value", error, /*is_understood=*/true});
        }
    }

    void adopt_dump(AccountDump dump) {
        SiteView& view = reading_.view;
        view.snapshot = snapshot_of_dump(dump);
        view.has_limits = true;
        view.has_qos = !dump.origins.qos.empty();
        view.origins = std::move(dump.origins);
        for (const Written& option : dump.unknown_options) {
            reading_.flaws.push_back(
                {"unknown-option",
                 {option.origin.file, option.origin.line,
                  "sacctmgr has no option " + excerpt(option.key) + "; correct or remove it"},
                 /*is_understood=*/true});
        }
    }

    void adopt_origins(Site& site) {
        reading_.view.origins.settings = std::move(site.origins.settings);
        reading_.view.origins.partitions = std::move(site.origins.partitions);
        for (const InputError& error : site.errors) reading_.flaws.push_back({"bad-value", error});
    }

    /// The controller has the values. Only the file has their lines and their spelling.
    void locate_running_settings() {
        const Snapshot& snapshot = reading_.view.snapshot;
        const char* const chosen = std::getenv("SLURM_CONF");
        const std::string path{chosen != nullptr ? chosen : snapshot.setting("SLURM_CONF")};
        try {
            const std::string& text = reading_.texts[path] = read_included_file(path);
            const SlurmConf conf = parse_conf(text, path);
            if (!conf.missing.empty()) throw InputError{conf.missing.front()};
            Site site = describe_site(conf, policy_names());
            if (site.cluster.name != snapshot.cluster.name)
                throw InputError(path, 0, "another cluster's");
            adopt_origins(site);
            note_flaws(conf);
            conf_file_ = path;
        } catch (const InputError& failure) {
            reading_.view.snapshot.unseen.push_back("The spelling of slurm.conf was not seen (" +
                                                    std::string{failure.what()} + ").");
        }
    }

    void settle_pools() {
        Cluster& cluster = reading_.view.snapshot.cluster;
        try {
            put_pools_in_force(cluster);
        } catch (const InputError& failure) {
            reading_.flaws.push_back({"policy-file", failure});
            cluster.tables = {};
            put_pools_in_force(cluster);
        }
    }

    void look_for_tables() {
        const std::string path = policy_file_beside(conf_file_);
        try {
            if (std::optional<std::string> text = find_policy_text(path)) {
                tables_ = parse_policy_file(reading_.texts[path] = std::move(*text), path);
            } else if (site_ && !reading_.view.is_report && reading_.view.snapshot.whole_config &&
                       conf_file_ != input_name("-")) {
                // Only beside the controller's own slurm.conf does its absence mean there is none.
                tables_ = PolicyTables{path, {}};
            }
        } catch (const InputError& failure) {
            reading_.flaws.push_back({"policy-file", failure});
        }
    }

    SiteReading reading_;
    std::map<FileKind, std::string> claimed_;
    std::optional<Site> site_;
    std::optional<PolicyTables> tables_;
    std::string conf_file_;
};

}  // namespace

SiteReading read_site(std::vector<std::string> files, const Source& source) {
    for (const std::string& more : {source.from, source.config}) {
        if (!more.empty()) files.push_back(more);
    }
    if (!files.empty() && !source.cluster.empty()) throw UsageError("give files or -M, not both");
    Assembly assembly;
    if (files.empty()) assembly.add_controller(source);
    for (const std::string& path : files) assembly.add_file(path);
    return std::move(assembly).finish();
}

}  // namespace fairway
