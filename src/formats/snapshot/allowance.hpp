// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <exception>

#include "base/text_file.hpp"

namespace fairway::snapshot_layout {

/// Ties the memory that reading takes to the text that has been read so far. An absent member has
/// its default, so the two bytes `{}` can stand for hundreds; no real snapshot has many such.
class Allowance {
public:
    struct Exceeded : std::exception {};

    void earn(std::size_t bytes_of_text) { left_ += bytes_of_text * memory_for_a_byte; }

    /// To be called before the memory is taken. Throws `Exceeded`.
    void spend(std::size_t memory) {
        if (memory > left_) throw Exceeded{};
        left_ -= memory;
    }

    void give_back(std::size_t memory) { left_ += memory; }

private:
    static constexpr std::size_t memory_for_a_byte = 16;
    std::size_t left_ = 16 * mebibyte;
};

}  // namespace fairway::snapshot_layout
