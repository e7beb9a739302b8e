// SPDX-License-Identifier: GPL-2.0
#include "cli/record/source_files.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/record/file_fate.h"
#include "cli/render/format.h"
#include "lib/recording/catalog.h"
#include "lib/util.h"

/* When there are this many, the smaller half is not checked at the end. */
#define MAX_REMEMBERED 8192
#define LOOK_PERIOD_NS (40 * NSEC_PER_MSEC)
/* Mount tables get 1 part in this of the time. */
#define LOOK_SHARE 200
/* Beyond a period: how long after its use a file may be named. */
#define NAME_DELAY_NS NSEC_PER_SEC

/* As it was last written. It owns both paths; that of @place may be NULL. */
struct remembered {
	struct wset_file file;
	struct place place;
};

static struct files {
	struct namespaces *namespaces; /* NULL if there are no levels */
	GHashTable *remembered;
	uint64_t next_look_ns;
} files;

static unsigned int hash_file(const void *key)
{
	const struct wset_file *file = key;

	return g_int64_hash(&file->inode) + file->generation;
}

static gboolean same_file(const void *left, const void *right)
{
	const struct wset_file *a = left, *b = right;

	return a->id == b->id && a->device == b->device &&
	       a->inode == b->inode && a->generation == b->generation;
}

static void free_remembered(void *data)
{
	struct remembered *one = data;

	g_free((char *)one->file.path);
	g_free(one->place.path);
	g_free(one);
}

static int smallest_first(const void *left, const void *right)
{
	return WSET_ORDER(((const struct wset_file *)left)->size,
			  ((const struct wset_file *)right)->size);
}

static void forget_the_smaller_half(void)
{
	g_autoptr(GList)
		all = g_list_sort(g_hash_table_get_keys(files.remembered),
				  smallest_first);

	for (GList *link = all;
	     g_hash_table_size(files.remembered) > MAX_REMEMBERED / 2;
	     link = link->next)
		g_hash_table_remove(files.remembered, link->data);
}

static bool is_news(const struct wset_file *file, const struct wset_file *known)
{
	return !known || file->size != known->size ||
	       file->fate != known->fate ||
	       strcmp(file->path, known->path) != 0;
}

/* Takes the path of @place over. */
static void remember(const struct wset_file *file, struct place place)
{
	struct remembered one = { *file, place };

	one.file.path = g_strdup(file->path);
	if (g_hash_table_size(files.remembered) >= MAX_REMEMBERED)
		forget_the_smaller_half();
	g_hash_table_add(files.remembered, g_memdup2(&one, sizeof(one)));
}

/* Returns what the path of @file then points to, for g_free(). */
static char *name_place(const struct recorder *recorder, struct wset_file *file,
			struct place place)
{
	uint64_t delay_ns = recorder->target.period_ns + NAME_DELAY_NS;
	bool manual = recorder->target.period_ns == WSET_PERIOD_MANUAL;
	char *path = namespaces_name(
		files.namespaces, place, file->inode,
		manual ? 0 :
			 recorder->now_ns - MIN(recorder->now_ns, delay_ns));

	file->unmounted = !path;
	path = path ?: g_strdup(place.path);
	file->path = path;
	return path;
}

void files_name(struct recorder *recorder, const struct wset_range *range)
{
	struct place place = { range->name.device,
			       g_strdup(range->name.path ?: "") };
	struct wset_file file = {
		.id = range->file,
		.time_ns = recorder->now_ns,
		.device = place.device,
		.inode = range->name.inode,
		.generation = range->name.generation,
		.size = MIN(range->name.size, INT64_MAX),
		.fate = range->flags & WSET_RANGE_DELETED ? WSET_FATE_DELETED :
							    WSET_FATE_NAMED,
	};
	const struct remembered *known =
		g_hash_table_lookup(files.remembered, &file);
	char *path = NULL;

	/* Its mount may have gone since, which is no reason for another name. */
	if (known && !known->file.unmounted &&
	    !strcmp(known->place.path, place.path))
		file.path = known->file.path;
	else
		path = name_place(recorder, &file, place);
	if (is_news(&file, known ? &known->file : NULL))
		wset_write_file(recorder->writer, &file);
	remember(&file, place);
	g_free(path);
}

static bool identify(struct wset_file *file, const char *path)
{
	struct stat found;

	if (stat(path, &found) || !S_ISREG(found.st_mode) ||
	    (file->inode && found.st_ino != file->inode))
		return false;
	file->device = file->device ?: found.st_dev;
	file->inode = found.st_ino;
	file->generation = file_generation(path, found.st_ino);
	file->size = found.st_size;
	file->fate = found.st_nlink ? WSET_FATE_NAMED : WSET_FATE_DELETED;
	return true;
}

