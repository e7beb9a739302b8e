/* SPDX-License-Identifier: GPL-2.0 */
/* Recordings that are made up, so that their answers are known; and real ones. */
#ifndef SELFTESTS_RECORDING_SUPPORT_H
#define SELFTESTS_RECORDING_SUPPORT_H

#include "cli/invoke.h"
#include "lib/recording/writer.h"

#define ACTOR SOURCE_DIR "/actor"
/* A real recording in format version 1. */
#define FIXTURE_FILE SOURCE_DIR "/version1.wset"

#define DRAFT_PID 4711
#define DRAFT_START_NS (1000 * MSEC)
#define DRAFT_PERIOD_NS (20 * MSEC)
#define DRAFT_BASE 0x7f0000000000UL

/* A new path in a directory that lasts until undo_all(). */
const char *scratch_path(const char *name);
GByteArray *bytes_of(const char *path);
void put_bytes(const char *path, const void *data, size_t size);

struct wset_recording *load(const char *path);
const struct wset_gap *gap_of(const struct wset_recording *recording,
			      const char *what);

struct draft {
	const char *path;
	int fd;
	struct wset_writer *writer;
	struct wset_target target;
	uint64_t ticks;
};

/* A process with caches of 32 KiB, 1 MiB and 32 MiB, at the default period. */
struct draft draft_begin(const char *command);
uint64_t draft_time(uint64_t tick);
/* Writes the @pages from @where.address on, in as many ranges as it takes. */
void draft_pages(struct draft *draft, struct wset_range where, uint64_t pages);
/* As of the last tick. */
void draft_census(struct draft *draft, pid_t pid, uint64_t pages);
/* Closes the windows that end at the next tick; each has its first @pages[k]. */
void draft_tick(struct draft *draft, const uint64_t pages[WSET_LEVEL_TOTAL]);
/* One more tick, which cuts every window short; each has its first @pages. */
void draft_exit(struct draft *draft, uint64_t pages);
/* Returns the path. */
const char *draft_end(struct draft *draft);

/* "wsetctl record -o @path @arguments", which may name ./actor. */
struct invocation record_begin(void (*prepare)(void), const char *path,
			       const char *arguments);
/* Waits for the actor's @nth line that starts with @word, and returns its number. */
uint64_t await_word(const struct invocation *invocation, const char *word,
		    unsigned int nth);
/* Waits until the unfinished file at @path opens and satisfies @ready. */
void await_recording(const char *path,
		     bool (*ready)(const struct wset_recording *recording));

#endif /* SELFTESTS_RECORDING_SUPPORT_H */
