// SPDX-License-Identifier: GPL-2.0
#include "cli/record/namespaces.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/procfs/procfs.h"
#include "cli/render/format.h"

#define MAX_TABLES 64
/* The kernel's limit for one overlay. */
#define MAX_LAYERS 500
/* An overlay that shows none of so many files in a row is not tried again. */
#define MAX_MISSES 1000

struct table {
	ino_t namespace;
	pid_t pid; /* the last that was seen to have it */
	uint64_t seen_ns;
	char *text;
	GPtrArray *mounts;
};

struct namespaces {
	struct table *own;
	GQueue tables; /* the last seen first */
	uint64_t refreshed_ns;
	bool any_foreign;
};

/* 0 if @pid has gone. */
static ino_t namespace_of(pid_t pid)
{
	struct stat link;

	return stat(format_label("/proc/%d/ns/mnt", pid).text, &link) ?
		       0 :
		       link.st_ino;
}

/* Takes @text over. */
static struct table *new_table(pid_t pid, char *text)
{
	struct table table = { namespace_of(pid), pid, .text = text,
			       .mounts = mounts_parse(text ?: "") };

	return g_memdup2(&table, sizeof(table));
}

static void free_table(void *data)
{
	struct table *table = data;

	g_ptr_array_unref(table->mounts);
	g_free(table->text);
	g_free(table);
}

static void read_own(struct namespaces *namespaces)
{
	if (namespaces->own)
		free_table(namespaces->own);
	namespaces->own =
		new_table(getpid(), procfs_read(getpid(), "mountinfo", NULL));
}

struct namespaces *namespaces_new(void)
{
	struct namespaces *namespaces = g_new0(struct namespaces, 1);

	read_own(namespaces);
	return namespaces;
}

void namespaces_free(struct namespaces *namespaces)
{
	g_queue_clear_full(&namespaces->tables, free_table);
	free_table(namespaces->own);
	g_free(namespaces);
}

/*
 * A layer's path is that of whoever mounted it: the host, which often names it
 * by a symbolic link, or the target itself. A wrong guess matches no file.
 */
static void place_layers(struct mount *overlay, const GPtrArray *mounts,
			 const GPtrArray *own)
{
	for (size_t i = 0; i < overlay->layer_paths->len; i++) {
		g_autofree char *real = NULL, *plain = NULL;
		const char *path = overlay->layer_paths->pdata[i];

		overlay->has_relative_layer |= path[0] != '/';
		if (path[0] != '/')
			continue;
		real = realpath(path, NULL);
		plain = g_canonicalize_filename(path, NULL);
		if (real)
			mount_add_layer(overlay, mounts_place_of(own, real));
		mount_add_layer(overlay, mounts_place_of(mounts, plain));
	}
}

static struct table *add_table(struct namespaces *namespaces, pid_t pid,
			       char *text)
{
	struct table *table = new_table(pid, text);

	read_own(namespaces);
	for (size_t i = 0; i < table->mounts->len; i++) {
		struct mount *mount = table->mounts->pdata[i];

		if (mount->layers)
			place_layers(mount, table->mounts,
				     namespaces->own->mounts);
	}
	if (namespaces->tables.length == MAX_TABLES)
		free_table(g_queue_pop_tail(&namespaces->tables));
	return table;
}

static struct table *table_of(const struct namespaces *namespaces,
			      ino_t namespace)
{
	for (GList *link = namespaces->tables.head; link; link = link->next)
		if (((struct table *)link->data)->namespace == namespace)
			return link->data;
	return NULL;
}

void namespaces_look(struct namespaces *namespaces, pid_t pid, uint64_t now_ns)
{
	ino_t namespace = namespace_of(pid);
	struct table *table = table_of(namespaces, namespace);
	g_autofree char *text = NULL;

	if (!namespace || (table && table->seen_ns == now_ns))
		return;
	text = procfs_read(pid, "mountinfo", NULL);
	if (!text)
		return;
	namespaces->any_foreign |= namespace != namespaces->own->namespace;
	if (table && !strcmp(table->text, text))
		g_queue_remove(&namespaces->tables, table);
	else
		table = add_table(namespaces, pid, g_steal_pointer(&text));
	table->pid = pid;
	table->seen_ns = now_ns;
	g_queue_push_head(&namespaces->tables, table);
}

bool namespaces_is_foreign(const struct namespaces *namespaces, pid_t pid)
{
	ino_t namespace = namespace_of(pid);

	return namespace && namespace != namespaces->own->namespace;
}

bool namespaces_any_foreign(const struct namespaces *namespaces)
{
	return namespaces->any_foreign;
}

static char *search_tables(const struct namespaces *namespaces,
			   struct place place, uint64_t since_ns,
			   ssize_t *narrowness)
{
	char *best = NULL;

	for (GList *link = namespaces->tables.head; link; link = link->next) {
		const struct table *table = link->data;
		char *path;

		if (best && table->seen_ns < since_ns)
			break;
		path = mounts_path_to(table->mounts, place, true, narrowness);
		if (path) {
			g_free(best);
			best = path;
		}
	}
	return best;
}

