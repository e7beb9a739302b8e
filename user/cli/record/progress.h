/* SPDX-License-Identifier: GPL-2.0 */
/* One line on a terminal, rewritten while a recording goes on. */
#ifndef WSET_CLI_RECORD_PROGRESS_H
#define WSET_CLI_RECORD_PROGRESS_H

#include "cli/record/source.h"

/* @duration_ns is 0 if there is no limit. */
void progress_show(const struct recorder *recorder,
		   const struct wset_info *info, uint64_t duration_ns);
void progress_clear(void);

#endif /* WSET_CLI_RECORD_PROGRESS_H */
