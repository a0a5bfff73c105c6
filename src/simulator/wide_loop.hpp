// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace fairway::simulator {

#ifdef __x86_64__
template <typename Loop>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(Loop loop) {
    return loop();
}
#endif

/// Runs a loop over all nodes in the widest registers that pay. Distributions build for processors
/// that cannot even take the lesser of two vectors of integers. `loop` should capture by value.
template <typename Loop>
auto wide_loop(Loop loop) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return with_avx2(loop);
#endif
    return loop();
}

}  // namespace fairway::simulator
