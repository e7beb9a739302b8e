// SPDX-License-Identifier: GPL-2.0
#include "lib/engine/tracked.h"

#include <string.h>
#include <time.h>

#include "lib/clock.h"
#include "lib/procfs/procfs.h"
#include "lib/util.h"

#define MAX_EXITED_ROWS 1024
#define MEMBER_SAMPLES 4096
#define MAX_RANGE_BYTES (256 << 20)

uint64_t wset_tracked_clock(void)
{
	return wset_read_clock(CLOCK_MONOTONIC);
}

uint64_t wset_tracked_cpu_clock(void)
{
	return wset_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static struct wset_target describe(enum wset_engine engine, pid_t pid,
				   const struct wset_track_options *options)
{
	struct wset_target info = {
		.id = 1,
		.pid = options->cgroup ? 0 : pid,
		.engine = engine,
		.period_ns = options->has_period ? options->period_ns :
						   WSET_PERIOD_DEFAULT_NS,
		.step = options->has_step ? options->step : WSET_STEP_DEFAULT,
		.options = options->options,
		.start_ns = wset_tracked_clock(),
		.is_group = options->cgroup ||
			    options->options & WSET_OPT_CHILDREN,
	};
	struct process_state state;

	if (options->cgroup)
		g_strlcpy(info.cgroup, options->cgroup, sizeof(info.cgroup));
	else if (procfs_state(pid, &state))
		g_strlcpy(info.comm, state.comm, sizeof(info.comm));
	return info;
}

struct tracked *wset_tracked_new(enum wset_engine engine, pid_t pid,
				 const struct wset_track_options *options)
{
	struct tracked *tracked = g_new0(struct tracked, 1);
	struct row *row = &tracked->row;

	row->info = describe(engine, pid, options);
	if (wset_windows_init(
		    &row->windows, row->info.period_ns, row->info.step,
		    !(options->options & WSET_OPT_NO_SNAPSHOTS), NULL, NULL)) {
		g_free(tracked);
		return NULL;
	}
	wset_windows_start(&row->windows, row->info.start_ns);
	tracked->options = *options;
	tracked->ranges = g_ptr_array_new_with_free_func(g_free);
	tracked->referenced = wset_referenced_log_new();
	tracked->due_ns = NEVER;
	return tracked;
}

static void free_member(void *member)
{
	wset_windows_destroy(&((struct row *)member)->windows);
	g_free(member);
}

void wset_tracked_free(struct tracked *tracked)
{
	g_queue_clear_full(&tracked->members, free_member);
	g_ptr_array_unref(tracked->ranges);
	wset_referenced_log_free(tracked->referenced);
	wset_windows_destroy(&tracked->row.windows);
	g_free(tracked);
}

static void drop_oldest_exited(struct tracked *tracked)
{
	GList *link = tracked->members.head;

	while (((struct row *)link->data)->info.state != WSET_STATE_EXITED)
		link = link->next;
	free_member(link->data);
	g_queue_delete_link(&tracked->members, link);
}

struct row *wset_tracked_join(struct tracked *tracked, pid_t pid)
{
	struct wset_target *group = &tracked->row.info;
	struct row *member = g_new0(struct row, 1);

	if (tracked->members.length - group->running > MAX_EXITED_ROWS)
		drop_oldest_exited(tracked);
	member->info = (struct wset_target){
		.id = group->id,
		.pid = pid,
		.member = ++group->processes,
		.engine = group->engine,
		.producer = group->producer,
		.period_ns = group->period_ns,
		.step = group->step,
		.options = group->options,
		.budget_ppm = group->budget_ppm,
		.start_ns = wset_tracked_clock(),
	};
	group->running++;
	wset_windows_join(&member->windows, &tracked->row.windows,
			  MEMBER_SAMPLES, member->info.start_ns);
	g_queue_push_tail(&tracked->members, member);
	return member;
}

/* The last process's RSS stays the target's, as that at its exit. */
void wset_tracked_leave(struct tracked *tracked, struct row *member)
{
	struct wset_target *group = &tracked->row.info;

	member->info.state = WSET_STATE_EXITED;
	member->info.end_ns = wset_tracked_clock();
	group->running--;
	tracked->running_rss -= member->info.rss_bytes;
	if (group->running)
		group->rss_bytes = tracked->running_rss;
}

struct row *wset_tracked_row(struct tracked *tracked, uint64_t number)
{
	if (!number)
		return &tracked->row;
	for (GList *link = tracked->members.tail; link; link = link->prev)
		if (((struct row *)link->data)->info.member == number)
			return link->data;
	return NULL;
}

void wset_tracked_name(struct tracked *tracked, struct row *member,
		       const char *comm)
{
	g_strlcpy(member->info.comm, comm, WSET_COMM_SIZE);
	if (member->info.pid == tracked->row.info.pid)
		g_strlcpy(tracked->row.info.comm, comm, WSET_COMM_SIZE);
}

void wset_tracked_set_rss(struct tracked *tracked, struct row *member,
			  uint64_t bytes)
{
	struct wset_target *group = &tracked->row.info, *own = &member->info;

	tracked->running_rss += bytes - own->rss_bytes;
	group->rss_bytes = tracked->running_rss;
	own->rss_bytes = bytes;
	own->peak_rss_bytes = MAX(own->peak_rss_bytes, bytes);
	group->peak_rss_bytes = MAX(group->peak_rss_bytes, group->rss_bytes);
}

void wset_tracked_add_range(struct tracked *tracked,
			    const struct wset_range *range, size_t lines)
{
	size_t bytes = sizeof(*range) + lines * sizeof(*range->lines);
	uint64_t serial = tracked->next_serial++;
	struct wset_range *copy;

	if (tracked->range_bytes + bytes > MAX_RANGE_BYTES) {
		tracked->row.info.ranges_lost++;
		return;
	}
	tracked->range_bytes += bytes;
	copy = g_malloc(bytes);
	*copy = *range;
	copy->serial = serial;
	if (lines)
		copy->lines =
			memcpy(copy + 1, range->lines, bytes - sizeof(*range));
	g_ptr_array_add(tracked->ranges, copy);
}

GPtrArray *wset_tracked_take_ranges(struct tracked *tracked)
{
	GPtrArray *ranges = tracked->ranges;

	tracked->ranges = g_ptr_array_new_with_free_func(g_free);
	tracked->range_bytes = 0;
	return ranges;
}
