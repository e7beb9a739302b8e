// SPDX-License-Identifier: GPL-2.0
/* A target that ends with the socket that asked for it, and takes no name. */
#include "overlap.h"

static struct wset_client *new_owner(void)
{
	struct wset_client *owner;

	if (wset_client_open(&owner))
		fatal("cannot open another socket");
	return owner;
}

static uint64_t own(struct wset_client *owner, pid_t pid, const char *cgroup)
{
	const struct wset_track_options options = {
		.has_period = true,
		.options = WSET_OPT_OWNED,
		.cgroup = cgroup,
	};
	uint64_t id;

	if (wset_client_track(owner, pid, &options, &id))
		fatal("track: %s", wset_client_message(owner));
	return id;
}

/* The ID of the target that @which selects, or 0. */
static uint64_t find(struct wset_selector which)
{
	struct wset_target target;
	int error = wset_client_target(client(), which, &target);

	if (error && error != -ENOENT)
		fatal("target: %s", wset_client_message(client()));
	return error ? 0 : target.id;
}

static void await_gone(uint64_t id)
{
	WAIT_UNTIL(!find(WSET_BY_ID(id)));
}

TEST_PUPPET(closing_a_socket_ends_its_targets_and_no_others)
{
	struct wset_client *owner = new_owner();
	uint64_t others = track_owned(puppet->pid, 0), named;
	uint64_t running = own(owner, puppet->pid, NULL);
	uint64_t stopped = own(owner, puppet->pid, NULL);

	/* Not even one that the same socket asked for, without the option. */
	ASSERT_EQ(0, wset_client_track(owner, puppet->pid, NULL, &named));
	EXPECT_EQ(WSET_OPT_OWNED, target_of(running).options);
	stop(stopped);
	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(running));

	wset_client_close(owner);
	await_gone(running);
	await_gone(stopped);
	EXPECT_PAGES(PAGES, tick(others));
	EXPECT_EQ(WSET_STATE_RUNNING, target_of(named).state);
	untrack(named);
}

static long step_own(const unsigned long *arg)
{
	const struct wset_track_options options = { .options = WSET_OPT_OWNED };
	struct wset_client *owner;
	uint64_t id;
	int error = wset_client_open(&owner);

	if (!error)
		error = wset_client_track(owner, (pid_t)arg[0], &options, &id);
	return error ?: (long)id;
}

TEST_PUPPET(killing_its_owner_ends_it)
{
	struct puppet owner;
	uint64_t id;

	puppet_start(&owner);
	id = puppet_succeeded(puppet_run(&owner, step_own, puppet->pid),
			      "track");
	EXPECT_EQ(id, find(WSET_BY_PID(puppet->pid)));
	puppet_kill(&owner);
	await_gone(id);
	EXPECT_EQ(0U, find(WSET_BY_PID(puppet->pid)));
}

TEST_PUPPET(it_lasts_while_a_child_has_the_socket)
{
	struct wset_client *owner = new_owner(), *unshared;
	uint64_t id = own(owner, puppet->pid, NULL), marker;
	struct puppet child;

	puppet_start(&child);
	unshared = new_owner();
	marker = own(unshared, puppet->pid, NULL);
	wset_client_close(owner);
	/* Once this later close has had its effect, so has that one. */
	wset_client_close(unshared);
	await_gone(marker);
	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(id));

	puppet_exit(&child);
	await_gone(id);
}

TEST_PUPPET(it_leaves_a_pid_free)
{
	const struct wset_track_options tree = { .options = WSET_OPT_CHILDREN };

	track_owned(puppet->pid, 0);
	track_manual(puppet->pid);
	track_owned(puppet->pid, 0);
	EXPECT_EQ(-EEXIST,
		  wset_client_track(client(), puppet->pid, NULL, NULL));
	EXPECT_EQ(-EEXIST,
		  wset_client_track(client(), puppet->pid, &tree, NULL));
}

TEST_F_TIMEOUT(wset, it_leaves_a_cgroup_free, TEST_SECONDS)
{
	struct wset_track_options options = {};
	struct wset_client *owner;
	uint64_t before, named, after;
	struct cgroup group;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	cgroup_make(&group, GIB);
	options.cgroup = cgroup_name(&group);
	owner = new_owner();
	before = own(owner, 0, options.cgroup);
	named = track_cgroup(&group);
	after = own(owner, 0, options.cgroup);
	EXPECT_EQ(-EEXIST, wset_client_track(client(), 0, &options, NULL));

	wset_client_close(owner);
	await_gone(before);
	await_gone(after);
	EXPECT_EQ(WSET_STATE_RUNNING, target_of(named).state);
}

TEST_PUPPET(a_pid_selects_running_then_not_owned_then_newest)
{
	const struct wset_selector by_pid = WSET_BY_PID(puppet->pid);
	uint64_t oldest = track_owned(puppet->pid, 0);
	uint64_t named = track_manual(puppet->pid);
	uint64_t newest = track_owned(puppet->pid, 0);

	EXPECT_EQ(named, find(by_pid));
	stop(named);
	EXPECT_EQ(newest, find(by_pid));
	stop(newest);
	EXPECT_EQ(oldest, find(by_pid));
	stop(oldest);
	EXPECT_EQ(named, find(by_pid));
	ASSERT_EQ(0, wset_client_untrack(client(), by_pid));
	EXPECT_EQ(newest, find(by_pid));
}

TEST_HARNESS_MAIN
