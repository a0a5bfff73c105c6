// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's public and common headers, made safe for C++. Include it after all others: Slurm
// defines macros with common names.

// Whatever the C headers include must be seen outside `extern "C"` first.
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#ifdef __clang__
// A macro of 22.05 has a name hard against a string.
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#endif

extern "C" {
// From 24.11 a struct has a member of this name.
#define operator slurm_operator
// clang-format off
#include "config.h"
#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"
#include "slurm/slurmdb.h"
#include "src/common/list.h"
#include "src/common/log.h"
#include "src/common/read_config.h"
#include "src/common/slurm_protocol_api.h"
#include "src/common/slurm_protocol_defs.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
// clang-format on
#undef operator
}

/// Whether the headers are of this release or a later one: FAIRWAY_SLURM_SINCE(24, 11). It is only
/// for behaviour that no declaration shows. Members and signatures change in micro releases too, so
/// they are detected.
#define FAIRWAY_SLURM_SINCE(major, minor) \
    (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))
