// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "model/client/module.hpp"

namespace fairway {

/// An entry point of the module that talks to Slurm, which is loaded on the first call. Throws
/// `std::runtime_error` with the cure if the module or Slurm's library is not installed, or
/// that library is of another version.
[[nodiscard]] void* client_symbol(const char* name);

/// Calls read FAIRWAY_CLIENT(fairway_list_shares)(query, sink).
#define FAIRWAY_CLIENT(entry) reinterpret_cast<decltype(&(entry))>(::fairway::client_symbol(#entry))

/// Loads the module and reads slurm.conf. Returns the clusters that `-M` chose, if it was given;
/// requests go to the first.
std::vector<std::string> connect_to_slurm(const Connection& connection);

}  // namespace fairway
