// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace fairway::plugin {

/// A global that is never destroyed: slurmctld can exit while threads are in the plugin.
template <typename T>
union NeverDestroyed {
    constexpr NeverDestroyed() : value() {}
    ~NeverDestroyed() {}  // NOLINT(modernize-use-equals-default): that would delete it.

    T* operator->() { return &value; }

    T value;
};

}  // namespace fairway::plugin
