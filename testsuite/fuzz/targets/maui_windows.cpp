// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/windows.hpp"
#include "target.hpp"

FUZZ_TARGET(maui_windows) {
    maui::Windows windows{maui::WindowRules{}};
    windows.add(maui::parse_saved_windows(bytes));
    require(windows.sums(from_epoch(7000)).total() >= 0, "usage is a number");
}
