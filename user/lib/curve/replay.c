// SPDX-License-Identifier: GPL-2.0
#include "lib/curve/replay.h"

#include <string.h>

#include "lib/recording/ranges.h"

#define THINNING_STEP 2
/* With the sample's own shift, a weight and the sums of weights still fit. */
#define MAX_THINNING 16

struct cohorts {
	GArray *list;
	uint32_t *places; /* by step: 1 more than its index in @list, or 0 */
};

struct player {
	struct wset_replay *replay;
	const struct wset_replay_plan *plan;
	struct cohorts touched, freed;
	struct wset_events events;
	bool writes; /* the pages at hand were only written */
	size_t next_census;
	uint64_t census_ns, held_pages, sampled_pages[WSET_POOLS];
};

static struct cohorts new_cohorts(uint32_t last_step)
{
	return (struct cohorts){
		g_array_new(false, true, sizeof(struct wset_cohort)),
		g_new0(uint32_t, (size_t)last_step + 1),
	};
}

static struct wset_cohort *cohort_at(const struct cohorts *cohorts, size_t i)
{
	return &g_array_index(cohorts->list, struct wset_cohort, i);
}

static struct wset_cohort *cohort_of(struct cohorts *cohorts, uint32_t step)
{
	if (!cohorts->places[step]) {
		cohorts->places[step] = cohorts->list->len + 1;
		g_array_set_size(cohorts->list, cohorts->places[step]);
	}
	cohort_at(cohorts, cohorts->places[step] - 1)->step = step;
	return cohort_at(cohorts, cohorts->places[step] - 1);
}

static void empty_cohorts(struct cohorts *cohorts)
{
	for (size_t i = 0; i < cohorts->list->len; i++)
		cohorts->places[cohort_at(cohorts, i)->step] = 0;
	g_array_set_size(cohorts->list, 0);
}

static void free_cohorts(struct cohorts *cohorts)
{
	g_array_unref(cohorts->list);
	g_free(cohorts->places);
}

static bool needs_swap(const struct wset_object *object)
{
	return object->backing == WSET_BACKING_ANONYMOUS ||
	       object->backing == WSET_BACKING_SHARED;
}

static enum wset_pool last_pool(const struct wset_object *object)
{
	return needs_swap(object) ? WSET_POOL_ALL : WSET_POOL_FILES;
}

static void count_known(struct player *player, const struct wset_piece *piece,
			int count)
{
	uint64_t pages = count * piece->weight;

	if (needs_swap(piece->object))
		player->held_pages += pages;
	for (enum wset_pool pool = 0; pool <= last_pool(piece->object); pool++)
		player->sampled_pages[pool] += piece->weight > 1 ? pages : 0;
}

static void learn(struct player *player, const struct wset_piece *piece)
{
	uint64_t fresh = piece->pages & ~piece->chunk->known;

	piece->chunk->known |= fresh;
	if (fresh)
		count_known(player, piece, __builtin_popcountll(fresh));
}

/* Pages of one piece that were last touched in one step. */
struct peers {
	uint32_t step;
	uint64_t pages, returns;
};

static void add_peers(struct player *player, const struct wset_piece *piece,
		      struct peers peers)
{
	const struct wset_object *object = piece->object;
	/* What is written, or anonymous and in no census, may well be new. */
	bool makes_pages = player->writes ||
			   object->backing == WSET_BACKING_ANONYMOUS;
	uint64_t old = makes_pages ? piece->chunk->known : UINT64_MAX;
	uint64_t count = __builtin_popcountll(peers.pages);
	double spread = piece->weight > 1 ?
				(double)piece->weight *
					(double)player->replay->lot_pages :
				0;
	struct wset_cohort *cohort = cohort_of(&player->touched, peers.step);

	for (enum wset_pool pool = 0; pool <= last_pool(object); pool++) {
		cohort->pages[pool] += count * piece->weight;
		/* A page's returns are drawn together: their count is squared. */
		cohort->variance[pool] += spread *
					  (double)(2 * peers.returns + count);
		if (!peers.step)
			player->events.discovered[pool] +=
				piece->weight *
				__builtin_popcountll(peers.pages & old);
	}
}

