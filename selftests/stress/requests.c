// SPDX-License-Identifier: GPL-2.0
/* Requests that may lose a race, but may fail in no other way. */
#include <errno.h>
#include <string.h>

#include "stress.h"

static __thread struct wset_client *own_client;
static __thread unsigned int own_epoch;

void hang_up(void)
{
	if (own_client)
		wset_client_close(own_client);
	own_client = NULL;
}

struct wset_client *connection(void)
{
	unsigned int epoch = board->module_epoch;

	if (board->module_away)
		return NULL;
	if (own_client && own_epoch == epoch)
		return own_client;
	hang_up();
	own_epoch = epoch;
	if (!succeeded(wset_client_open(&own_client), 0, "open"))
		own_client = NULL;
	return own_client;
}

bool succeeded(int error, uint64_t allowed, const char *request)
{
	bool reloading = own_epoch % 2 || own_epoch != board->module_epoch;

	if (error && !reloading && !(-error < 64 && allowed & MAY(-error)))
		fail("%s: %s", request, strerror(-error));
	return !error;
}

static struct wset_track_options options_for(enum mode mode)
{
	static const uint32_t flags[MODES] = {
		[MODE_NO_SNAPSHOTS] = WSET_OPT_NO_SNAPSHOTS,
		[MODE_NO_IDLE_SKIP] = WSET_OPT_NO_IDLE_SKIP,
		[MODE_FROM_EXEC] = WSET_OPT_FROM_EXEC,
	};
	struct wset_track_options options = {
		.has_period = true,
		.has_step = true,
		.has_seed = true,
		.has_shift = mode == MODE_SHIFT,
		.has_budget = mode != MODE_SHIFT,
		.period_ns = WSET_PERIOD_MIN_NS,
		.options = flags[mode],
	};

	options.step = WSET_STEP_MIN + random_below(WSET_STEP_MAX);
	options.seed = random_u64();
	options.shift = 1 + random_below(one_in(2) ? 4 : WSET_SHIFT_MAX);
	if (mode == MODE_BUDGET || (mode != MODE_EXACT && one_in(4)))
		options.budget_ppm = 1 + random_below(WSET_BUDGET_DEFAULT_PPM);
	if (mode == MODE_MANUAL)
		options.period_ns = WSET_PERIOD_MANUAL;
	if (one_in(16))
		options.options |= WSET_OPT_HINTED_ONLY;
	return options;
}

uint64_t try_options(pid_t pid, struct wset_track_options options)
{
	struct wset_client *link = connection();
	uint64_t allowed = MAY(ESRCH) | MAY(EAGAIN), id;
	unsigned long epoch = board->limit_epoch;
	int err;

	if (!(options.options & WSET_OPT_OWNED))
		allowed |= MAY(EEXIST);
	if (!link)
		return 0;
	err = wset_client_track(link, pid, &options, &id);
	if (epoch % 2 || epoch != board->limit_epoch)
		allowed |= MAY(ENOMEM);
	return succeeded(err, allowed, "track") ? id : 0;
}

/*
 * One in four is a tree, so that every activity also meets a group's code. The
 * children that it forks are then members, whether tracked by themselves or not.
 */
uint64_t try_track(pid_t pid, enum mode mode)
{
	struct wset_track_options options = options_for(mode);

	if (one_in(4))
		options.options |= WSET_OPT_CHILDREN;
	return try_options(pid, options);
}

uint64_t try_track_group(pid_t pid, const char *cgroup)
{
	struct wset_track_options options = options_for(random_below(MODES));

	options.cgroup = cgroup;
	options.options &= ~WSET_OPT_FROM_EXEC;
	if (!cgroup)
		options.options |= WSET_OPT_CHILDREN;
	if (!(options.options & WSET_OPT_NO_SNAPSHOTS))
		options.options |= WSET_OPT_RANGES | WSET_OPT_FILE_RANGES;
	return try_options(pid, options);
}

uint64_t try_track_owned(pid_t pid, const char *cgroup)
{
	/* Some fall due together, and some seldom. */
	static const uint64_t periods_ms[] = { 2, 3, 4, 20, 20, 1000 };
	struct wset_track_options options = options_for(random_below(MODES));

	options.cgroup = cgroup;
	options.has_seed = one_in(2);
	options.options |= WSET_OPT_OWNED;
	if (options.period_ns)
		options.period_ns = random_of(periods_ms) * MSEC;
	if (cgroup)
		options.options &= ~WSET_OPT_FROM_EXEC;
	else if (one_in(2))
		options.options |= WSET_OPT_CHILDREN;
	if (!(options.options & WSET_OPT_NO_SNAPSHOTS) && one_in(2))
		options.options |= WSET_OPT_RANGES | WSET_OPT_FILE_RANGES;
	return try_options(pid, options);
}

bool try_stop(struct wset_selector which)
{
	struct wset_client *link = connection();

	return link &&
	       succeeded(wset_client_stop(link, which), MAY(ENOENT), "stop");
}

/* Outlasts a reload that fails, after which the target would still be there. */
bool try_untrack(struct wset_selector which)
{
	struct wset_client *link;

	while (!(link = connection()))
		sleep_ns(10 * MSEC);
	return succeeded(wset_client_untrack(link, which), MAY(ENOENT),
			 "untrack");
}

bool try_tick(struct wset_selector which)
{
	struct wset_client *link = connection();

	return link &&
	       succeeded(wset_client_tick(link, which),
			 MAY(ENOENT) | MAY(ESRCH) | MAY(EINVAL) | MAY(EAGAIN),
			 "tick");
}

bool exists(struct wset_selector which)
{
	struct wset_client *link = connection();
	struct wset_target target;

	return link && succeeded(wset_client_target(link, which, &target),
				 MAY(ENOENT), "get target");
}

bool is_tracked(pid_t pid)
{
	return exists(WSET_BY_PID(pid));
}
