// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <span>

#include "slurm/compat/slurm.hpp"

namespace fairway::slurm {

/// Slurm's list, which releases call `List` or `list_t *`.
using RawList = ::xlist;

struct ListDeleter {
    void operator()(RawList* list) const { list_destroy(list); }
    void operator()(::listIterator* iterator) const { list_iterator_destroy(iterator); }
};
using OwnedList = std::unique_ptr<RawList, ListDeleter>;

/// Frees what Slurm's allocator gave.
struct Xfree {
    void operator()(void* memory) const { xfree(memory); }
};
template <typename T>
using Owned = std::unique_ptr<T, Xfree>;

/// `count` zeroed values from Slurm's allocator, which ends the process rather than fail.
template <typename T>
[[nodiscard]] T* allocate(std::size_t count = 1) {
    return static_cast<T*>(xcalloc(count, sizeof(T)));
}

/// A position in a list, which may be null. It survives deletions from the list.
template <typename Item>
class Cursor {
public:
    explicit Cursor(RawList* list) : at_(list != nullptr ? list_iterator_create(list) : nullptr) {}

    /// Fills `items` in one hold of the list's lock, and returns how many there were. Each item
    /// goes to `on_item` at once, which must neither throw nor use the list.
    template <typename OnItem>
    std::size_t next(std::span<Item*> items, OnItem on_item) {
        struct Call {
            std::span<Item*> items;
            OnItem& on_item;
            std::size_t count;
        } call{items, on_item, 0};
        if (!at_ || items.empty()) return 0;
        list_find(
            at_.get(),
            [](void* item, void* argument) -> int {
                auto& self = *static_cast<Call*>(argument);
                self.on_item(self.items[self.count++] = static_cast<Item*>(item));
                return self.count == self.items.size();
            },
            &call);
        return call.count;
    }

private:
    std::unique_ptr<::listIterator, ListDeleter> at_;
};

/// Calls `visit(Item&)` for each item of a list, which may be null. It is quicker than a `Cursor`,
/// but holds the list's own lock, so `visit` must not use the list.
template <typename Item, typename Visit>
void for_each(RawList* list, Visit visit) {
    if (list == nullptr) return;
    // An exception must not pass through Slurm's frames, which would leave the list locked.
    struct Call {
        Visit& visit;
        std::exception_ptr failure;
    } call{visit, nullptr};
    list_for_each_ro(
        list,
        [](void* item, void* argument) {
            auto& self = *static_cast<Call*>(argument);
            try {
                self.visit(*static_cast<Item*>(item));
                return 0;
            } catch (...) {
                self.failure = std::current_exception();
                return -1;
            }
        },
        &call);
    if (call.failure) std::rethrow_exception(call.failure);
}

}  // namespace fairway::slurm