/*
 * Fills in @file. Returns its path, for g_free(), if that is not the mapping's:
 * some kernels announce a file of an overlay by its path within the layer.
 */
static char *identify_mapped(struct wset_file *file,
			     const struct wset_mapping *mapping)
{
	g_autofree char *inside =
		g_strdup_printf("/proc/%d/root%s", mapping->pid, file->path);
	struct label link =
		format_label("/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
			     mapping->pid, mapping->start, mapping->end);

	if (file->fate == WSET_FATE_NAMED && identify(file, inside))
		return NULL;
	if (file->inode && identify(file, link.text))
		return file->fate == WSET_FATE_NAMED ?
			       g_file_read_link(link.text, NULL) :
			       NULL;
	/* Its process may have gone. */
	if (file->fate == WSET_FATE_NAMED &&
	    (file->inode || !namespaces_any_foreign(files.namespaces)))
		identify(file, file->path);
	return NULL;
}

static void mapped(struct recorder *recorder,
		   const struct wset_mapping *mapping)
{
	struct wset_file file;
	g_autofree char *path = wset_file_of_mapping(&file, mapping);
	g_autofree char *true_path = NULL;
	const struct remembered *known;
	struct wset_file announced;

	if (!files.namespaces || !path)
		return;
	true_path = identify_mapped(&file, mapping);
	announced = file;
	file.path = true_path ?: path;
	known = g_hash_table_lookup(files.remembered, &file);
	if (!file.inode || !is_news(&file, known ? &known->file : NULL))
		return;
	/* A reader finds a mapping's file by the mapping's path. */
	if (true_path)
		wset_write_file(recorder->writer, &announced);
	wset_write_file(recorder->writer, &file);
	remember(&file, namespaces_place_of(files.namespaces, mapping->pid,
					    file.path));
}

/* A container may be gone by the next look. */
static void began(const struct wset_space *space)
{
	if (files.namespaces && space->process.origin != WSET_ORIGIN_FORK &&
	    namespaces_is_foreign(files.namespaces, space->process.pid))
		namespaces_look(files.namespaces, space->process.pid,
				recorder_clock());
}

static void look(struct recorder *recorder)
{
	uint64_t before_ns;
	GHashTableIter iter;
	void *pid;

	if (!files.namespaces || recorder->now_ns < files.next_look_ns)
		return;
	before_ns = recorder_cpu_clock();
	g_hash_table_iter_init(&iter, recorder->family);
	while (g_hash_table_iter_next(&iter, &pid, NULL))
		namespaces_look(files.namespaces, GPOINTER_TO_INT(pid),
				recorder->now_ns);
	files.next_look_ns =
		recorder->now_ns +
		MAX(LOOK_PERIOD_NS,
		    (recorder_cpu_clock() - before_ns) * LOOK_SHARE);
}

static bool start(struct recorder *recorder)
{
	if (!recorder->client || recorder->engine != WSET_ENGINE_MODULE)
		return true;
	files.namespaces = namespaces_new();
	files.remembered = g_hash_table_new_full(hash_file, same_file,
						 free_remembered, NULL);
	look(recorder);
	return true;
}

static void check_fate(void *key, void *value G_GNUC_UNUSED, void *context)
{
	const struct recorder *recorder = context;
	struct remembered *known = key;
	g_autofree char *before = g_strdup(known->place.path);
	struct wset_file file = known->file;
	struct route route;
	char *path = NULL;

	if (file.fate == WSET_FATE_DELETED || !before ||
	    !namespaces_route(files.namespaces, known->place, &route))
		return;
	file_check_fate(&file, &known->place, &route);
	if (strcmp(before, known->place.path) != 0)
		path = name_place(recorder, &file, known->place);
	file.time_ns = recorder->now_ns;
	if (is_news(&file, &known->file))
		wset_write_file(recorder->writer, &file);
	g_free(path);
}

static void finish(struct recorder *recorder)
{
	if (!files.namespaces)
		return;
	recorder->now_ns++;
	namespaces_refresh(files.namespaces, recorder->now_ns);
	g_hash_table_foreach(files.remembered, check_fate, recorder);
}

static void release(void)
{
	if (files.namespaces) {
		namespaces_free(files.namespaces);
		g_hash_table_unref(files.remembered);
	}
	files = (struct files){ 0 };
}

const struct source files_source = {
	.start = start,
	.began = began,
	.mapped = mapped,
	.poll = look,
	.finish = finish,
	.release = release,
};
