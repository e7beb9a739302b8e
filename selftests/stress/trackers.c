// SPDX-License-Identifier: GPL-2.0
/* Activities that take the targets from each other, each with its options. */
#include "stress.h"

#define MANUAL_TICKS 32

/* The first target is mostly left alone, so that its long windows close. */
static pid_t pick_target(void)
{
	if (one_in(32) || !is_tracked(board->targets[0]))
		return board->targets[0];
	return board->targets[1 + random_below(TARGETS - 1)];
}

static uint64_t retrack(pid_t pid, enum mode mode)
{
	uint64_t id;

	try_untrack(WSET_BY_PID(pid));
	/* A request gives up on a lock that is too busy, until the rounds pause. */
	while (!(id = try_track(pid, mode)) && !board->stop && !is_tracked(pid))
		nap_up_to(400);
	return id;
}

static bool track_exact(void)
{
	return retrack(pick_target(), MODE_EXACT);
}

static bool track_budget(void)
{
	return retrack(pick_target(), MODE_BUDGET);
}

static bool track_shift(void)
{
	return retrack(pick_target(), MODE_SHIFT);
}

static bool track_no_snapshots(void)
{
	return retrack(pick_target(), MODE_NO_SNAPSHOTS);
}

static bool track_no_idle_skip(void)
{
	return retrack(pick_target(), MODE_NO_IDLE_SKIP);
}

static bool tick_manually(void)
{
	pid_t pid = pick_target();
	bool ticked = false;

	retrack(pid, MODE_MANUAL);
	for (int i = 0; i < MANUAL_TICKS; i++) {
		ticked |= try_tick(WSET_BY_PID(pid));
		nap_up_to(2);
	}
	retrack(pid, MODE_EXACT);
	return ticked;
}

/* Races with the others' untracking, and with their manual ticks. */
static bool meddle(void)
{
	pid_t pid = random_of(board->targets);

	try_tick(WSET_BY_PID(pid));
	try_track(pid, MODE_EXACT);
	return is_tracked(pid);
}

const struct activity tracker_activities[] = {
	{ "untrack_track_exact", track_exact, 4000 },
	{ "untrack_track_budget", track_budget, 4000 },
	{ "untrack_track_fixed_shift", track_shift, 4000 },
	{ "untrack_track_no_snapshots", track_no_snapshots, 4000 },
	{ "untrack_track_no_idle_skip", track_no_idle_skip, 4000 },
	{ "manual_ticks", tick_manually, 4000 },
	{ "competing_requests", meddle, 1000 },
	{},
};
