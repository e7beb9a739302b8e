// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/layout.h"

#include <dirent.h>
#include <string.h>

#include "lib/cgroup/cgroup.h"

/* Each matches one directory's name, and captures what it tells. */
enum pattern {
	UNIT,
	POD,
	CONTAINER,
	PATTERNS
};

static const char *const patterns[PATTERNS] = {
	/* systemd puts _ before a name that a cgroup's file could have. */
	[UNIT] = "^_?([^/]+\\.(?:service|scope|slice|socket|mount|swap))$",
	/* podUID, or kubepods-QOS-podUID.slice with _ for -. */
	[POD] = "(?:^|-)pod([0-9a-f_-]{32,36})(?:$|\\.slice(?:$|:))",
	/*
	 * ID or crio-ID; RUNTIME-ID.scope under systemd; and SLICE:RUNTIME:ID,
	 * when a name that was meant for systemd is taken for a path.
	 */
	[CONTAINER] =
		"^(?:(?:.*:)?(?:cri-containerd|crio|docker)[-:])?([0-9a-f]{64})(?:\\.scope)?$",
};

static char *capture(enum pattern which, const char *directory)
{
	g_autoptr(GMatchInfo) match = NULL;
	static void *compiled[PATTERNS];

	if (g_once_init_enter(&compiled[which]))
		g_once_init_leave(&compiled[which],
				  g_regex_new(patterns[which],
					      G_REGEX_RAW |
						      G_REGEX_DOLLAR_ENDONLY,
					      0, NULL));
	if (!g_regex_match(compiled[which], directory, 0, &match))
		return NULL;
	return g_match_info_fetch(match, 1);
}

static bool capture_into(char **field, enum pattern which,
			 const char *directory)
{
	char *found = capture(which, directory);

	if (!found)
		return false;
	g_free(*field);
	*field = found;
	return true;
}

struct wset_place wset_place_of(const char *cgroup)
{
	g_auto(GStrv) directories = g_strsplit(cgroup, "/", 0);
	struct wset_place place = { 0 };

	for (char **at = directories; *at; at++) {
		capture_into(&place.unit, UNIT, *at);
		/* A node can itself be a container, which is not the pod's. */
		if (capture_into(&place.pod_uid, POD, *at)) {
			g_strdelimit(place.pod_uid, "_", '-');
			g_free(g_steal_pointer(&place.container_id));
		}
		capture_into(&place.container_id, CONTAINER, *at);
	}
	return place;
}

void wset_place_free(struct wset_place *place)
{
	g_free(place->unit);
	g_free(place->pod_uid);
	g_free(place->container_id);
}

static bool is_id(const char *word)
{
	return strlen(word) >= WSET_SHORT_ID_DIGITS &&
	       !word[strspn(word, "0123456789abcdef")];
}

bool wset_cgroup_is_short_name(const char *word)
{
	g_autofree char *unit = capture(UNIT, word);

	return unit || is_id(word);
}

bool wset_cgroup_is_called(const char *cgroup, const char *word)
{
	g_autofree char *directory = g_path_get_basename(cgroup);
	bool by_id = is_id(word);
	g_autofree char *name = capture(by_id ? CONTAINER : UNIT, directory);

	if (g_str_equal(cgroup, word) || g_str_equal(directory, word))
		return true;
	return name &&
	       (by_id ? g_str_has_prefix(name, word) : g_str_equal(name, word));
}

static void search(const char *cgroup, const char *short_name, GPtrArray *found)
{
	g_autofree char *path = wset_cgroup_file(cgroup, NULL);
	DIR *directory = path ? opendir(path) : NULL;
	const struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		g_autofree char *child = NULL;

		if (entry->d_type != DT_DIR || *entry->d_name == '.')
			continue;
		child = g_build_filename(cgroup, entry->d_name, NULL);
		if (wset_cgroup_is_called(child, short_name))
			g_ptr_array_add(found, g_steal_pointer(&child));
		else
			search(child, short_name, found);
	}
	closedir(directory);
}

static bool is_in_slices_only(const char *cgroup)
{
	return g_regex_match_simple("^(/[^/]+\\.slice)*/[^/]+$", cgroup,
				    G_REGEX_RAW, 0);
}

GPtrArray *wset_cgroups_called(const char *short_name)
{
	GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
	bool of_system = false;

	search("/", short_name, found);
	/* Two IDs that begin alike are two containers, wherever they are. */
	if (is_id(short_name))
		return found;
	for (size_t i = 0; i < found->len; i++)
		of_system |= is_in_slices_only(found->pdata[i]);
	for (size_t i = found->len; of_system && i--;)
		if (!is_in_slices_only(found->pdata[i]))
			g_ptr_array_remove_index(found, i);
	return found;
}