static void touch(const struct wset_piece *piece, void *context)
{
	struct player *player = context;
	struct wset_chunk *chunk = piece->chunk;
	uint32_t now = player->events.step;
	struct peers peers = { 0 };

	for (uint64_t left = piece->pages; left;) {
		unsigned int page = wset_take_page(&left);
		uint32_t before = chunk->steps[page];

		if (before == now)
			continue;
		if (before != peers.step) {
			if (peers.pages)
				add_peers(player, piece, peers);
			peers = (struct peers){ .step = before };
		}
		peers.pages |= 1ULL << page;
		peers.returns += chunk->returns[page];
		chunk->returns[page] += before &&
					chunk->returns[page] < UINT16_MAX;
		chunk->steps[page] = now;
	}
	if (peers.pages)
		add_peers(player, piece, peers);
	learn(player, piece);
}

static void touch_by_call(const struct wset_piece *piece, void *context)
{
	piece->chunk->read |= piece->pages;
	touch(piece, context);
}

static void mark_resident(const struct wset_piece *piece, void *context)
{
	enum wset_backing backing = piece->object->backing;

	learn(context, piece);
	if (backing == WSET_BACKING_ANONYMOUS ||
	    backing == WSET_BACKING_PRIVATE)
		piece->chunk->marked |= piece->pages;
}

/* What was touched since the census may have come after it, and so stays. */
static void forget_unmarked(const struct wset_piece *piece, void *context)
{
	struct player *player = context;
	struct wset_chunk *chunk = piece->chunk;
	enum wset_pool last = last_pool(piece->object);

	for (uint64_t left = piece->pages & ~chunk->marked; left;) {
		unsigned int page = wset_take_page(&left);
		uint32_t step = chunk->steps[page];

		if (step && wset_step_end_ns(&player->replay->steps, step) >
				    player->census_ns)
			continue;
		for (enum wset_pool pool = 0; pool <= last; pool++)
			cohort_of(&player->freed, step)->pages[pool] +=
				piece->weight;
		count_known(player, piece, -1);
		chunk->known &= ~(1ULL << page);
		chunk->steps[page] = 0;
		chunk->returns[page] = 0;
	}
	chunk->marked = 0;
}

/* A file's pages stay in the cache when they are unmapped. */
static void forget_freed(struct player *player, struct wset_tenant *tenant,
			 uint64_t census_ns)
{
	struct wset_objects *objects = player->replay->objects;

	player->census_ns = census_ns;
	wset_objects_sweep(objects, &tenant->anonymous, forget_unmarked,
			   player);
	wset_objects_sweep(objects, &tenant->private, forget_unmarked, player);
}

static void take_census(struct player *player, const struct wset_census *census)
{
	struct wset_objects *objects = player->replay->objects;
	struct wset_tenant *tenant = wset_objects_tenant(
		objects, census->pid, census->execs, census->time_ns);
	struct wset_ranges ranges = census->ranges;
	struct wset_unpacked next;

	if (!tenant)
		return;
	while (wset_ranges_next(&ranges, &next))
		wset_objects_split(objects, tenant, &next.range, mark_resident,
				   player);
	forget_freed(player, tenant, census->time_ns);
}

static void take_censuses(struct player *player, uint64_t until_ns)
{
	const struct wset_recording *recording = player->replay->recording;

	while (player->next_census < recording->census_count &&
	       recording->censuses[player->next_census].time_ns <= until_ns)
		take_census(player,
			    &recording->censuses[player->next_census++]);
}

static void drop_repeats(struct wset_range *range)
{
	for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++)
		range->bitmap[i] &= ~range->repeats[i];
}

static void take_reads(struct player *player, struct wset_ranges ranges)
{
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next)) {
		player->writes = next.range.flags & WSET_RANGE_WRITTEN;
		drop_repeats(&next.range);
		wset_objects_split_read(player->replay->objects, &next.range,
					touch_by_call, player);
	}
	player->writes = false;
}

