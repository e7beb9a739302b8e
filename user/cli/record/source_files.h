/* SPDX-License-Identifier: GPL-2.0 */
/* What each file is that the target reads, writes or maps. */
#ifndef WSET_CLI_RECORD_SOURCE_FILES_H
#define WSET_CLI_RECORD_SOURCE_FILES_H

#include "cli/record/source.h"

/* Takes a range with WSET_RANGE_NAME. */
void files_name(struct recorder *recorder, const struct wset_range *range);

#endif /* WSET_CLI_RECORD_SOURCE_FILES_H */
