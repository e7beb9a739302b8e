// SPDX-License-Identifier: GPL-2.0
/* Huge pages that wset splits, while their process forks, frees and unmaps them. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/huge/rotation.h"
#include "stress.h"

#define HUGE_PAGES 3
#define STEPS 24

static void trouble(const struct region *region)
{
	struct region part = region_part(
		region, random_below(HUGE_PAGES) * HUGE_PAGE, random_size(MIB));
	pid_t child;

	switch (random_below(12)) {
	case 0:
		MUST(!madvise(part.start, part.size, MADV_DONTNEED));
		break;
	case 1:
		MUST(!madvise(part.start, part.size, MADV_FREE));
		break;
	case 2:
		madvise(part.start, HUGE_PAGE, MADV_PAGEOUT);
		break;
	case 3:
		child = fork();
		if (!child)
			_exit(0);
		reap(child);
		break;
	default:
		region_check(&part);
	}
	region_fill(&part);
}

static void live_in_huge_pages(void)
{
	for (;;) {
		struct region region =
			region_map(HUGE_PAGES * HUGE_PAGE, HUGE_PAGE, -1);

		MUST(!madvise(region.start, region.size, MADV_HUGEPAGE));
		region_fill(&region);
		for (int i = 0; i < STEPS; i++) {
			trouble(&region);
			nap_up_to(40);
		}
		region_finish(&region);
	}
}

static bool split_and_collapse(void)
{
	struct wset_rotation rotation = {};
	unsigned int epoch = board->module_epoch;
	bool split = false;
	pid_t pid;

	if (access(THP_SETTING("enabled"), F_OK))
		return lacks("the kernel has no transparent huge pages");
	pid = fork();
	MUST(pid >= 0);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		live_in_huge_pages();
	}
	rotation.target.id = try_options(
		pid, (struct wset_track_options){
			     .has_period = true,
			     .period_ns = random_below(3) * MSEC,
			     .options = WSET_OPT_OWNED | WSET_OPT_SPLIT_HUGE |
					WSET_OPT_RANGES |
					(one_in(2) ? WSET_OPT_CHILDREN : 0),
		     });
	for (int i = 0; i < STEPS && rotation.target.id; i++) {
		/* After a reload, the ID may be somebody else's. */
		rotation.client = connection();
		if (!rotation.client || epoch != board->module_epoch)
			break;
		if (i == STEPS - 2 && one_in(2))
			kill(pid, SIGKILL);
		wset_client_tick(rotation.client, rotation.target);
		succeeded(wset_rotation_step(&rotation),
			  MAY(ESRCH) | MAY(ENOENT), "split");
		split |= rotation.splits.count;
		nap_up_to(100);
	}
	hang_up();
	kill(pid, SIGKILL);
	MUST(waitpid(pid, NULL, 0) == pid);
	return split;
}

const struct activity split_activities[] = {
	{ "split_huge", split_and_collapse, 500 },
	{},
};
