// SPDX-License-Identifier: GPL-2.0
/*
 * A batch is a PID and then events, all in signed LEB128: the kind, the change
 * in time, and whichever of these the kind has: the parent's PID, the change in
 * address, the size, the stack.
 */
#include "lib/heap/heap_log.h"

#include <errno.h>

#include "lib/heap/sleb128.h"
#include "lib/heap/stack_store.h"

#define MAX_NUMBERS 6

static const struct {
	bool parent, address, size, stack;
} fields[WSET_HEAP_KINDS] = {
	[WSET_HEAP_FORK] = { .parent = true },
	[WSET_HEAP_ALLOC] = { .address = true, .size = true, .stack = true },
	[WSET_HEAP_FREE] = { .address = true },
	[WSET_HEAP_MAP] = { .address = true, .size = true, .stack = true },
	[WSET_HEAP_UNMAP] = { .address = true, .size = true },
	[WSET_HEAP_TOUCH] = { .address = true, .size = true, .stack = true },
};

struct wset_heap_log {
	GPtrArray *batches; /* of GBytes, none without events */
	uint64_t counts[WSET_HEAP_KINDS];
};

/* A batch, read as far as @event. */
struct reader {
	struct wset_cursor in;
	struct wset_heap_event event;
	uint64_t address; /* the last, of whatever kind */
	guint order; /* in the log; it settles ties in time */
};

struct wset_heap_cursor {
	struct reader *readers;
	GSequence *waiting; /* of readers, by their next event */
	/* Out of @waiting for as long as its events come before @rival's. */
	struct reader *current, *rival;
};

void wset_heap_batch_add(struct wset_heap_batch *batch,
			 const struct wset_heap_event *event)
{
	uint8_t bytes[MAX_NUMBERS * SLEB128_MAX_BYTES], *at = bytes;
	struct wset_heap_event *last = &batch->last;

	if (!batch->bytes->len) {
		*last = (struct wset_heap_event){ 0 };
		at = sleb128_put(at, event->pid);
	}
	*at++ = event->kind;
	at = sleb128_put(at, event->time_ns - last->time_ns);
	last->time_ns = event->time_ns;
	if (fields[event->kind].parent)
		at = sleb128_put(at, event->parent);
	if (fields[event->kind].address) {
		at = sleb128_put(at, event->address - last->address);
		last->address = event->address;
	}
	if (fields[event->kind].size)
		at = sleb128_put(at, event->size);
	if (fields[event->kind].stack)
		at = sleb128_put(at, event->stack);
	g_byte_array_append(batch->bytes, bytes, at - bytes);
}

static uint64_t get_at_most(struct wset_cursor *in, uint64_t max)
{
	uint64_t value = sleb128_get(in);

	if (value <= max)
		return value;
	wset_cursor_fail(in);
	return 0;
}

static struct reader reader_of(GBytes *batch)
{
	size_t size;
	const uint8_t *data = g_bytes_get_data(batch, &size);
	struct reader reader = { .in = { .at = data, .end = data + size } };

	reader.event.pid = get_at_most(&reader.in, INT32_MAX);
	return reader;
}

static bool reader_advance(struct reader *reader)
{
	struct wset_heap_event *event = &reader->event;
	struct wset_cursor *in = &reader->in;
	enum wset_heap_kind kind;

	if (!wset_cursor_more(in))
		return false;
	kind = get_at_most(in, WSET_HEAP_KINDS - 1);
	*event = (struct wset_heap_event){
		.time_ns = event->time_ns +
			   get_at_most(in, UINT64_MAX - event->time_ns),
		.stack = WSET_NO_STACK,
		.kind = kind,
		.pid = event->pid,
	};
	if (fields[kind].parent)
		event->parent = get_at_most(in, INT32_MAX);
	if (fields[kind].address) {
		reader->address += sleb128_get(in);
		event->address = reader->address;
	}
	if (fields[kind].size)
		event->size = get_at_most(in, UINT64_MAX - event->address);
	if (fields[kind].stack)
		event->stack = get_at_most(in, UINT32_MAX);
	return !in->bad;
}

struct wset_heap_log *wset_heap_log_new(void)
{
	struct wset_heap_log *log = g_new0(struct wset_heap_log, 1);

	log->batches =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	return log;
}

void wset_heap_log_free(struct wset_heap_log *log)
{
	if (!log)
		return;
	g_ptr_array_unref(log->batches);
	g_free(log);
}

int wset_heap_log_add(struct wset_heap_log *log, GBytes *batch, uint32_t stacks)
{
	uint64_t counts[WSET_HEAP_KINDS] = { 0 }, total = 0;
	struct reader reader;

	if (!g_bytes_get_size(batch))
		return 0;
	for (reader = reader_of(batch); reader_advance(&reader); total++) {
		if (fields[reader.event.kind].stack &&
		    reader.event.stack >= stacks)
			return -EBADMSG;
		counts[reader.event.kind]++;
	}
	if (reader.in.bad)
		return -EBADMSG;
	for (unsigned int kind = 0; kind < WSET_HEAP_KINDS; kind++)
		log->counts[kind] += counts[kind];
	if (total)
		g_ptr_array_add(log->batches, g_bytes_ref(batch));
	return 0;
}

uint64_t wset_heap_log_count(const struct wset_heap_log *log,
			     enum wset_heap_kind kind)
{
	return log->counts[kind];
}

static gint reader_compare(gconstpointer first, gconstpointer second,
			   gpointer unused G_GNUC_UNUSED)
{
	const struct reader *a = first, *b = second;

	if (a->event.time_ns != b->event.time_ns)
		return a->event.time_ns < b->event.time_ns ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

static void cursor_queue(struct wset_heap_cursor *cursor, struct reader *reader)
{
	g_sequence_insert_sorted(cursor->waiting, reader, reader_compare, NULL);
}

static struct reader *cursor_peek(const struct wset_heap_cursor *cursor)
{
	GSequenceIter *first = g_sequence_get_begin_iter(cursor->waiting);

	return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

static void cursor_switch(struct wset_heap_cursor *cursor)
{
	cursor->current = cursor_peek(cursor);
	if (cursor->current)
		g_sequence_remove(g_sequence_get_begin_iter(cursor->waiting));
	cursor->rival = cursor_peek(cursor);
}

struct wset_heap_cursor *wset_heap_cursor_new(const struct wset_heap_log *log)
{
	struct wset_heap_cursor *cursor = g_new0(struct wset_heap_cursor, 1);

	cursor->readers = g_new(struct reader, log->batches->len);
	cursor->waiting = g_sequence_new(NULL);
	for (guint i = 0; i < log->batches->len; i++) {
		struct reader *reader = &cursor->readers[i];

		*reader = reader_of(g_ptr_array_index(log->batches, i));
		reader->order = i;
		reader_advance(reader);
		cursor_queue(cursor, reader);
	}
	cursor_switch(cursor);
	return cursor;
}

bool wset_heap_cursor_next(struct wset_heap_cursor *cursor,
			   struct wset_heap_event *event)
{
	struct reader *reader = cursor->current;

	if (!reader)
		return false;
	*event = reader->event;
	if (!reader_advance(reader)) {
		cursor_switch(cursor);
	} else if (cursor->rival &&
		   reader_compare(reader, cursor->rival, NULL) > 0) {
		cursor_queue(cursor, reader);
		cursor_switch(cursor);
	}
	return true;
}

void wset_heap_cursor_free(struct wset_heap_cursor *cursor)
{
	if (!cursor)
		return;
	g_sequence_free(cursor->waiting);
	g_free(cursor->readers);
	g_free(cursor);
}
