// SPDX-License-Identifier: GPL-2.0
#include "lib/curve/objects.h"

#include <string.h>
#include <sys/mman.h>

#include "lib/curve/sample.h"
#include "lib/recording/catalog.h"
#include "lib/recording/thinning.h"
#include "lib/util.h"

#define CHUNK_BYTES ((uint64_t)WSET_CHUNK_PAGES * WSET_PAGE_SIZE)

/* So that a word of addresses in which a file begins has a number in that file. */
#define FILE_BIAS WSET_CHUNK_PAGES

struct file {
	struct wset_object whole;
	struct wset_object sampled; /* its mapped pages, if they are */
};

struct tenancy {
	struct wset_tenant tenant;
	uint64_t end_ns;
	GSequenceIter *place; /* in @tenancies */
};

struct wset_objects {
	const struct wset_recording *recording;
	const struct wset_steps *steps;
	unsigned int thinning;
	size_t chunks, max_chunks;
	bool overflowed;
	uint64_t serials;
	struct wset_catalog *catalog;
	GPtrArray *files; /* in the order of their first use */
	GHashTable *by_entry, *by_memory; /* each gives one of those */
	GSequence *tenancies; /* by their end */
	GHashTable *by_pid; /* the latest of those */
	struct tenancy *ended;
};

static void clear_object(struct wset_object *object)
{
	if (object->chunks)
		g_hash_table_unref(object->chunks);
}

static void free_file(void *data)
{
	struct file *file = data;

	clear_object(&file->whole);
	clear_object(&file->sampled);
	g_free(file);
}

static void free_tenancy(void *data, void *unused G_GNUC_UNUSED)
{
	struct tenancy *tenancy = data;

	if (!tenancy)
		return;
	clear_object(&tenancy->tenant.anonymous);
	clear_object(&tenancy->tenant.private);
	g_free(tenancy);
}

static unsigned int hash_memory(const void *mapping)
{
	return g_int64_hash(&((const struct wset_mapping *)mapping)->inode);
}

static int is_same_memory(const void *left, const void *right)
{
	const struct wset_mapping *a = left, *b = right;

	return a->device == b->device && a->inode == b->inode &&
	       !strcmp(a->path, b->path);
}

struct wset_objects *wset_objects_new(const struct wset_recording *recording,
				      const struct wset_steps *steps,
				      unsigned int thinning, size_t max_chunks)
{
	struct wset_objects objects = {
		.recording = recording,
		.steps = steps,
		.thinning = thinning,
		.max_chunks = max_chunks,
		.files = g_ptr_array_new_with_free_func(free_file),
		.catalog = wset_catalog_new(recording),
		.by_entry = g_hash_table_new(NULL, NULL),
		.by_memory = g_hash_table_new(hash_memory, is_same_memory),
		.tenancies = g_sequence_new(NULL),
		.by_pid = g_hash_table_new(NULL, NULL),
	};

	return g_memdup2(&objects, sizeof(objects));
}

void wset_objects_free(struct wset_objects *objects)
{
	if (!objects)
		return;
	wset_catalog_free(objects->catalog);
	g_hash_table_unref(objects->by_entry);
	g_hash_table_unref(objects->by_memory);
	g_hash_table_unref(objects->by_pid);
	g_ptr_array_unref(objects->files);
	g_sequence_foreach(objects->tenancies, free_tenancy, NULL);
	g_sequence_free(objects->tenancies);
	free_tenancy(objects->ended, NULL);
	g_free(objects);
}

bool wset_objects_overflowed(const struct wset_objects *objects)
{
	return objects->overflowed;
}

static struct wset_object new_object(struct wset_objects *objects,
				     enum wset_backing backing,
				     unsigned int shift)
{
	return (struct wset_object){ backing, shift,
				     .serial = objects->serials++ };
}

static int order_by_end(const void *a, const void *b,
			void *unused G_GNUC_UNUSED)
{
	return WSET_ORDER(((const struct tenancy *)a)->end_ns,
			  ((const struct tenancy *)b)->end_ns);
}

