// SPDX-License-Identifier: GPL-2.0
#include "serve/follow.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/errors.h"
#include "lib/cgroup/cgroup.h"

struct followed {
	ino_t inode; /* tells a cgroup from a later one of its name */
	uint64_t id; /* 0 unless it was tracked here */
	uint64_t start_ns; /* tells our target from one after a reload */
	int refusal; /* the last one; -EBUSY if it was left out as nested */
};

/* By name, which puts a cgroup before those below it. */
static GTree *known;

static int compare_names(const void *a, const void *b,
			 void *context G_GNUC_UNUSED)
{
	return g_strcmp0(a, b);
}

static GTree *new_set(void)
{
	return g_tree_new_full(compare_names, NULL, g_free, g_free);
}

static void add_match(GTree *matches, const char *path)
{
	struct followed match = { 0 };
	struct stat status;
	char *name;

	if (stat(path, &status) || !S_ISDIR(status.st_mode))
		return;
	match.inode = status.st_ino;
	name = wset_cgroup_name(path);
	if (name)
		g_tree_insert(matches, name, g_memdup2(&match, sizeof(match)));
}

/* A backslash is no escape here: systemd's names are full of them. */
static void add_matches(GTree *matches, const char *name_pattern)
{
	g_autofree char *pattern = wset_cgroup_file(name_pattern, NULL);
	glob_t found = { 0 };

	glob(pattern, GLOB_BRACE | GLOB_NOESCAPE | GLOB_NOSORT | GLOB_ONLYDIR,
	     NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		add_match(matches, found.gl_pathv[i]);
	globfree(&found);
}

/* Passes a target on to its entry in @matches, or else untracks it. */
static void keep_or_untrack(struct wset_client *client, const char *name,
			    const struct followed *old, GTree *matches)
{
	struct followed *match = g_tree_lookup(matches, name);
	bool stays = match && match->inode == old->inode;
	struct wset_target target;

	if (stays)
		match->refusal = old->refusal;
	if (!old->id ||
	    wset_client_target(client, WSET_BY_ID(old->id), &target) ||
	    target.start_ns != old->start_ns)
		return;
	if (stays && target.state == WSET_STATE_RUNNING)
		*match = *old;
	else
		wset_client_untrack(client, WSET_BY_ID(old->id));
}

static void replace_known(struct wset_client *client, GTree *matches)
{
	if (known) {
		for (GTreeNode *node = g_tree_node_first(known); node;
		     node = g_tree_node_next(node))
			keep_or_untrack(client, g_tree_node_key(node),
					g_tree_node_value(node), matches);
		g_tree_unref(known);
	}
	known = matches;
}

static void track(struct wset_client *client, const char *name,
		  struct followed *cgroup, struct wset_track_options options)
{
	struct wset_target target;
	int err;

	options.cgroup = name;
	err = wset_client_track(client, 0, &options, &cgroup->id);
	if (!err &&
	    !wset_client_target(client, WSET_BY_ID(cgroup->id), &target))
		cgroup->start_ns = target.start_ns;
	/* Another's target is exported all the same, and cgroups may vanish. */
	if (err && err != cgroup->refusal && err != -EEXIST && err != -ENOENT &&
	    !explain_new_option(client, err, options.options))
		explain_track_cgroup(client, err, name);
	cgroup->refusal = err;
}

/* Owned targets do not count: what is tracked must not hang on a recording. */
static GPtrArray *tracked_cgroups(struct wset_client *client)
{
	struct wset_target *targets;
	GPtrArray *names;
	size_t count;

	if (wset_client_targets(client, &targets, &count))
		return NULL;
	names = g_ptr_array_new_with_free_func(g_free);
	for (size_t i = 0; i < count; i++)
		if (*targets[i].cgroup && !wset_target_is_owned(&targets[i]) &&
		    targets[i].state == WSET_STATE_RUNNING)
			g_ptr_array_add(names, g_strdup(targets[i].cgroup));
	free(targets);
	return names;
}

static const char *find_overlap(const GPtrArray *tracked, const char *name)
{
	const char *found = NULL;

	for (size_t i = 0; i < tracked->len; i++) {
		if (g_str_equal(tracked->pdata[i], name))
			return tracked->pdata[i];
		if (wset_cgroups_overlap(tracked->pdata[i], name))
			found = tracked->pdata[i];
	}
	return found;
}

/* Adds @name to @tracked if it tracks it. */
static void track_unless_nested(struct wset_client *client, const char *name,
				struct followed *cgroup, GPtrArray *tracked,
				const struct wset_track_options *options)
{
	const char *other = find_overlap(tracked, name);

	if (!other) {
		track(client, name, cgroup, *options);
		if (cgroup->id)
			g_ptr_array_add(tracked, g_strdup(name));
	} else if (!g_str_equal(other, name) && cgroup->refusal != -EBUSY) {
		complain(
			"leaving out cgroup %s: %s, %s it, is tracked; add --nested to have both",
			name, other,
			wset_cgroup_contains(other, name) ? "above" : "below");
		cgroup->refusal = -EBUSY;
	}
}

static void track_new(struct wset_client *client, bool nested,
		      const struct wset_track_options *options)
{
	g_autoptr(GPtrArray) tracked = NULL;

	for (GTreeNode *node = g_tree_node_first(known); node;
	     node = g_tree_node_next(node)) {
		struct followed *cgroup = g_tree_node_value(node);
		const char *name = g_tree_node_key(node);

		if (cgroup->id)
			continue;
		if (nested) {
			track(client, name, cgroup, *options);
			continue;
		}
		tracked = tracked ?: tracked_cgroups(client);
		/* Targets came and went too fast; the next round tries again. */
		if (!tracked)
			return;
		track_unless_nested(client, name, cgroup, tracked, options);
	}
}

void follow_cgroups(const GPtrArray *globs, bool nested,
		    const struct wset_track_options *options)
{
	struct wset_client *client;
	GTree *matches;

	if (wset_client_open(&client))
		return;
	matches = new_set();
	for (size_t i = 0; i < globs->len; i++)
		add_matches(matches, globs->pdata[i]);
	if (!known && !g_tree_nnodes(matches))
		complain("no cgroup matches --cgroups yet; waiting for one");
	replace_known(client, matches);
	track_new(client, nested, options);
	wset_client_close(client);
}

void follow_end(void)
{
	struct wset_client *client;

	if (!known || wset_client_open(&client))
		return;
	replace_known(client, new_set());
	wset_client_close(client);
}
