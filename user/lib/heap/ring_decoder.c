// SPDX-License-Identifier: GPL-2.0
#include "lib/heap/ring_decoder.h"

G_STATIC_ASSERT(RING_STACK_DEPTH <= WSET_STACK_DEPTH);

/* Finer times are noise, which would take most of the file. */
#define TIME_GRAIN_NS 1024ULL

struct loaded {
	uint64_t start, end, bias;
	struct wset_object *object;
};

void wset_ring_decoder_init(struct wset_ring_decoder *decoder,
			    struct wset_heap_writer *writer,
			    struct wset_symbolizer *symbolizer,
			    const struct wset_heap_event *first)
{
	*decoder = (struct wset_ring_decoder){
		.writer = writer,
		.symbolizer = symbolizer,
		.pid = first->pid,
		.time_ns = first->time_ns,
		.objects = g_array_new(FALSE, FALSE, sizeof(struct loaded)),
		.stacks = g_hash_table_new(NULL, NULL),
	};
	wset_heap_write_event(writer, first);
}

void wset_ring_decoder_release(struct wset_ring_decoder *decoder)
{
	g_array_unref(decoder->objects);
	g_hash_table_unref(decoder->stacks);
}

/* The index of the first object that ends above @address. */
static guint object_index(const GArray *objects, uint64_t address)
{
	guint low = 0, high = objects->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (g_array_index(objects, struct loaded, middle).end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Objects stay sorted, and a new one takes the place of any that it overlaps. */
static void take_object(struct wset_ring_decoder *decoder,
			const uint64_t *words, unsigned int count)
{
	struct loaded loaded = { words[0], words[1], words[2], NULL };
	const char *path = (const char *)(words + RING_OBJECT_HEAD);
	GArray *objects = decoder->objects;
	guint at = object_index(objects, loaded.start);

	if (count <= RING_OBJECT_HEAD || loaded.start >= loaded.end ||
	    !memchr(path, 0, (count - RING_OBJECT_HEAD) * sizeof(*words)))
		return;
	loaded.object =
		wset_symbolizer_object(decoder->symbolizer, decoder->pid, path);
	while (at < objects->len &&
	       g_array_index(objects, struct loaded, at).start < loaded.end)
		g_array_remove_index(objects, at);
	g_array_insert_val(objects, at, loaded);
}

static uint32_t place_of(const struct wset_ring_decoder *decoder,
			 uint64_t address)
{
	guint at = object_index(decoder->objects, address);

	if (at < decoder->objects->len) {
		const struct loaded *loaded =
			&g_array_index(decoder->objects, struct loaded, at);

		if (loaded->start <= address)
			return wset_symbolizer_place(decoder->symbolizer,
						     loaded->object,
						     address - loaded->bias);
	}
	return wset_symbolizer_place_at(decoder->symbolizer, decoder->pid, NULL,
					address);
}

static void take_stack(struct wset_ring_decoder *decoder, const uint64_t *words,
		       unsigned int count)
{
	gpointer key = GSIZE_TO_POINTER(words[0]);
	struct wset_stack stack;
	uint32_t id;

	if (count < RING_STACK_HEAD ||
	    count > RING_STACK_HEAD + RING_STACK_DEPTH ||
	    g_hash_table_contains(decoder->stacks, key))
		return;
	stack.depth = count - RING_STACK_HEAD;
	stack.cut = words[1];
	/* Outermost first, so that a caller and its callee get near numbers. */
	for (unsigned int i = stack.depth; i--;)
		stack.frames[i] =
			place_of(decoder, words[RING_STACK_HEAD + i] - 1);
	id = wset_heap_write_stack(decoder->writer, &stack);
	g_hash_table_insert(decoder->stacks, key, GUINT_TO_POINTER(id + 1));
}

static void take_event(struct wset_ring_decoder *decoder,
		       enum wset_heap_kind kind, const uint64_t *words)
{
	bool has_stack = kind == WSET_HEAP_ALLOC || kind == WSET_HEAP_MAP;
	/* Threads read the clock before they take their turn in the ring. */
	struct wset_heap_event event = {
		.time_ns = MAX((words[0] - decoder->lead_ns) &
				       ~(TIME_GRAIN_NS - 1),
			       decoder->time_ns),
		.address = words[1],
		.size = words[2],
		.stack = WSET_NO_STACK,
		.kind = kind,
		.pid = decoder->pid,
	};

	if (has_stack)
		event.stack += GPOINTER_TO_UINT(g_hash_table_lookup(
			decoder->stacks, GSIZE_TO_POINTER(words[3])));
	if ((has_stack && event.stack == WSET_NO_STACK) ||
	    event.size > UINT64_MAX - event.address) {
		decoder->unusable++;
		return;
	}
	decoder->time_ns = event.time_ns;
	wset_heap_write_event(decoder->writer, &event);
}

void wset_ring_decode(enum ring_kind kind, const uint64_t *words,
		      unsigned int count, void *context)
{
	static const enum wset_heap_kind kinds[] = {
		[RING_ALLOC] = WSET_HEAP_ALLOC,
		[RING_FREE] = WSET_HEAP_FREE,
		[RING_MAP] = WSET_HEAP_MAP,
		[RING_UNMAP] = WSET_HEAP_UNMAP,
	};

	if (kind == RING_STACK)
		take_stack(context, words, count);
	else if (kind == RING_OBJECT)
		take_object(context, words, count);
	else if (kind >= RING_ALLOC && kind <= RING_UNMAP)
		take_event(context, kinds[kind], words);
}
