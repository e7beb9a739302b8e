// SPDX-License-Identifier: GPL-2.0
#include "cli/record/source_mappings.h"

#include <errno.h>
#include <string.h>

#include "lib/procfs/procfs.h"
#include "lib/util.h"

#define SCAN_PERIOD_NS (200 * NSEC_PER_MSEC)
#define SCAN_PERIOD_ALONE_NS (40 * NSEC_PER_MSEC)
/* Scans hold the target's mmap lock, so they get 1 part in this of the time. */
#define SCAN_SHARE 100
/* Not with the scans, which get rarer the more processes there are to try. */
#define UPKEEP_NS (200 * NSEC_PER_MSEC)
/* For the other sources to take in a process's last events. */
#define AFTERLIFE_NS (500 * NSEC_PER_MSEC)

static struct mapping_events *events;
static struct mapping_scan *scan;
static uint64_t next_scan_ns, upkeep_ns;
/* For each PID with a space that has not ended: when a thread last exited. */
static GHashTable *exits;

const struct wset_space *mappings_begin(struct recorder *recorder,
					const struct wset_process *process)
{
	const struct wset_space *space =
		wset_spaces_begin(recorder->spaces, process);

	wset_write_process(recorder->writer, process);
	g_hash_table_add(recorder->family, GINT_TO_POINTER(process->pid));
	g_hash_table_insert(exits, GINT_TO_POINTER(process->pid), NULL);
	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->began)
			sources[i]->began(space);
	return space;
}

void mappings_note_exit(pid_t pid, uint64_t time_ns)
{
	if (g_hash_table_contains(exits, GINT_TO_POINTER(pid)))
		g_hash_table_insert(exits, GINT_TO_POINTER(pid),
				    GSIZE_TO_POINTER(time_ns));
}

static int end_if_gone(void *pid, void *exit_ns, void *context)
{
	struct recorder *recorder = context;
	struct wset_process gone = {
		.time_ns = recorder->now_ns,
		.pid = GPOINTER_TO_INT(pid),
		.origin = WSET_ORIGIN_EXIT,
	};
	struct process_state state;

	/* One that lives, but is not in the family, has left the cgroup. */
	if (exit_ns && !procfs_state(gone.pid, &state))
		gone.time_ns = GPOINTER_TO_SIZE(exit_ns);
	else if (g_hash_table_contains(recorder->family, pid))
		return false;
	wset_write_process(recorder->writer, &gone);
	wset_spaces_begin(recorder->spaces, &gone);
	return true;
}

static void forget(const struct wset_space *space, bool last, void *context)
{
	const struct recorder *recorder = context;
	void *pid = GINT_TO_POINTER(space->process.pid);

	if (last)
		g_hash_table_remove(recorder->family, pid);
	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->forget)
			sources[i]->forget(space, last);
}

/* By the last upkeep's time, since this round may be the first after a stall. */
static void keep_up(struct recorder *recorder)
{
	wset_spaces_forget(recorder->spaces,
			   upkeep_ns - MIN(upkeep_ns, AFTERLIFE_NS), forget,
			   recorder);
	g_hash_table_foreach_remove(exits, end_if_gone, recorder);
	upkeep_ns = recorder->now_ns;
}

void mappings_add(struct recorder *recorder, const struct wset_mapping *mapping)
{
	wset_write_mapping(recorder->writer, mapping);
	mapping = wset_spaces_map(recorder->spaces, mapping);
	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->mapped)
			sources[i]->mapped(recorder, mapping);
}

static void explain_no_events(struct recorder *recorder, int err)
{
	g_autofree char *why = g_strdup_printf(
		"perf_event_open failed (%s), so short-lived mappings and processes may be unnamed%s",
		strerror(-err),
		err == -EACCES || err == -EPERM ?
			"; record as root, or set kernel.perf_event_paranoid to 2" :
			"");

	recorder_missing(recorder, "mapping events", why);
}

static bool start(struct recorder *recorder)
{
	int err = mapping_events_open(&events, recorder);

	if (err)
		explain_no_events(recorder, err);
	scan = mapping_scan_new(recorder);
	exits = g_hash_table_new(NULL, NULL);
	next_scan_ns = 0;
	upkeep_ns = 0;
	return true;
}

static void read_scan(struct recorder *recorder)
{
	uint64_t period_ns = events ? SCAN_PERIOD_NS : SCAN_PERIOD_ALONE_NS;
	uint64_t before_ns = recorder_cpu_clock(), rest_ns;

	mapping_scan_read(scan);
	rest_ns = (recorder_cpu_clock() - before_ns) * SCAN_SHARE;
	recorder->now_ns = recorder_clock();
	next_scan_ns = recorder->now_ns + MAX(period_ns, rest_ns);
}

static void follow(struct recorder *recorder)
{
	bool first = !next_scan_ns;
	bool due = recorder->now_ns >= next_scan_ns || recorder->last;

	if (due)
		read_scan(recorder);
	/* What was running already comes before any event. */
	if (first && !recorder->request->program)
		mapping_scan_apply(scan);
	if (events)
		mapping_events_drain(events);
	mapping_scan_apply(scan);
	if (due || recorder->now_ns - upkeep_ns >= UPKEEP_NS)
		keep_up(recorder);
}

static void release(void)
{
	if (events)
		mapping_events_close(events);
	if (scan) {
		mapping_scan_free(scan);
		g_hash_table_unref(exits);
	}
	events = NULL;
	scan = NULL;
}

const struct source mappings_source = {
	.start = start,
	.poll = follow,
	.release = release,
};
