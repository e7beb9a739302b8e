// SPDX-License-Identifier: GPL-2.0
#include "cli/record/absentees.h"

#include <errno.h>
#include <signal.h>

#include "lib/util.h"

/* A program that is younger when the recording ends may be on its way. */
#define LOADING_NS NSEC_PER_SEC
#define NAMES_SHOWN 3

/*
 * A scan of /proc sees an exec late, so that its arrival seems to be the last
 * program's. So counts tell whether one is absent, and times only tell which.
 */
struct account {
	int owed; /* its execs, less their arrivals */
	uint64_t called_ns; /* its last arrival of either kind, or 0 */
	GArray *arrivals; /* the times of the execs' that no space has claimed */
	GPtrArray *suspects; /* the names of the spaces that claimed none */
};

struct absentees {
	struct recorder *recorder;
	GHashTable *accounts; /* by PID, until its last space is judged */
	uint64_t absent;
	GPtrArray *names; /* the first few distinct ones */
};

static void free_account(void *data)
{
	struct account *account = data;

	g_array_unref(account->arrivals);
	g_ptr_array_unref(account->suspects);
	g_free(account);
}

struct absentees *absentees_new(struct recorder *recorder)
{
	struct absentees *roll = g_new0(struct absentees, 1);

	roll->recorder = recorder;
	roll->accounts = g_hash_table_new_full(NULL, NULL, NULL, free_account);
	roll->names = g_ptr_array_new_with_free_func(g_free);
	return roll;
}

void absentees_free(struct absentees *roll)
{
	g_hash_table_unref(roll->accounts);
	g_ptr_array_unref(roll->names);
	g_free(roll);
}

static struct account *account_of(struct absentees *roll, pid_t pid)
{
	struct account *account =
		g_hash_table_lookup(roll->accounts, GINT_TO_POINTER(pid));

	if (account)
		return account;
	account = g_new0(struct account, 1);
	account->arrivals = g_array_new(false, false, sizeof(uint64_t));
	account->suspects = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_insert(roll->accounts, GINT_TO_POINTER(pid), account);
	return account;
}

void absentees_arrive(struct absentees *roll, const struct arrival *arrival)
{
	struct account *account = account_of(roll, arrival->pid);

	account->called_ns = roll->recorder->now_ns;
	if (arrival->forked)
		return;
	account->owed--;
	g_array_append_val(account->arrivals, arrival->time_ns);
}

static bool is_expected(const struct recorder *recorder,
			const struct account *account,
			const struct wset_space *space, bool last)
{
	const struct wset_process *process = &space->process;

	if (!space->end_ns && process->time_ns + LOADING_NS > recorder->now_ns)
		return false;
	if (process->origin == WSET_ORIGIN_EXEC)
		return true;
	/* Without events a child is just found; so is a cgroup's older process. */
	return process->origin == WSET_ORIGIN_FOUND &&
	       !recorder->track.cgroup && !account->called_ns && last;
}

/* Returns whether any arrival fell in @space. */
static bool claim_arrivals(const struct wset_spaces *spaces,
			   struct account *account,
			   const struct wset_space *space)
{
	GArray *times = account->arrivals;
	size_t before = times->len;

	for (size_t i = before; i--;)
		if (space ==
		    wset_spaces_find(spaces, space->process.pid,
				     g_array_index(times, uint64_t, i)))
			g_array_remove_index_fast(times, i);
	return times->len < before;
}

static void add_name(GPtrArray *names, const char *name)
{
	if (names->len <= NAMES_SHOWN &&
	    !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
		g_ptr_array_add(names,
				g_strdup(names->len < NAMES_SHOWN ? name :
								    "..."));
}

void absentees_forget(struct absentees *roll, const struct wset_space *space,
		      bool last)
{
	const struct wset_process *process = &space->process;
	struct account *account = account_of(roll, process->pid);
	bool present = claim_arrivals(roll->recorder->spaces, account, space);
	GPtrArray *suspects = account->suspects;

	if (is_expected(roll->recorder, account, space, last)) {
		account->owed++;
		if (!present)
			g_ptr_array_add(suspects, g_strdup(process->comm));
	}
	if (!last)
		return;
	for (int i = 0; i < MIN(account->owed, (int)suspects->len); i++) {
		roll->absent++;
		add_name(roll->names, suspects->pdata[i]);
	}
	g_hash_table_remove(roll->accounts, GINT_TO_POINTER(process->pid));
}

static gboolean went_unseen(void *key, void *value, void *context)
{
	const struct recorder *recorder = context;
	const struct account *account = value;
	pid_t pid = GPOINTER_TO_INT(key);

	return account->called_ns + LOADING_NS < recorder->now_ns &&
	       !wset_spaces_find(recorder->spaces, pid, 0) && kill(pid, 0) &&
	       errno == ESRCH;
}

void absentees_keep_up(struct absentees *roll)
{
	g_hash_table_foreach_remove(roll->accounts, went_unseen,
				    roll->recorder);
}

void absentees_report(struct absentees *roll)
{
	g_autofree char *list = NULL, *why = NULL;
	const struct wset_spaces *spaces = roll->recorder->spaces;

	for (size_t i = 0; i < wset_spaces_count(spaces); i++) {
		const struct wset_space *space = wset_spaces_at(spaces, i);

		absentees_forget(roll, space,
				 space == wset_spaces_find(spaces,
							   space->process.pid,
							   UINT64_MAX));
	}
	g_ptr_array_add(roll->names, NULL);
	list = g_strjoinv(", ", (char **)roll->names->pdata);
	why = g_strdup_printf(
		"%s did not load the preloaded library, as when a program is static or setuid, needs musl or a glibc before 2.35, begins under a seccomp filter or in another network namespace, or its environment or LD_PRELOAD was replaced; use --first-touch",
		list);
	recorder_lost(roll->recorder, "programs' stacks", roll->absent, why);
}
