// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/catalog.h"

#include <string.h>

#include "lib/util.h"

#define DELETED_SUFFIX " (deleted)"
#define CHUNK_BYTES 4096

/* From @time_ns on, mappings of some path are of @entry. */
struct tenure {
	uint64_t time_ns;
	struct wset_entry *entry;
};

struct wset_catalog {
	GPtrArray *entries;
	/* To the latest entry. The keys of the first two are records. */
	GHashTable *by_id, *by_inode, *by_path, *by_mapping;
	GHashTable *tenures; /* by path: arrays, by time */
	GStringChunk *paths;
};

char *wset_file_of_mapping(struct wset_file *file,
			   const struct wset_mapping *mapping)
{
	/* The kernel's names for shared memory, rings, and paths that it lacks. */
	static const char *const no_files[] = {
		"/dev/zero", "/SYSV", "/memfd:", "/anon_hugepage", "/[", "//",
	};
	bool deleted = g_str_has_suffix(mapping->path, DELETED_SUFFIX);
	char *path;

	if (mapping->path[0] != '/')
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(no_files); i++)
		if (g_str_has_prefix(mapping->path, no_files[i]))
			return NULL;
	path = g_strndup(mapping->path,
			 strlen(mapping->path) -
				 (deleted ? strlen(DELETED_SUFFIX) : 0));
	*file = (struct wset_file){
		.time_ns = mapping->time_ns,
		.device = mapping->device,
		.inode = mapping->inode,
		.fate = deleted ? WSET_FATE_DELETED : WSET_FATE_NAMED,
		.path = path,
	};
	return path;
}

static unsigned int hash_inode(const void *key)
{
	const struct wset_file *file = key;

	return g_int64_hash(&file->inode) * 31 + file->generation +
	       g_int64_hash(&file->device);
}

static gboolean same_inode(const void *left, const void *right)
{
	const struct wset_file *a = left, *b = right;

	return a->device == b->device && a->inode == b->inode &&
	       a->generation == b->generation;
}

static struct wset_entry *add_entry(struct wset_catalog *catalog,
				    const struct wset_file *file)
{
	struct wset_entry entry = { catalog->entries->len, *file, NULL };

	g_ptr_array_add(catalog->entries, g_memdup2(&entry, sizeof(entry)));
	return catalog->entries->pdata[entry.number];
}

/*
 * Where there is no generation, or an overlay has put its own device in the
 * place of a layer's, the path and the inode number must do.
 */
static struct wset_entry *find_namesake(const struct wset_catalog *catalog,
					const struct wset_file *file)
{
	struct wset_entry *entry =
		g_hash_table_lookup(catalog->by_path, file->path);
	struct wset_file *known = entry ? &entry->file : NULL;

	if (!known || known->inode != file->inode)
		return NULL;
	if (known->generation && file->generation &&
	    known->generation != file->generation) {
		if (known->device == file->device)
			known->fate = WSET_FATE_DELETED;
		return NULL;
	}
	if (known->id && file->id && known->device != file->device)
		return NULL;
	return known->fate == WSET_FATE_DELETED &&
			       file->fate == WSET_FATE_NAMED ?
		       NULL :
		       entry;
}

static void update(struct wset_entry *entry, const struct wset_file *news)
{
	struct wset_file *file = &entry->file;

	if (news->id || !file->id) {
		file->id = news->id;
		file->device = news->device;
	}
	file->generation = news->generation ?: file->generation;
	file->size = news->size ?: file->size;
	if (file->fate != WSET_FATE_DELETED)
		file->fate = news->fate;
	if (news->unmounted && !file->unmounted)
		return;
	/* Two records of one time are two ways to say the same. */
	if (strcmp(file->path, news->path) != 0 && !file->unmounted &&
	    news->time_ns > file->time_ns)
		entry->earlier_path = file->path;
	file->path = news->path;
	file->unmounted = news->unmounted;
	file->time_ns = news->time_ns;
}

static void add_tenure(struct wset_catalog *catalog,
		       const struct wset_file *file, struct wset_entry *entry)
{
	GArray *all = g_hash_table_lookup(catalog->tenures, file->path);
	struct tenure tenure = { file->time_ns, entry };

	if (!all) {
		all = g_array_new(false, false, sizeof(tenure));
		g_hash_table_insert(catalog->tenures, (char *)file->path, all);
	}
	g_array_append_val(all, tenure);
}

