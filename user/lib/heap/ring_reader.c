// SPDX-License-Identifier: GPL-2.0
#include "lib/heap/ring_reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/util.h"

/* A signal handler that jumps out of the library leaves a slot unfilled. */
#define STALL_NS (5 * NSEC_PER_SEC)
/* Every writer reads the tail, so it should seldom change. */
#define PUBLISH_SLOTS 4096

bool wset_ring_open(struct wset_ring_reader *reader, int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct stat file;
	struct ring *ring;

	if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &file) ||
	    file.st_size != sizeof(*ring))
		return false;
	ring = mmap(NULL, sizeof(*ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    0);
	if (ring == MAP_FAILED)
		return false;
	*reader = (struct wset_ring_reader){ .ring = ring };
	if (ring->version == RING_VERSION)
		return true;
	wset_ring_close(reader);
	return false;
}

void wset_ring_close(struct wset_ring_reader *reader)
{
	reader->ring->closed = true;
	munmap(reader->ring, sizeof(*reader->ring));
	reader->ring = NULL;
}

static struct ring_slot *slot_at(const struct wset_ring_reader *reader,
				 uint64_t position)
{
	return &reader->ring->slots[position % RING_SLOTS];
}

static bool is_filled(const struct wset_ring_reader *reader)
{
	return atomic_load_explicit(&slot_at(reader, reader->tail)->filled,
				    memory_order_acquire) ==
	       (uint32_t)(reader->tail + 1);
}

/* Only once it has stood in the way of other writers for long. */
static bool should_skip(struct wset_ring_reader *reader, uint64_t head,
			uint64_t now_ns)
{
	if (!reader->stalled_ns)
		reader->stalled_ns = now_ns;
	return now_ns - reader->stalled_ns > STALL_NS &&
	       head - reader->tail > RING_SLOTS / 2;
}

static void take_record(struct wset_ring_reader *reader, uint64_t head,
			wset_ring_take_fn *take, void *context)
{
	const volatile struct ring_slot *first = slot_at(reader, reader->tail);
	unsigned int count = first->count, slots = ring_slots_for(count);
	uint64_t words[RING_MAX_WORDS + RING_SLOT_WORDS];

	if (count > RING_MAX_WORDS || slots > head - reader->tail) {
		reader->skipped++;
		reader->tail++;
		return;
	}
	for (unsigned int i = 0; i < slots; i++)
		memcpy(words + i * RING_SLOT_WORDS,
		       slot_at(reader, reader->tail + i)->words,
		       sizeof(first->words));
	take(first->kind, words, count, context);
	reader->tail += slots;
}

void wset_ring_drain(struct wset_ring_reader *reader, uint64_t now_ns,
		     bool last, wset_ring_take_fn *take, void *context)
{
	uint64_t head = reader->ring->head, published = reader->tail;

	if (head - reader->tail > RING_SLOTS)
		head = reader->tail + RING_SLOTS;
	while (reader->tail != head) {
		if (is_filled(reader)) {
			take_record(reader, head, take, context);
			reader->stalled_ns = 0;
		} else if (last || should_skip(reader, head, now_ns)) {
			reader->skipped++;
			reader->tail++;
		} else {
			break;
		}
		if (reader->tail - published >= PUBLISH_SLOTS) {
			published = reader->tail;
			reader->ring->tail = published;
		}
	}
	if (reader->tail != published)
		reader->ring->tail = reader->tail;
}
