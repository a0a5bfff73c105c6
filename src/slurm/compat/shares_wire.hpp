// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "slurm/compat/slurm.hpp"

namespace fairway::slurm {

/// Reads the body of RESPONSE_SHARE_INFO in place, one association at a time, and passes over the
/// usage of each TRES. The layout is the same from 22.05 to 26.05. Throws `std::runtime_error` if
/// the body is malformed.
class SharesWire {
public:
    /// Check the layout against `_unpack_assoc_shares_object` before raising this.
    static constexpr bool known = !FAIRWAY_SLURM_SINCE(26, 6);

    explicit SharesWire(buf_t* body) : body_(body) {
        for (auto names = take(unpack32); names > 0; --names) tres_.emplace_back(text_or_empty());
        left_ = take(unpack32);
        if (left_ == NO_VAL) left_ = 0;
        run_seconds_.resize(tres_.size());
        group_minutes_.resize(tres_.size());
    }

    [[nodiscard]] const std::vector<std::string>& tres() const { return tres_; }

    /// Null at the end. It lasts until the next call, and its `usage_tres_raw` is null.
    const assoc_shares_object_t* next() {
        if (left_ == 0) return nullptr;
        --left_;
        row_.assoc_id = take(unpack32);
        for (char** name : {&row_.cluster, &row_.name, &row_.parent, &row_.partition}) {
            *name = text();
        }
        row_.shares_norm = take(unpackdouble);
        row_.shares_raw = take(unpack32);
        row_.tres_run_secs = counts(run_seconds_);
        row_.tres_grp_mins = counts(group_minutes_);
        row_.usage_efctv = take(unpackdouble);
        row_.usage_norm = take(unpackdouble);
        row_.usage_raw = take(unpack64);
        for (auto skipped = take(unpack32); skipped > 0; --skipped) text();
        row_.fs_factor = take(unpackdouble);
        row_.level_fs = take(unpackdouble);
        row_.user = take(unpack16);
        return &row_;
    }

private:
    static void require(bool sound) {
        if (!sound) throw std::runtime_error("the controller's list of shares is malformed");
    }

    template <typename Value>
    Value take(int (*unpack)(Value*, buf_t*)) {
        Value value{};
        require(unpack(&value, body_) == SLURM_SUCCESS);
        return value;
    }

    /// May be null.
    char* text() {
        char* start = nullptr;
        std::uint32_t size = 0;
        require(unpackmem_ptr(&start, &size, body_) == SLURM_SUCCESS);
        require(size == 0 || start[size - 1] == '\0');
        return size > 0 ? start : nullptr;
    }

    const char* text_or_empty() {
        const char* const found = text();
        return found != nullptr ? found : "";
    }

    std::uint64_t* counts(std::vector<std::uint64_t>& into) {
        require(take(unpack32) == into.size());
        for (std::uint64_t& count : into) count = take(unpack64);
        return into.data();
    }

    buf_t* body_;
    std::uint32_t left_ = 0;
    std::vector<std::string> tres_;
    std::vector<std::uint64_t> run_seconds_;
    std::vector<std::uint64_t> group_minutes_;
    assoc_shares_object_t row_{};
};

}  // namespace fairway::slurm
