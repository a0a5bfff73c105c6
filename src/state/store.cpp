// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/store.hpp"

#include <cstdio>
#include <system_error>

#include "state/codec.hpp"

namespace fairway::state {
namespace {

constexpr std::string_view journal_name = "priority_fairway_journal";
constexpr std::string_view stamp_name = "priority_last_decay_ran";
constexpr std::string_view usage_name = "assoc_usage";
constexpr std::string_view qos_usage_name = "qos_usage";

/// About 20,000 jobs.
constexpr std::size_t longest_journal = std::size_t{8} << 20;

}  // namespace

std::string Store::path(std::string_view name) const {
    return folder_ + '/' + std::string{name};
}

Found Store::read() {
    // A backup controller that has handed over may still be writing.
    constexpr int most_readings = 5;
    for (int reading = 1;; ++reading) {
        const std::string version = file_version(path(checkpoint_name));
        Found found = read_once();
        const bool was_replaced =
            found.checkpoint && version != file_version(path(checkpoint_name));
        if (!was_replaced || reading == most_readings) return found;
    }
}

Found Store::read_once() {
    Found found;
    const auto attempt = [&](auto&& step) {
        try {
            step();
        } catch (const std::system_error& failure) {
            found.problems.push_back(std::string{"cannot read "} + failure.what());
        }
    };
    attempt([&] { read_own_files(found); });
    attempt([&] { found.stamp = stamp(); });
    attempt([&] { found.files = usage_files(); });
    found.mid_save = {is_mid_save(usage_name), is_mid_save(qos_usage_name)};
    return found;
}

void Store::read_own_files(Found& found) {
    const std::string checkpoint_path = path(checkpoint_name);
    const auto checkpoint = read_file(checkpoint_path);
    if (!checkpoint) return;
    try {
        found.checkpoint = decode_checkpoint(*checkpoint);
    } catch (const Damaged& damage) {
        found.problems.push_back("cannot use " + checkpoint_path + ": " + damage.what());
        static_cast<void>(
            std::rename(checkpoint_path.c_str(), (checkpoint_path + ".damaged").c_str()));
        return;
    }
    // A journal of some other checkpoint is what a crash between the two renames leaves.
    auto decoded =
        decode_journal(read_file(path(journal_name)).value_or(""), *checkpoint, *found.checkpoint);
    if (!decoded) return;
    found.journal = std::move(decoded->journal);
    if (decoded->unread > 0) {
        found.problems.push_back("ignoring the last " + std::to_string(decoded->unread) +
                                 " bytes of " + path(journal_name) + ", which make no record");
    }
}

std::optional<DecayStamp> Store::stamp() const {
    return decode_decay_stamp(read_file(path(stamp_name), 16).value_or(""));
}

bool Store::is_mid_save(std::string_view name) const {
    return file_version(path(name)).empty() && !file_version(path(name) + ".new").empty();
}

UsageFile Store::usage_file(std::string_view name, Seen& seen) const {
    const std::string version = file_version(path(name));
    if (version != seen.version) {
        seen = {version, identify_usage_file(read_file(path(name)).value_or(""))};
    }
    return seen.file;
}

PerTable<UsageFile> Store::usage_files() {
    return {usage_file(usage_name, seen_.associations), usage_file(qos_usage_name, seen_.qos)};
}

void Store::flush(Sync sync) {
    // With no journal to add to, or far too much to add, the next checkpoint covers the records.
    if (unwritten_.size() > longest_journal) close_journal();
    if (journal_size_ > 0 && !unwritten_.empty()) {
        extend_file(path(journal_name), journal_size_, unwritten_, sync);
        journal_size_ += unwritten_.size();
    }
    unwritten_.clear();
}

void Store::save(const Checkpoint& checkpoint) {
    const std::string bytes = encode(checkpoint);
    replace_file(path(checkpoint_name), bytes);
    journal_size_ = 0;
    unwritten_.clear();
    const std::string header = journal_header(bytes);
    replace_file(path(journal_name), header);
    sync_folder(folder_);
    journal_size_ = header.size();
}

void Store::save(const DecayStamp& stamp) const {
    replace_file(path(stamp_name), encode(stamp));
}

void Store::save_usage_files(const PerTable<UsageTable>& usage, std::uint16_t protocol,
                             Time written) const {
    // slurmctld may be writing NAME.new.
    const std::string draft = path("priority_fairway_usage");
    const auto save_one = [&](const UsageTable& table, std::string_view name) {
        replace_file(draft, encode_usage_file(table, protocol, written));
        rename_file(draft, path(name));
    };
    save_one(usage.associations, usage_name);
    save_one(usage.qos, qos_usage_name);
}

bool Store::needs_checkpoint() const {
    return journal_size_ == 0 || journal_size_ > longest_journal;
}

}  // namespace fairway::state
