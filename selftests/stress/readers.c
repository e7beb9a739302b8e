// SPDX-License-Identifier: GPL-2.0
/* Activities that read the figures, and check what must hold of any figure. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define NO_DEBUGFS "debugfs is not mounted"

static bool in_order(const struct wset_figure *figure)
{
	return figure->low <= figure->value && figure->value <= figure->high;
}

static void check_sample(const struct wset_sample *sample)
{
	const struct wset_figure *pages = &sample->pages;
	const struct wset_figure *lines = &sample->lines;

	if (sample->start_ns > sample->end_ns || !in_order(pages) ||
	    !in_order(lines) || sample->huge_pages > pages->value ||
	    sample->hinted_pages > pages->value ||
	    sample->file_pages + sample->shared_pages > pages->value ||
	    lines->low > pages->value * (PAGE / WSET_LINE_SIZE))
		fail("impossible sample: %lu to %lu ns, flags %#x, shift %u, pages %lu <= %lu <= %lu (%lu huge, %lu hinted), lines %lu <= %lu <= %lu",
		     sample->start_ns, sample->end_ns, sample->flags,
		     sample->shift, pages->low, pages->value, pages->high,
		     sample->huge_pages, sample->hinted_pages, lines->low,
		     lines->value, lines->high);
	if (!in_order(&sample->live) || !in_order(&sample->cold) ||
	    sample->live.value > pages->value ||
	    sample->cold.value > UINT32_MAX)
		fail("impossible sample: flags %#x, %lu pages, live %lu <= %lu <= %lu, cold %lu <= %lu <= %lu",
		     sample->flags, pages->value, sample->live.low,
		     sample->live.value, sample->live.high, sample->cold.low,
		     sample->cold.value, sample->cold.high);
}

static void check_idle_ages(struct wset_client *link,
			    struct wset_selector which)
{
	struct wset_idle_ages idle;

	if (!succeeded(wset_client_idle(link, which, &idle),
		       MAY(ENOENT) | MAY(ESRCH) | MAY(EINVAL) | MAY(ENODATA),
		       "get idle"))
		return;
	for (size_t i = 0; i < idle.count; i++) {
		const struct wset_figure *pages = &idle.ages[i].pages;

		if (!in_order(pages) || pages->value > UINT32_MAX ||
		    (i && pages->value > idle.ages[i - 1].pages.value))
			fail("impossible idle age: %u s, %lu <= %lu <= %lu",
			     idle.ages[i].seconds, pages->low, pages->value,
			     pages->high);
	}
}

bool dump_levels(struct wset_client *link, struct wset_selector which)
{
	struct wset_level levels[WSET_LEVELS];

	if (!succeeded(wset_client_levels(link, which, levels), MAY(ENOENT),
		       "get levels"))
		return false;
	for (int k = 0; k < WSET_LEVELS; k++)
		check_sample(&levels[k].last);
	if (!which.member)
		check_idle_ages(link, which);
	return true;
}

static bool dump_targets(void)
{
	struct wset_client *link = connection();
	struct wset_target *targets;
	size_t count;
	bool dumped;

	if (!link || !succeeded(wset_client_targets(link, &targets, &count),
				MAY(EINTR), "get targets"))
		return false;
	for (size_t i = 1; i < count; i++)
		if (targets[i - 1].id >= targets[i].id)
			fail("targets were dumped out of order");
	dumped = count &&
		 dump_levels(link, WSET_BY_ID(targets[random_below(count)].id));
	free(targets);
	return dumped;
}

static bool dump_samples(void)
{
	struct wset_selector which = WSET_BY_PID(random_of(board->targets));
	struct wset_client *link = connection();
	uint32_t level = random_below(WSET_LEVELS);
	struct wset_sample *samples;
	size_t count;

	if (!link || !succeeded(wset_client_samples(link, which, level, 0,
						    &samples, &count),
				MAY(ENOENT), "get samples"))
		return false;
	for (size_t i = 0; i < count; i++) {
		check_sample(&samples[i]);
		if (i && samples[i - 1].index >= samples[i].index)
			fail("samples were dumped out of order");
	}
	free(samples);
	return count;
}

static bool has_debugfs(void)
{
	return !access("/sys/kernel/debug/fault_around_bytes", F_OK) ||
	       lacks(NO_DEBUGFS);
}

static bool read_debugfs(void)
{
	return has_debugfs() && connection() &&
	       succeeded(file_drain(random_of(debugfs_files)), 0, "debugfs");
}

static bool begin_dump(void)
{
	struct raw_request request = raw_about(WSET_CMD_GET_SAMPLES, WSET_A_PID,
					       random_of(board->targets));
	struct raw_reply reply = {};
	struct raw_socket raw;

	if (!raw_open(&raw))
		return false;
	raw_start(&raw, &request, &reply);
	return !reply.done;
}

static bool begin_reading_series(void)
{
	char text[256];
	int fd = open(WSET_DEBUGFS("series"), O_RDONLY | O_CLOEXEC);

	return fd >= 0 && read(fd, text, sizeof(text)) == sizeof(text);
}

/* The reader stops itself if @begin has left it with more to read. */
static bool kill_reader(bool (*begin)(void))
{
	int status;
	pid_t pid;

	if (board->module_away)
		return false;
	pid = fork();
	MUST(pid >= 0);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (begin())
			raise(SIGSTOP);
		_exit(0);
	}
	MUST(waitpid(pid, &status, WUNTRACED) == pid);
	if (!WIFSTOPPED(status)) {
		require_clean_exit(status);
		return false;
	}
	nap_up_to(100);
	MUST(!kill(pid, SIGKILL));
	MUST(waitpid(pid, NULL, 0) == pid);
	return true;
}

static bool kill_netlink_reader(void)
{
	return kill_reader(begin_dump);
}

static bool kill_debugfs_reader(void)
{
	return has_debugfs() && kill_reader(begin_reading_series);
}

const struct activity reader_activities[] = {
	{ "dump_targets_and_levels", dump_targets, 100 },
	{ "dump_samples", dump_samples, 300 },
	{ "read_debugfs", read_debugfs, 500 },
	{ "reader_killed_mid_dump", kill_netlink_reader, 500 },
	{ "reader_killed_in_debugfs", kill_debugfs_reader, 500 },
	{},
};
