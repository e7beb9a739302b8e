// SPDX-License-Identifier: GPL-2.0
/*
 * The hints engine: its members and its ticks. A process joins by asking for a
 * shadow, before its first hint. That outlasts it, so its last hints count too.
 */
#include "channel/shared_shadow.h"
#include "lib/engine/pagemap.h"
#include "lib/engine/space.h"
#include "lib/procfs/procfs.h"

struct member {
	struct row *row;
	struct space *space; /* NULL after an exec of a program without hints */
	bool has_census;
	bool owes_shadow; /* it has called exec under Valgrind */
	bool is_unread; /* it has hints that could not be shared */
};

struct hints {
	struct tracked *tracked;
	GHashTable *members; /* those that run, by PID */
};

static void *open_hints(void)
{
	struct hints *hints = g_new0(struct hints, 1);

	hints->members = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return hints;
}

static void close_hints(void *self)
{
	struct hints *hints = self;

	g_hash_table_unref(hints->members);
	g_free(hints);
}

static int start(void *self, struct tracked *tracked)
{
	struct wset_target *info = &tracked->row.info;
	struct hints *hints = self;

	hints->tracked = tracked;
	info->producer = info->options & WSET_OPT_HINTED_ONLY ?
				 WSET_PRODUCER_VALGRIND :
				 WSET_PRODUCER_RUNTIME;
	if (info->period_ns != WSET_PERIOD_MANUAL)
		tracked->due_ns = info->start_ns + info->period_ns;
	return 0;
}

/* Returns whether the process runs. */
static bool refresh(struct hints *hints, struct member *member)
{
	struct wset_target *group = &hints->tracked->row.info;
	pid_t pid = member->row->info.pid;
	struct process_state state;

	if (!procfs_state(pid, &state))
		return false;
	wset_tracked_name(hints->tracked, member->row, state.comm);
	if (group->producer == WSET_PRODUCER_RUNTIME && !group->unseen &&
	    procfs_number(pid, "io", "rchar:") >= SHARING_NOTABLE_READS)
		group->unseen |= WSET_UNSEEN_READS;
	return true;
}

static void end_space(struct hints *hints, struct member *member)
{
	if (wset_shadow_has_mark(member->space->shadow, SHARING_MARK_READS))
		hints->tracked->row.info.unseen |= WSET_UNSEEN_READS;
	member->owes_shadow =
		wset_shadow_has_mark(member->space->shadow, SHARING_MARK_EXEC);
	wset_swept_close(member->space);
	member->space = NULL;
}

static void pass_flags_on(struct hints *hints, struct member *member)
{
	struct wset_windows *own = &member->row->windows;

	if (member->is_unread)
		wset_windows_flag(own, WSET_SAMPLE_INCOMPLETE,
				  WSET_SAMPLE_INCOMPLETE);
	wset_windows_inherit(&hints->tracked->row.windows, own);
}

static void end_member(struct hints *hints, struct member *member)
{
	if (member->space) {
		if (wset_swept_sweep(member->space, true))
			wset_swept_census(member->space);
		end_space(hints, member);
	}
	member->is_unread |= member->owes_shadow;
	pass_flags_on(hints, member);
	wset_windows_finish(&member->row->windows, wset_tracked_clock());
	wset_tracked_leave(hints->tracked, member->row);
}

static void note_exec(struct hints *hints, struct member *member)
{
	if (member->space) {
		wset_swept_sweep(member->space, false);
		end_space(hints, member);
	}
	member->row->info.execs++;
	hints->tracked->row.info.execs++;
	wset_windows_flag(&member->row->windows, WSET_SAMPLE_EXEC, 0);
}

static int end_if_gone(void *pid, void *value, void *hints)
{
	struct member *member = value;
	struct process_state state;

	if ((member->space && wset_pagemap_lives(member->space->pagemap)) ||
	    procfs_state(GPOINTER_TO_INT(pid), &state))
		return false;
	end_member(hints, member);
	return true;
}

/* Ticks can be far apart, and each process holds descriptors until it is ended. */
static void update(void *self)
{
	struct hints *hints = self;

	g_hash_table_foreach_remove(hints->members, end_if_gone, hints);
}

