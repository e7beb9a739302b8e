// SPDX-License-Identifier: GPL-2.0
/* Activities in which several targets have one process, and come and go. */
#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define OBSERVERS 4
#define TURNS 8
#define WITNESSED_PAGES 1024UL

/* Owned targets. After a reload their IDs may be somebody else's. */
struct observers {
	unsigned int epoch;
	uint64_t ids[OBSERVERS], next_ranges[OBSERVERS];
};

static bool still_ours(const struct observers *observers)
{
	return observers->epoch == board->module_epoch &&
	       !(observers->epoch % 2);
}

static unsigned int count_of(const struct observers *observers)
{
	unsigned int count = 0;

	for (size_t i = 0; i < OBSERVERS; i++)
		count += !!observers->ids[i];
	return count;
}

/* Starts the @i-th observer, or else ticks and reads it, and may end it. */
static void take_turn(struct observers *observers, size_t i, pid_t pid,
		      const char *cgroup)
{
	struct wset_selector which = WSET_BY_ID(observers->ids[i]);

	if (!still_ours(observers))
		return;
	if (!which.id) {
		observers->ids[i] = try_track_owned(pid, cgroup);
		observers->next_ranges[i] = 0;
		return;
	}
	try_tick(which);
	read_group(which.id, &observers->next_ranges[i]);
	if (one_in(8) && still_ours(observers))
		try_stop(which);
	if (one_in(4) && still_ours(observers)) {
		try_untrack(which);
		observers->ids[i] = 0;
	}
}

/* One that outlives its socket makes this round hang, which fails the run. */
static bool hang_up_on(const struct observers *observers)
{
	hang_up();
	for (size_t i = 0; i < OBSERVERS; i++)
		while (observers->ids[i] && still_ours(observers) &&
		       exists(WSET_BY_ID(observers->ids[i])))
			sleep_ns(10 * MSEC);
	return still_ours(observers);
}

/* A pod, its containers and a PID, while a family moves between the two. */
static bool nested_cgroups(void)
{
	const struct cgroup *const groups[OBSERVERS] = {
		&board->pod, &board->containers[0], &board->containers[1]
	};
	struct observers observers = { .epoch = board->module_epoch };
	bool overlapped = false, ended;
	pid_t pid;

	if (!board->pod.path[0])
		return lacks(NO_CGROUPS);
	pid = start_family(board->containers);
	do {
		for (size_t i = 0; i < OBSERVERS; i++)
			take_turn(&observers, i, pid,
				  groups[i] ? cgroup_name(groups[i]) : NULL);
		overlapped |= count_of(&observers) > 2;
		nap_up_to(100);
	} while (!has_exited(pid) && !one_in(TURNS));
	ended = hang_up_on(&observers);
	reap(pid);
	return overlapped && ended;
}

/* The targets do all the activities of memory meanwhile. */
static bool owned_beside_named(void)
{
	struct observers observers = { .epoch = board->module_epoch };
	pid_t pid = random_of(board->targets);
	bool overlapped = false;

	for (int turn = 0; turn < TURNS && !board->stop; turn++) {
		take_turn(&observers, random_below(OBSERVERS), pid, NULL);
		overlapped |= count_of(&observers) > 1;
		nap_up_to(100);
	}
	return hang_up_on(&observers) && overlapped;
}

static void own_until_killed(int report)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	hang_up();
	for (size_t i = 0; i < OBSERVERS; i++) {
		uint64_t id = try_track_owned(random_of(board->targets), NULL);

		MUST(write(report, &id, sizeof(id)) == sizeof(id));
	}
	for (;;)
		pause();
}

/* Often in the middle of a request, whose target must not be left either. */
static bool owner_killed(void)
{
	struct observers observers = { .epoch = board->module_epoch };
	size_t awaited = 1 + random_below(OBSERVERS);
	uint64_t seed = random_u64();
	int ends[2];
	pid_t pid;

	MUST(!pipe(ends));
	pid = fork();
	MUST(pid >= 0);
	if (!pid) {
		random_seed(seed, 0);
		own_until_killed(ends[1]);
	}
	close(ends[1]);
	for (size_t i = 0; i < awaited; i++)
		MUST(read(ends[0], &observers.ids[i], sizeof(uint64_t)) > 0);
	nap_up_to(4);
	MUST(!kill(pid, SIGKILL));
	MUST(waitpid(pid, NULL, 0) == pid);
	close(ends[0]);
	return hang_up_on(&observers) && count_of(&observers);
}

/* Each page is touched once, so a bit that is lost stays lost. */
static void touch_slowly(int gate)
{
	struct region region = region_map(WITNESSED_PAGES * PAGE, PAGE, -1);
	eventfd_t opened;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	hang_up();
	MUST(!eventfd_read(gate, &opened));
	for (size_t done = 0; done < region.size; done += region.size / TURNS) {
		struct region part =
			region_part(&region, done, region.size / TURNS);

		region_fill(&part);
		nap_up_to(100);
	}
	_exit(0);
}

/* Returns whether the witness was there to be judged, and had a high end. */
static bool judge(const struct observers *others, uint64_t witness)
{
	struct wset_level levels[WSET_LEVELS];
	struct wset_client *link = NULL;
	struct wset_figure total;

	for (struct wset_target target = {}; target.state != WSET_STATE_EXITED;
	     sleep_ns(MSEC)) {
		link = connection();
		if (!link || !still_ours(others) ||
		    !succeeded(wset_client_target(link, WSET_BY_ID(witness),
						  &target),
			       MAY(ENOENT), "get target"))
			return false;
	}
	if (!succeeded(wset_client_levels(link, WSET_BY_ID(witness), levels),
		       MAY(ENOENT), "get levels") ||
	    !still_ours(others))
		return false;
	total = levels[WSET_LEVEL_TOTAL].last.pages;
	if (total.high < WITNESSED_PAGES)
		fail("%lu pages were touched, and the total is at most %lu",
		     WITNESSED_PAGES, total.high);
	return total.high != WSET_UNBOUNDED;
}

/* One target reads nothing until the exit, while others take the bits. */
static bool overlap_loses_nothing(void)
{
	const struct wset_track_options manual = { .has_period = true,
						   .options = WSET_OPT_OWNED };
	struct observers others = { .epoch = board->module_epoch };
	int gate = eventfd(0, EFD_CLOEXEC);
	bool judged, overlapped = false;
	uint64_t witness;
	pid_t pid;

	MUST(gate >= 0);
	pid = fork();
	MUST(pid >= 0);
	if (!pid)
		touch_slowly(gate);
	witness = try_options(pid, manual);
	MUST(!eventfd_write(gate, 1));
	close(gate);
	while (!has_exited(pid)) {
		take_turn(&others, random_below(OBSERVERS), pid, NULL);
		overlapped |= count_of(&others);
		nap_up_to(40);
	}
	reap(pid);
	judged = witness && judge(&others, witness);
	return hang_up_on(&others) && judged && overlapped;
}

const struct activity overlap_activities[] = {
	{ "nested_cgroups", nested_cgroups, 2000 },
	{ "owned_beside_named", owned_beside_named, 2000 },
	{ "owner_killed", owner_killed, 2000 },
	{ "overlap_loses_nothing", overlap_loses_nothing, 2000 },
	{},
};
