// SPDX-License-Identifier: GPL-2.0
#include "serve/overlap.h"

#include <string.h>

#include "lib/cgroup/cgroup.h"

/* What the targets that count have between them. */
struct claims {
	GPtrArray *cgroups;
	GHashTable *pids;
};

/*
 * Lasting targets come first, so that a recording leaves the sums alone. Then
 * the wider: cgroups from the top down, and the others by their processes.
 */
static int compare_precedence(const void *first, const void *second)
{
	const struct wset_target *a =
		&(*(const struct wset_live *const *)first)->target;
	const struct wset_target *b =
		&(*(const struct wset_live *const *)second)->target;

	if (wset_target_is_owned(a) != wset_target_is_owned(b))
		return wset_target_is_owned(a) ? 1 : -1;
	if (*a->cgroup && *b->cgroup)
		return strcmp(a->cgroup, b->cgroup);
	if (*a->cgroup || *b->cgroup)
		return *a->cgroup ? -1 : 1;
	return (a->running < b->running) - (a->running > b->running);
}

static bool has_cgroup(const struct claims *claims, const char *cgroup)
{
	for (size_t i = 0; i < claims->cgroups->len; i++)
		if (wset_cgroups_overlap(claims->cgroups->pdata[i], cgroup))
			return true;
	return false;
}

/* Takes all of @pids, or none if one is taken already. */
static bool claim_pids(struct claims *claims, const GArray *pids)
{
	const pid_t *pid = (const pid_t *)pids->data;

	for (size_t i = 0; i < pids->len; i++)
		if (g_hash_table_contains(claims->pids,
					  GINT_TO_POINTER(pid[i])))
			return false;
	for (size_t i = 0; i < pids->len; i++)
		g_hash_table_add(claims->pids, GINT_TO_POINTER(pid[i]));
	return true;
}

static bool claim(struct claims *claims, struct wset_client *client,
		  struct wset_target *target)
{
	if (*target->cgroup && has_cgroup(claims, target->cgroup))
		return false;
	if (claims->pids) {
		g_autoptr(GArray) pids = wset_live_pids(client, target);

		if (!claim_pids(claims, pids))
			return false;
	}
	if (*target->cgroup)
		g_ptr_array_add(claims->cgroups, target->cgroup);
	return true;
}

GHashTable *overlap_find(struct wset_client *client, const GArray *lives)
{
	g_autoptr(GPtrArray) order = g_ptr_array_new();
	GHashTable *left_out = g_hash_table_new(NULL, NULL);
	struct claims claims = { .cgroups = g_ptr_array_new() };

	for (size_t i = 0; i < lives->len; i++) {
		struct wset_live *live =
			&g_array_index(lives, struct wset_live, i);

		g_ptr_array_add(order, live);
		/* Among cgroups, paths tell; that saves listing their members. */
		if (!*live->target.cgroup && !claims.pids)
			claims.pids = g_hash_table_new(NULL, NULL);
	}
	g_ptr_array_sort(order, compare_precedence);
	for (size_t i = 0; i < order->len; i++) {
		struct wset_live *live = order->pdata[i];

		if (!claim(&claims, client, &live->target))
			g_hash_table_add(left_out, live);
	}
	g_ptr_array_unref(claims.cgroups);
	if (claims.pids)
		g_hash_table_unref(claims.pids);
	return left_out;
}
