// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/commands/runs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <map>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "formats/runs/table.hpp"
#include "model/end_state.hpp"
#include "sources/commands/calls.hpp"

namespace fairway::commands {
namespace {

/// The controller's clock may be ahead of this host's.
constexpr Time latest_record = from_epoch(0x7fff'ffff);

/// One run of sacct, which begins when this is made.
class RecordsCall {
public:
    RecordsCall(const std::string& cluster, std::vector<std::string> options, bool prices_only)
        : columns_(prices_only ? runs::price_columns : runs::run_columns.size()),
          call_(cluster, "sacct", with_format(std::move(options))) {}

    [[nodiscard]] std::vector<RunRecord> read() const {
        return call_.read([&](std::string_view text) {
            const std::string separator = "|" + call_.mark();
            std::vector<RunRecord> records;
            std::vector<std::string_view> cells;
            runs::RunParser parser;
            for (command_output::SeparatedRows rows{text, separator, columns_}; rows.next();) {
                cells = rows.cells();
                // The mark follows each time too, and older releases cut it short.
                for (std::size_t at = 0; at < cells.size(); ++at) {
                    const std::string_view name = runs::run_columns.at(at);
                    if (name != "Submit" && name != "Start" && name != "End") continue;
                    cells[at] = cells[at].substr(0, cells[at].find(call_.mark().front()));
                }
                records.push_back(parser.parse(cells));
            }
            return records;
        });
    }

private:
    [[nodiscard]] std::vector<std::string> with_format(std::vector<std::string> options) const {
        const auto columns = std::span{runs::run_columns}.first(columns_);
        options.insert(options.begin(),
                       {"--allusers", "--allocations", "--duplicates", "--noheader", "--noconvert",
                        "--parsable", fmt::format("--delimiter=|{}", Call::mark_stands_here),
                        fmt::format("--format={}", fmt::join(columns, ","))});
        return options;
    }

    std::size_t columns_;
    Call call_;
};

/// The records that ended from `from` until just before `until`. slurmdbd finds them by an index
/// if it is given their states.
struct EndedRecords {
    Time from;
    Time until;
    RecordsCall call;
};

class SpanReader {
public:
    SpanReader(const std::string& cluster, const RunQuery& query, const DatabaseSettings& database)
        : cluster_(cluster),
          query_(query),
          // slurmdbd adds a second to a span that ends now.
          longest_(std::max(
              database.longest_query.value_or(latest_record - earliest_record) - Seconds{1},
              Seconds{1})),
          since_(std::max(query.since, earliest_record)) {
        std::vector<std::string> states = query.states;
        if (states.empty()) {
            states.assign(end_state_names().begin(), end_state_names().end());
            states.insert(states.end(), {"REQUEUED", "RESIZING"});
        }
        states_ = fmt::format("--state={}", fmt::join(states, ","));
    }

    Time read(Time now, const UseRecords& use) {
        const Time last = query_.until.value_or(now);
        constexpr int most_calls = 100;
        since_ = std::max(since_, last - most_calls * longest_);
        next_until_ = last;
        // It is asked first, so that a job that ends meanwhile is seen twice rather than never.
        std::vector<RunRecord> latest = read_latest(last);
        std::map<RunKey, RunRecord> open;
        std::erase_if(latest, [&](const RunRecord& run) {
            if (!run.is_open() || !run.has_started()) return !run.is_open() && run.end < last;
            open.emplace(run.key(), run);
            return true;
        });
        use(std::move(latest));

        // While one sacct prints, slurmdbd works for the next.
        constexpr std::size_t at_once = 2;
        for (; next_until_ > since_ || !calls_.empty(); calls_.pop_front()) {
            while (next_until_ > since_ && calls_.size() < at_once) ask_for_next();
            std::vector<RunRecord> records = read_oldest_call();
            for (const RunRecord& run : records) open.erase(run.key());
            use(std::move(records));
        }
        std::vector<RunRecord> still_open;
        still_open.reserve(open.size());
        for (auto& [key, run] : open) still_open.push_back(std::move(run));
        use(std::move(still_open));
        return since_ > earliest_record ? since_ : query_.since;
    }

private:
    [[nodiscard]] std::vector<std::string> options(Time from, Time until) const {
        std::vector<std::string> all{time_option("starttime", from), time_option("endtime", until)};
        // Longer lists are sifted by the caller.
        constexpr std::size_t most_names = 500;
        if (names_users_ && !query_.users.empty() && query_.users.size() <= most_names) {
            all.push_back(fmt::format("--user={}", fmt::join(query_.users, ",")));
        }
        if (!query_.accounts.empty() && query_.accounts.size() <= most_names) {
            all.push_back(fmt::format("--accounts={}", fmt::join(query_.accounts, ",")));
        }
        return all;
    }

    /// Those that had not ended before `last`.
    std::vector<RunRecord> read_latest(Time last) {
        const Time far = std::min(latest_record, last + longest_);
        std::vector<std::string> chosen = options(last, query_.until ? last + Seconds{1} : far);
        if (!query_.states.empty()) chosen.push_back(states_);
        try {
            return RecordsCall{cluster_, std::move(chosen), query_.prices_only}.read();
        } catch (const CommandError& failure) {
            // Somebody who has left is in slurmdbd, but not among this host's users.
            const bool is_about_user =
                std::string_view{failure.what()}.find("Invalid user") != std::string_view::npos;
            if (!is_about_user || !std::exchange(names_users_, false)) throw;
        }
        return read_latest(last);
    }

    void ask_for_next() {
        const Time from = std::max(since_, next_until_ - std::min(length_, longest_));
        std::vector<std::string> chosen = options(from, next_until_);
        chosen.push_back(states_);
        calls_.push_back({from, next_until_, {cluster_, std::move(chosen), query_.prices_only}});
        next_until_ = from;
    }

    std::vector<RunRecord> read_oldest_call() {
        const EndedRecords& ended = calls_.front();
        std::vector<RunRecord> records = ended.call.read();
        std::erase_if(records, [&](const RunRecord& run) {
            return run.end < ended.from || run.end >= ended.until;
        });
        // sacct needs about 1.5 kB for a record. A quiet span says little about the one before it.
        constexpr double aimed_at = 30'000;
        constexpr double most_growth = 4;
        const double fitting = in_seconds(ended.until - ended.from) * aimed_at /
                               static_cast<double>(records.size() + 1);
        const double longest = std::min(in_seconds(length_) * most_growth, in_seconds(longest_));
        length_ = Seconds{static_cast<std::int64_t>(std::min(fitting, longest)) + 1};
        return records;
    }

    const std::string& cluster_;
    const RunQuery& query_;
    Seconds longest_;
    Time since_;
    std::string states_;
    bool names_users_ = true;
    Time next_until_ = no_time;
    Seconds length_ = std::chrono::hours{3};
    std::deque<EndedRecords> calls_;
};

}  // namespace

Time read_records_between(const std::string& cluster, const RunQuery& query, Time now,
                          const DatabaseSettings& database, const UseRecords& use) {
    return SpanReader{cluster, query, database}.read(now, use);
}

void read_records_of(const std::string& cluster, const std::vector<std::string>& jobs,
                     const UseRecords& use) {
    // Linux allows an argument 128 kB.
    constexpr std::size_t most_at_once = 4000;
    for (std::span rest{jobs}; !rest.empty();) {
        const auto some = rest.first(std::min(rest.size(), most_at_once));
        rest = rest.subspan(some.size());
        const std::string ids = fmt::format("--jobs={}", fmt::join(some, ","));
        use(RecordsCall{cluster, {ids, time_option("endtime", latest_record)}, false}.read());
    }
}

std::vector<KnownJob> read_known_jobs(const std::string& cluster) {
    const Call call{
        cluster, "squeue", {"--noheader", "--all", "--states=all", "--format=%A|%V|%S|%e|%T|%N"}};
    return call.read([](std::string_view text) {
        using namespace command_output;
        std::vector<KnownJob> jobs;
        for (const auto& cells : parsable_rows(text, 6)) {
            jobs.push_back({.job = number_in<std::uint32_t>(cells[0], "a job's id"),
                            .submit = time_in(cells[1]),
                            .start = time_in(cells[2]),
                            .end = time_in(cells[3]),
                            .state = std::string{cells[4]},
                            .had_nodes = !text_in(cells[5]).empty()});
        }
        return jobs;
    });
}

void require_controller() {
    try {
        if (output_of({"scontrol ping", {"ping"}}).find(" is UP") != std::string::npos) return;
    } catch (const CommandError& failure) {
        // Later releases fail where none is up. A broken slurm.conf is named by whatever comes
        // next.
        const bool has_said_why =
            std::string_view{failure.what()}.find(':') != std::string_view::npos;
        if (failure.cause != CommandError::Cause::failed || has_said_why) return;
    }
    throw CommandError("slurmctld is down or out of reach; 'scontrol ping' shows when it is back");
}

std::uint32_t read_unsent_records(const std::string& cluster) {
    return Call{cluster, "sdiag", {}}.read([](std::string_view text) {
        constexpr std::string_view key = "DBD Agent queue size:";
        const std::size_t at = text.find(key);
        if (at == std::string_view::npos) throw command_output::Unreadable("it has no DBD agent");
        text.remove_prefix(at + key.size());
        return command_output::number_in<std::uint32_t>(trimmed(text.substr(0, text.find('\n'))),
                                                        key);
    });
}

}  // namespace fairway::commands
