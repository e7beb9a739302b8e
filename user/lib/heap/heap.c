// SPDX-License-Identifier: GPL-2.0
/*
 * A block of stacks is one export of the store. A block of events is batches,
 * each after its size, and its type tells their origin.
 */
#include "lib/heap/heap.h"

#include <errno.h>
#include <string.h>

#include "lib/recording/writer.h"

#define BATCH_BYTES (256U << 10)

struct wset_heap_writer {
	struct wset_writer *file;
	enum wset_block_type type;
	struct wset_stack_store *stacks;
	/* One process's: the recorder reads each one's events in long runs. */
	struct wset_heap_batch batch;
	pid_t pid;
	GByteArray *closed; /* batches, each after its size */
};

static int load_stacks(struct wset_heap *heap,
		       const struct wset_recording *recording)
{
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, WSET_BLOCK_STACKS, &count);
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = wset_stack_store_import(heap->stacks, blocks[i].at,
					      blocks[i].end - blocks[i].at);
	return err;
}

static int load_batches(struct wset_heap *heap, struct wset_cursor in)
{
	uint32_t stacks = wset_stack_store_count(heap->stacks);
	int err = 0;

	while (wset_cursor_more(&in) && !err) {
		size_t size = wset_get_count(&in);
		GBytes *batch =
			g_bytes_new_static(wset_get_bytes(&in, size), size);

		err = wset_heap_log_add(heap->log, batch, stacks);
		g_bytes_unref(batch);
	}
	return in.bad ? -EBADMSG : err;
}

static enum wset_block_type type_of(enum wset_heap_origin origin)
{
	return origin == WSET_HEAP_FAULTS ? WSET_BLOCK_FAULTS : WSET_BLOCK_HEAP;
}

static int load_events(struct wset_heap *heap,
		       const struct wset_recording *recording,
		       enum wset_heap_origin origin)
{
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, type_of(origin), &count);
	int err = 0;

	if (!count)
		return 0;
	if (heap->origin != WSET_HEAP_NONE)
		return -EBADMSG;
	heap->origin = origin;
	for (size_t i = 0; i < count && !err; i++)
		err = load_batches(heap, blocks[i]);
	return err;
}

int wset_heap_load(struct wset_heap *heap,
		   const struct wset_recording *recording)
{
	*heap = (struct wset_heap){
		.stacks = wset_stack_store_new(),
		.log = wset_heap_log_new(),
	};
	for (size_t i = 0; i < recording->gap_count; i++)
		if (!strcmp(recording->gaps[i].what, WSET_HEAP_GAP))
			heap->lost_events += recording->gaps[i].lost;
	if (load_stacks(heap, recording) ||
	    load_events(heap, recording, WSET_HEAP_ALLOCATIONS) ||
	    load_events(heap, recording, WSET_HEAP_FAULTS))
		return -EBADMSG;
	return 0;
}

void wset_heap_release(struct wset_heap *heap)
{
	wset_stack_store_free(heap->stacks);
	wset_heap_log_free(heap->log);
	*heap = (struct wset_heap){ 0 };
}

struct wset_heap_writer *wset_heap_writer_new(struct wset_writer *file,
					      enum wset_heap_origin origin)
{
	struct wset_heap_writer *writer = g_new0(struct wset_heap_writer, 1);

	writer->file = file;
	writer->type = type_of(origin);
	writer->stacks = wset_stack_store_new();
	writer->batch.bytes = g_byte_array_new();
	writer->closed = g_byte_array_new();
	/* An empty batch, so that the origin is known even with no events. */
	wset_put_number(writer->closed, 0);
	return writer;
}

void wset_heap_writer_free(struct wset_heap_writer *writer)
{
	if (!writer)
		return;
	wset_stack_store_free(writer->stacks);
	g_byte_array_unref(writer->batch.bytes);
	g_byte_array_unref(writer->closed);
	g_free(writer);
}

uint32_t wset_heap_write_stack(struct wset_heap_writer *writer,
			       const struct wset_stack *stack)
{
	return wset_stack_store_add(writer->stacks, stack);
}

static void close_batch(struct wset_heap_writer *writer)
{
	GByteArray *bytes = writer->batch.bytes;

	if (!bytes->len)
		return;
	wset_put_number(writer->closed, bytes->len);
	g_byte_array_append(writer->closed, bytes->data, bytes->len);
	g_byte_array_set_size(bytes, 0);
}

void wset_heap_write_event(struct wset_heap_writer *writer,
			   const struct wset_heap_event *event)
{
	if (event->pid != writer->pid ||
	    event->time_ns < writer->batch.last.time_ns)
		close_batch(writer);
	writer->pid = event->pid;
	wset_heap_batch_add(&writer->batch, event);
	if (writer->closed->len + writer->batch.bytes->len >= BATCH_BYTES)
		wset_heap_writer_flush(writer);
}

static void write_block(struct wset_heap_writer *writer,
			enum wset_block_type type, GByteArray *bytes)
{
	if (bytes->len)
		wset_writer_block(writer->file, type, bytes->data, bytes->len);
	g_byte_array_set_size(bytes, 0);
}

/* Stacks go first, so that no cut leaves an event without its own. */
void wset_heap_writer_flush(struct wset_heap_writer *writer)
{
	GByteArray *stacks = g_byte_array_new();

	while (wset_stack_store_export(writer->stacks, stacks))
		write_block(writer, WSET_BLOCK_STACKS, stacks);
	g_byte_array_unref(stacks);
	close_batch(writer);
	write_block(writer, writer->type, writer->closed);
}
