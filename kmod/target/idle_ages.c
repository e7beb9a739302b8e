// SPDX-License-Identifier: GPL-2.0
/*
 * A target's resident pages by how long they have been idle, counted on request.
 *
 * Only of a page that the last tick visited is it known that nothing has touched it
 * since it was dated. So this counts that tick's sample, and scales it up.
 */
#include "target/aging.h"
#include "target/idle_ages.h"
#include "target/member.h"
#include "target/shares.h"

/* A count reads every node, so a timed target gives it one part in this many. */
#define COUNT_SHARE 200

/*
 * Without the source's lock: that only adds nodes, which have nothing resident until
 * their target collects them. Returns the time that others had meanwhile.
 */
static u64 count_space(struct wset_space *space, unsigned int shift,
		       struct wset_idle_counts *counts)
{
	struct wset_slice slice = {};
	struct wset_plane pages;
	unsigned int nodes = 0;
	struct wset_node *node;
	unsigned long index;

	xa_for_each(&space->subscriber.nodes, index, node) {
		wset_sample_mask(space->levels.seed, index, shift, &pages);
		wset_plane_and(&pages, &node->resident);
		wset_shares_sample(node, &pages);
		wset_shares_remove(node, &pages);
		wset_generations_count(&node->generations, &pages, counts->now,
				       node->lacks_shares ? &counts->doubtful :
							    &counts->sampled);
		if (++nodes % WSET_NODES_PER_RESCHED == 0)
			wset_cond_resched(&slice);
	}
	return slice.waited_ns;
}

/* For age number @i. Its value is what the spans are sure of. */
static struct wset_figure make_figure(const struct wset_target *target,
				      const struct wset_idle_counts *counts,
				      unsigned int i)
{
	const struct wset_windows *windows = &target->row.windows;
	u32 missed =
		max(target->aging.hidden,
		    windows->missed_ns ? wset_stamp(windows->missed_ns) : 0);
	const struct wset_sample *last = wset_windows_last(windows, 0);
	unsigned int shift = windows->open[0].shift;
	u64 perhaps = counts->sampled.perhaps[i] + counts->doubtful.perhaps[i];
	struct wset_figure figure =
		wset_figure_scaled(counts->sampled.surely[i], shift);

	figure.value += counts->whole.surely[i] +
			(counts->doubtful.surely[i] << shift);
	figure.low += counts->whole.surely[i];
	figure.high = wset_figure_scaled(perhaps, shift).high +
		      counts->whole.perhaps[i];
	/* Until then, any page may have been touched unseen. */
	if (!wset_stamp_has_age(missed, counts->now, wset_idle_seconds[i]))
		figure.low = 0;
	if (wset_sample_may_lack_resident(last))
		figure.high = WSET_FIGURE_UNBOUNDED;
	figure.kind = figure.low == figure.high ? WSET_KIND_EXACT :
						  WSET_KIND_ESTIMATE;
	return figure;
}

/* Brings target->idle up to its last tick, unless that would cost too much. */
int wset_idle_ages_update(struct wset_target *target)
{
	const struct wset_windows *windows = &target->row.windows;
	u64 start_ns = ktime_get_ns(), time_ns = wset_aging_visit_ns(target);
	struct wset_idle_counts counts = { .now = wset_stamp(time_ns) };
	struct wset_member *member;
	u64 spent_ns;
	unsigned int i;

	lockdep_assert_held(&target->lock);

	if (!windows->snapshots)
		return -EINVAL;
	if (target->row.end_ns)
		return -ESRCH;
	if (!windows->is_read)
		return -ENODATA;
	if (target->idle.time_ns == time_ns ||
	    (target->config.period_ns && start_ns < target->idle_due_ns))
		return 0;
	wset_aging_note_visit(target);
	wset_for_each_counting(member, target) {
		start_ns += count_space(member->space, windows->open[0].shift,
					&counts);
		cond_resched();
	}
	wset_shared_set_count_idle(&target->shared, &counts);
	target->idle.time_ns = time_ns;
	for (i = 0; i < WSET_IDLE_AGES; i++)
		target->idle.pages[i] = make_figure(target, &counts, i);
	spent_ns = ktime_get_ns() - start_ns;
	target->idle_due_ns = start_ns + COUNT_SHARE * spent_ns;
	target->row.cost.scan_ns += spent_ns;
	return 0;
}
