/* SPDX-License-Identifier: GPL-2.0 */
/* All the helpers of the hardening tests and of the stress program. */
#ifndef HARDEN_SUPPORT_H
#define HARDEN_SUPPORT_H

#include "cgroup.h"
#include "common/common.h"
#include "inject.h"
#include "module.h"
#include "random.h"
#include "raw.h"

#endif /* HARDEN_SUPPORT_H */