static void admit(struct hints *hints, pid_t pid, struct member *member,
		  int caller)
{
	struct tracked *tracked = hints->tracked;

	if (!tracked->row.info.is_group && pid != tracked->row.info.pid)
		return;
	if (member) {
		note_exec(hints, member);
	} else {
		update(hints);
		member = g_new0(struct member, 1);
		member->row = wset_tracked_join(tracked, pid);
		g_hash_table_insert(hints->members, GINT_TO_POINTER(pid),
				    member);
	}
	refresh(hints, member);
	member->owes_shadow = false;
	member->has_census = false;
	member->space = wset_swept_open(tracked, member->row);
	if (member->space)
		wset_channel_give(caller,
				  wset_shadow_fd(member->space->shadow));
	else
		member->is_unread = true;
}

static void answer(pid_t pid, enum channel_service service, int caller,
		   void *self)
{
	struct hints *hints = self;
	struct member *member =
		g_hash_table_lookup(hints->members, GINT_TO_POINTER(pid));

	if (service == CHANNEL_SHADOW) {
		admit(hints, pid, member, caller);
	} else if (member && member->space &&
		   wset_swept_sweep(member->space, true)) {
		wset_swept_census(member->space);
		refresh(hints, member);
	}
}

/* Returns whether it has exited. */
static bool tick_member(struct hints *hints, struct member *member,
			const struct wset_plan *plan)
{
	struct wset_windows *group = &hints->tracked->row.windows;
	bool thorough =
		group->period_ns == WSET_PERIOD_MANUAL || !member->has_census ||
		wset_windows_top(group, plan->tick) >= WSET_TOTAL_SAMPLE_LEVEL;

	if (member->space && !wset_swept_sweep(member->space, thorough))
		end_space(hints, member);
	if ((thorough || !member->space) && !refresh(hints, member) &&
	    !member->space) {
		end_member(hints, member);
		return true;
	}
	if (member->space && thorough)
		wset_swept_census(member->space);
	member->has_census = true;
	pass_flags_on(hints, member);
	wset_windows_tick(&member->row->windows,
			  member->space ? &member->space->levels : NULL, plan);
	member->row->info.ticks = plan->tick;
	return false;
}

static void tick(void *self)
{
	struct hints *hints = self;
	struct row *row = &hints->tracked->row;
	struct wset_target *info = &row->info;
	struct wset_plan plan = { .tick = info->ticks + 1,
				  .time_ns = wset_tracked_clock(),
				  .whole = true };
	uint64_t before_ns = wset_tracked_cpu_clock(), excluded = 0;
	struct member *member;
	GHashTableIter iter;

	if (info->period_ns != WSET_PERIOD_MANUAL)
		plan.tick = (plan.time_ns - info->start_ns) / info->period_ns;
	g_hash_table_iter_init(&iter, hints->members);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&member)) {
		if (tick_member(hints, member, &plan))
			g_hash_table_iter_remove(&iter);
		else
			excluded += member->row->info.excluded_bytes;
	}
	if (excluded)
		info->excluded_bytes = excluded;
	wset_windows_tick(&row->windows, NULL, &plan);
	info->missed_ticks += plan.tick - info->ticks - 1;
	info->ticks = plan.tick;
	info->scans++;
	/* As in the module, sweeps get half of one CPU at most. */
	if (info->period_ns != WSET_PERIOD_MANUAL)
		hints->tracked->due_ns =
			MAX(info->start_ns + (plan.tick + 1) * info->period_ns,
			    plan.time_ns +
				    2 * (wset_tracked_cpu_clock() - before_ns));
}

static int end_each(void *pid G_GNUC_UNUSED, void *member, void *hints)
{
	end_member(hints, member);
	return true;
}

static void finish(void *self)
{
	struct hints *hints = self;
	struct row *row = &hints->tracked->row;

	g_hash_table_foreach_remove(hints->members, end_each, hints);
	if (!row->info.processes)
		wset_windows_flag(&row->windows, WSET_SAMPLE_INCOMPLETE,
				  WSET_SAMPLE_INCOMPLETE);
	wset_windows_finish(&row->windows, wset_tracked_clock());
}

const struct method wset_hints_method = {
	open_hints, NULL, start, answer, tick, update, finish, close_hints,
};
