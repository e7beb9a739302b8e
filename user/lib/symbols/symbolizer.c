// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/symbolizer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/symbols/globals.h"
#include "lib/symbols/namer.h"
#include "lib/symbols/roots.h"
#include "lib/symbols/sources.h"

/* What one process was seen to map. */
struct user {
	GHashTable *mapped; /* objects, by mapping_key() */
	GHashTable *objects; /* the same, as a set */
	bool stranger; /* our root does not have one of them */
};

struct wset_symbolizer {
	bool globals;
	struct wset_roots roots;
	struct wset_namer *namer;
	struct wset_generated *generated;
	GHashTable *objects; /* by identity; by path, if there is no file */
	GHashTable *users; /* by PID */
	GArray *images; /* not written yet */
	uint32_t numbered_objects;
};

static void free_user(void *data)
{
	struct user *user = data;

	g_hash_table_unref(user->mapped);
	g_hash_table_unref(user->objects);
	g_free(user);
}

static struct user *find_user(const struct wset_symbolizer *symbolizer,
			      pid_t pid)
{
	return g_hash_table_lookup(symbolizer->users, GINT_TO_POINTER(pid));
}

static struct user *add_user(struct wset_symbolizer *symbolizer, pid_t pid)
{
	struct user *user = g_new0(struct user, 1);

	user->mapped =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	user->objects = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(symbolizer->users, GINT_TO_POINTER(pid), user);
	return user;
}

static bool uses(const struct user *user, const struct wset_object *object)
{
	return user && g_hash_table_contains(user->objects, object);
}

void wset_symbolizer_forget(struct wset_symbolizer *symbolizer, pid_t pid)
{
	g_hash_table_remove(symbolizer->users, GINT_TO_POINTER(pid));
	wset_generated_forget(symbolizer->generated, pid);
}

struct wset_symbolizer *wset_symbolizer_new(bool globals,
					    struct wset_debuginfod *debuginfod)
{
	struct wset_symbolizer *symbolizer = g_new0(struct wset_symbolizer, 1);

	symbolizer->globals = globals;
	wset_roots_init(&symbolizer->roots);
	symbolizer->namer = wset_namer_new(debuginfod);
	symbolizer->generated = wset_generated_new(symbolizer->namer);
	symbolizer->objects =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)wset_object_close);
	symbolizer->users = g_hash_table_new_full(NULL, NULL, NULL, free_user);
	symbolizer->images =
		g_array_new(FALSE, FALSE, sizeof(struct wset_image));
	return symbolizer;
}

void wset_symbolizer_free(struct wset_symbolizer *symbolizer)
{
	wset_generated_free(symbolizer->generated);
	wset_namer_free(symbolizer->namer);
	g_array_unref(symbolizer->images);
	g_hash_table_unref(symbolizer->users);
	g_hash_table_unref(symbolizer->objects);
	wset_roots_release(&symbolizer->roots);
	g_free(symbolizer);
}

static struct wset_object *intern(struct wset_symbolizer *symbolizer,
				  const char *key, int fd, int root,
				  const char *path)
{
	struct wset_object *object =
		g_hash_table_lookup(symbolizer->objects, key);

	if (!object) {
		object = wset_object_open(fd, root, path);
		g_hash_table_insert(symbolizer->objects, g_strdup(key), object);
	}
	return object;
}

static struct wset_object *without_file(struct wset_symbolizer *symbolizer,
					const char *path)
{
	g_autofree char *key = g_strconcat("missing ", path, NULL);

	return intern(symbolizer, key, -1, -1, path);
}

/* Takes @fd over. NULL if it is -1. */
static struct wset_object *of_file(struct wset_symbolizer *symbolizer, int fd,
				   int root)
{
	struct wset_object *object = NULL;
	g_autofree char *path = NULL;
	g_autofree char *key = NULL;
	struct stat file;

	if (fd < 0)
		return NULL;
	path = wset_root_path_of(fd);
	if (path && !fstat(fd, &file)) {
		key = g_strdup_printf("%lx %lx %lx %lx %lx", file.st_dev,
				      file.st_ino, file.st_size,
				      file.st_mtim.tv_sec,
				      file.st_mtim.tv_nsec);
		object = intern(symbolizer, key, fd, root, path);
		object->inode = file.st_ino;
	}
	close(fd);
	return object;
}

