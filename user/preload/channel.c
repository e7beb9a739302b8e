// SPDX-License-Identifier: GPL-2.0
#include "preload/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "channel/caller.h"
#include "lib/util.h"
#include "preload/inside.h"
#include "preload/sandbox.h"

/* How long a recorder that is alive may keep the program waiting. */
#define PATIENCE_NS (30 * NSEC_PER_SEC)
#define KNOCK_NS (20 * NSEC_PER_MSEC)
#define WAKE_AT_SLOTS (RING_SLOTS / 4)

/* Copied, since a program may overwrite its environment. */
static union channel_key recorder;

bool channel_find_recorder(void)
{
	if (!channel_read_key(&recorder, getenv(CHANNEL_VARIABLE),
			      CHANNEL_RINGS))
		return false;
	sandbox_inherit(recorder.filters);
	return true;
}

/*
 * With no @ring_fd, it only wakes the recorder; with a negative one, that learns
 * that there is no ring. Returns 0 or an errno.
 */
static int call_recorder(const int *ring_fd)
{
	long fd = -EPERM;

	if (sandbox_begin_calls())
		fd = ring_fd ?
			     channel_call(&recorder, CHANNEL_RINGS, *ring_fd) :
			     channel_connect(recorder.socket, true);
	if (fd >= 0)
		raw_syscall(__NR_close, fd, 0, 0, 0);
	sandbox_end_calls();
	return fd < 0 ? (int)-fd : 0;
}

static bool hand_over(int ring_fd)
{
	uint64_t since_ns = now_ns();
	int err = call_recorder(&ring_fd);

	while ((err == EAGAIN || err == ETOOMANYREFS) &&
	       now_ns() - since_ns < PATIENCE_NS) {
		nap();
		err = call_recorder(&ring_fd);
	}
	return !err;
}

/* Sealed, so that the recorder can map it without fear of SIGBUS. */
static struct ring *map_ring(int fd)
{
	struct rlimit limit = { 0 };

	/* Growing a file past this limit would raise a signal. */
	if (own_syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, (long)&limit) ||
	    limit.rlim_cur < sizeof(struct ring) ||
	    own_syscall(SYS_ftruncate, fd, sizeof(struct ring)) ||
	    own_syscall(SYS_fcntl, fd, F_ADD_SEALS, F_SEAL_SHRINK))
		return NULL;
	return area_map(sizeof(struct ring), fd);
}

bool channel_open(struct channel *channel, uint64_t parent_id,
		  uint64_t start_ns)
{
	int fd = own_syscall(SYS_memfd_create, (long)"wset-stacks",
			     MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct ring *ring = map_ring(fd);
	bool heard;

	if (ring) {
		ring->version = RING_VERSION;
		ring->misplaced = !area_holds(ring);
		ring->made_ns = now_ns();
		ring->id =
			mix(mix(0, own_syscall(SYS_getpid, 0)), ring->made_ns) |
			1;
		ring->parent_id = parent_id;
		ring->start_ns = start_ns;
	}
	heard = hand_over(ring ? fd : -1);
	if (heard)
		channel->ring = ring;
	else if (ring)
		area_unmap(ring, sizeof(*ring));
	own_syscall(SYS_close, fd);
	return heard;
}

void channel_decline(void)
{
	hand_over(-1);
}

static bool is_unread(struct channel *channel, uint64_t tail)
{
	return channel->ring->closed || channel->abandoned == tail + 1;
}

bool channel_admits(struct channel *channel)
{
	if (!is_unread(channel, channel->ring->tail))
		return true;
	channel->ring->lost++;
	return false;
}

/* Returns whether the recorder has moved on from @tail. */
static bool await_recorder(struct channel *channel, uint64_t tail)
{
	uint64_t since_ns = now_ns(), knock_ns = since_ns;

	while (channel->ring->tail == tail && !is_unread(channel, tail)) {
		uint64_t now = now_ns();

		if (now >= knock_ns) {
			knock_ns = now + KNOCK_NS;
			if (call_recorder(NULL) == ECONNREFUSED ||
			    now - since_ns > PATIENCE_NS)
				channel->abandoned = tail + 1;
		}
		nap();
	}
	return channel->ring->tail != tail;
}

struct ticket channel_reserve(struct channel *channel, unsigned int count)
{
	struct ring *ring = channel->ring;
	unsigned int slots = ring_slots_for(count);
	uint64_t head, tail;

	for (;;) {
		tail = ring->tail;
		head = ring->head;
		if (head + slots - tail <= RING_SLOTS) {
			if (atomic_compare_exchange_weak(&ring->head, &head,
							 head + slots))
				break;
		} else if (!await_recorder(channel, tail)) {
			return (struct ticket){ 0 };
		}
	}
	/* Just as this ring passes a mark, and only if the recorder is behind. */
	if ((head + slots) % WAKE_AT_SLOTS < slots &&
	    head - tail >= WAKE_AT_SLOTS / 2)
		call_recorder(NULL);
	return (struct ticket){ ring, head };
}

/* In two parts, so that a path need not be copied to the program's stack. */
struct record {
	const uint64_t *words;
	unsigned int count;
	const char *text;
	size_t length;
	unsigned int total; /* words, with those of the text and its NUL */
};

static inline uint64_t word_of(const struct record *record, unsigned int index)
{
	size_t at = (index - record->count) * sizeof(uint64_t);
	uint64_t word = 0;

	if (index < record->count)
		return record->words[index];
	if (at < record->length)
		memcpy(&word, record->text + at,
		       record->length - at < sizeof(word) ?
			       record->length - at :
			       sizeof(word));
	return word;
}

/* Backwards, so that a record is whole by the time that its first slot shows. */
static inline void fill(struct ticket ticket, enum ring_kind kind,
			const struct record *record)
{
	for (unsigned int i = ring_slots_for(record->total); i--;) {
		uint64_t position = ticket.position + i;
		struct ring_slot *slot =
			&ticket.ring->slots[position % RING_SLOTS];

		slot->kind = i ? RING_SKIP : kind;
		slot->count = i ? 0 : record->total;
		for (unsigned int j = 0; j < RING_SLOT_WORDS; j++)
			slot->words[j] =
				word_of(record, i * RING_SLOT_WORDS + j);
		atomic_store_explicit(&slot->filled, position + 1,
				      memory_order_release);
	}
}

void channel_fill(struct ticket ticket, enum ring_kind kind,
		  const uint64_t *words, unsigned int count)
{
	fill(ticket, kind, &(struct record){ words, count, .total = count });
}

bool channel_send(struct channel *channel, enum ring_kind kind,
		  const uint64_t *words, unsigned int count)
{
	struct ticket ticket = channel_reserve(channel, count);

	if (ticket.ring)
		channel_fill(ticket, kind, words, count);
	return ticket.ring;
}

bool channel_send_text(struct channel *channel, enum ring_kind kind,
		       const uint64_t *head, unsigned int count,
		       const char *text)
{
	size_t length = strnlen(text, RING_PATH_SIZE - 1);
	const struct record record = { head, count, text, length,
				       count + length / sizeof(*head) + 1 };
	struct ticket ticket = channel_reserve(channel, record.total);

	if (ticket.ring)
		fill(ticket, kind, &record);
	return ticket.ring;
}
