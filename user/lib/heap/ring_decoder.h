/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the records of one process's ring into stacks and events. */
#ifndef WSET_LIB_HEAP_RING_DECODER_H
#define WSET_LIB_HEAP_RING_DECODER_H

#include "lib/heap/heap.h"
#include "lib/heap/ring_reader.h"
#include "lib/symbols/symbolizer.h"

struct wset_ring_decoder {
	struct wset_heap_writer *writer;
	struct wset_symbolizer *symbolizer;
	pid_t pid;
	uint64_t time_ns; /* of the last event */
	uint64_t lead_ns; /* of its clock over ours, modulo 2^64 */
	uint64_t unusable; /* events */
	GArray *objects;
	GHashTable *stacks; /* from a key to its id plus 1 */
};

/* Writes the process's @first event, an EXEC or a FORK. */
void wset_ring_decoder_init(struct wset_ring_decoder *decoder,
			    struct wset_heap_writer *writer,
			    struct wset_symbolizer *symbolizer,
			    const struct wset_heap_event *first);
void wset_ring_decoder_release(struct wset_ring_decoder *decoder);

/* Its context is the decoder. */
wset_ring_take_fn wset_ring_decode;

#endif /* WSET_LIB_HEAP_RING_DECODER_H */
