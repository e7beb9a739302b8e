// SPDX-License-Identifier: GPL-2.0
#include "lib/curve/idle.h"

#include <string.h>

#include "lib/attribution/mapping_names.h"
#include "lib/curve/replay.h"
#include "lib/util.h"

const uint32_t wset_age_seconds[WSET_IDLE_AGES] = WSET_IDLE_SECONDS;

static const enum wset_idle_type types[] = {
	[WSET_BACKING_ANONYMOUS] = WSET_IDLE_ANONYMOUS,
	[WSET_BACKING_SHARED] = WSET_IDLE_SHARED,
	[WSET_BACKING_FILE] = WSET_IDLE_MAPPED_FILES,
	[WSET_BACKING_PRIVATE] = WSET_IDLE_MAPPED_FILES,
};

struct survey {
	struct wset_idle *idle;
	const struct wset_replay *replay;
	const struct wset_globals *globals;
	GHashTable *rows[WSET_IDLE_TYPES]; /* by name */

	/* The census at hand, and the name of the addresses last looked up. */
	const struct wset_space *space;
	uint64_t time_ns, start, end;
	const char *name;
};

static void free_row(void *row)
{
	g_free(((struct wset_idle_row *)row)->name);
	g_free(row);
}

static struct wset_idle_row *row_of(struct survey *survey, const char *name,
				    enum wset_idle_type type)
{
	struct wset_idle_row *row =
		g_hash_table_lookup(survey->rows[type], name);

	if (!row) {
		row = g_new(struct wset_idle_row, 1);
		*row = (struct wset_idle_row){ g_strdup(name), .type = type };
		g_hash_table_insert(survey->rows[type], row->name, row);
		g_ptr_array_add(survey->idle->rows, row);
	}
	return row;
}

static void add_page(struct survey *survey, struct wset_idle_row *row,
		     uint64_t used_ns, uint64_t weight)
{
	uint64_t end_ns = survey->replay->steps.end_ns;
	uint64_t age_ns = end_ns - MIN(used_ns, end_ns);

	for (size_t i = 0;
	     i < WSET_IDLE_AGES && wset_age_seconds[i] * NSEC_PER_SEC <= age_ns;
	     i++) {
		row->bytes[i] += weight * WSET_PAGE_SIZE;
		survey->idle->types[row->type].bytes[i] += weight *
							   WSET_PAGE_SIZE;
		survey->idle->all.bytes[i] += weight * WSET_PAGE_SIZE;
	}
}

/* The latest time at which it may have been touched. */
static uint64_t last_use_ns(const struct survey *survey,
			    const struct wset_piece *piece, unsigned int page)
{
	const struct wset_steps *steps = &survey->replay->steps;
	enum wset_backing backing = piece->object->backing;
	const struct wset_space *space = survey->space;

	if (piece->chunk->steps[page])
		return wset_step_end_ns(steps, piece->chunk->steps[page]);
	/* What a child has from its parent was the parent's to touch until then. */
	if (space && space->process.origin == WSET_ORIGIN_FORK &&
	    (backing == WSET_BACKING_ANONYMOUS ||
	     backing == WSET_BACKING_PRIVATE))
		return MAX(steps->start_ns, space->process.time_ns);
	return steps->start_ns;
}

/* A mark keeps a page that several processes map from counting again. */
static void add_mapped(const struct wset_piece *piece, void *context)
{
	struct survey *survey = context;
	struct wset_idle_row *row = NULL;

	for (uint64_t left = piece->pages & ~piece->chunk->marked; left;) {
		unsigned int page = wset_take_page(&left);
		uint64_t address = piece->address +
				   (uint64_t)page * WSET_PAGE_SIZE;

		if (address < survey->start || address >= survey->end) {
			survey->name = wset_mapping_name(survey->globals,
							 survey->space, address,
							 survey->time_ns,
							 &survey->end);
			survey->start = address;
			row = NULL;
		}
		if (!row)
			row = row_of(survey, survey->name,
				     types[piece->object->backing]);
		add_page(survey, row, last_use_ns(survey, piece, page),
			 piece->weight);
	}
	piece->chunk->marked |= piece->pages;
}