static struct wset_object *in_root(struct wset_symbolizer *symbolizer, int root,
				   const char *path)
{
	return of_file(symbolizer, wset_root_open(root, path), root);
}

/* Wrong names are worse than none. */
static bool is_behind(const struct wset_object *object,
		      const struct wset_mapping *mapping)
{
	g_autoptr(GBytes) build_id =
		g_bytes_new_static(mapping->build_id, mapping->build_id_size);

	if (!object)
		return false;
	if (mapping->build_id_size)
		return g_bytes_equal(build_id, object->build_id);
	return !mapping->inode || mapping->inode == object->inode;
}

static struct wset_object *through_process(struct wset_symbolizer *symbolizer,
					   const struct wset_mapping *mapping)
{
	int root = wset_roots_visit(&symbolizer->roots, mapping->pid);
	g_autofree char *link = NULL;
	struct wset_object *object;

	if (root < 0)
		return NULL;
	object = in_root(symbolizer, root, mapping->path);
	if (is_behind(object, mapping))
		return object;
	/* This finds a file that was deleted or replaced, but needs privilege. */
	link = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
			       mapping->pid, mapping->start, mapping->end);
	object = of_file(symbolizer, wset_root_open(AT_FDCWD, link), root);
	if (!object || is_behind(object, mapping))
		return object;
	/* Under overlayfs, stat() may give another inode than the mapping has. */
	if (!mapping->build_id_size && !strcmp(object->path, mapping->path))
		return object;
	return NULL;
}

static struct wset_object *find_mapped(struct wset_symbolizer *symbolizer,
				       struct user *user,
				       const struct wset_mapping *mapping)
{
	struct wset_object *object = through_process(symbolizer, mapping);
	const struct wset_roots *roots = &symbolizer->roots;

	if (object)
		return object;
	/* A process that is gone probably shared a root with one that we saw. */
	for (size_t i = 0; i < roots->count; i++) {
		object = in_root(symbolizer, roots->root[i].directory,
				 mapping->path);
		if (is_behind(object, mapping))
			return object;
	}
	user->stranger = true;
	return without_file(symbolizer, mapping->path);
}

static char *mapping_key(const struct wset_mapping *mapping)
{
	return g_strdup_printf("%" PRIx64 " %" PRIx64 " %s", mapping->time_ns,
			       mapping->inode, mapping->path);
}

static struct wset_object *of_mapping(struct wset_symbolizer *symbolizer,
				      const struct wset_mapping *mapping)
{
	g_autofree char *key = NULL;
	struct wset_object *object;
	struct user *user;

	if (mapping->path[0] != '/')
		return without_file(symbolizer, mapping->path);
	key = mapping_key(mapping);
	user = find_user(symbolizer, mapping->pid) ?:
		       add_user(symbolizer, mapping->pid);
	object = g_hash_table_lookup(user->mapped, key);
	if (!object) {
		object = find_mapped(symbolizer, user, mapping);
		g_hash_table_add(user->objects, object);
		g_hash_table_insert(user->mapped, g_steal_pointer(&key),
				    object);
	}
	return object;
}

static void add_image(struct wset_symbolizer *symbolizer,
		      struct wset_object *object,
		      const struct wset_mapping *code)
{
	uint64_t bias = code->start - wset_object_address(object, code->offset);
	struct wset_image image = {
		.pid = code->pid,
		.time_ns = code->time_ns,
		.code = code->start,
	};

	wset_object_extent(object, &image.start, &image.end);
	image.start += bias;
	image.end += bias;
	if (image.code < image.start || image.code >= image.end)
		return;
	if (!object->number) {
		object->number = ++symbolizer->numbered_objects;
		wset_namer_variables(symbolizer->namer, object);
	}
	image.object = object->number;
	g_array_append_val(symbolizer->images, image);
}