static void take_record(struct wset_catalog *catalog,
			const struct wset_file *file)
{
	struct wset_entry *entry =
		g_hash_table_lookup(catalog->by_id, &file->id);

	if (!entry) {
		entry = g_hash_table_lookup(catalog->by_inode, file);
		/* Snapshots have the same numbers, and the module tells them apart. */
		if (!entry || (entry->file.id && file->id))
			entry = find_namesake(catalog, file);
	}
	if (entry)
		update(entry, file);
	else
		entry = add_entry(catalog, file);
	if (file->id)
		g_hash_table_insert(catalog->by_id, (void *)&file->id, entry);
	else
		add_tenure(catalog, file, entry);
	g_hash_table_insert(catalog->by_inode, (void *)file, entry);
	if (file->fate == WSET_FATE_NAMED ||
	    !g_hash_table_contains(catalog->by_path, file->path))
		g_hash_table_insert(catalog->by_path, (char *)file->path,
				    entry);
}

struct wset_catalog *wset_catalog_new(const struct wset_recording *recording)
{
	struct wset_catalog *catalog = g_new(struct wset_catalog, 1);

	*catalog = (struct wset_catalog){
		.entries = g_ptr_array_new_with_free_func(g_free),
		.by_id = g_hash_table_new(g_int64_hash, g_int64_equal),
		.by_inode = g_hash_table_new(hash_inode, same_inode),
		.by_path = g_hash_table_new(g_str_hash, g_str_equal),
		.by_mapping = g_hash_table_new(NULL, NULL),
		.tenures = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						 (GDestroyNotify)g_array_unref),
		.paths = g_string_chunk_new(CHUNK_BYTES),
	};
	for (size_t i = 0; i < recording->file_count; i++)
		take_record(catalog, &recording->files[i]);
	return catalog;
}

void wset_catalog_free(struct wset_catalog *catalog)
{
	g_hash_table_unref(catalog->by_id);
	g_hash_table_unref(catalog->by_inode);
	g_hash_table_unref(catalog->by_path);
	g_hash_table_unref(catalog->by_mapping);
	g_hash_table_unref(catalog->tenures);
	g_ptr_array_unref(catalog->entries);
	g_string_chunk_free(catalog->paths);
	g_free(catalog);
}

const struct wset_entry *wset_catalog_find(struct wset_catalog *catalog,
					   uint64_t id)
{
	struct wset_entry *entry = g_hash_table_lookup(catalog->by_id, &id);

	if (entry)
		return entry;
	entry = add_entry(catalog, &(struct wset_file){ id, .path = "" });
	g_hash_table_insert(catalog->by_id, &entry->file.id, entry);
	return entry;
}

/* The last that began by @time_ns, or else the first. */
static struct wset_entry *tenant_at(const GArray *all, uint64_t time_ns)
{
	const struct tenure *tenures = (const void *)all->data;
	size_t low = 0, high = all->len;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (tenures[middle].time_ns <= time_ns)
			low = middle;
		else
			high = middle;
	}
	return tenures[low].entry;
}

static struct wset_entry *find_by_path(struct wset_catalog *catalog,
				       struct wset_file *file)
{
	const GArray *tenures =
		g_hash_table_lookup(catalog->tenures, file->path);
	struct wset_entry *entry =
		tenures ? tenant_at(tenures, file->time_ns) :
			  g_hash_table_lookup(catalog->by_path, file->path);

	if (entry)
		return entry;
	file->path = g_string_chunk_insert(catalog->paths, file->path);
	entry = add_entry(catalog, file);
	g_hash_table_insert(catalog->by_path, (char *)file->path, entry);
	return entry;
}

const struct wset_entry *
wset_catalog_find_mapped(struct wset_catalog *catalog,
			 const struct wset_mapping *mapping)
{
	g_autofree char *path = NULL;
	struct wset_file file;
	void *entry = NULL;

	if (mapping->path[0] != '/' ||
	    g_hash_table_lookup_extended(catalog->by_mapping, mapping, NULL,
					 &entry))
		return entry;
	path = wset_file_of_mapping(&file, mapping);
	entry = path ? find_by_path(catalog, &file) : NULL;
	g_hash_table_insert(catalog->by_mapping, (void *)mapping, entry);
	return entry;
}
