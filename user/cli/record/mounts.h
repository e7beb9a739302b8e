/* SPDX-License-Identifier: GPL-2.0 */
/* One mount table: between a process's paths, and places in file systems. */
#ifndef WSET_CLI_RECORD_MOUNTS_H
#define WSET_CLI_RECORD_MOUNTS_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* A file or a directory, by its path from the root of its file system. */
struct place {
	dev_t device;
	char *path;
};

struct mount {
	int id, parent_id;
	const struct mount *parent; /* NULL if it is not in the table */
	char *point;
	struct place root;
	/* An overlay's, or NULL: as they were given, and the places that are known. */
	GPtrArray *layer_paths;
	GArray *layers;
	bool has_relative_layer;
	unsigned int misses; /* in a row, of searches for a layer */
};

/* From the text of a mountinfo: struct mount, for g_ptr_array_unref(). */
GPtrArray *mounts_parse(const char *mountinfo);

/* What is left of @path below @directory: "" or "/...". NULL if it is elsewhere. */
const char *path_below(const char *path, const char *directory);
/* The reverse. For g_free(). */
char *path_join(const char *directory, const char *rest);

/* Where @path leads; its path is for g_free(), or NULL if no mount has it. */
struct place mounts_place_of(const GPtrArray *mounts, const char *path);

/* Takes the path of @layer over. */
void mount_add_layer(struct mount *overlay, struct place layer);

/*
 * A path that leads to @place, for g_free(), or NULL. Of several, it is the one
 * through the narrowest mount or, with @overlays, layer. That must leave out more
 * than *@narrowness bytes of @place's path, which is then raised; start at -1.
 */
char *mounts_path_to(const GPtrArray *mounts, struct place place, bool overlays,
		     ssize_t *narrowness);

#endif /* WSET_CLI_RECORD_MOUNTS_H */
