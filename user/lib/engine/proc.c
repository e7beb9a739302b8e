// SPDX-License-Identifier: GPL-2.0
/*
 * The proc engine. A cycle clears the accessed bits, and then reads them after
 * each level's window in turn, up to some level. So a level's windows have gaps
 * between them, and the budget sets how long those are.
 */
#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel/shared_shadow.h"
#include "lib/engine/engine.h"
#include "lib/engine/flusher.h"
#include "lib/engine/watched.h"

/* What a program pays to set a bit again: the module's default. */
#define RESET_NS 150
#define PPM 1000000
#define KIB 1024
/* From this length on, a window waits until the run is so many times as long. */
#define LONG_WINDOW_NS 2000000000ULL
#define LONG_WINDOW_AGE 3
/* Between cycles. */
#define NO_LEVEL WSET_WINDOWS

/* All that is of one target. */
struct cycles {
	struct tracked *tracked;
	GHashTable *family; /* PIDs */
	GHashTable *members; /* struct watched, by PID */
	unsigned int level, depth; /* to read next, and last */
	uint64_t cleared_ns, ended_ns[WSET_WINDOWS];
	uint64_t clear_cost_ns, read_cost_ns, referenced; /* the latest */
	uint64_t lost; /* pages of processes that have exited in this cycle */
	/* Of the members that have exited; and the faults of all that were reaped. */
	uint64_t exited_most, exited_faults, child_faults, child_faults_cleared;
	uint64_t least; /* of the total */
};

struct proc {
	int flusher;
	struct cycles now;
};

static void *open_proc(void)
{
	struct proc *proc = g_new0(struct proc, 1);

	proc->flusher = wset_flusher_open();
	return proc;
}

static int flush_file(void *self)
{
	return ((struct proc *)self)->flusher;
}

static void close_proc(void *self)
{
	struct proc *proc = self;

	if (proc->flusher >= 0)
		close(proc->flusher);
	g_free(proc);
}

static bool is_manual(const struct cycles *now)
{
	return now->tracked->row.info.period_ns == WSET_PERIOD_MANUAL;
}

static uint64_t length_ns(const struct cycles *now, unsigned int level)
{
	/* Far from overflow, and from any run's end. */
	return MIN(wset_windows_length(&now->tracked->row.windows, level),
		   NEVER / 4);
}

static void set_total(struct row *row, uint64_t least, uint64_t most)
{
	struct wset_windows *windows = &row->windows;

	most = MAX(most, MAX(least, windows->total.pages));
	windows->total = (struct count_sample){
		.start_ns = row->info.start_ns,
		.end_ns = wset_tracked_clock(),
		.pages = most,
		.recounted = most - least,
		.flags = windows->lifetime.flags,
	};
}

static void sample_total(struct row *row)
{
	wset_series_add(&row->windows.series[WSET_LEVEL_TOTAL],
			&row->windows.total);
}

/* A forked child can touch all that it inherits without a fault. */
static void set_member_total(struct watched *watched)
{
	const struct wset_target *info = &watched->row->info;
	uint64_t most = wset_watched_most(watched);
	uint64_t peak = info->peak_rss_bytes / WSET_PAGE_SIZE;

	set_total(watched->row, watched->touched,
		  info->member == 1 ? MAX(most, peak) : most + peak);
}

/* Each page was there at the start, or came with a fault. */
static void update_total(struct cycles *now)
{
	uint64_t most = now->exited_most, seen = now->exited_faults;
	struct row *row = &now->tracked->row;
	struct watched *watched;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, now->members);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&watched)) {
		most += wset_watched_most(watched);
		now->least = MAX(now->least, watched->touched);
		set_member_total(watched);
	}
	most = MAX(most, row->info.peak_rss_bytes / WSET_PAGE_SIZE);
	if (row->info.is_group && now->child_faults > seen)
		most += now->child_faults - seen;
	set_total(row, now->least, most);
}

static void take_state(struct cycles *now, struct watched *watched,
		       const struct process_state *state)
{
	now->child_faults += state->child_faults - watched->state.child_faults;
	watched->state = *state;
	wset_tracked_name(now->tracked, watched->row, state->comm);
}

