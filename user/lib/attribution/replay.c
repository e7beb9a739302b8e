// SPDX-License-Identifier: GPL-2.0
/* Makes a table, in one pass through a recording in the order of time. */
#include "lib/attribution/choice.h"
#include "lib/attribution/residents.h"
#include "lib/attribution/slices.h"
#include "lib/attribution/turnover.h"
#include "lib/recording/ceiling.h"
#include "lib/util.h"

struct exit {
	uint64_t time_ns;
	pid_t pid;
};

struct replay {
	const struct wset_recording *recording;
	struct wset_tallies tallies;
	struct wset_address_rows *rows;
	struct wset_holders *holders; /* NULL unless the table is of stacks */
	struct wset_residents residents;
	GArray *exits; /* by time */
	size_t next_exit, next_forgotten, next_census;
	uint64_t replayed_ns; /* the end of the last window */
	bool adds_up;
	struct wset_tally *lost;
};

static int by_time(const void *left, const void *right)
{
	const struct exit *a = left, *b = right;

	return WSET_ORDER(a->time_ns, b->time_ns);
}

/* An exec is no exit: the allocation log and the censuses have their own marks. */
static void add_ends(GArray *exits, const struct wset_spaces *spaces)
{
	for (size_t i = 0; i < wset_spaces_count(spaces); i++) {
		const struct wset_space *space = wset_spaces_at(spaces, i);
		struct exit exit = { space->end_ns, space->process.pid };

		if (exit.time_ns &&
		    wset_spaces_find(spaces, exit.pid, exit.time_ns) == space)
			g_array_append_val(exits, exit);
	}
}

/* Members are known only with the module, but may leave without an exit. */
static GArray *list_exits(const struct wset_recording *recording)
{
	GArray *exits = g_array_new(FALSE, FALSE, sizeof(struct exit));

	for (size_t i = 0; i < recording->leaver_count; i++) {
		const struct wset_leaver *leaver = &recording->leavers[i];
		struct exit exit = { leaver->end_ns, leaver->pid };

		g_array_append_val(exits, exit);
	}
	add_ends(exits, recording->spaces);
	g_array_sort(exits, by_time);
	return exits;
}

/* Takes the exit at *@next, if it is before @time_ns. */
static const struct exit *take_exit(const struct replay *replay, size_t *next,
				    uint64_t time_ns)
{
	const struct exit *exits = (void *)replay->exits->data;

	if (*next == replay->exits->len || exits[*next].time_ns >= time_ns)
		return NULL;
	return &exits[(*next)++];
}

static void advance_holders(struct replay *replay, uint64_t time_ns)
{
	const struct exit *exit;

	if (!replay->holders)
		return;
	while ((exit = take_exit(replay, &replay->next_exit, time_ns))) {
		wset_holders_advance(replay->holders, exit->time_ns);
		wset_holders_exit(replay->holders, exit->pid, exit->time_ns);
	}
	wset_holders_advance(replay->holders, time_ns);
}

static struct wset_holder *holder_of(const struct replay *replay, pid_t pid,
				     uint64_t time_ns)
{
	return replay->holders ?
		       wset_holders_find(replay->holders, pid, time_ns) :
		       NULL;
}

static const struct wset_extents *extents_of(const struct wset_holder *holder)
{
	return holder ? holder->extents : NULL;
}

/* Up to @time_ns; of the censuses, only those that still stand at @close_ns. */
static void advance(struct replay *replay, uint64_t time_ns, uint64_t close_ns)
{
	const struct wset_recording *recording = replay->recording;

	for (; replay->next_census < recording->census_count;
	     replay->next_census++) {
		const struct wset_census *census =
			&recording->censuses[replay->next_census];

		if (census->time_ns > time_ns)
			break;
		if (census != wset_recording_census(recording, census->pid,
						    census->execs, close_ns))
			continue;
		advance_holders(replay, census->time_ns);
		wset_residents_take(&replay->residents, census,
				    extents_of(holder_of(replay, census->pid,
							 census->time_ns)));
	}
	advance_holders(replay, time_ns);
}

static void add_touched(struct wset_tally *owner,
			const struct wset_stretch *stretch, uint64_t start,
			uint64_t end, void *context G_GNUC_UNUSED)
{
	wset_stretch_measure(stretch, start, end, wset_tally_charge(owner));
}

