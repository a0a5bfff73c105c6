// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "model/limits.hpp"
#include "model/resources/node.hpp"
#include "slurm/compat/list.hpp"

namespace fairway::slurm {

/// Of a `node_state`, in the controller's record or in its reply.
[[nodiscard]] inline NodeState node_state(std::uint32_t bits) {
    if ((bits & NODE_STATE_BASE) == NODE_STATE_FUTURE) return NodeState::future;
    if ((bits & NODE_STATE_BASE) == NODE_STATE_DOWN) return NodeState::down;
    if ((bits & NODE_STATE_FAIL) != 0) return NodeState::failing;
    return (bits & NODE_STATE_DRAIN) != 0 ? NodeState::drained : NodeState::up;
}

/// Becomes the enumerator when it is passed, so that a release without it still compiles.
struct AllocatedTresQuery {
    template <typename Enumeration>
    operator Enumeration() const {
        return Enumeration::SELECT_NODEDATA_TRES_ALLOC_FMT_STR;
    }
};

/// scontrol's AllocTRES for a `node_info_t`. Before 25.05 only the select plugin could read it.
[[nodiscard]] std::string allocated_tres(const auto& node) {
    if constexpr (requires { node.alloc_tres_fmt_str; }) {
        return std::string{text_of(node.alloc_tres_fmt_str)};
    } else {
        char* text = nullptr;
        slurm_get_select_nodeinfo(node.select_nodeinfo, AllocatedTresQuery{}, NODE_STATE_ALLOCATED,
                                  static_cast<void*>(&text));
        return std::string{text_of(Owned<char>{text}.get())};
    }
}

/// A partition's `cr_type` as slurm.conf spells it; empty if it has none of its own.
[[nodiscard]] inline std::string select_parameters(unsigned bits) {
#ifdef CR_MEMORY
    constexpr unsigned socket = CR_SOCKET, core = CR_CORE, memory = CR_MEMORY;
#else
    constexpr unsigned socket = SELECT_SOCKET, core = SELECT_CORE, memory = SELECT_MEMORY;
#endif
    if ((bits & (socket | core)) == 0) return "";
    return std::string{(bits & socket) != 0 ? "CR_SOCKET" : "CR_CORE"} +
           ((bits & memory) != 0 ? "_MEMORY" : "");
}

/// Of a partition's `preempt_mode`, which is NO_VAL16 if it has none of its own.
[[nodiscard]] inline bool has_priority_preemption([[maybe_unused]] std::uint16_t mode) {
#ifdef PREEMPT_MODE_PRIORITY
    return mode != NO_VAL16 && (mode & PREEMPT_MODE_PRIORITY) != 0;
#else
    return false;
#endif
}

/// Of a partition's or a QOS's `preempt_mode`; unset for NO_VAL16.
[[nodiscard]] inline std::optional<PreemptMode> preempt_mode(std::uint16_t bits) {
    if (bits == NO_VAL16) return std::nullopt;
    if ((bits & PREEMPT_MODE_SUSPEND) != 0) return PreemptMode::suspend;
    if ((bits & PREEMPT_MODE_REQUEUE) != 0) return PreemptMode::requeue;
    return (bits & PREEMPT_MODE_CANCEL) != 0 ? PreemptMode::cancel : PreemptMode::off;
}

}  // namespace fairway::slurm