/* Our own child stays a zombie, which still tells its faults and its peak. */
static bool take_last_word(struct cycles *now, struct watched *watched)
{
	struct wset_target *own = &watched->row->info;
	struct wset_target *group = &now->tracked->row.info;
	struct process_state state = { 0 };
	struct rusage usage = { 0 };
	siginfo_t end = { 0 };

	if (syscall(SYS_waitid, P_PID, own->pid, &end,
		    WEXITED | WNOHANG | WNOWAIT, &usage) ||
	    !end.si_pid)
		return false;
	procfs_state(own->pid, &state);
	if (state.thread)
		take_state(now, watched, &state);
	/* The peak is that of its children too. */
	if (!state.child_faults)
		own->peak_rss_bytes =
			MAX(own->peak_rss_bytes, usage.ru_maxrss * KIB);
	if (!state.child_faults || group->is_group)
		group->peak_rss_bytes =
			MAX(group->peak_rss_bytes, usage.ru_maxrss * KIB);
	return true;
}

static void end_member(struct cycles *now, struct watched *watched, bool gone)
{
	struct row *row = watched->row, *group = &now->tracked->row;
	bool is_root = row->info.pid == group->info.pid;

	/* Another's last faults reach us through its parent. */
	if (gone && !take_last_word(now, watched) && is_root)
		wset_windows_flag(&group->windows, 0, WSET_SAMPLE_INCOMPLETE);
	now->lost +=
		MAX(watched->cleared_rss, row->info.rss_bytes / WSET_PAGE_SIZE);
	now->exited_most += wset_watched_most(watched);
	if (!is_root)
		now->exited_faults += watched->state.faults +
				      watched->state.child_faults;
	now->least = MAX(now->least, watched->touched);
	set_member_total(watched);
	sample_total(row);
	wset_tracked_leave(now->tracked, row);
}

static int end_if_gone(void *pid, void *watched, void *now)
{
	if (g_hash_table_contains(((struct cycles *)now)->family, pid))
		return false;
	end_member(now, watched, true);
	return true;
}

static struct watched *join(struct cycles *now, pid_t pid,
			    const struct process_state *state, bool was_running)
{
	struct watched *watched = g_new0(struct watched, 1);

	watched->row = wset_tracked_join(now->tracked, pid);
	/* A new address space has nothing in any TLB. */
	watched->flushed = !was_running;
	if (was_running) {
		watched->state = *state;
		watched->at_start = *state;
		watched->start_rss = procfs_rss_bytes(pid) / WSET_PAGE_SIZE;
	}
	g_hash_table_insert(now->members, GINT_TO_POINTER(pid), watched);
	return watched;
}

/* Returns the members that run, with their states up to date. */
static GPtrArray *follow(struct cycles *now, bool were_running)
{
	g_autoptr(GArray)
		pids = procfs_family(now->family, &now->tracked->options);
	GPtrArray *running = g_ptr_array_new();

	g_hash_table_foreach_remove(now->members, end_if_gone, now);
	for (size_t i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		struct watched *watched =
			g_hash_table_lookup(now->members, GINT_TO_POINTER(pid));
		struct process_state state;

		if (!procfs_state(pid, &state))
			continue;
		if (!watched)
			watched = join(now, pid, &state, were_running);
		take_state(now, watched, &state);
		g_ptr_array_add(running, watched);
	}
	return running;
}

/*
 * A level gets a window once as much time has passed without one. But a long one
 * shuts out all others, and is lost if the program ends: so the run must be older.
 */
static bool is_due(const struct cycles *now, unsigned int level,
		   uint64_t time_ns)
{
	uint64_t age_ns = time_ns - now->tracked->row.info.start_ns;
	uint64_t window_ns = length_ns(now, level);

	return time_ns - now->ended_ns[level] >= window_ns &&
	       (window_ns < LONG_WINDOW_NS ||
		age_ns >= LONG_WINDOW_AGE * window_ns);
}

static unsigned int next_depth(const struct cycles *now, uint64_t time_ns)
{
	unsigned int depth = WSET_WINDOWS - 1;

	if (is_manual(now))
		return 0;
	while (depth && !is_due(now, depth, time_ns))
		depth--;
	return depth;
}

/* A window runs from the middle of the clearing to the middle of the reading. */
static uint64_t reading_time(const struct cycles *now)
{
	return now->cleared_ns + length_ns(now, now->level) -
	       MIN(now->read_cost_ns, length_ns(now, now->level)) / 2;
}

