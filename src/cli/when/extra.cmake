# SPDX-License-Identifier: GPL-2.0-or-later
target_link_libraries(fairway_cli PRIVATE fairway_waits)
