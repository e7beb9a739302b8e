// SPDX-License-Identifier: GPL-2.0
#include "cli/record/source.h"

const struct source ticks_source;