static void begin_cycle(struct cycles *now, uint64_t time_ns)
{
	now->cleared_ns = time_ns;
	now->level = 0;
	now->depth = next_depth(now, time_ns);
	now->lost = 0;
	now->referenced = 0;
	now->child_faults_cleared = now->child_faults;
	now->tracked->due_ns = is_manual(now) ? NEVER : reading_time(now);
}

static void clear(struct proc *proc)
{
	g_autoptr(GPtrArray) running = NULL;
	struct cycles *now = &proc->now;
	uint64_t before_ns = wset_tracked_cpu_clock(), began_ns;
	bool armed = false;

	running = follow(now, false);
	began_ns = wset_tracked_clock();
	for (size_t i = 0; i < running->len; i++) {
		struct watched *watched = running->pdata[i];

		watched->denied = wset_watched_clear(watched);
		watched->flushed = proc->flusher >= 0 &&
				   watched->flush_image ==
					   watched->state.image &&
				   wset_flusher_arm(watched->state.thread,
						    watched->flush_address);
		armed |= watched->flushed;
	}
	if (armed && wset_flusher_flush(proc->flusher))
		now->tracked->row.info.flushes++;
	else
		for (size_t i = 0; i < running->len; i++)
			((struct watched *)running->pdata[i])->flushed = false;
	now->clear_cost_ns = wset_tracked_cpu_clock() - before_ns;
	begin_cycle(now, (began_ns + wset_tracked_clock()) / 2);
}

/* Returns whether the window is of its full length. */
static bool add_sample(const struct cycles *now, struct row *row,
		       const struct reading *reading, uint64_t end_ns,
		       uint16_t flags)
{
	struct count_sample sample = wset_reading_sample(reading);
	uint64_t nominal_ns = length_ns(now, now->level);

	sample.start_ns = MIN(MAX(now->cleared_ns, row->info.start_ns), end_ns);
	sample.end_ns = end_ns;
	sample.flags = flags;
	if (nominal_ns &&
	    end_ns - sample.start_ns > nominal_ns + nominal_ns / 4)
		sample.flags |= WSET_SAMPLE_STRETCHED;
	if (end_ns - sample.start_ns < nominal_ns - nominal_ns / 4)
		sample.flags |= WSET_SAMPLE_PARTIAL;
	row->info.ticks++;
	if (row->windows.snapshots)
		wset_series_add(&row->windows.series[now->level], &sample);
	return !(sample.flags & WSET_SAMPLE_IRREGULAR);
}

/* False if it runs, and what it touched is not known. */
static bool read_member(struct cycles *now, struct watched *watched,
			GArray *smaps, struct reading *sum)
{
	struct wset_target *group = &now->tracked->row.info;
	pid_t pid = watched->row->info.pid;
	struct reading reading;

	if (watched->denied ||
	    !wset_watched_read(watched, group->running > 1, smaps, &reading)) {
		sum->hidden += watched->cleared_rss;
		return !procfs_rss_bytes(pid);
	}
	wset_reading_add(sum, &reading);
	wset_tracked_set_rss(now->tracked, watched->row,
			     (reading.resident + reading.excluded) *
				     WSET_PAGE_SIZE);
	add_sample(now, watched->row, &reading, wset_tracked_clock(), 0);
	if (!watched->flushed)
		group->unseen |= WSET_UNSEEN_IN_TLB;
	if (!(group->unseen & WSET_UNSEEN_READS) &&
	    procfs_number(pid, "io", "rchar:") >= SHARING_NOTABLE_READS)
		group->unseen |= WSET_UNSEEN_READS;
	return true;
}

static void read_bits(struct cycles *now)
{
	g_autoptr(GArray) smaps = wset_smaps_new();
	g_autoptr(GPtrArray) running = NULL;
	uint64_t before_ns = wset_tracked_cpu_clock(), began_ns;
	struct row *row = &now->tracked->row;
	struct reading sum = { 0 };
	uint16_t flags = 0;

	running = follow(now, false);
	began_ns = wset_tracked_clock();
	sum.hidden = now->lost;
	for (size_t i = 0; i < running->len; i++)
		if (!read_member(now, running->pdata[i], smaps, &sum))
			flags = WSET_SAMPLE_INCOMPLETE;
	if (row->info.is_group)
		sum.hidden += now->child_faults - now->child_faults_cleared;
	wset_windows_flag(&row->windows, 0, flags);
	if ((sum.resident || flags || row->info.cgroup[0]) &&
	    add_sample(now, row, &sum, (began_ns + wset_tracked_clock()) / 2,
		       flags))
		wset_referenced_log_add(now->tracked->referenced, now->level,
					smaps);
	now->least = MAX(now->least, wset_reading_least(&sum));
	update_total(now);
	if (now->level >= WSET_TOTAL_SAMPLE_LEVEL)
		sample_total(row);
	/* The first cycle of a command has cleared nothing. */
	if (now->clear_cost_ns && sum.referenced > now->referenced) {
		row->info.cleared += sum.referenced - now->referenced;
		row->info.reset_ns = row->info.cleared * RESET_NS;
	}
	now->referenced = MAX(now->referenced, sum.referenced);
	if (sum.resident)
		row->info.excluded_bytes = sum.excluded * WSET_PAGE_SIZE;
	row->info.scans++;
	now->read_cost_ns = wset_tracked_cpu_clock() - before_ns;
}

