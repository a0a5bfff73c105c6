// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "simulator/resources/licence_book.hpp"

namespace fairway::simulator {

/// The site's reservations as time passes. Like Slurm, it knows of only the current or next
/// occurrence of each. Positions are in `Snapshot::reservations`, and `no_index` is none.
class Calendar {
public:
    /// Some CPUs of a node, in a reservation that does not hold all of it.
    struct Cores {
        Index reservation;
        std::uint32_t cpus;
    };
    struct Occurrence {
        const Reservation* reservation = nullptr;
        /// The first entry of its name.
        Index family = no_index;
        /// Both are `never` once the last has ended.
        Tick start = never;
        Tick end = never;
        /// Rising positions in `Scenario::nodes`.
        std::vector<Index> nodes;
        bool whole_nodes = true;
        std::vector<LicenceCount> licences;

        [[nodiscard]] bool meets(Tick from, Tick length) const {
            return start < from + length && end > from;
        }
        /// Whether its jobs may use only its nodes.
        [[nodiscard]] bool confines() const {
            return !reservation->flexible && !reservation->any_nodes;
        }
    };

    /// `scenario` and `now` must outlive it. `origin` is the time of tick 0.
    Calendar(const Scenario& scenario, Time origin, const Tick& now);

    [[nodiscard]] Tick now() const { return now_; }
    [[nodiscard]] bool empty() const { return occurrences_.empty(); }
    [[nodiscard]] std::size_t size() const { return occurrences_.size(); }
    [[nodiscard]] const Occurrence& operator[](Index at) const { return occurrences_[at]; }

    /// When one next begins or ends.
    [[nodiscard]] Tick next_change() const { return next_change_; }

    /// Moves on to now, and adds the names of those that begin or end.
    void advance(std::vector<std::string_view>& changed);

    /// The history that slurmdbd keeps has an entry of one name for each occurrence or update.
    [[nodiscard]] bool are_one(Index first, Index second) const {
        return second != no_index && occurrences_[first].family == occurrences_[second].family;
    }
    [[nodiscard]] bool has_just_begun() const;
    /// The first entry of its name that has not ended, or else itself.
    [[nodiscard]] Index current(Index reservation) const;
    /// Its end, or that of the entries of its name that follow without a break.
    [[nodiscard]] Tick last_end(Index reservation) const;

    /// Whether its jobs may start now.
    [[nodiscard]] bool is_open(Index reservation) const;

    /// The first end of one after `time`, or `never`.
    [[nodiscard]] Tick next_end(Tick time) const;

    /// Delays `ready` for each node that reservations keep from a job in `own` that would run from
    /// `from` for `length`. One that wants `whole_nodes` shares none with a reservation of cores.
    void delay(std::span<Tick> ready, Index own, bool whole_nodes, Tick from, Tick length) const;

    [[nodiscard]] std::span<const Cores> cores_on(Index node) const {
        return cores_.empty() ? std::span<const Cores>{} : cores_[node];
    }

    /// How many of a licence the reservations other than `own` hold at some time in the span.
    [[nodiscard]] std::uint64_t licences_kept(Index licence, Index own, Tick from,
                                              Tick length) const;

    /// When another than `own` next begins on one of these nodes or licences, or `never`.
    [[nodiscard]] Tick next_start(Index own, std::span<const Index> nodes,
                                  std::span<const LicenceCount> licences) const;

    /// The nodes that are in reservations which PrivateData hides.
    [[nodiscard]] std::span<const Index> hidden_nodes() const { return hidden_nodes_; }

private:
    void find_nodes(const Scenario& scenario);
    void find_hidden_nodes(const Scenario& scenario);
    [[nodiscard]] Tick tick_of(Time time) const;
    void bring_up_to_date(Index at);

    Time origin_;
    const Tick& now_;
    std::vector<Occurrence> occurrences_;
    /// The start and end of each by the clock, which a repetition follows.
    std::vector<std::pair<Time, Time>> times_;
    /// By node, or empty.
    std::vector<std::vector<Cores>> cores_;
    std::vector<Index> hidden_nodes_;
    Tick advanced_to_ = 0;
    Tick next_change_ = never;
};

}  // namespace fairway::simulator
