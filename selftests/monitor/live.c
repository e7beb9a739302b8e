// SPDX-License-Identifier: GPL-2.0
/* What top and serve take for resident and cold, against the module. */
#include <sys/mman.h>

#include "common/common.h"
#include "kselftest_harness.h"
#include "lib/levels/live.h"

#define SIZE (8 * MIB)
#define HOT (2 * MIB)
/* What the test program has resident of its own, libraries included. */
#define OWN_BYTES (6 * MIB)

FIXTURE(live)
{
	struct puppet puppet;
	unsigned long memory;
};

FIXTURE_SETUP(live)
{
	stop_damon_stat();
	puppet_start(&self->puppet);
	self->memory = puppet_map(&self->puppet, SIZE, THP_OFF);
	puppet_write(&self->puppet, self->memory, SIZE, PAGE);
}

FIXTURE_TEARDOWN(live)
{
	undo_all();
}

static bool find_live(uint64_t id, struct wset_live *live)
{
	g_autoptr(GArray) lives = NULL;

	if (wset_live_fetch(client(), &lives))
		fatal("cannot list the targets");
	for (size_t i = 0; i < lives->len; i++) {
		*live = g_array_index(lives, struct wset_live, i);
		if (live->target.id == id)
			return true;
	}
	return false;
}

TEST_F(live, cold_is_what_is_resident_and_untouched_until_the_exit)
{
	uint64_t id = track_manual(self->puppet.pid), cold;
	struct wset_live live;

	ASSERT_TRUE(find_live(id, &live));
	EXPECT_FALSE(wset_live_cold(&live, 0, &cold));
	puppet_write(&self->puppet, self->memory, HOT, PAGE);
	tick(id);
	ASSERT_TRUE(find_live(id, &live));
	EXPECT_BETWEEN(SIZE, SIZE + OWN_BYTES, live.resident_bytes);
	ASSERT_TRUE(wset_live_cold(&live, 0, &cold));
	EXPECT_BETWEEN(SIZE - HOT, SIZE - HOT + OWN_BYTES, cold);
	EXPECT_EXACT(HOT / PAGE, OWN_PAGES, live.levels[0].last.live);

	puppet_exit(&self->puppet);
	await_exit(id);
	EXPECT_FALSE(find_live(id, &live));
}

TEST_F(live, memory_inherited_in_a_tree_is_resident_once)
{
	uint64_t id =
		track_manual(self->puppet.pid, .options = WSET_OPT_CHILDREN);
	struct wset_live live;

	puppet_hand_over(&self->puppet, HEIR_FORK);
	WAIT_UNTIL(target_of(id).running == 2);
	ASSERT_TRUE(find_live(id, &live));
	EXPECT_BETWEEN(SIZE, SIZE + OWN_BYTES, live.resident_bytes);
	puppet_hand_back(&self->puppet);
}

TEST_HARNESS_MAIN
