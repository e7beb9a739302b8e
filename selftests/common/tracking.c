// SPDX-License-Identifier: GPL-2.0
#include "tracking.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

struct wset_client *client(void)
{
	static struct wset_client *connection;
	static pid_t owner;
	int error;

	if (owner == getpid())
		return connection;
	error = wset_client_open(&connection);
	if (error)
		fatal("cannot reach wset.ko: %s", strerror(-error));
	owner = getpid();
	return connection;
}

static void require(int error, const char *request)
{
	if (error)
		fatal("%s: %s (%s)", request, strerror(-error),
		      wset_client_message(client()));
}

static void untrack_if_there(const void *id)
{
	int error;

	error = wset_client_untrack(client(), WSET_BY_ID(*(uint64_t *)id));
	require(error == -ENOENT ? 0 : error, "untrack");
}

uint64_t track_with(pid_t pid, const struct wset_track_options *options)
{
	uint64_t id;

	require(wset_client_track(client(), pid, options, &id), "track");
	undo_later(untrack_if_there, &id, sizeof(id));
	return id;
}

void untrack(uint64_t id)
{
	require(wset_client_untrack(client(), WSET_BY_ID(id)), "untrack");
}

struct wset_sample tick(uint64_t id)
{
	require(wset_client_tick(client(), WSET_BY_ID(id)), "tick");
	return level_of(id, 0).last;
}

struct wset_status status_of_module(void)
{
	struct wset_status status;

	require(wset_client_status(client(), &status), "status");
	return status;
}

struct wset_target target_of(uint64_t id)
{
	struct wset_target target;

	require(wset_client_target(client(), WSET_BY_ID(id), &target),
		"target");
	return target;
}

struct wset_level level_of(uint64_t id, unsigned int level)
{
	struct wset_level levels[WSET_LEVELS];

	require(wset_client_levels(client(), WSET_BY_ID(id), levels), "levels");
	return levels[level];
}

struct wset_sample last_of(uint64_t id, unsigned int level)
{
	struct wset_level found = level_of(id, level);

	if (!found.has_last)
		fatal("level %u has no sample", level);
	return found.last;
}

struct wset_sample total_of(uint64_t id)
{
	return last_of(id, WSET_LEVEL_TOTAL);
}

struct wset_figure idle_for(uint64_t id, uint32_t seconds)
{
	struct wset_idle_ages idle;

	if (wset_client_idle(client(), WSET_BY_ID(id), &idle))
		fatal("get idle: %s", wset_client_message(client()));
	for (size_t i = 0; i < idle.count; i++)
		if (idle.ages[i].seconds == seconds)
			return idle.ages[i].pages;
	fatal("%u s is no idle age", seconds);
}

struct wset_sample *samples_of(uint64_t id, unsigned int level, size_t *count)
{
	struct wset_sample *samples;

	require(wset_client_samples(client(), WSET_BY_ID(id), level, 0,
				    &samples, count),
		"samples");
	return samples;
}

void await_exit(uint64_t id)
{
	WAIT_UNTIL(target_of(id).state == WSET_STATE_EXITED);
}
