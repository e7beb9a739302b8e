/* SPDX-License-Identifier: GPL-2.0 */
/* The recording machine, for a report that is read on another. */
#ifndef WSET_CLI_RECORD_MACHINE_H
#define WSET_CLI_RECORD_MACHINE_H

#include "lib/recording/recording.h"

/* Fills in the kernel, the CPU and its caches. The strings last for good. */
void machine_describe(struct wset_info *info);

#endif /* WSET_CLI_RECORD_MACHINE_H */
