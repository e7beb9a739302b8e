// SPDX-License-Identifier: GPL-2.0
/* What readers get of a target: up to date, and with no lock left in their hands. */

#include "target/idle_ages.h"
#include "target/member.h"
#include "target/snapshot.h"
#include "target/target.h"
#include "target/update.h"

/* The first member with a row, among the numbers @first to @last. */
static struct wset_member *find_member(struct wset_target *target, u64 first,
				       u64 last)
{
	struct wset_member *member;
	unsigned long number;

	last = min(last, wset_target_processes(target));
	xa_for_each_range(&target->members, number, member, first, last)
		if (member->listed)
			return member;
	return NULL;
}

/* On success the target is locked. */
static struct wset_row *lock_row(struct wset_target *target, u64 first,
				 u64 last, bool poll)
{
	struct wset_member *member = NULL;

	if (mutex_lock_killable(&target->lock))
		return ERR_PTR(-EINTR);
	wset_update(target, poll);
	if (!first)
		return &target->row;
	if (wset_target_is_group(target))
		member = find_member(target, first, last);
	if (member)
		return &member->row;
	mutex_unlock(&target->lock);
	return ERR_PTR(-ENOENT);
}

static void describe_target(struct wset_target *target,
			    struct wset_summary *summary)
{
	struct wset_member *member;
	unsigned int use;

	memcpy(summary->comm, target->comm, TASK_COMM_LEN);
	wset_for_each_member(member, target, WSET_RUNNING) {
		wset_member_refresh(member);
		if (wset_member_is_root(member))
			wset_process_comm(&member->process, summary->comm);
	}
	summary->pid = wset_target_pid(target);
	summary->cgroup = target->path;
	summary->is_group = wset_target_is_group(target);
	summary->processes = READ_ONCE(target->processes);
	summary->running = READ_ONCE(target->running);
	summary->ranges_lost = READ_ONCE(target->stream.lost);
	for (use = 0; use < WSET_USES; use++)
		summary->bytes[use] =
			atomic_long_read(&target->observer.account.bytes[use]);
}

static void describe_member(struct wset_member *member,
			    struct wset_summary *summary)
{
	wset_member_refresh(member);
	wset_process_comm(&member->process, summary->comm);
	summary->member = member->number;
	summary->pid = pid_vnr(member->process.pid);
	if (!wset_member_is_root(member))
		summary->config.options &= ~WSET_OPT_FROM_EXEC;
}

/* Of the first member from @member to @last. */
int wset_snapshot_summary(struct wset_target *target, u64 member, u64 last,
			  struct wset_summary *summary)
{
	/* Looking at every member is left to the first of a list of them. */
	struct wset_row *row = lock_row(target, member, last, member <= 1);

	if (IS_ERR(row))
		return PTR_ERR(row);
	*summary = (struct wset_summary){
		.id = target->id,
		.state = row->end_ns ? WSET_STATE_EXITED : WSET_STATE_RUNNING,
		.config = target->config,
		.shift = target->budget.shift,
		.start_ns = row->windows.lifetime.start_ns,
		.end_ns = row->end_ns ?: ktime_get_ns(),
		.ticks = row->windows.tick,
		.missed_ticks = row->missed_ticks,
		.execs = row->execs,
		.zero_pages = row->zero_pages,
		.cost = row->cost,
	};
	if (member)
		describe_member(container_of(row, struct wset_member, row),
				summary);
	else
		describe_target(target, summary);
	summary->usage = row->usage;
	if (!member)
		summary->usage.unseen |= atomic_read(&target->unseen);
	if (!READ_ONCE(target->owner))
		summary->config.options &= ~WSET_OPT_OWNED;
	mutex_unlock(&target->lock);
	return 0;
}

static void view_ext(const struct wset_target *target,
		     struct wset_level_view *view)
{
	const struct wset_series *series =
		&target->row.windows.series[view->level];

	view->has_cache = target->sees_cache;
	view->peak_cache = target->ext.peak_cache[view->level];
	view->peak_sum = target->ext.peak_sum[view->level];
	if (view->level == WSET_LEVEL_TOTAL)
		view->ext = &target->ext.total;
	else if (view->sample)
		view->ext = wset_series_ext_at(series, series->taken - 1);
}

static struct wset_level_view view_level(const struct wset_target *target,
					 const struct wset_row *row,
					 unsigned int level)
{
	const struct wset_series *series = &row->windows.series[level];
	const struct wset_sample *last =
		wset_windows_last(&row->windows, level);
	bool total = level == WSET_LEVEL_TOTAL;
	struct wset_level_view view = {
		.level = level,
		.is_group = row == &target->row && wset_target_is_group(target),
		.length_ns = wset_windows_length(&row->windows, level),
		.taken = series->taken,
		.dropped = series->dropped,
		.peak_live =
			total ? max(series->peak_live, wset_sample_live(last)) :
				series->peak_live,
		.sample = last,
		.peak_pages = total ? last : &series->peak_pages,
		.peak_lines = total ? last : &series->peak_lines,
	};

	if (row->windows.ext)
		view_ext(target, &view);
	return view;
}

/* From level *@next on, which is left at the one that ended the walk. */
int wset_snapshot_levels(struct wset_target *target, u64 member, u64 *next,
			 wset_view_fn *show, void *context)
{
	struct wset_row *row = lock_row(target, member, member, false);
	int err = 0;

	if (IS_ERR(row))
		return PTR_ERR(row);
	for (; !err && *next < WSET_LEVELS; *next += !err) {
		struct wset_level_view view = view_level(target, row, *next);

		err = show(context, &view);
	}
	mutex_unlock(&target->lock);
	return err;
}

/* Likewise for the samples before *@end, which is lowered to what there is. */
int wset_snapshot_samples(struct wset_target *target, u64 member,
			  unsigned int level, u64 *next, u64 *end,
			  wset_view_fn *show, void *context)
{
	struct wset_row *row = lock_row(target, member, member, false);
	struct wset_level_view view;
	int err = 0;

	if (IS_ERR(row))
		return PTR_ERR(row);
	view = view_level(target, row, level);
	*end = min(*end, view.taken);
	for (*next = max(*next, view.dropped); !err && *next < *end;
	     *next += !err) {
		const struct wset_series *series = &row->windows.series[level];

		view.index = *next;
		view.sample = wset_series_at(series, *next);
		if (series->extended)
			view.ext = wset_series_ext_at(series, *next);
		err = show(context, &view);
	}
	mutex_unlock(&target->lock);
	return err;
}

/* Fails as WSET_CMD_GET_IDLE does. */
int wset_snapshot_idle(struct wset_target *target, struct wset_idle_ages *ages)
{
	struct wset_row *row = lock_row(target, 0, 0, false);
	int err;

	if (IS_ERR(row))
		return PTR_ERR(row);
	err = wset_idle_ages_update(target);
	*ages = target->idle;
	mutex_unlock(&target->lock);
	return err;
}
