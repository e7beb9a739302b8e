// SPDX-License-Identifier: GPL-2.0
/* The recorder's side of a ring, when the program's side has gone wrong. */
#include <glib.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "common/harness.h"
#include "lib/heap/ring_reader.h"
#include "lib/util.h"

#define MINUTE_NS (60 * NSEC_PER_SEC)

FIXTURE(ring)
{
	struct wset_ring_reader reader;
	uint64_t sum; /* of the first words that were read */
};

FIXTURE_SETUP(ring)
{
	int fd = memfd_create("ring", MFD_ALLOW_SEALING);
	const uint32_t version = RING_VERSION;

	ASSERT_EQ(0, ftruncate(fd, sizeof(struct ring)));
	ASSERT_LT(0, write(fd, &version, sizeof(version)));
	/* Unsealed, it could shrink under the reader. */
	ASSERT_FALSE(wset_ring_open(&self->reader, fd));
	ASSERT_EQ(0, fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK));
	ASSERT_TRUE(wset_ring_open(&self->reader, fd));
	close(fd);
}

FIXTURE_TEARDOWN(ring)
{
	wset_ring_close(&self->reader);
}

static void put(struct ring *ring, uint16_t count, uint64_t word)
{
	uint64_t position = ring->head++;
	struct ring_slot *slot = &ring->slots[position % RING_SLOTS];

	slot->kind = RING_FREE;
	slot->count = count;
	slot->words[0] = word;
	slot->filled = position + 1;
}

static void add_up(enum ring_kind kind G_GNUC_UNUSED, const uint64_t *words,
		   unsigned int count G_GNUC_UNUSED, void *sum)
{
	*(uint64_t *)sum += words[0];
}

static uint64_t drain(FIXTURE_DATA(ring) * self, uint64_t now_ns, bool last)
{
	wset_ring_drain(&self->reader, now_ns, last, add_up, &self->sum);
	return self->sum;
}

TEST_F(ring, an_unfilled_slot_is_awaited_and_at_last_counted)
{
	put(self->reader.ring, 2, 1);
	self->reader.ring->head++;
	put(self->reader.ring, 2, 10);
	EXPECT_EQ(1U, drain(self, 1, false));
	EXPECT_EQ(1U, drain(self, MINUTE_NS, false));
	EXPECT_EQ(11U, drain(self, MINUTE_NS, true));
	EXPECT_EQ(1U, self->reader.skipped);
}

TEST_F(ring, an_unfilled_slot_does_not_block_the_ring_for_ever)
{
	self->reader.ring->head++;
	for (unsigned int i = 1; i < RING_SLOTS; i++)
		put(self->reader.ring, 2, 1);
	EXPECT_EQ(0U, drain(self, 1, false));
	EXPECT_EQ(RING_SLOTS - 1, drain(self, MINUTE_NS, false));
	EXPECT_EQ(RING_SLOTS, self->reader.ring->tail);
	EXPECT_EQ(1U, self->reader.skipped);
}

TEST_F(ring, wild_counts_and_heads_cost_one_lap)
{
	put(self->reader.ring, UINT16_MAX, 1);
	put(self->reader.ring, 2, 10);
	self->reader.ring->head = UINT64_MAX;
	EXPECT_EQ(10U, drain(self, 1, true));
	EXPECT_EQ(RING_SLOTS - 1, self->reader.skipped);
}

TEST_HARNESS_MAIN
