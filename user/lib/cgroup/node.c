// SPDX-License-Identifier: GPL-2.0
#include "lib/cgroup/node.h"

#include <jansson.h>
#include <string.h>

#include "lib/cgroup/layout.h"

/* The kubelet names these, whatever the runtime. No part can hold a _. */
#define POD_LOGS "var/log/pods" /* NAMESPACE_POD_UID */
#define CONTAINER_LOGS "var/log/containers" /* POD_NAMESPACE_CONTAINER-ID.log */
#define NAME_PARTS 3

#define DOCKER_CONTAINERS "var/lib/docker/containers"

struct wset_node {
	char *root;
	/* The parts of those names, by UID, and by short ID. */
	GHashTable *pods, *containers;
};

static char *key_of_pod(char **parts)
{
	return g_strdup(parts[2]);
}

/* Leaves the container's name in its part. A long name cuts the ID short. */
static char *key_of_container(char **parts)
{
	char *dash = strrchr(parts[2], '-');

	if (!dash)
		return NULL;
	*dash = '\0';
	return g_strndup(dash + 1, WSET_SHORT_ID_DIGITS);
}

static GHashTable *read_names(const char *root, const char *directory,
			      char *(*key_of)(char **parts))
{
	g_autofree char *path = g_build_filename(root, directory, NULL);
	GDir *entries = g_dir_open(path, 0, NULL);
	GHashTable *table = g_hash_table_new_full(
		g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		char **parts = g_strsplit(name, "_", 0);
		char *key = g_strv_length(parts) == NAME_PARTS ? key_of(parts) :
								 NULL;

		if (key)
			g_hash_table_insert(table, key, parts);
		else
			g_strfreev(parts);
	}
	if (entries)
		g_dir_close(entries);
	return table;
}

struct wset_node *wset_node_read(const char *root)
{
	struct wset_node *node = g_new(struct wset_node, 1);

	node->root = g_strdup(root);
	node->pods = read_names(root, POD_LOGS, key_of_pod);
	node->containers = read_names(root, CONTAINER_LOGS, key_of_container);
	return node;
}

void wset_node_free(struct wset_node *node)
{
	g_hash_table_unref(node->pods);
	g_hash_table_unref(node->containers);
	g_free(node->root);
	g_free(node);
}

static char *name_in_docker(const struct wset_node *node, const char *id)
{
	g_autofree char *path = g_build_filename(node->root, DOCKER_CONTAINERS,
						 id, "config.v2.json", NULL);
	json_t *config = json_load_file(path, 0, NULL);
	const char *name = json_string_value(json_object_get(config, "Name"));
	char *copy = name ? g_strdup(name + (*name == '/')) : NULL;

	json_decref(config);
	return copy;
}

struct wset_names wset_node_names(const struct wset_node *node,
				  const char *cgroup)
{
	struct wset_place place = wset_place_of(cgroup);
	g_autofree char *short_id =
		g_strndup(place.container_id ?: "", WSET_SHORT_ID_DIGITS);
	char **container =
		place.container_id ?
			g_hash_table_lookup(node->containers, short_id) :
			NULL;
	char **pod = place.pod_uid ?
			     g_hash_table_lookup(node->pods, place.pod_uid) :
			     NULL;
	struct wset_names names = { .unit = g_steal_pointer(&place.unit) };

	if (container) {
		names.pod = g_strdup(container[0]);
		names.namespace = g_strdup(container[1]);
		names.container = g_strdup(container[2]);
	} else if (pod) {
		names.namespace = g_strdup(pod[0]);
		names.pod = g_strdup(pod[1]);
	} else if (place.container_id && !place.pod_uid) {
		names.container = name_in_docker(node, place.container_id);
	}
	wset_place_free(&place);
	return names;
}

void wset_names_free(struct wset_names *names)
{
	g_free(names->namespace);
	g_free(names->pod);
	g_free(names->container);
	g_free(names->unit);
}
