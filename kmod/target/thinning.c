// SPDX-License-Identifier: GPL-2.0
/*
 * What a target does at a memory limit: it watches one table in two, then in four.
 *
 * Those are the tables that have a page in the sample at a shift above 9. So all
 * its levels are sampled at that shift or more, and no other table needs a node.
 */
#include <linux/mm.h>
#include <linux/sizes.h>

#include "mm/publish.h"
#include "target/collect.h"
#include "target/thinning.h"

#define MOST_THINNING (WSET_SHIFT_MAX - WSET_NODE_SHIFT)
/* A sample of fewer nodes than this would save little, and tell nothing. */
#define LEAST_BYTES SZ_64K
#define TABLE_BYTES (sizeof(struct wset_node) + sizeof(struct wset_table))
#define SHARED_BYTES (2 * sizeof(struct wset_extent))

/* The memory for nodes that a thinner sample would halve. */
struct demand {
	u64 held;
	u64 whole; /* with no thinning, going by the kernel's counts */
};

static struct demand find_demand(struct wset_target *target)
{
	size_t each = TABLE_BYTES +
		      (target->observer.shares_pages ? SHARED_BYTES : 0);
	struct demand demand = { .held = target->shared.pool.bytes };
	struct wset_member *member;

	wset_for_each_member(member, target, WSET_RUNNING) {
		struct mm_struct *mm;

		if (!member->space)
			continue;
		mm = member->space->subscriber.source->mm;
		demand.held += READ_ONCE(member->space->subscriber.pool.bytes);
		demand.whole += each * max(mm_pgtables_bytes(mm) / PAGE_SIZE,
					   get_mm_rss(mm) / WSET_NODE_PAGES);
	}
	return demand;
}

static unsigned int thinning_of(const struct wset_target *target)
{
	unsigned int shift = target->observer.least_shift;

	return shift ? shift - WSET_NODE_SHIFT : 0;
}

/* The least thinning at which @bytes leave an eighth of the @room. */
static unsigned int thinning_for(u64 bytes, u64 room)
{
	unsigned int thinning = 0;

	while (bytes >> thinning > max_t(u64, room - room / 8, 2 * LEAST_BYTES))
		thinning++;
	return thinning;
}

/* Keeps the open windows from counting more than is watched. */
void wset_thinning_mark(struct wset_target *target)
{
	unsigned int shift = target->observer.least_shift;
	struct wset_member *member;

	if (!shift && !target->row.windows.thinning)
		return;
	wset_windows_thin(&target->row.windows, shift);
	wset_for_each_member(member, target, WSET_RUNNING)
		if (member->listed)
			wset_windows_thin(&member->row.windows, shift);
}

/* Leaves a counting @member with just the nodes that its target wants. */
void wset_thinning_apply(struct wset_member *member)
{
	struct wset_source *source = member->space->subscriber.source;
	unsigned int shift = member->target->observer.least_shift;
	struct wset_cost cost = {};

	if (member->space->least_shift == shift)
		return;
	member->space->least_shift = shift;
	mutex_lock(&source->lock);
	wset_collect(member->space, &cost);
	wset_collect_thin(member->space);
	/* Its next scan frees the tables too, or makes those that are missing. */
	source->must_recount = true;
	wset_publish_resident(&member->space->subscriber);
	source->last.clear = false;
	mutex_unlock(&source->lock);
	wset_cost_add(&member->row.cost, &cost);
	wset_cost_add(&member->target->row.cost, &cost);
}

static void set_thinning(struct wset_target *target, unsigned int thinning)
{
	struct wset_member *member;

	thinning = min_t(unsigned int, thinning, MOST_THINNING);
	if (thinning == thinning_of(target) || !target->row.windows.snapshots)
		return;
	WRITE_ONCE(target->observer.least_shift,
		   thinning ? WSET_NODE_SHIFT + thinning : 0);
	target->most_node_bytes = 0;
	wset_thinning_mark(target);
	wset_for_each_member(member, target, WSET_RUNNING) {
		if (member->listed && member->state == WSET_MEMBER_COUNTING)
			wset_thinning_apply(member);
		/* Its baseline may see either shift, so it fits no later one. */
		else if (member->space)
			member->space->least_shift = UINT_MAX;
	}
}

/* Before the baselines, which need a record of each table that is watched. */
void wset_thinning_start(struct wset_target *target)
{
	set_thinning(target,
		     thinning_for(find_demand(target).whole,
				  wset_quota_room(&target->observer.account)));
}

/* Before a tick. It acts ahead of a refusal, which would leave windows unbounded. */
void wset_thinning_adjust(struct wset_target *target)
{
	struct wset_account *account = &target->observer.account;
	u64 bytes = atomic_long_read(&account->bytes[WSET_USE_NODES]);
	unsigned int thinning = thinning_of(target);
	bool refused = READ_ONCE(account->refused);
	bool grows = bytes > target->most_node_bytes;
	struct demand demand;
	u64 room;

	lockdep_assert_held(&target->lock);
	if (!refused && !grows && !thinning) {
		wset_thinning_mark(target);
		return;
	}
	WRITE_ONCE(account->refused, false);
	target->most_node_bytes = max(target->most_node_bytes, bytes);
	room = wset_quota_room(account);
	/* Others may fill the module, but that is no reason for it to shrink. */
	if (refused ? bytes > room / 2 : grows && bytes > room - room / 8) {
		demand = find_demand(target);
		thinning += demand.held >= max_t(u64, LEAST_BYTES, bytes / 8);
		if (refused)
			thinning =
				max(thinning, thinning_for(demand.whole, room));
	} else if (thinning && !refused && bytes < room / 3) {
		thinning--;
	}
	set_thinning(target, thinning);
	wset_thinning_mark(target);
}