struct wset_tenant *wset_objects_tenant(struct wset_objects *objects, pid_t pid,
					uint32_t execs, uint64_t time_ns)
{
	const struct wset_space *space =
		wset_spaces_find(objects->recording->spaces, pid, time_ns);
	struct tenancy *tenancy =
		g_hash_table_lookup(objects->by_pid, GINT_TO_POINTER(pid));
	unsigned int shift = objects->steps->shift;

	if (tenancy) {
		const struct wset_tenant *last = &tenancy->tenant;
		bool is_later = space && last->space &&
				space->number > last->space->number;

		if (!is_later && execs <= last->execs)
			return execs == last->execs ? &tenancy->tenant : NULL;
		tenancy->end_ns = 0;
		g_sequence_sort_changed(tenancy->place, order_by_end, NULL);
	}
	tenancy = g_new(struct tenancy, 1);
	tenancy->tenant = (struct wset_tenant){ space, pid, .execs = execs };
	tenancy->tenant.anonymous =
		new_object(objects, WSET_BACKING_ANONYMOUS, shift);
	tenancy->tenant.private =
		new_object(objects, WSET_BACKING_PRIVATE, shift);
	tenancy->end_ns = space && space->end_ns ? space->end_ns : UINT64_MAX;
	tenancy->place = g_sequence_insert_sorted(objects->tenancies, tenancy,
						  order_by_end, NULL);
	g_hash_table_insert(objects->by_pid, GINT_TO_POINTER(pid), tenancy);
	return &tenancy->tenant;
}

struct wset_tenant *wset_objects_take_ended(struct wset_objects *objects,
					    uint64_t time_ns)
{
	GSequenceIter *first = g_sequence_get_begin_iter(objects->tenancies);
	struct tenancy *tenancy;
	void *pid;

	free_tenancy(g_steal_pointer(&objects->ended), NULL);
	if (g_sequence_iter_is_end(first))
		return NULL;
	tenancy = g_sequence_get(first);
	if (tenancy->end_ns > time_ns)
		return NULL;
	g_sequence_remove(first);
	pid = GINT_TO_POINTER(tenancy->tenant.pid);
	if (g_hash_table_lookup(objects->by_pid, pid) == tenancy)
		g_hash_table_remove(objects->by_pid, pid);
	objects->ended = tenancy;
	return &tenancy->tenant;
}

/* Another tmpfs cannot be told from a disk by its path. */
static bool is_memory(const char *path)
{
	static const char *const prefixes[] = {
		"/dev/zero", "/dev/shm/", "/SYSV", "/memfd:", "/anon_hugepage",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (g_str_has_prefix(path, prefixes[i]))
			return true;
	return !*path || *path == '[';
}

static struct file *file_in(struct wset_objects *objects, GHashTable *table,
			    const void *key, const char *path)
{
	struct file *file = g_hash_table_lookup(table, key);
	enum wset_backing backing;

	if (file)
		return file;
	backing = *path && is_memory(path) ? WSET_BACKING_SHARED :
					     WSET_BACKING_FILE;
	file = g_new(struct file, 1);
	file->whole = new_object(objects, backing, 0);
	file->whole.path = path;
	file->sampled =
		new_object(objects, backing, objects->steps->file_shift);
	g_ptr_array_add(objects->files, file);
	g_hash_table_insert(table, (void *)key, file);
	return file;
}

static struct file *file_of_entry(struct wset_objects *objects,
				  const struct wset_entry *entry)
{
	return file_in(objects, objects->by_entry, entry, entry->file.path);
}

static struct wset_object *object_of(struct wset_objects *objects,
				     struct wset_tenant *tenant,
				     const struct wset_mapping *mapping)
{
	const struct wset_entry *entry;
	struct file *file;

	if (!mapping)
		return &tenant->private;
	if (!mapping->shared && is_memory(mapping->path))
		return &tenant->anonymous;
	if (!mapping->shared && mapping->prot & PROT_WRITE)
		return &tenant->private;
	entry = wset_catalog_find_mapped(objects->catalog, mapping);
	file = entry ? file_of_entry(objects, entry) :
		       file_in(objects, objects->by_memory, mapping,
			       mapping->path);
	return objects->steps->file_shift ? &file->sampled : &file->whole;
}

static struct wset_chunk *get_chunk(struct wset_objects *objects,
				    struct wset_object *object, uint64_t number)
{
	struct wset_chunk *chunk;

	if (objects->thinning &&
	    wset_splitmix(wset_splitmix(0, object->serial), number) >>
		    (64 - objects->thinning))
		return NULL;
	if (!object->chunks)
		object->chunks = g_hash_table_new_full(
			g_int64_hash, g_int64_equal, g_free, NULL);
	chunk = g_hash_table_lookup(object->chunks, &number);
	if (chunk)
		return chunk;
	if (objects->chunks == objects->max_chunks) {
		objects->overflowed = true;
		return NULL;
	}
	objects->chunks++;
	chunk = g_new0(struct wset_chunk, 1);
	chunk->number = number;
	g_hash_table_add(object->chunks, chunk);
	return chunk;
}

static uint64_t weight_of(const struct wset_objects *objects,
			  const struct wset_object *object)
{
	return 1ULL << (object->shift + objects->thinning);
}

/* Bit 0 of @word.pages is the object's page @first, so they can span two chunks. */
static void pass_on(struct wset_objects *objects, struct wset_piece word,
		    uint64_t first, wset_piece_fn *take, void *context)
{
	unsigned int skew = first % WSET_CHUNK_PAGES;
	uint64_t parts[] = { word.pages << skew,
			     skew ? word.pages >> (WSET_CHUNK_PAGES - skew) :
				    0 };

	word.weight = weight_of(objects, word.object);
	word.address -= (uint64_t)skew * WSET_PAGE_SIZE;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		word.pages = parts[i];
		word.chunk = parts[i] ?
				     get_chunk(objects, word.object,
					       first / WSET_CHUNK_PAGES + i) :
				     NULL;
		if (word.chunk)
			take(&word, context);
		word.address += CHUNK_BYTES;
	}
}

