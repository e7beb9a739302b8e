// SPDX-License-Identifier: GPL-2.0
#include "cli/launch/tracking.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/launch/rotator.h"
#include "lib/cgroup/cgroup.h"

#define EXIT_POLL_US 2000
#define EXIT_POLLS 5000

bool tracking_admit(const struct wset_track_options *options, pid_t child)
{
	int err = options->cgroup ? wset_cgroup_enter(options->cgroup, child) :
				    0;

	if (err == -ENOENT || err == -ENOTDIR)
		explain_missing_cgroup(options->cgroup);
	else if (err)
		complain(
			"cannot run the command in cgroup %s: %s; %s",
			options->cgroup, strerror(-err),
			err == -EBUSY ?
				"one that has controllers for its children holds no processes, so name a cgroup below it" :
				"that takes root, or a cgroup that is delegated to you");
	return !err;
}

static bool track(struct wset_client *client, pid_t pid,
		  const struct wset_track_options *options, uint64_t *id)
{
	struct wset_track_options sent = *options;
	int err;

	/* The processes that are in it already count at once. */
	if (sent.cgroup)
		sent.options &= ~(WSET_OPT_FROM_EXEC | WSET_OPT_CHILDREN);
	err = wset_client_track(client, pid, &sent, id);
	/* An older module has no page cache to give, and no owned targets. */
	if (err == -EINVAL && sent.options & WSET_OPT_FILE_RANGES) {
		sent.options &= ~(WSET_OPT_FILE_RANGES | WSET_OPT_OWNED);
		err = wset_client_track(client, pid, &sent, id);
	}
	if (explain_new_option(client, err, sent.options))
		return false;
	/* No kernel thread gets here, so the module does not know the option. */
	if (err == -EINVAL && options->options & WSET_OPT_OWNED)
		explain(client, -EPROTO, pid);
	else if (err && sent.cgroup)
		explain_track_cgroup(client, err, sent.cgroup);
	else if (err)
		explain_track(client, err, pid);
	return !err;
}

bool tracking_begin(struct wset_client *client, pid_t pid,
		    const struct wset_track_options *options, uint64_t *id)
{
	if (!(options->options & WSET_OPT_SPLIT_HUGE))
		return track(client, pid, options, id);
	if (!rotator_start() || !track(client, pid, options, id))
		return false;
	if (rotator_add(*id))
		return true;
	wset_client_untrack(client, WSET_BY_ID(*id));
	return false;
}

void tracking_stop(struct wset_client *client, uint64_t id)
{
	rotator_end(client, id);
	wset_client_stop(client, WSET_BY_ID(id));
}

/*
 * The last scan can end after wait() has returned. If another process keeps
 * the memory alive, the report says "running" rather than never coming.
 */
void tracking_finish(struct wset_client *client, uint64_t id)
{
	struct wset_target target;

	for (int i = 0; i < EXIT_POLLS; i++) {
		if (wset_client_target(client, WSET_BY_ID(id), &target) ||
		    target.state == WSET_STATE_EXITED)
			return;
		if (target.is_group && !i)
			tracking_stop(client, id);
		else
			usleep(EXIT_POLL_US);
	}
}
