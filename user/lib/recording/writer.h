/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a recording. The first error sticks, and later writes do nothing, so
 * only wset_writer_flush() and wset_writer_close() need checking.
 */
#ifndef WSET_LIB_RECORDING_WRITER_H
#define WSET_LIB_RECORDING_WRITER_H

#include "lib/recording/recording.h"

struct wset_writer;

/* @fd stays the caller's. Nothing is written to it before the first block. */
struct wset_writer *wset_writer_new(int fd);

/* While it is held, blocks wait in memory; closing it then drops them. */
void wset_writer_hold(struct wset_writer *writer, bool held);

/*
 * For a pipe, whose reader may stall: @await comes before each write, which is
 * then too small to block. It returns 0 if there is room, or a negative errno.
 */
void wset_writer_pace(struct wset_writer *writer, int (*await)(void *context),
		      void *context);

/* One block of at most WSET_BLOCK_MAX_BYTES, now. */
void wset_writer_block(struct wset_writer *writer, enum wset_block_type type,
		       const void *data, size_t size);

/*
 * Where to append one whole record. Records of a type are gathered into blocks,
 * which end between two calls; an empty array is the start of a block.
 */
GByteArray *wset_writer_record(struct wset_writer *writer,
			       enum wset_block_type type);

/*
 * Writes the gathered records, by rising type, except that files and every kind
 * of range precede the samples. Returns 0 or a negative errno.
 */
int wset_writer_flush(struct wset_writer *writer);
uint64_t wset_writer_bytes(const struct wset_writer *writer);

/* Flushes and frees. With no @ending, the file reads as cut short. */
int wset_writer_close(struct wset_writer *writer,
		      const struct wset_ending *ending);

/* Every recording has one, before any other block. */
void wset_write_info(struct wset_writer *writer, const struct wset_info *info);

/*
 * The last one counts, and samples that its @levels do not know of are ignored.
 * If @levels is NULL, they are worked out from the samples on reading.
 */
void wset_write_target(struct wset_writer *writer,
		       const struct wset_target *target,
		       const struct wset_level levels[WSET_LEVELS]);
/* Once for each member of a group. */
void wset_write_member(struct wset_writer *writer,
		       const struct wset_report *member);
/* By rising index within a level. */
void wset_write_sample(struct wset_writer *writer, unsigned int level,
		       const struct wset_sample *sample);
/* Any but a NAME. */
void wset_write_range(struct wset_writer *writer,
		      const struct wset_range *range);
void wset_write_process(struct wset_writer *writer,
			const struct wset_process *process);
void wset_write_mapping(struct wset_writer *writer,
			const struct wset_mapping *mapping);
void wset_write_file(struct wset_writer *writer, const struct wset_file *file);
void wset_write_rss(struct wset_writer *writer, const struct wset_rss *rss);
/* Gaps with the same @what and @why add up. */
void wset_write_gap(struct wset_writer *writer, const struct wset_gap *gap);

#endif /* WSET_LIB_RECORDING_WRITER_H */