/* When the budget will have paid for all so far, and for one more cycle. */
static uint64_t affordable_time(const struct cycles *now, uint64_t time_ns)
{
	const struct wset_target *info = &now->tracked->row.info;
	uint64_t readings = next_depth(now, time_ns) + 1;
	/* The reading just made is not in scan_ns yet; a clearing costs about two. */
	uint64_t cost_ns = info->scan_ns + info->reset_ns +
			   MAX(now->clear_cost_ns, 2 * now->read_cost_ns) +
			   (readings + 1) * now->read_cost_ns +
			   now->referenced * RESET_NS;

	if (info->budget_ppm == WSET_BUDGET_EXACT)
		return time_ns;
	return MAX(time_ns, info->start_ns + cost_ns / info->budget_ppm * PPM);
}

/* Time that must be waited out anyway goes into a longer window. */
static void plan_next(struct cycles *now)
{
	uint64_t time_ns = wset_tracked_clock(), next_ns;

	now->ended_ns[now->level] = time_ns;
	next_ns = affordable_time(now, time_ns);
	if (++now->level < WSET_WINDOWS &&
	    (now->level <= now->depth || reading_time(now) <= next_ns)) {
		now->tracked->due_ns = reading_time(now);
		return;
	}
	now->level = NO_LEVEL;
	now->tracked->due_ns = next_ns;
}

static void wake(void *self)
{
	struct proc *proc = self;
	struct cycles *now = &proc->now;

	if (now->level != NO_LEVEL)
		read_bits(now);
	if (now->level == NO_LEVEL || is_manual(now))
		clear(proc);
	else
		plan_next(now);
}

static void update(void *self)
{
	g_ptr_array_unref(follow(&((struct proc *)self)->now, false));
}

static int start(void *self, struct tracked *tracked)
{
	const struct wset_track_options *options = &tracked->options;
	struct wset_target *info = &tracked->row.info;
	bool from_exec = info->options & WSET_OPT_FROM_EXEC;
	int err = info->pid ? wset_engine_proc_probe(info->pid) : 0;
	struct proc *proc = self;
	struct cycles *now = &proc->now;

	if (err)
		return err;
	*now = (struct cycles){
		.tracked = tracked,
		.family = g_hash_table_new(NULL, NULL),
		.members = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	if (!is_manual(now))
		info->budget_ppm = options->has_budget ?
					   options->budget_ppm :
					   WSET_BUDGET_DEFAULT_PPM;
	for (unsigned int k = 0; k < WSET_WINDOWS; k++)
		now->ended_ns[k] = info->start_ns;
	if (info->pid)
		g_hash_table_add(now->family, GINT_TO_POINTER(info->pid));
	g_ptr_array_unref(follow(now, !from_exec));
	if (from_exec) {
		begin_cycle(now, info->start_ns);
	} else {
		clear(proc);
		info->scan_ns = now->clear_cost_ns;
	}
	return 0;
}

static int end_each(void *pid G_GNUC_UNUSED, void *watched, void *now)
{
	end_member(now, watched, false);
	return true;
}

static void finish(void *self)
{
	struct cycles *now = &((struct proc *)self)->now;

	update(self);
	if (now->level != NO_LEVEL && g_hash_table_size(now->members))
		read_bits(now);
	g_hash_table_foreach_remove(now->members, end_each, now);
	update_total(now);
	sample_total(&now->tracked->row);
	g_hash_table_unref(now->members);
	g_hash_table_unref(now->family);
}

const struct method wset_proc_method = {
	open_proc, flush_file, start, NULL, wake, update, finish, close_proc,
};
