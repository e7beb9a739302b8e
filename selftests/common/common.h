/* SPDX-License-Identifier: GPL-2.0 */
/* All the helpers that tests of the module share. */
#ifndef SELFTESTS_COMMON_H
#define SELFTESTS_COMMON_H

#include "check.h"
#include "puppet.h"
#include "shadow.h"
#include "system.h"
#include "tracking.h"

#endif /* SELFTESTS_COMMON_H */