/* Nothing tells of an eviction, so all that was read is taken to be there still. */
static void add_cached(const struct wset_piece *piece, void *context)
{
	struct survey *survey = context;
	uint64_t left = piece->chunk->read & ~piece->chunk->marked;
	const char *path = piece->object->path;
	struct wset_idle_row *row;

	if (!left)
		return;
	row = row_of(survey, *path ? path : "[unknown file]", WSET_IDLE_CACHE);
	while (left)
		add_page(survey, row,
			 last_use_ns(survey, piece, wset_take_page(&left)),
			 piece->weight);
}

static void add_census(struct survey *survey, const struct wset_census *census)
{
	const struct wset_replay *replay = survey->replay;
	const struct wset_steps *steps = &replay->steps;
	struct wset_tenant *tenant = wset_objects_tenant(
		replay->objects, census->pid, census->execs, census->time_ns);
	struct wset_ranges ranges = census->ranges;
	struct wset_unpacked next;

	if (!tenant ||
	    (tenant->space && tenant->space->end_ns &&
	     tenant->space->end_ns <= wset_step(steps, steps->list->len)
					      ->window->sample->start_ns))
		return;
	survey->space = tenant->space;
	survey->time_ns = census->time_ns;
	survey->end = 0;
	while (wset_ranges_next(&ranges, &next))
		wset_objects_split(replay->objects, tenant, &next.range,
				   add_mapped, survey);
}

static void add_last_censuses(struct survey *survey)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	const struct wset_recording *recording = survey->replay->recording;

	for (size_t i = recording->census_count; i--;)
		if ((!recording->narrowed ||
		     recording->censuses[i].time_ns <= recording->to_ns) &&
		    g_hash_table_add(seen, GINT_TO_POINTER(
						   recording->censuses[i].pid)))
			add_census(survey, &recording->censuses[i]);
}

static uint64_t idleness(const struct wset_idle_row *row)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < WSET_IDLE_AGES; i++)
		sum += row->bytes[i];
	return sum;
}

static int order_rows(const void *left, const void *right)
{
	const struct wset_idle_row *a = *(struct wset_idle_row *const *)left;
	const struct wset_idle_row *b = *(struct wset_idle_row *const *)right;

	return WSET_ORDER(idleness(b), idleness(a)) ?:
		       strcmp(a->name, b->name)	    ?:
		       WSET_ORDER(a->type, b->type);
}

static void describe(struct wset_idle *idle, const struct wset_replay *replay)
{
	const struct wset_steps *steps = &replay->steps;

	*idle = (struct wset_idle){
		.rows = g_ptr_array_new_with_free_func(free_row),
		.covered_ns = steps->end_ns - steps->start_ns,
		.unsure_ns = steps->unsure_ns,
		.sampling = replay->lot_pages,
		.sees_cache = steps->sees_cache,
	};
	while (idle->ages < WSET_IDLE_AGES &&
	       wset_age_seconds[idle->ages] * NSEC_PER_SEC <= idle->covered_ns)
		idle->ages++;
	for (uint32_t step = 1; step <= steps->list->len; step++)
		if (wset_step(steps, step)->window->sample->huge_pages)
			idle->has_huge_pages = true;
}

bool wset_idle_compute(struct wset_idle *idle,
		       const struct wset_recording *recording,
		       const struct wset_globals *globals)
{
	const struct wset_replay_plan plan = { .keeps_repeats = true };
	struct wset_replay replay;
	struct survey survey = { idle, &replay, .globals = globals };
	bool has_pages = wset_replay(&replay, recording, &plan);

	if (has_pages) {
		describe(idle, &replay);
		for (size_t i = 0; i < WSET_IDLE_TYPES; i++)
			survey.rows[i] =
				g_hash_table_new(g_str_hash, g_str_equal);
		add_last_censuses(&survey);
		wset_objects_sweep_files(replay.objects, add_cached, &survey);
		for (size_t i = 0; i < WSET_IDLE_TYPES; i++)
			g_hash_table_unref(survey.rows[i]);
		g_ptr_array_sort(idle->rows, order_rows);
	}
	wset_replay_release(&replay);
	return has_pages;
}

void wset_idle_release(struct wset_idle *idle)
{
	g_ptr_array_unref(idle->rows);
}