void wset_symbolizer_mapped(struct wset_symbolizer *symbolizer,
			    const struct wset_mapping *mapping)
{
	struct wset_object *object;

	if (!(mapping->prot & PROT_EXEC))
		return;
	object = of_mapping(symbolizer, mapping);
	if (symbolizer->globals)
		add_image(symbolizer, object, mapping);
}

struct wset_object *wset_symbolizer_object(struct wset_symbolizer *symbolizer,
					   pid_t pid, const char *path)
{
	int root = wset_roots_visit(&symbolizer->roots, pid);
	const struct wset_roots *roots = &symbolizer->roots;
	struct wset_object *object, *likely = NULL;
	const struct user *user = find_user(symbolizer, pid);

	if (root >= 0)
		likely = in_root(symbolizer, root, path);
	else if (!user || !user->stranger)
		likely = in_root(symbolizer, AT_FDCWD, path);
	if (likely && (root >= 0 || uses(user, likely)))
		return likely;
	for (size_t i = 0; i < roots->count; i++) {
		object = in_root(symbolizer, roots->root[i].directory, path);
		if (uses(user, object))
			return object;
	}
	return likely ?: without_file(symbolizer, path);
}

uint32_t wset_symbolizer_place(struct wset_symbolizer *symbolizer,
			       struct wset_object *object, uint64_t address)
{
	void *key = GSIZE_TO_POINTER(address), *number;

	if (!object)
		object = without_file(symbolizer, "");
	if (g_hash_table_lookup_extended(object->places, key, NULL, &number))
		return GPOINTER_TO_UINT(number);
	number = GUINT_TO_POINTER(
		wset_namer_place(symbolizer->namer, object, address));
	g_hash_table_insert(object->places, key, number);
	return GPOINTER_TO_UINT(number);
}

struct wset_generated *
wset_symbolizer_generated(struct wset_symbolizer *symbolizer)
{
	return symbolizer->generated;
}

uint32_t wset_symbolizer_place_at(struct wset_symbolizer *symbolizer, pid_t pid,
				  const struct wset_mapping *mapping,
				  uint64_t address)
{
	struct wset_object *object;
	uint64_t offset;

	if (!mapping || !*mapping->path ||
	    g_str_has_prefix(mapping->path, "[anon"))
		return wset_generated_place(symbolizer->generated, pid,
					    address);
	object = of_mapping(symbolizer, mapping);
	offset = address - mapping->start + mapping->offset;
	return wset_symbolizer_place(symbolizer, object,
				     wset_object_address(object, offset));
}

void wset_symbolizer_flush(struct wset_symbolizer *symbolizer,
			   struct wset_writer *writer)
{
	const struct wset_image *images = (void *)symbolizer->images->data;

	for (unsigned int i = 0; i < symbolizer->images->len; i++)
		wset_image_encode(wset_writer_record(writer,
						     WSET_BLOCK_GLOBALS),
				  &images[i]);
	g_array_set_size(symbolizer->images, 0);
	wset_namer_write(symbolizer->namer, writer, false);
	wset_generated_expire(symbolizer->generated);
}

void wset_symbolizer_finish(struct wset_symbolizer *symbolizer,
			    struct wset_writer *writer)
{
	wset_generated_finish(symbolizer->generated);
	wset_symbolizer_flush(symbolizer, writer);
	wset_namer_write(symbolizer->namer, writer, true);
}

GPtrArray *wset_symbolizer_unread(struct wset_symbolizer *symbolizer)
{
	GPtrArray *unread = g_ptr_array_new();
	struct wset_object *object;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, symbolizer->objects);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&object))
		if (object->fetch_error ||
		    (object->sources &&
		     wset_sources_fell_short(object->sources)))
			g_ptr_array_add(unread, object);
	return unread;
}
