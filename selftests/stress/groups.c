// SPDX-License-Identifier: GPL-2.0
/* Activities in which groups gain and lose processes, and are read meanwhile. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define GENERATIONS 2

void reap(pid_t pid)
{
	int status;

	MUST(waitpid(pid, &status, 0) == pid);
	require_clean_exit(status);
}

/* Children read and copy what their parent filled; some exec, some move. */
static void raise_family(unsigned int generations, const struct cgroup *homes)
{
	struct region region = region_random();
	pid_t children[2];

	for (size_t i = 0; generations && i < ARRAY_SIZE(children); i++) {
		uint64_t seed = random_u64();

		children[i] = fork();
		MUST(children[i] >= 0);
		if (children[i])
			continue;
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		random_seed(seed, i);
		if (homes && one_in(2))
			cgroup_set(&homes[random_below(2)], "cgroup.procs", 0);
		region_check(&region);
		if (one_in(4))
			exec_self();
		raise_family(generations - 1, homes);
		region.salt++;
		region_fill(&region);
		region_finish(&region);
		_exit(0);
	}
	for (size_t i = 0; generations && i < ARRAY_SIZE(children); i++)
		reap(children[i]);
	region_finish(&region);
}

pid_t start_family(const struct cgroup *homes)
{
	uint64_t seed = random_u64();
	pid_t pid = fork();

	MUST(pid >= 0);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* Its copy of the socket would keep owned targets alive. */
	hang_up();
	random_seed(seed, 0);
	if (homes)
		cgroup_set(&homes[0], "cgroup.procs", 0);
	nap_up_to(100);
	raise_family(GENERATIONS, homes);
	_exit(0);
}

static int check_range(const struct wset_range *range, void *context)
{
	uint64_t *next = context;

	if (range->serial < *next || range->address % HUGE_PAGE ||
	    range->level >= WSET_LEVEL_TOTAL)
		fail("impossible range %lu: %#lx at level %u", range->serial,
		     range->address, range->level);
	*next = range->serial + 1;
	return 0;
}

size_t read_group(uint64_t id, uint64_t *next_range)
{
	struct wset_client *link = connection();
	struct wset_target *members;
	size_t count;

	if (!link || !succeeded(wset_client_members(link, WSET_BY_ID(id), 0,
						    &members, &count),
				MAY(ENOENT), "get members"))
		return 0;
	if (count)
		dump_levels(link,
			    WSET_BY_MEMBER(
				    id, members[random_below(count)].member));
	free(members);
	dump_levels(link, WSET_BY_ID(id));
	succeeded(wset_client_ranges(link, WSET_BY_ID(id), *next_range,
				     check_range, next_range),
		  MAY(ENOENT), "get ranges");
	return count;
}

bool has_exited(pid_t pid)
{
	siginfo_t info = {};

	MUST(!waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT));
	return info.si_pid;
}

/* Reads and ticks until the family is gone, or stops or untracks it early. */
static bool watch_family(pid_t pid, uint64_t id)
{
	unsigned int epoch = board->module_epoch;
	uint64_t next_range = 0;
	size_t members = 0;

	/* After a reload, the ID may be somebody else's. */
	while (id && epoch == board->module_epoch) {
		bool over = has_exited(pid);

		try_tick(WSET_BY_ID(id));
		members = read_group(id, &next_range) ?: members;
		if (over || (members > 1 && one_in(16)))
			break;
		nap_up_to(100);
	}
	if (id && epoch == board->module_epoch && one_in(2))
		try_stop(WSET_BY_ID(id));
	/* Even so, since a reload that fails leaves the target there. */
	if (id)
		try_untrack(WSET_BY_ID(id));
	reap(pid);
	return members > 1;
}

static bool process_tree(void)
{
	pid_t pid = start_family(NULL);

	return watch_family(pid, try_track_group(pid, NULL));
}

static bool cgroup_moves(void)
{
	const struct cgroup *group = &board->family_groups[0];
	pid_t pid;

	if (!group->path[0])
		return lacks(NO_CGROUPS);
	pid = start_family(board->family_groups);
	return watch_family(pid, try_track_group(0, cgroup_name(group)));
}

const struct activity group_activities[] = {
	{ "process_tree", process_tree, 1000 },
	{ "cgroup_moves", cgroup_moves, 1000 },
	{},
};
