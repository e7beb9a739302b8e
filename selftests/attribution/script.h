/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a recording from a story: who allocates, frees and touches what, when. */
#ifndef SELFTESTS_ATTRIBUTION_SCRIPT_H
#define SELFTESTS_ATTRIBUTION_SCRIPT_H

#include "common/check.h"
#include "lib/attribution/table.h"
#include "lib/recording/writer.h"

#define SCRIPT_PID 100
#define SCRIPT_PROGRAM "/bin/program"
/* Anonymous memory, mapped from the start. */
#define ARENA (1024 * GIB)
#define ARENA_BYTES (64 * GIB)
/* Of level 0. Level k closes after 4^k of them; only level 0 is written. */
#define WINDOW_NS 1048576ULL

struct script {
	int fd;
	struct wset_writer *writer;
	struct wset_heap_writer *heap;
	GHashTable *places;
	struct wset_sample open, total;
	uint64_t now_ns, rss_bytes, peak_rss_bytes;

	/* For the calls to come; the story may change them. */
	pid_t pid;
	uint32_t execs, range_flags;
	bool repeats, manual;
	uint64_t lines;
	unsigned int parts; /* that script_end() loads */

	/* From script_end(). */
	struct wset_recording *recording;
	struct wset_owners owners;
};

/* Writes to @path, or if that is NULL to memory. */
void script_begin(struct script *script, enum wset_heap_origin origin,
		  const char *path);
void script_begin_thinned(struct script *script, enum wset_heap_origin origin,
			  const char *path, struct wset_thinning thinning);
void script_end(struct script *script);
void script_release(struct script *script);

/* Moves the clock to so many 16ths of the open window. */
void script_at(struct script *script, unsigned int sixteenths);

/* "main;load:12": outermost first. A line is optional, and "...;" is a cut. */
uint32_t script_stack(struct script *script, const char *calls);
void script_event(struct script *script, enum wset_heap_kind kind,
		  uint64_t address, uint64_t size, uint32_t stack);
void script_malloc(struct script *script, const char *calls, uint64_t address,
		   uint64_t size);
void script_free(struct script *script, uint64_t address);
void script_fork(struct script *script, pid_t child);
void script_exit(struct script *script);
void script_map(struct script *script, const char *path, uint64_t address,
		uint64_t size, uint32_t prot);

/* Whole pages, none twice in a window. A census is as of the window's end. */
void script_touch(struct script *script, uint64_t address, uint64_t size);
void script_resident(struct script *script, uint64_t address, uint64_t size);
/* A reading at the window's end. The last is also the process's at its exit. */
void script_rss(struct script *script, uint64_t bytes);
void script_tick(struct script *script);

/* The first row of that name, or one of all zeros. */
const struct wset_usage *usage_of(const struct wset_table *table,
				  const char *name);

#endif /* SELFTESTS_ATTRIBUTION_SCRIPT_H */
