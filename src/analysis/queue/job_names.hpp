// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "rules/job_names.hpp"
