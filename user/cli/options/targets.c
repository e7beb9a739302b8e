// SPDX-License-Identifier: GPL-2.0
#include "cli/options/targets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/options/parse.h"
#include "lib/cgroup/cgroup.h"
#include "lib/cgroup/layout.h"

/* The kernel's ceiling for pid_max. */
#define PID_LIMIT (4 << 20)
#define SEPARATORS ", \t\r\n"

struct pid_list {
	pid_t *pids;
	size_t count;
	bool *seen; /* by PID; only the pages that are used become real */
};

static bool add_pid(struct pid_list *list, const char *text)
{
	uint64_t pid;

	switch (parse_integer(text, 1, PID_LIMIT, &pid)) {
	case PARSE_OK:
		if (!list->seen[pid])
			list->pids[list->count++] = (pid_t)pid;
		list->seen[pid] = true;
		return true;
	case PARSE_OUT_OF_RANGE:
		complain(
			"no such process: PID %.64s is out of range (1 to %d); look it up with ps or pgrep",
			text, PID_LIMIT);
		return false;
	default:
		complain(
			"'%.64s' is not a PID; give a number, as ps or pgrep prints it, or name a cgroup with --cgroup, or a unit such as db.service",
			text);
		return false;
	}
}

static bool add_word(struct pid_list *list, const char *word)
{
	char *copy = or_out_of_memory(strdup(word)), *rest;
	char *text = strtok_r(copy, SEPARATORS, &rest);
	/* An empty "$(pgrep x)" is refused, lest it come to mean all targets. */
	bool good = add_pid(list, text ? text : word);

	while (good && (text = strtok_r(NULL, SEPARATORS, &rest)))
		good = add_pid(list, text);
	free(copy);
	return good;
}

static bool is_short_name(const char *text)
{
	g_autofree char *word = g_strstrip(g_strdup(text));

	return wset_cgroup_is_short_name(word);
}

/* One that is not found stays as it is: its target may have outlived it. */
static char *name_of_short_name(const char *text)
{
	g_autoptr(GPtrArray) found = NULL;
	g_autofree char *word = g_strstrip(g_strdup(text));

	found = wset_cgroups_called(word);
	for (size_t i = 0; i < found->len; i++)
		if (g_str_equal((char *)found->pdata[i] + 1, word))
			return g_strdup(found->pdata[i]);
	if (found->len < 2)
		return g_strdup(found->len ? found->pdata[0] : word);
	complain(
		"'%s' names %u cgroups, such as %s and %s; give the path of one",
		word, found->len, (char *)found->pdata[0],
		(char *)found->pdata[1]);
	return NULL;
}

/* Complains and returns NULL if @text names none. */
static char *name_of_cgroup(const char *text)
{
	char *name = wset_cgroup_name(text);

	if (name && wset_cgroup_mount() && is_short_name(text)) {
		g_free(name);
		return name_of_short_name(text);
	}
	if (!name && *text == '.')
		complain(
			"'%.64s' is not a cgroup: dots start from the working directory, which must be a cgroup's; give a path such as /system.slice/db.service, or / for the whole machine",
			text);
	else if (!name)
		complain(
			"'%.64s' is not a cgroup; give a path of under %d bytes, such as /system.slice/db.service, as systemd-cgls prints it",
			text, WSET_CGROUP_SIZE);
	return name;
}

bool targets_add_cgroup(struct request *request, const char *text)
{
	char *name = name_of_cgroup(text);

	if (!name)
		return false;
	if (request->cgroups &&
	    g_strv_contains((const char *const *)request->cgroups, name)) {
		g_free(name);
		return true;
	}
	request->cgroups =
		g_renew(char *, request->cgroups, request->cgroup_count + 2);
	request->cgroups[request->cgroup_count++] = name;
	request->cgroups[request->cgroup_count] = NULL;
	return true;
}

bool targets_parse(struct request *request, const char *const *words)
{
	struct pid_list list = { .count = request->pid_count };
	size_t room = list.count + 1;
	bool good = true;

	for (size_t i = 0; words[i]; i++)
		room += strlen(words[i]);
	list.pids = g_renew(pid_t, request->pids, room);
	list.seen = g_new0(bool, PID_LIMIT + 1);
	for (size_t i = 0; i < list.count; i++)
		list.seen[list.pids[i]] = true;
	for (size_t i = 0; good && words[i]; i++)
		good = strchr(words[i], '/') || is_short_name(words[i]) ?
			       targets_add_cgroup(request, words[i]) :
			       add_word(&list, words[i]);
	g_free(list.seen);
	request->pids = list.pids;
	request->pid_count = list.count;
	return good;
}

static bool resolve_pids(struct wset_client *client,
			 const struct request *request,
			 struct wset_target *targets)
{
	bool good = true;

	for (size_t i = 0; i < request->pid_count; i++) {
		int err = wset_client_target(
			client, WSET_BY_PID(request->pids[i]), &targets[i]);

		if (!err)
			continue;
		explain(client, err, request->pids[i]);
		good = false;
		/* Any other error would only be repeated. */
		if (err != -ENOENT)
			break;
	}
	return good;
}

static bool resolve_all(struct wset_client *client,
			struct wset_target **targets, size_t *count)
{
	int err = wset_client_targets(client, targets, count);

	if (err)
		explain(client, err, 0);
	return !err;
}

static bool find_cgroup(const struct wset_target *all, size_t count,
			const char *name, struct wset_target *target)
{
	const struct wset_target *best = NULL;

	for (size_t i = 0; i < count; i++) {
		if (!wset_cgroup_is_called(all[i].cgroup, name))
			continue;
		if (best && !g_str_equal(best->cgroup, all[i].cgroup)) {
			complain(
				"'%s' names both %s and %s; give the path of one",
				name, best->cgroup, all[i].cgroup);
			return false;
		}
		if (!best || wset_target_precedes(&all[i], best))
			best = &all[i];
	}
	if (best) {
		*target = *best;
		return true;
	}
	g_strlcpy(target->cgroup, name, sizeof(target->cgroup));
	explain_target(NULL, -ENOENT, target);
	return false;
}

static bool resolve_cgroups(struct wset_client *client,
			    const struct request *request,
			    struct wset_target *targets)
{
	struct wset_target *all;
	bool good = true;
	size_t count;

	if (!request->cgroup_count)
		return true;
	if (!resolve_all(client, &all, &count))
		return false;
	for (size_t i = 0; i < request->cgroup_count; i++)
		good &= find_cgroup(all, count, request->cgroups[i],
				    &targets[i]);
	free(all);
	return good;
}

bool targets_resolve(struct wset_client *client, const struct request *request,
		     struct wset_target **targets, size_t *count)
{
	*count = targets_named(request);
	if (!*count)
		return resolve_all(client, targets, count);
	*targets = or_out_of_memory(calloc(*count, sizeof(**targets)));
	if (resolve_pids(client, request, *targets) &&
	    resolve_cgroups(client, request, *targets + request->pid_count))
		return true;
	free(*targets);
	return false;
}
