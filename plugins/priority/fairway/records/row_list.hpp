// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <utility>

#include "slurm/compat/list.hpp"

namespace fairway::plugin {

/// Builds a Slurm list of many small items, which share blocks of memory. Destroying the list frees
/// them, on any one thread.
class RowList {
public:
    RowList() = default;
    RowList(const RowList&) = delete;
    RowList& operator=(const RowList&) = delete;
    ~RowList() = default;

    /// A new item of zeroed bytes, aligned for a double or a pointer.
    [[nodiscard]] char* append(std::size_t size) {
        const std::size_t room = sizeof(Header) * (2 + (size - 1) / sizeof(Header));
        if (room > left_) {
            left_ = std::max(room, block_size);
            next_ = slurm::allocate<char>(sizeof(Block) + left_);
            block_ = new (next_) Block;
            next_ += sizeof(Block);
        }
        if (!list_) list_.reset(list_create(release));
        char* const item = next_ + sizeof(Header);
        new (next_) Header{block_};
        ++block_->items;
        next_ += room;
        left_ -= room;
        list_append(list_.get(), item);
        return item;
    }

    /// Null if it has no items. Nothing may be appended afterwards.
    [[nodiscard]] slurm::OwnedList take() { return std::move(list_); }

private:
    struct Block {
        std::size_t items = 0;
    };
    struct Header {
        Block* block;
    };
    static constexpr std::size_t block_size = std::size_t{32} << 10;

    static void release(void* item) {
        Block* const block = (static_cast<Header*>(item) - 1)->block;
        if (--block->items == 0) slurm::Xfree{}(block);
    }

    slurm::OwnedList list_;
    Block* block_ = nullptr;
    char* next_ = nullptr;
    std::size_t left_ = 0;
};

}  // namespace fairway::plugin
