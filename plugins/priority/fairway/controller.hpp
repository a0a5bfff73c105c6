// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <thread>

#include "changes/change_keeper.hpp"
#include "changes/desk.hpp"
#include "ledger/ledger.hpp"
#include "ledger/state_keeper.hpp"
#include "priorities/placer.hpp"
#include "priorities/policy_host.hpp"
#include "state/changes/resumption.hpp"

namespace fairway::plugin {

/// The plugin inside slurmctld, from `init` to `fini`.
class Controller {
public:
    /// Reads the settings and restores the saved usage. It takes the accounting cache's locks, but
    /// none of slurmctld's own, which its caller may hold.
    [[nodiscard]] static std::shared_ptr<Controller> open(Placer& placer);

    Controller(Placer& placer, StateKeeper keeper, ChangeKeeper changes,
               state::GoodPolicy last_good, state::Resumption start);
    Controller(const Controller&) = delete;
    Controller& operator=(const Controller&) = delete;
    ~Controller();

    /// Starts the decay thread.
    void start();
    /// Lets it charge and save up to now, and waits for it. The caller holds no lock.
    void stop();

    // slurmctld's threads call these two.
    void job_ended(job_record_t& job);
    void reconfigure(bool file_was_read);

private:
    using Uptime = std::chrono::nanoseconds;

    void run() noexcept;
    void attend();
    void survey();
    void cycle_if_due(bool looks);
    void cycle();
    void serve();
    [[nodiscard]] state::Reading read_usage_now();
    void finish();
    void reload();
    /// What a cycle is to yield, besides usage.
    enum class Yield : std::uint8_t { usage, checkpoint, reading };
    [[nodiscard]] UsageResult account(Yield yield);
    void write_ranking(UsageResult& usage);
    /// Ends a cycle.
    void save(UsageResult& usage, bool at_shutdown);
    void publish(PriorityBasis basis);
    void wake() const;
    void sleep() const;

    Placer& placer_;
    PolicyHost policy_;
    StateKeeper keeper_;
    ChangeKeeper changes_;
    Ledger ledger_;
    Desk desk_;

    std::thread thread_;
    int wake_descriptor_;
    std::atomic<bool> stopping_ = false;
    std::atomic<bool> settings_changed_ = false;
    std::atomic<bool> file_was_read_ = true;

    // The rest belongs to the decay thread.
    std::size_t tres_count_ = 0;
    bool has_cycled_ = false;
    bool warned_of_no_associations_ = false;
    /// A reading has met an edit, and no priority has followed that yet.
    bool owes_ranking_ = false;
    Uptime next_cycle_{0};
    Uptime next_early_cycle_{0};
    Uptime next_unsaved_cycle_{0};
    Uptime next_survey_{0};
    Uptime next_look_{0};
    Uptime next_refund_{0};
};

}  // namespace fairway::plugin
