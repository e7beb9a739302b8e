// SPDX-License-Identifier: GPL-2.0
#include "cli/record/mounts.h"

#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

static void clear_place(void *place)
{
	g_free(((struct place *)place)->path);
}

static void free_mount(void *data)
{
	struct mount *mount = data;

	g_free(mount->point);
	g_free(mount->root.path);
	if (mount->layers) {
		g_ptr_array_unref(mount->layer_paths);
		g_array_unref(mount->layers);
	}
	g_free(mount);
}

/* In a list, a backslash protects the colon or other letter after it. */
static void add_listed_layers(GPtrArray *paths, const char *list)
{
	while (*list) {
		GString *path = g_string_new(NULL);

		for (; *list && *list != ':'; list++) {
			list += *list == '\\' && list[1];
			g_string_append_c(path, *list);
		}
		g_ptr_array_add(paths, g_string_free(path, false));
		list += strspn(list, ":");
	}
}

static void parse_layers(struct mount *overlay, char *options)
{
	overlay->layer_paths = g_ptr_array_new_with_free_func(g_free);
	overlay->layers = g_array_new(false, false, sizeof(struct place));
	g_array_set_clear_func(overlay->layers, clear_place);
	while (options) {
		g_autofree char *value = NULL;
		char *escaped = strsep(&options, ",");
		const char *key = strsep(&escaped, "=");

		value = g_strcompress(escaped ?: "");
		if (!strcmp(key, "lowerdir"))
			add_listed_layers(overlay->layer_paths, value);
		else if (!strcmp(key, "upperdir") || !strcmp(key, "lowerdir+"))
			g_ptr_array_add(overlay->layer_paths,
					g_steal_pointer(&value));
	}
}

/* "36 35 98:0 /root /point rw shared:1 - ext4 /dev/sda rw,errors=continue" */
static struct mount *parse_mount(char *line)
{
	char *overlay = strstr(line, " - overlay "), *root, *point;
	unsigned int major, minor;
	struct mount mount = { 0 };
	int length = 0;

	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers. */
	if (sscanf(line, "%d %d %u:%u %n", &mount.id, &mount.parent_id, &major,
		   &minor, &length) != 4)
		return NULL;
	line += length;
	root = strsep(&line, " ");
	point = strsep(&line, " ");
	if (!line)
		return NULL;
	mount.point = g_strcompress(point);
	mount.root =
		(struct place){ makedev(major, minor), g_strcompress(root) };
	if (overlay && overlay >= line)
		parse_layers(&mount, strrchr(overlay, ' ') + 1);
	return g_memdup2(&mount, sizeof(mount));
}

GPtrArray *mounts_parse(const char *mountinfo)
{
	g_autoptr(GHashTable) by_id = g_hash_table_new(g_int_hash, g_int_equal);
	g_autofree char *text = g_strdup(mountinfo);
	GPtrArray *mounts = g_ptr_array_new_with_free_func(free_mount);

	for (char *rest = text; rest;) {
		struct mount *mount = parse_mount(strsep(&rest, "\n"));

		if (!mount)
			continue;
		g_ptr_array_add(mounts, mount);
		g_hash_table_insert(by_id, &mount->id, mount);
	}
	for (size_t i = 0; i < mounts->len; i++) {
		struct mount *mount = mounts->pdata[i];

		if (mount->parent_id != mount->id)
			mount->parent =
				g_hash_table_lookup(by_id, &mount->parent_id);
	}
	return mounts;
}

const char *path_below(const char *path, const char *directory)
{
	size_t length = strcmp(directory, "/") ? strlen(directory) : 0;

	if (strncmp(path, directory, length) != 0 ||
	    (path[length] && path[length] != '/'))
		return NULL;
	return strcmp(path, "/") ? path + length : "";
}

char *path_join(const char *directory, const char *rest)
{
	return g_strconcat(*rest && !strcmp(directory, "/") ? "" : directory,
			   rest, NULL);
}

/* A look-up crosses the first mount that it comes to, which hides the deeper. */
static const struct mount *mount_at(const GPtrArray *mounts, const char *path)
{
	const struct mount *inside = NULL;

	for (;;) {
		const struct mount *next = NULL;

		for (size_t i = 0; i < mounts->len; i++) {
			const struct mount *mount = mounts->pdata[i];

			if (mount->parent == inside &&
			    path_below(path, mount->point) &&
			    (!next ||
			     strlen(mount->point) <= strlen(next->point)))
				next = mount;
		}
		if (!next)
			return inside;
		inside = next;
	}
}

struct place mounts_place_of(const GPtrArray *mounts, const char *path)
{
	const struct mount *mount = mount_at(mounts, path);

	if (!mount)
		return (struct place){ 0 };
	return (struct place){
		mount->root.device,
		path_join(mount->root.path, path_below(path, mount->point)),
	};
}

void mount_add_layer(struct mount *overlay, struct place layer)
{
	if (layer.path)
		g_array_append_val(overlay->layers, layer);
}

struct search {
	const GPtrArray *mounts;
	struct place wanted;
	ssize_t narrowness;
	char *found;
};

/* @mount shows what is at @below, less the first @skipped of the rest. */
static void try_mount(struct search *search, const struct mount *mount,
		      struct place below, const char *skipped)
{
	const char *rest = below.device == search->wanted.device ?
				   path_below(search->wanted.path, below.path) :
				   NULL;
	g_autofree char *path = NULL;
	ssize_t narrowness;

	rest = rest ? path_below(rest, skipped) : NULL;
	if (!rest)
		return;
	narrowness = (ssize_t)(strlen(search->wanted.path) - strlen(rest));
	if (narrowness <= search->narrowness)
		return;
	path = path_join(mount->point, rest);
	if (mount_at(search->mounts, path) != mount)
		return;
	g_free(search->found);
	search->found = g_steal_pointer(&path);
	search->narrowness = narrowness;
}

char *mounts_path_to(const GPtrArray *mounts, struct place place, bool overlays,
		     ssize_t *narrowness)
{
	struct search search = { mounts, place, *narrowness, NULL };

	for (size_t i = 0; i < mounts->len; i++) {
		const struct mount *mount = mounts->pdata[i];
		const GArray *layers = overlays ? mount->layers : NULL;

		try_mount(&search, mount, mount->root, "/");
		for (size_t j = 0; layers && j < layers->len; j++)
			try_mount(&search, mount,
				  g_array_index(layers, struct place, j),
				  mount->root.path);
	}
	*narrowness = search.narrowness;
	return search.found;
}
