/* SPDX-License-Identifier: GPL-2.0 */
/* What record --stacks puts in a recording: writing it, and reading it back. */
#ifndef WSET_LIB_HEAP_HEAP_H
#define WSET_LIB_HEAP_HEAP_H

#include "lib/heap/heap_log.h"
#include "lib/heap/stack_store.h"

struct wset_recording;
struct wset_writer;

/* These numbers are in recordings. */
enum wset_heap_origin {
	WSET_HEAP_NONE, /* recorded without --stacks */
	WSET_HEAP_ALLOCATIONS, /* -- CMD */
	WSET_HEAP_FAULTS, /* -p PID */
};

/* The key of the gaps that count lost events. */
#define WSET_HEAP_GAP "stack events"

struct wset_heap {
	enum wset_heap_origin origin;
	uint64_t lost_events;
	struct wset_stack_store *stacks;
	struct wset_heap_log *log;
};

/* Returns 0 or -EBADMSG. Release @heap in either case, before @recording. */
int wset_heap_load(struct wset_heap *heap,
		   const struct wset_recording *recording);
void wset_heap_release(struct wset_heap *heap);

struct wset_heap_writer;

struct wset_heap_writer *wset_heap_writer_new(struct wset_writer *file,
					      enum wset_heap_origin origin);
void wset_heap_writer_free(struct wset_heap_writer *writer);

uint32_t wset_heap_write_stack(struct wset_heap_writer *writer,
			       const struct wset_stack *stack);
void wset_heap_write_event(struct wset_heap_writer *writer,
			   const struct wset_heap_event *event);

/* Hands all that is pending to the file, which keeps any error. */
void wset_heap_writer_flush(struct wset_heap_writer *writer);

#endif /* WSET_LIB_HEAP_HEAP_H */
