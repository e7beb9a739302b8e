// SPDX-License-Identifier: GPL-2.0
#include "cli/record/absentees.h"

#include "lib/util.h"

/* A program that is younger when the recording ends may be on its way. */
#define LOADING_NS NSEC_PER_SEC
#define NAMES_SHOWN 3

/*
 * A scan of /proc sees an exec late, so that its arrival seems to be the last
 * program's. So counts tell whether one is absent, and times only tell which.
 */
struct roll {
	const struct recorder *recorder;
	GHashTable *owed; /* by PID: its execs, less their arrivals */
	GHashTable *callers; /* PIDs */
	GHashTable *present; /* the spaces that an arrival fell in */
};

static int owed_by(const struct roll *roll, pid_t pid)
{
	return GPOINTER_TO_INT(
		g_hash_table_lookup(roll->owed, GINT_TO_POINTER(pid)));
}

static void add_owed(struct roll *roll, pid_t pid, int count)
{
	g_hash_table_insert(roll->owed, GINT_TO_POINTER(pid),
			    GINT_TO_POINTER(owed_by(roll, pid) + count));
}

static void take_arrival(struct roll *roll, const struct arrival *arrival)
{
	g_hash_table_add(roll->callers, GINT_TO_POINTER(arrival->pid));
	if (arrival->forked)
		return;
	add_owed(roll, arrival->pid, -1);
	g_hash_table_add(roll->present,
			 (void *)wset_spaces_find(roll->recorder->spaces,
						  arrival->pid,
						  arrival->time_ns));
}

static bool is_expected(const struct roll *roll, const struct wset_space *space)
{
	const struct recorder *recorder = roll->recorder;
	const struct wset_process *process = &space->process;

	if (!space->end_ns && process->time_ns + LOADING_NS > recorder->now_ns)
		return false;
	if (process->origin == WSET_ORIGIN_EXEC)
		return true;
	/* Without events a child is just found; so is a cgroup's older process. */
	return process->origin == WSET_ORIGIN_FOUND &&
	       !recorder->track.cgroup &&
	       !g_hash_table_contains(roll->callers,
				      GINT_TO_POINTER(process->pid)) &&
	       space == wset_spaces_find(recorder->spaces, process->pid,
					 UINT64_MAX);
}

/* Returns how many are absent, and adds the first few distinct @names. */
static uint64_t call_roll(struct roll *roll, GPtrArray *names)
{
	g_autoptr(GPtrArray) suspects = g_ptr_array_new();
	const struct wset_spaces *spaces = roll->recorder->spaces;
	uint64_t absent = 0;

	for (size_t i = 0; i < wset_spaces_count(spaces); i++) {
		const struct wset_space *space = wset_spaces_at(spaces, i);

		if (!is_expected(roll, space))
			continue;
		add_owed(roll, space->process.pid, 1);
		if (!g_hash_table_contains(roll->present, space))
			g_ptr_array_add(suspects, (void *)&space->process);
	}
	for (size_t i = 0; i < suspects->len; i++) {
		const struct wset_process *process = suspects->pdata[i];

		if (owed_by(roll, process->pid) <= 0)
			continue;
		add_owed(roll, process->pid, -1);
		absent++;
		if (names->len <= NAMES_SHOWN &&
		    !g_ptr_array_find_with_equal_func(names, process->comm,
						      g_str_equal, NULL))
			g_ptr_array_add(names, names->len < NAMES_SHOWN ?
						       (void *)process->comm :
						       "...");
	}
	return absent;
}

void absentees_report(struct recorder *recorder, const GArray *arrivals)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autofree char *list = NULL, *why = NULL;
	struct roll roll = {
		.recorder = recorder,
		.owed = g_hash_table_new(NULL, NULL),
		.callers = g_hash_table_new(NULL, NULL),
		.present = g_hash_table_new(NULL, NULL),
	};
	uint64_t absent;

	for (size_t i = 0; i < arrivals->len; i++)
		take_arrival(&roll,
			     &g_array_index(arrivals, struct arrival, i));
	absent = call_roll(&roll, names);
	g_ptr_array_add(names, NULL);
	list = g_strjoinv(", ", (char **)names->pdata);
	why = g_strdup_printf(
		"%s did not load the preloaded library, as when a program is static or setuid, or its environment was cleared; start it yourself, and use 'record --stacks -p PID'",
		list);
	recorder_lost(recorder, "programs' stacks", absent, why);
	g_hash_table_unref(roll.present);
	g_hash_table_unref(roll.callers);
	g_hash_table_unref(roll.owed);
}
