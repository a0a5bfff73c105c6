// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "state/files.hpp"
#include "state/saved.hpp"

namespace fairway::state {

inline constexpr std::string_view checkpoint_name = "priority_fairway_checkpoint";

/// What StateSaveLocation held at start.
struct Found {
    std::optional<Checkpoint> checkpoint;
    Journal journal;
    /// Empty if stock's file is missing or too short.
    std::optional<DecayStamp> stamp;
    PerTable<UsageFile> files;
    /// slurmctld died while it was swapping the file for a new one, leaving none.
    PerTable<bool> mid_save{};
    /// Files that could not be used, and why.
    std::vector<std::string> problems;
};

/// The files in StateSaveLocation. One thread uses it, and never under Slurm's locks. Writes throw
/// `std::system_error`, and can be tried again.
class Store {
public:
    explicit Store(std::string folder) : folder_(std::move(folder)) {}

    /// Never throws for a file's sake. A damaged checkpoint is kept as NAME.damaged.
    [[nodiscard]] Found read();

    [[nodiscard]] const std::string& folder() const { return folder_; }

    /// assoc_usage and qos_usage as they are now.
    [[nodiscard]] PerTable<UsageFile> usage_files();
    /// Stock's file; empty if it is missing or too short.
    [[nodiscard]] std::optional<DecayStamp> stamp() const;

    /// Queues a journal record for `flush`.
    void note(const std::string& record) { unwritten_ += record; }
    void flush(Sync sync = Sync::yes);
    /// Adds nothing more to this journal; the next checkpoint starts another.
    void close_journal() { journal_size_ = 0; }

    /// Replaces the checkpoint, and the journal with an empty one. It must cover every record
    /// noted so far.
    void save(const Checkpoint& checkpoint);

    void save(const DecayStamp& stamp) const;

    /// Replaces assoc_usage and qos_usage. slurmctld's own way to save them would hold the
    /// associations' lock while it waits for the disk.
    void save_usage_files(const PerTable<UsageTable>& usage, std::uint16_t protocol,
                          Time written) const;

    /// Whether the journal is missing, or has outgrown its use.
    [[nodiscard]] bool needs_checkpoint() const;

private:
    /// A file of usage is read again only when it has changed.
    struct Seen {
        std::string version;
        UsageFile file;
    };

    [[nodiscard]] Found read_once();
    void read_own_files(Found& found);
    [[nodiscard]] UsageFile usage_file(std::string_view name, Seen& seen) const;
    [[nodiscard]] bool is_mid_save(std::string_view name) const;
    [[nodiscard]] std::string path(std::string_view name) const;

    std::string folder_;
    /// The good length of the journal; 0 while there is none for the current checkpoint.
    std::size_t journal_size_ = 0;
    std::string unwritten_;
    PerTable<Seen> seen_;
};

}  // namespace fairway::state