static void charge_pages(struct replay *replay,
			 const struct wset_sample *window,
			 const struct wset_pages *pages)
{
	const struct wset_holder *holder =
		holder_of(replay, pages->pid, pages->time_ns);
	g_autoptr(GArray) taken = NULL;

	if (holder)
		taken = wset_turnover_charge(holder, window, pages);
	wset_divide(&(struct wset_division){
		.pages = pages,
		.extents = extents_of(holder),
		.until_ns = holder ? wset_turnover_since(holder, window) : 0,
		.taken = taken,
		.rows = replay->rows,
		.give = add_touched,
	});
}

static void charge_held(struct replay *replay, const struct wset_sample *window)
{
	const GPtrArray *changed = wset_holders_changed(replay->holders);

	for (unsigned int i = 0; i < changed->len; i++)
		g_array_unref(
			wset_turnover_charge(changed->pdata[i], window, NULL));
}

static void reconcile(struct replay *replay, const struct wset_sample *window,
		      uint64_t charged_bytes)
{
	uint64_t bytes = window->pages.value * WSET_PAGE_SIZE;
	struct wset_table *table = replay->tallies.table;
	enum wset_row_kind kind = WSET_ROW_LOST;

	/* Over all time, processes may have taken turns at one frame unseen. */
	if (charged_bytes > bytes && table->kind == WSET_KIND_EXACT)
		table->kind = WSET_KIND_BOUND;
	if (charged_bytes >= bytes)
		return;
	if (table->level == WSET_LEVEL_TOTAL &&
	    wset_total_is_complete(replay->recording)) {
		kind = WSET_ROW_REPLACED;
	} else {
		table->flags |= WSET_SAMPLE_INCOMPLETE;
		table->kind = WSET_KIND_ESTIMATE;
	}
	if (!replay->adds_up)
		return;
	if (!replay->lost)
		replay->lost = wset_tallies_add(&replay->tallies, kind, "", "");
	wset_stretch_measure(
		&(struct wset_stretch){ .end = bytes, .counted = true },
		charged_bytes, bytes, wset_tally_charge(replay->lost));
}

static void forget_leavers(struct replay *replay, uint64_t before_ns)
{
	const struct exit *exit;

	while ((exit = take_exit(replay, &replay->next_forgotten, before_ns)))
		wset_residents_forget(&replay->residents, exit->pid);
}

static void enter_window(struct replay *replay,
			 const struct wset_sample *window, uint64_t close_ns)
{
	advance(replay, window->start_ns, close_ns);
	forget_leavers(replay, window->start_ns + 1);
	if (window->start_ns > replay->replayed_ns)
		wset_residents_skip(&replay->residents, window->start_ns);
	replay->replayed_ns = window->end_ns;
	if (replay->holders)
		wset_holders_open_window(replay->holders, window->start_ns);
	advance(replay, close_ns, close_ns);
}

static const struct wset_extents *extents_at(const struct replay *replay,
					     const struct wset_pages *pages)
{
	return extents_of(holder_of(replay, pages->pid, pages->time_ns));
}

static void absorb(struct replay *replay, struct wset_pages *pages)
{
	wset_residents_absorb(&replay->residents, pages,
			      extents_at(replay, pages));
}

/* What was touched between the last census and @window, where that is left out. */
static void lead_in(struct replay *replay, const struct wset_sample *window,
		    uint64_t close_ns)
{
	bool opens_part = replay->recording->uncut && !replay->replayed_ns;
	const struct wset_recording *recording =
		opens_part ? replay->recording->uncut : replay->recording;
	g_autoptr(GArray) all =
		opens_part ?
			wset_windows_since_census(recording,
						  replay->tallies.table->level,
						  window->start_ns) :
			wset_lead_ins(recording, replay->tallies.table->level,
				      window);

	for (unsigned int i = 0; i < all->len; i++) {
		struct wset_lead_in one =
			g_array_index(all, struct wset_lead_in, i);
		g_autoptr(GPtrArray) spaces = NULL;

		if (one.sample->shift)
			continue;
		spaces = wset_window_pages(recording, one.level, one.sample);
		advance(replay, one.sample->end_ns, close_ns);
		for (unsigned int j = 0; j < spaces->len; j++)
			absorb(replay, spaces->pdata[j]);
	}
}

