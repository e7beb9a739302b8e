// SPDX-License-Identifier: GPL-2.0
/* Between ticks: who has come and gone, and whether the target is over. */

#include "target/aging.h"
#include "target/files.h"
#include "target/member.h"
#include "target/membership.h"
#include "target/splits.h"
#include "target/update.h"
#include "work.h"

/* Closes what the members do not: after theirs, and before the target's windows. */
void wset_update_close(struct wset_target *target, u64 tick, unsigned int shift)
{
	wset_shared_set_close(&target->shared, tick);
	wset_files_close(target, tick, shift);
	wset_splits_close(target, tick);
}

/* Writes the samples of the ticks that a parked target slept through. */
static void catch_up(struct wset_target *target)
{
	struct wset_windows *windows = &target->row.windows;
	u64 tick = wset_clock_idle_tick(&target->clock);
	struct wset_member *member;

	if (tick <= windows->tick)
		return;
	wset_budget_rest(&target->budget, tick - windows->tick);
	wset_for_each_member(member, target, WSET_RUNNING)
		if (member->listed)
			wset_windows_idle(&member->row.windows,
					  wset_member_levels(member), tick,
					  target->clock.origin_ns);
	wset_update_close(target, tick, 0);
	wset_windows_idle(windows, NULL, tick, target->clock.origin_ns);
	wset_aging_note_visit(target);
}

void wset_update_wake(struct wset_target *target)
{
	wset_clock_wake(&target->clock);
	catch_up(target);
}

/* Returns the flags that a missing process has just given the open windows. */
unsigned int wset_update_flag_lost(struct wset_target *target)
{
	unsigned int flags = atomic_read(&target->lost);

	wset_windows_flag(&target->row.windows, flags, flags);
	if (flags)
		wset_ext_flag(&target->ext, WSET_CACHE_LOST);
	return flags;
}

/* Returns when the member ended, or 0. One that has no row then goes. */
static u64 update_member(struct wset_member *member, bool ending)
{
	u64 end_ns;

	wset_update_wake(member->target);
	wset_member_update(member, ending);
	end_ns = member->row.end_ns;
	if (end_ns && !member->listed)
		wset_member_free(member);
	cond_resched();
	return end_ns;
}

/* Takes in the processes that were moved into the cgroup, and ends those out. */
static void follow_moves(struct wset_target *target)
{
	struct wset_member *member;

	if (!atomic_read(&target->moved))
		return;
	if (atomic_fetch_andnot(WSET_MOVED_IN, &target->moved) & WSET_MOVED_IN)
		wset_membership_gather(target);
	atomic_fetch_andnot(WSET_MOVED_OUT, &target->moved);
	wset_for_each_member(member, target, WSET_RUNNING)
		if (wset_membership_has_left(member))
			update_member(member, true);
}

static void end_if_over(struct wset_target *target, u64 end_ns)
{
	struct wset_member *member;

	wset_for_each_member(member, target, WSET_EXITED) {
		if (target->exited_members <= READ_ONCE(wset_max_exited))
			break;
		wset_member_free(member);
	}
	if (!wset_membership_close(target, true))
		return;
	wset_clock_leave(&target->clock);
	wset_update_flag_lost(target);
	if (!end_ns || target->cgroup)
		end_ns = ktime_get_ns();
	wset_files_finish(target);
	wset_windows_finish(&target->row.windows, end_ns);
	wset_shared_set_destroy(&target->shared);
	WRITE_ONCE(target->row.end_ns, end_ns);
	queue_work(wset_workqueue, target->exited);
}

/* Sees to the members' news. With @poll, it also looks at those that have none. */
void wset_update(struct wset_target *target, bool poll)
{
	xa_mark_t mark = poll ? WSET_RUNNING : WSET_CHANGED;
	struct wset_member *member;
	u64 end_ns = 0;

	lockdep_assert_held(&target->lock);

	if (!target->started || target->row.end_ns)
		return;
	catch_up(target);
	follow_moves(target);
	if (atomic_read(&target->lost))
		wset_update_wake(target);
	wset_for_each_member(member, target, mark) {
		if (member->row.end_ns)
			xa_clear_mark(&target->members, member->number,
				      WSET_CHANGED);
		else if (wset_member_has_changed(member))
			end_ns = max(end_ns, update_member(member, false));
	}
	end_if_over(target, end_ns);
}

/* Ends it as though all its processes had exited. */
void wset_update_end(struct wset_target *target)
{
	struct wset_member *member;

	lockdep_assert_held(&target->lock);

	if (target->row.end_ns)
		return;
	wset_membership_close(target, false);
	wset_for_each_member(member, target, WSET_RUNNING)
		update_member(member, true);
	end_if_over(target, 0);
}
