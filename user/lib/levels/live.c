// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/live.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/cgroup/cgroup.h"
#include "lib/levels/idle_ages.h"
#include "lib/levels/smaps.h"

GArray *wset_live_pids(struct wset_client *client,
		       const struct wset_target *target)
{
	GArray *pids = g_array_new(false, false, sizeof(pid_t));
	struct wset_target *members;
	size_t count;

	if (!target->is_group)
		return g_array_append_val(pids, target->pid);
	if (wset_client_members(client, WSET_BY_ID(target->id), 0, &members,
				&count))
		return pids;
	for (size_t i = 0; i < count; i++)
		if (members[i].state == WSET_STATE_RUNNING && members[i].pid)
			g_array_append_val(pids, members[i].pid);
	free(members);
	return pids;
}

/* False if the cgroup has no memory controller. */
static bool mapped_by_cgroup(const char *cgroup, uint64_t *bytes)
{
	g_autofree char *path = wset_cgroup_file(cgroup, "memory.stat");
	FILE *stat = path ? fopen(path, "re") : NULL;
	char key[64];
	uint64_t value;

	if (!stat)
		return false;
	/* Mapped shmem is part of file_mapped. */
	while (fscanf(stat, "%63s %" SCNu64, key, &value) == 2)
		if (g_str_equal(key, "anon") || g_str_equal(key, "file_mapped"))
			*bytes += value;
	fclose(stat);
	return true;
}

static uint64_t resident_bytes(struct wset_client *client,
			       const struct wset_target *target)
{
	g_autoptr(GArray) pids = NULL;
	uint64_t bytes = 0;

	if (!target->is_group)
		return target->rss_bytes;
	if (*target->cgroup && mapped_by_cgroup(target->cgroup, &bytes))
		return bytes;
	pids = wset_live_pids(client, target);
	for (size_t i = 0; i < pids->len; i++)
		bytes += wset_smaps_pss(g_array_index(pids, pid_t, i));
	return bytes;
}

static int add_live(struct wset_client *client,
		    const struct wset_target *target, GArray *lives)
{
	struct wset_live live = { .target = *target };
	int err =
		wset_client_levels(client, WSET_BY_ID(target->id), live.levels);

	if (!err)
		err = wset_idle_ages_fetch(&live.idle, client, target->id);
	/* It may have been untracked since it was listed. */
	if (err)
		return err == -ENOENT ? 0 : err;
	live.resident_bytes = resident_bytes(client, target);
	g_array_append_val(lives, live);
	return 0;
}

/* Whether its name finds another target of the same kind. */
static bool is_shadowed(const struct wset_target *target,
			const struct wset_target *all, size_t count)
{
	for (size_t i = 0; wset_target_is_owned(target) && i < count; i++)
		if (all[i].pid == target->pid &&
		    all[i].is_group == target->is_group &&
		    g_str_equal(all[i].cgroup, target->cgroup) &&
		    wset_target_precedes(&all[i], target))
			return true;
	return false;
}

int wset_live_fetch(struct wset_client *client, GArray **lives)
{
	g_autoptr(GArray)
		found = g_array_new(false, false, sizeof(struct wset_live));
	struct wset_target *targets;
	size_t count;
	int err = wset_client_targets(client, &targets, &count);

	if (err)
		return err;
	for (size_t i = 0; !err && i < count; i++)
		if (targets[i].state == WSET_STATE_RUNNING &&
		    !is_shadowed(&targets[i], targets, count))
			err = add_live(client, &targets[i], found);
	free(targets);
	if (!err)
		*lives = g_steal_pointer(&found);
	return err;
}

bool wset_live_cold(const struct wset_live *live, unsigned int level,
		    uint64_t *bytes)
{
	const struct wset_sample *last = &live->levels[level].last;

	if (!last->has_live || last->flags & WSET_SAMPLE_PARTIAL ||
	    last->live.high == WSET_UNBOUNDED)
		return false;
	*bytes = last->cold.low * WSET_PAGE_SIZE;
	return true;
}