static void leave_window(struct replay *replay,
			 const struct wset_sample *window,
			 const GPtrArray *spaces)
{
	struct wset_credit credits[WSET_STANDINGS];

	forget_leavers(replay, wset_leavers_until(replay->recording, window));
	for (unsigned int i = 0; i < spaces->len; i++)
		wset_residents_warm(&replay->residents, spaces->pdata[i],
				    extents_at(replay, spaces->pdata[i]));
	wset_residents_close_window(&replay->residents, window,
				    replay->tallies.table, credits);
	wset_tallies_close_window(&replay->tallies, credits);
	if (replay->holders)
		wset_holders_close_window(replay->holders);
}

static void replay_window(struct replay *replay,
			  const struct wset_sample *window)
{
	g_autoptr(GPtrArray) spaces = wset_window_pages(
		replay->recording, replay->tallies.table->level, window);
	struct wset_pages **pages = (void *)spaces->pdata;
	uint64_t close_ns = window->end_ns, charged_bytes = 0;

	for (unsigned int i = 0; i < spaces->len; i++)
		close_ns = MAX(close_ns, pages[i]->time_ns);
	lead_in(replay, window, close_ns);
	enter_window(replay, window, close_ns);
	for (unsigned int i = 0; i < spaces->len; i++) {
		absorb(replay, pages[i]);
		charge_pages(replay, window, pages[i]);
		charged_bytes += pages[i]->counted_bytes;
	}
	if (replay->holders)
		charge_held(replay, window);
	reconcile(replay, window, charged_bytes);
	leave_window(replay, window, spaces);
}

static void replay_slices(struct replay *replay,
			  const struct wset_slicer *slicer, bool frees_known)
{
	struct wset_table *table = replay->tallies.table;

	for (unsigned int first = 0, end; first < table->windows->len;
	     first = end) {
		end = slicer->end_of(table, first, slicer->context);
		table->flags = 0;
		table->resident_stale = table->resident_summed = false;
		for (unsigned int i = first; i < end; i++) {
			const struct wset_sample *window =
				table->windows->pdata[i];

			table->flags |= window->flags;
			replay_window(replay, window);
		}
		wset_tallies_close_slice(&replay->tallies, end - first,
					 frees_known);
		slicer->take(table, first, end, slicer->context);
	}
}

static struct wset_table *make_table(const struct wset_owners *owners,
				     unsigned int level,
				     enum wset_row_kind rest,
				     const struct wset_slicer *slicer)
{
	bool frees_known = owners->heap.origin == WSET_HEAP_ALLOCATIONS;
	struct replay replay = {
		.recording = owners->recording,
		.exits = list_exits(owners->recording),
		.adds_up = rest != WSET_ROW_GLOBAL,
	};
	struct wset_table *table;

	wset_tallies_begin(&replay.tallies, owners->recording, level);
	table = replay.tallies.table;
	table->has_resident = owners->recording->census_count;
	replay.rows = wset_address_rows_new(owners, &replay.tallies, rest);
	wset_residents_init(&replay.residents, owners->recording, replay.rows);
	if (rest == WSET_ROW_UNOWNED)
		replay.holders = wset_holders_new(owners, &replay.tallies);

	if (slicer)
		replay_slices(&replay, slicer, frees_known);
	for (unsigned int i = 0; !slicer && i < table->windows->len; i++)
		replay_window(&replay, table->windows->pdata[i]);
	advance_holders(&replay, UINT64_MAX);

	if (replay.holders)
		wset_holders_free(replay.holders);
	wset_residents_release(&replay.residents);
	wset_address_rows_free(replay.rows);
	g_array_unref(replay.exits);
	return wset_tallies_finish(&replay.tallies, frees_known);
}

struct wset_table *wset_table_of_stacks(const struct wset_owners *owners,
					unsigned int level)
{
	return make_table(owners, level, WSET_ROW_UNOWNED, NULL);
}

struct wset_table *wset_table_of_mappings(const struct wset_owners *owners,
					  unsigned int level)
{
	return make_table(owners, level, WSET_ROW_MAPPING, NULL);
}

struct wset_table *wset_table_of_globals(const struct wset_owners *owners,
					 unsigned int level)
{
	return make_table(owners, level, WSET_ROW_GLOBAL, NULL);
}

struct wset_table *wset_table_in_slices(const struct wset_owners *owners,
					unsigned int level,
					const struct wset_slicer *slicer)
{
	bool has_stacks = owners->heap.origin != WSET_HEAP_NONE;

	return make_table(owners, level,
			  has_stacks ? WSET_ROW_UNOWNED : WSET_ROW_MAPPING,
			  slicer);
}