/* Returns the time of the window's last scan. */
static uint64_t take_window(struct player *player,
			    const struct wset_window *window)
{
	struct wset_objects *objects = player->replay->objects;
	struct wset_ranges ranges = window->ranges;
	uint64_t end_ns = window->sample->end_ns;
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next)) {
		struct wset_range *range = &next.range;
		struct wset_tenant *tenant = wset_objects_tenant(
			objects, range->pid, range->execs, range->time_ns);

		if (!player->plan->keeps_repeats)
			drop_repeats(range);
		if (tenant)
			wset_objects_split(objects, tenant, range, touch,
					   player);
		end_ns = MAX(end_ns, range->time_ns);
	}
	return end_ns;
}

static void note_peaks(struct player *player)
{
	struct wset_replay *replay = player->replay;

	replay->peak_held_pages =
		MAX(replay->peak_held_pages, player->held_pages);
	for (enum wset_pool i = 0; i < WSET_POOLS; i++)
		replay->peak_sampled_pages[i] =
			MAX(replay->peak_sampled_pages[i],
			    player->sampled_pages[i]);
}

static void take_step(struct player *player, uint32_t step)
{
	struct wset_replay *replay = player->replay;
	const struct wset_window *window =
		wset_step(&replay->steps, step)->window;
	struct wset_tenant *tenant;
	uint64_t end_ns;

	player->events = (struct wset_events){ step, player->touched.list,
					       .freed = player->freed.list };
	end_ns = take_window(player, window);
	take_reads(player, window->file_ranges);
	note_peaks(player);
	take_censuses(player, end_ns);
	note_peaks(player);
	/* Those that end with the recording are what it leaves behind. */
	while (step < replay->steps.list->len &&
	       (tenant = wset_objects_take_ended(replay->objects,
						 window->sample->end_ns)))
		forget_freed(player, tenant, UINT64_MAX);
	if (player->plan->take)
		player->plan->take(replay, &player->events,
				   player->plan->context);
	empty_cohorts(&player->touched);
	empty_cohorts(&player->freed);
}

static uint64_t lot_pages(unsigned int shift, unsigned int thinning)
{
	return thinning ? MAX(1ULL << shift, WSET_CHUNK_PAGES) << thinning :
			  1ULL << shift;
}

/* False if there was no room for the pages. */
static bool play(struct wset_replay *replay,
		 const struct wset_replay_plan *plan, unsigned int thinning)
{
	const struct wset_steps *steps = &replay->steps;
	uint32_t last = steps->list->len;
	struct player player = { replay, plan, new_cohorts(last),
				 .freed = new_cohorts(last) };

	wset_objects_free(replay->objects);
	replay->objects =
		wset_objects_new(replay->recording, steps, thinning,
				 plan->max_chunks ?: WSET_REPLAY_CHUNKS);
	replay->lot_pages = lot_pages(steps->shift, thinning);
	replay->peak_held_pages = 0;
	memset(replay->peak_sampled_pages, 0,
	       sizeof(replay->peak_sampled_pages));
	for (uint32_t step = 1;
	     step <= last && !wset_objects_overflowed(replay->objects); step++)
		take_step(&player, step);
	free_cohorts(&player.touched);
	free_cohorts(&player.freed);
	return !wset_objects_overflowed(replay->objects);
}

bool wset_replay(struct wset_replay *replay,
		 const struct wset_recording *recording,
		 const struct wset_replay_plan *plan)
{
	*replay = (struct wset_replay){ .recording = recording };
	if (!wset_steps_choose(&replay->steps, recording))
		return false;
	for (unsigned int thinning = 0; thinning <= MAX_THINNING;
	     thinning += THINNING_STEP)
		if (play(replay, plan, thinning))
			return true;
	return false;
}

void wset_replay_release(struct wset_replay *replay)
{
	wset_objects_free(replay->objects);
	g_array_unref(replay->steps.list);
}

bool wset_can_replay(const struct wset_recording *recording)
{
	struct wset_steps steps;
	bool has_pages = wset_steps_choose(&steps, recording);

	g_array_unref(steps.list);
	return has_pages;
}