/* Finds the layer of @place by trying each end of its path in @overlay. */
static bool probe_overlay(struct mount *overlay, pid_t pid, struct place place,
			  uint64_t inode)
{
	if (overlay->layers->len > 3 * MAX_LAYERS ||
	    overlay->misses >= MAX_MISSES)
		return false;
	overlay->misses++;
	for (const char *end = place.path; end; end = strchr(end + 1, '/')) {
		const char *rest = path_below(end, overlay->root.path);
		g_autofree char *path = NULL;
		struct stat file;

		if (!rest)
			continue;
		path = g_strdup_printf("/proc/%d/root%s%s", pid, overlay->point,
				       rest);
		/* With xino, the top bits tell the layer's file system. */
		if (lstat(path, &file) ||
		    (uint32_t)file.st_ino != (uint32_t)inode)
			continue;
		place.path = g_strndup(place.path, MAX(end - place.path, 1));
		mount_add_layer(overlay, place);
		overlay->misses = 0;
		return true;
	}
	return false;
}

/*
 * For layers whose paths tell us nothing: the relative ones of a large image or,
 * with @anywhere, those of another namespace.
 */
static bool find_layer(struct namespaces *namespaces, struct place place,
		       uint64_t inode, bool anywhere)
{
	for (GList *link = namespaces->tables.head; link; link = link->next) {
		const struct table *table = link->data;

		if (table != table_of(namespaces, table->namespace))
			continue;
		for (size_t i = 0; i < table->mounts->len; i++) {
			struct mount *mount = table->mounts->pdata[i];

			if (mount->layers &&
			    (anywhere || mount->has_relative_layer) &&
			    probe_overlay(mount, table->pid, place, inode))
				return true;
		}
	}
	return false;
}

char *namespaces_name(struct namespaces *namespaces, struct place place,
		      uint64_t inode, uint64_t since_ns)
{
	ssize_t narrowness = -1;
	char *path;

	if (place.path[0] != '/')
		return NULL;
	path = search_tables(namespaces, place, since_ns, &narrowness);
	/* A mount of the whole file system may be the host's view of a layer. */
	if (narrowness <= 0 && find_layer(namespaces, place, inode, !path)) {
		g_free(path);
		narrowness = -1;
		path = search_tables(namespaces, place, since_ns, &narrowness);
	}
	return path  ?:
		       mounts_path_to(namespaces->own->mounts, place, false,
				      &narrowness);
}

struct place namespaces_place_of(const struct namespaces *namespaces, pid_t pid,
				 const char *path)
{
	const struct table *table = table_of(namespaces, namespace_of(pid));

	if (!table && namespaces->any_foreign)
		return (struct place){ 0 };
	return mounts_place_of((table ?: namespaces->own)->mounts, path);
}

void namespaces_refresh(struct namespaces *namespaces, uint64_t now_ns)
{
	pid_t pids[MAX_TABLES];
	size_t count = 0;

	read_own(namespaces);
	for (GList *link = namespaces->tables.head; link; link = link->next)
		pids[count++] = ((struct table *)link->data)->pid;
	while (count)
		namespaces_look(namespaces, pids[--count], now_ns);
	namespaces->refreshed_ns = now_ns;
}

/* A mount is of use unless another hides the file, which then seems gone. */
static bool leads_to(const struct table *table, const struct mount *mount,
		     struct place place)
{
	const char *rest = mount->root.device == place.device ?
				   path_below(place.path, mount->root.path) :
				   NULL;
	g_autofree char *path = rest ? path_join(mount->point, rest) : NULL;
	struct place there = { 0 };
	bool same;

	if (path)
		there = mounts_place_of(table->mounts, path);
	same = there.path && there.device == place.device &&
	       !strcmp(there.path, place.path);
	g_free(there.path);
	return same;
}

static void widen_route(struct route *route, const struct table *table,
			struct place place)
{
	for (size_t i = 0; i < table->mounts->len; i++) {
		const struct mount *mount = table->mounts->pdata[i];

		if ((route->mount && strlen(mount->root.path) >=
					     strlen(route->mount->root.path)) ||
		    !leads_to(table, mount, place))
			continue;
		route->mount = mount;
		g_snprintf(route->root, sizeof(route->root), "/proc/%d/root",
			   table->pid);
	}
}

bool namespaces_route(const struct namespaces *namespaces, struct place place,
		      struct route *route)
{
	*route = (struct route){ 0 };
	widen_route(route, namespaces->own, place);
	for (GList *link = namespaces->tables.head; link; link = link->next)
		if (((struct table *)link->data)->seen_ns ==
		    namespaces->refreshed_ns)
			widen_route(route, link->data, place);
	return route->mount;
}
