/* SPDX-License-Identifier: GPL-2.0 */
/* What has become of a file, of which nothing was kept open. */
#ifndef WSET_CLI_RECORD_FILE_FATE_H
#define WSET_CLI_RECORD_FILE_FATE_H

#include "cli/record/namespaces.h"
#include "lib/recording/recording.h"

/* Of the file at @path, which is @inode; or 0 if its file system does not tell. */
uint32_t file_generation(const char *path, uint64_t inode);

/*
 * Brings the fate and the size of @file up to date, if @route still leads to its
 * file system. If it was renamed, @place gets a new path, and the old is freed.
 */
void file_check_fate(struct wset_file *file, struct place *place,
		     const struct route *route);

#endif /* WSET_CLI_RECORD_FILE_FATE_H */
