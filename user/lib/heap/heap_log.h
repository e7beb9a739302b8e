/* SPDX-License-Identifier: GPL-2.0 */
/* Who allocated, freed or first touched what, and when, as a recording has it. */
#ifndef WSET_LIB_HEAP_HEAP_LOG_H
#define WSET_LIB_HEAP_HEAP_LOG_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* These numbers are in recordings. */
enum wset_heap_kind {
	/* A new program begins: nothing that @pid had is left. */
	WSET_HEAP_EXEC,
	/* @pid begins with a copy of all that the process @parent has now. */
	WSET_HEAP_FORK,
	/* From an allocator. A realloc is a FREE and then an ALLOC. */
	WSET_HEAP_ALLOC,
	/* Has no @size, and may name an address that no ALLOC did. */
	WSET_HEAP_FREE,
	/*
	 * Whole pages from mmap, in place of any others there; never those that
	 * the allocator maps for itself. An mremap is an UNMAP and then a MAP.
	 */
	WSET_HEAP_MAP,
	/* May cover any parts of any number of MAPs. */
	WSET_HEAP_UNMAP,
	/* A fault brought in this page, or huge page. The latest one holds. */
	WSET_HEAP_TOUCH,
	WSET_HEAP_KINDS,
};

struct wset_heap_event {
	uint64_t time_ns; /* CLOCK_MONOTONIC */
	uint64_t address, size;
	uint32_t stack; /* of ALLOC, MAP and TOUCH; else WSET_NO_STACK */
	enum wset_heap_kind kind;
	pid_t pid, parent; /* as the recorder sees them */
};

/* A run of one process's events, as it is being encoded. */
struct wset_heap_batch {
	GByteArray *bytes;
	struct wset_heap_event last;
};

/* Times must not fall within a batch. Empty @bytes to begin another. */
void wset_heap_batch_add(struct wset_heap_batch *batch,
			 const struct wset_heap_event *event);

/* Merges batches by time, and decodes them only as it reaches them. */
struct wset_heap_log;

struct wset_heap_log *wset_heap_log_new(void);
void wset_heap_log_free(struct wset_heap_log *log);

/*
 * Checks a batch and keeps a reference to it. Its events may name stacks below
 * @stacks. Returns 0 or -EBADMSG.
 */
int wset_heap_log_add(struct wset_heap_log *log, GBytes *batch,
		      uint32_t stacks);
uint64_t wset_heap_log_count(const struct wset_heap_log *log,
			     enum wset_heap_kind kind);

/* A pass over all events, by rising time. @address + @size never wraps. */
struct wset_heap_cursor;

struct wset_heap_cursor *wset_heap_cursor_new(const struct wset_heap_log *log);
bool wset_heap_cursor_next(struct wset_heap_cursor *cursor,
			   struct wset_heap_event *event);
void wset_heap_cursor_free(struct wset_heap_cursor *cursor);

#endif /* WSET_LIB_HEAP_HEAP_LOG_H */
