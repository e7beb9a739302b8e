/* SPDX-License-Identifier: GPL-2.0 */
/* The container: a header, then blocks that are compressed and checksummed. */
#ifndef WSET_LIB_RECORDING_BLOCKS_H
#define WSET_LIB_RECORDING_BLOCKS_H

#include <stdio.h>
#include <zstd.h>

#include "lib/recording/recording.h"

void wset_pack_header(GByteArray *out);
/* Returns 0 or a negative errno. */
int wset_pack_block(GByteArray *out, ZSTD_CCtx *zstd, uint32_t type,
		    const void *data, size_t size);

/* A file's blocks, by type. A cursor is empty while its block is not unpacked. */
struct wset_blocks {
	GArray *cursors[WSET_BLOCK_TYPES];
	GArray *offsets[WSET_BLOCK_TYPES]; /* in the file */
	struct wset_reading *reading;
};

/* A pipe is copied to memory, so as to seek. NULL, with errno, on failure. */
FILE *wset_blocks_open(const char *path);
/*
 * Checks @in to its end, or that of its last whole block, and fills in the sizes
 * in @recording. Whatever the outcome, end with wset_blocks_free().
 */
bool wset_blocks_index(struct wset_blocks *blocks, FILE *in,
		       struct wset_recording *recording,
		       struct wset_failure *failure);
/* Reads one again, so @in must seek. NULL: the failure is filled in. */
const struct wset_cursor *wset_blocks_unpack(struct wset_blocks *blocks,
					     uint32_t type, size_t number);
void wset_blocks_drop(struct wset_blocks *blocks, uint32_t type, size_t number);
void wset_blocks_free(struct wset_blocks *blocks);

#endif /* WSET_LIB_RECORDING_BLOCKS_H */
