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

/* A file's unpacked blocks, by type. */
struct wset_blocks {
	GArray *cursors[WSET_BLOCK_TYPES];
	GArray *offsets[WSET_BLOCK_TYPES]; /* in the file, for messages */
};

/*
 * Reads to the end of @in, or of its last whole block, and fills in the sizes
 * in @recording. Whatever the outcome, end with wset_blocks_free().
 */
bool wset_blocks_read(struct wset_blocks *blocks, FILE *in,
		      struct wset_recording *recording,
		      struct wset_failure *failure);
void wset_blocks_free(struct wset_blocks *blocks);

#endif /* WSET_LIB_RECORDING_BLOCKS_H */
