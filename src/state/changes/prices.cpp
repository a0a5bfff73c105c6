// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/prices.hpp"

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <tuple>

#include "state/fields.hpp"
#include "state/files.hpp"

namespace fairway::state {
namespace {

constexpr std::string_view prices_magic = "FAIRWAYP";
/// About 75,000 runs.
constexpr std::size_t longest_price_file = std::size_t{16} << 20;
/// sacct's word for a row that a resize has ended.
constexpr std::string_view resized_state = "RESIZING";

/// Calls `visit(stretch)` for each whose job is `wanted`, and returns the file's good length.
template <typename Wanted, typename Visit>
std::size_t scan_prices(const std::string& path, Wanted wanted, Visit visit) {
    std::size_t good = 0;
    try {
        const std::string bytes = read_file(path, 2 * longest_price_file).value_or("");
        Reader reader = after_header(bytes, prices_magic, "a file of prices");
        const bool is_current = reader.format() == format_version;
        for (;;) {
            if (is_current) good = bytes.size() - reader.left();
            // A stretch begins with its job, so most need neither decoding nor a checksum.
            Reader whole = reader;
            const auto job =
                Reader{reader.take(reader.next<std::uint32_t>())}.next<std::uint32_t>();
            static_cast<void>(reader.next<std::uint64_t>());
            if (wanted(job)) visit(next_frame(whole).next<Stretch>());
        }
    } catch (const std::runtime_error&) {
        return good;
    }
}

}  // namespace

void PriceBook::add(const Stretch& ended) {
    const auto is_earlier = [](const Stretch& a, const Stretch& b) {
        return std::tie(a.mark.start, a.mark.charged_until) <
               std::tie(b.mark.start, b.mark.charged_until);
    };
    std::vector<Stretch>& all = stretches_[ended.mark.job];
    all.insert(std::upper_bound(all.begin(), all.end(), ended, is_earlier), ended);
}

std::vector<EndedRun> PriceBook::rows_of(std::uint32_t job) const {
    std::vector<EndedRun> rows;
    const auto found = stretches_.find(job);
    if (found == stretches_.end()) return rows;
    Time start = no_time;
    for (const Stretch& stretch : found->second) {
        const Payer& payer = stretch.payer;
        const Time until = stretch.mark.charged_until;
        const bool goes_on = !rows.empty() && stretch.mark.start == start;
        const Time from = goes_on ? rows.back().end : stretch.mark.start;
        if (until <= from) continue;
        start = stretch.mark.start;
        if (goes_on && rows.back().payer.cpus == payer.cpus &&
            rows.back().payer.nodes == payer.nodes) {
            EndedRun& row = rows.back();
            row.earlier.push_back({std::exchange(row.end, until), std::exchange(row.payer, payer)});
        } else {
            // Until a caller knows better, the submission shows where the whole run began.
            rows.push_back(
                {.job = job, .submit = start, .start = from, .end = until, .payer = payer});
        }
    }
    return rows;
}

Time PriceBook::paid_until(const EndedRun& run) const {
    const auto found = stretches_.find(run.job);
    if (found == stretches_.end()) return run.end;
    for (const Stretch& stretch : found->second) {
        const Mark& mark = stretch.mark;
        if (stretch.was_forgotten && mark.start <= run.start && run.start <= mark.charged_until)
            return std::min(run.end, mark.charged_until);
    }
    return run.end;
}

PriceSource PriceBook::reprice(EndedRun& run, Time recounted_at) const {
    // sacct ends a forgotten job at the restart, and only a recount charges the time in between.
    if (recounted_at < run.end) run.end = paid_until(run);
    const bool was_recounted = recounted_at > run.start;
    const PriceSource otherwise = was_recounted ? PriceSource::recounted : PriceSource::assumed;
    const Time middle = run.start + (run.end - run.start) / 2;
    std::vector<EndedRun> rows = rows_of(run.job);
    const auto row = std::find_if(rows.begin(), rows.end(), [&](const EndedRun& it) {
        return it.start <= middle && middle < it.end;
    });
    // The row may lack its last price, if the run ended under another plugin.
    constexpr Seconds slack{2};
    if (recounted_at >= run.end || row == rows.end() || row->end + slack < run.end)
        return otherwise;

    run.earlier = std::move(row->earlier);
    if (was_recounted) {
        std::erase_if(run.earlier,
                      [&](const EarlierPrice& it) { return it.until <= recounted_at; });
        run.earlier.insert(run.earlier.begin(), {recounted_at, run.payer});
    }
    run.payer = std::move(row->payer);
    // A job that ends while it is suspended is dated by its suspension, but has paid for longer.
    if (run.state != resized_state) run.end = std::max(row->end, run.start);
    return was_recounted ? PriceSource::recounted : PriceSource::charged;
}

std::vector<EndedRun> PriceBook::rows_ending_with(const Stretch& last) const {
    std::vector<EndedRun> rows = rows_of(last.mark.job);
    std::erase_if(rows, [&](const EndedRun& row) { return row.submit != last.mark.start; });
    for (EndedRun& row : rows) {
        // As in sacct, a resize counts as a submission.
        row.submit = row.start == last.mark.start ? last.submit : row.start;
        row.state = &row == &rows.back() ? std::string_view{last.refund_state} : resized_state;
    }
    return rows;
}

void PriceFile::append(std::span<const Stretch> ended) {
    if (ended.empty()) return;
    // After a failure the file is looked at again.
    const auto known = std::exchange(size_, std::nullopt);
    std::size_t size =
        known ? *known
              : scan_prices(
                    path(), [](std::uint32_t) { return false; }, [](const Stretch&) {});
    if (size > longest_price_file) {
        rename_file(path(), path() + ".old");
        size = 0;
    }
    if (size == 0) {
        const std::string header = file_header(prices_magic);
        replace_file(path(), header);
        size = header.size();
    }
    std::string bytes;
    for (const Stretch& stretch : ended) bytes += framed(stretch);
    extend_file(path(), size, bytes, Sync::no);
    size_ = size + bytes.size();
}

PriceBook PriceFile::read(const std::unordered_set<std::uint32_t>& jobs) const {
    PriceBook book;
    if (jobs.empty()) return book;
    for (const std::string& file : {path() + ".old", path()}) {
        scan_prices(
            file, [&](std::uint32_t job) { return jobs.contains(job); },
            [&](const Stretch& stretch) { book.add(stretch); });
    }
    return book;
}

}  // namespace fairway::state