static uint64_t pages_below(uint64_t end, uint64_t address)
{
	uint64_t count = (end - address + WSET_PAGE_SIZE - 1) / WSET_PAGE_SIZE;

	return end - address >= CHUNK_BYTES || count >= WSET_CHUNK_PAGES ?
		       UINT64_MAX :
		       (1ULL << count) - 1;
}

void wset_objects_split(struct wset_objects *objects,
			struct wset_tenant *tenant,
			const struct wset_range *range, wset_piece_fn *take,
			void *context)
{
	uint64_t seed = objects->recording->report.target.seed, end = 0;
	const struct wset_mapping *mapping = NULL;
	struct wset_object *object = NULL;

	for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++) {
		uint64_t address = range->address + i * CHUNK_BYTES;

		for (uint64_t left = range->bitmap[i]; left;) {
			uint64_t at = address +
				      (uint64_t)__builtin_ctzll(left) *
					      WSET_PAGE_SIZE;
			uint64_t first = address / WSET_PAGE_SIZE, pages;

			if (!object || at >= end) {
				mapping = wset_space_lookup(tenant->space, at,
							    range->time_ns,
							    &end);
				object = object_of(objects, tenant, mapping);
			}
			pages = left & pages_below(end, address);
			left &= ~pages;
			pages &= wset_sampled_pages(seed, address / CHUNK_BYTES,
						    object->shift);
			if (mapping && object != &tenant->anonymous &&
			    object != &tenant->private)
				first += FILE_BIAS +
					 mapping->offset / WSET_PAGE_SIZE -
					 mapping->start / WSET_PAGE_SIZE;
			pass_on(objects,
				(struct wset_piece){ object, .pages = pages,
						     .address = address },
				first, take, context);
		}
	}
}

void wset_objects_split_read(struct wset_objects *objects,
			     const struct wset_range *range,
			     wset_piece_fn *take, void *context)
{
	struct file *file = file_of_entry(
		objects, wset_catalog_find(objects->catalog, range->file));
	uint64_t first = FILE_BIAS + range->address / WSET_PAGE_SIZE;

	for (size_t i = 0; i < WSET_RANGE_WORDS; i++)
		pass_on(objects,
			(struct wset_piece){ &file->whole,
					     .pages = range->bitmap[i] },
			first + i * WSET_CHUNK_PAGES, take, context);
}

void wset_objects_sweep(struct wset_objects *objects,
			struct wset_object *object, wset_piece_fn *take,
			void *context)
{
	struct wset_piece piece = { object,
				    .weight = weight_of(objects, object) };
	GHashTableIter next;

	if (!object->chunks)
		return;
	g_hash_table_iter_init(&next, object->chunks);
	while (g_hash_table_iter_next(&next, (void **)&piece.chunk, NULL)) {
		piece.pages = piece.chunk->known;
		take(&piece, context);
		if (!piece.chunk->known) {
			g_hash_table_iter_remove(&next);
			objects->chunks--;
		}
	}
}

void wset_objects_sweep_files(struct wset_objects *objects, wset_piece_fn *take,
			      void *context)
{
	for (size_t i = 0; i < objects->files->len; i++) {
		struct file *file = objects->files->pdata[i];

		wset_objects_sweep(objects, &file->whole, take, context);
	}
}
