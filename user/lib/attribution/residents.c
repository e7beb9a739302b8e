// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/residents.h"

#include "lib/recording/ceiling.h"

struct resident {
	struct wset_residents *residents;
	struct wset_pages *pages;
	struct wset_pages *lasting; /* or NULL, if no census is to come */
	bool stale; /* it has run since its census */
	/* To take back later: bytes by tally, and bytes with or without one. */
	GHashTable *shares[WSET_STANDINGS];
	uint64_t bytes[WSET_STANDINGS];
};

static void take_back(struct resident *resident, enum wset_standing standing)
{
	GHashTableIter next;
	void *tally, *bytes;

	g_hash_table_iter_init(&next, resident->shares[standing]);
	while (g_hash_table_iter_next(&next, &tally, &bytes))
		wset_tally_reside(tally, standing, -(uintptr_t)bytes);
	g_hash_table_unref(resident->shares[standing]);
	resident->residents->bytes[standing] -= resident->bytes[standing];
}

static void resident_free(void *data)
{
	struct resident *resident = data;
	struct wset_residents *residents = resident->residents;

	for (int standing = 0; standing < WSET_STANDINGS; standing++)
		take_back(resident, standing);
	residents->stale -= resident->stale;
	residents->overhead_bytes -=
		wset_overhead_of(residents->overheads, resident->pages->pid);
	if (resident->lasting)
		wset_pages_free(resident->lasting);
	wset_pages_free(resident->pages);
	g_free(resident);
}

static const struct wset_census **
list_successors(const struct wset_recording *recording)
{
	const struct wset_census **successors =
		g_new0(const struct wset_census *, recording->census_count);
	g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);

	for (size_t i = recording->census_count; i--;) {
		struct wset_census *census = &recording->censuses[i];
		void *pid = GINT_TO_POINTER(census->pid);
		const struct wset_census *next =
			g_hash_table_lookup(later, pid);

		if (next && next->execs == census->execs)
			successors[i] = next;
		g_hash_table_insert(later, pid, census);
	}
	return successors;
}

void wset_residents_init(struct wset_residents *residents,
			 const struct wset_recording *recording,
			 struct wset_address_rows *rows)
{
	*residents = (struct wset_residents){
		.recording = recording,
		.rows = rows,
		.by_pid =
			g_hash_table_new_full(NULL, NULL, NULL, resident_free),
		.overheads = wset_overheads_new(recording),
		.successors = list_successors(recording),
	};
}

void wset_residents_release(struct wset_residents *residents)
{
	g_hash_table_unref(residents->by_pid);
	g_hash_table_unref(residents->overheads);
	g_free(residents->successors);
}

static enum wset_standing standing_of(const struct wset_stretch *stretch)
{
	return stretch->lasting ? WSET_STANDING_LASTING :
				  WSET_STANDING_DOUBTFUL;
}

static void add_share(struct wset_tally *owner,
		      const struct wset_stretch *stretch, uint64_t start,
		      uint64_t end, void *context)
{
	const struct resident *resident = context;
	GHashTable *shares = resident->shares[standing_of(stretch)];
	uintptr_t bytes = (uintptr_t)g_hash_table_lookup(shares, owner);

	g_hash_table_insert(shares, owner,
			    GSIZE_TO_POINTER(bytes + end - start));
	wset_tally_reside(owner, standing_of(stretch), end - start);
}

static void charge(struct resident *resident, const struct wset_pages *pages,
		   const struct wset_extents *extents)
{
	const struct wset_stretch *stretch = (void *)pages->stretches->data;

	for (size_t left = pages->stretches->len; left; left--, stretch++) {
		uint64_t bytes = stretch->end - stretch->start;

		if (stretch->resident)
			continue;
		resident->bytes[standing_of(stretch)] += bytes;
		resident->residents->bytes[standing_of(stretch)] += bytes;
	}
	wset_divide(&(struct wset_division){
		.pages = pages,
		.only_new = true,
		.extents = extents,
		.until_ns = UINT64_MAX,
		.rows = resident->residents->rows,
		.give = add_share,
		.context = resident,
	});
}

static struct wset_pages *pages_of(const struct wset_census *census)
{
	struct wset_pages *pages = wset_pages_new(census->pid, census->execs);
	struct wset_ranges ranges = census->ranges;
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next))
		wset_pages_add(pages, &next.range);
	return pages;
}

static const struct wset_census *after(const struct wset_residents *residents,
				       const struct wset_census *census)
{
	return residents->successors[census - residents->recording->censuses];
}

/*
 * A page lasts if the @next census has it, and so has the one after that. One
 * alone may have caught a buffer that is filled and given back.
 */
static void foresee(struct resident *resident, const struct wset_census *next)
{
	const struct wset_census *last = after(resident->residents, next);
	struct wset_pages *later;

	resident->lasting = pages_of(next);
	if (!last)
		return;
	later = pages_of(last);
	wset_pages_narrow(resident->lasting, later);
	wset_pages_free(later);
}

/* Takes over @pages. @next is the census to come, or NULL. */
static struct resident *begin(struct wset_residents *residents,
			      struct wset_pages *pages,
			      const struct wset_census *next)
{
	struct resident *resident = g_new0(struct resident, 1);

	resident->residents = residents;
	resident->pages = pages;
	for (int standing = 0; standing < WSET_STANDINGS; standing++)
		resident->shares[standing] = g_hash_table_new(NULL, NULL);
	if (next)
		foresee(resident, next);
	residents->overhead_bytes +=
		wset_overhead_of(residents->overheads, pages->pid);
	g_hash_table_insert(residents->by_pid, GINT_TO_POINTER(pages->pid),
			    resident);
	return resident;
}

static struct resident *latest(const struct wset_residents *residents,
			       pid_t pid)
{
	return g_hash_table_lookup(residents->by_pid, GINT_TO_POINTER(pid));
}

void wset_residents_take(struct wset_residents *residents,
			 const struct wset_census *census,
			 const struct wset_extents *extents)
{
	struct resident *resident =
		begin(residents, pages_of(census), after(residents, census));

	wset_pages_settle(resident->pages, NULL, resident->lasting);
	charge(resident, resident->pages, extents);
}

static void make_stale(struct resident *resident)
{
	resident->residents->stale += !resident->stale;
	resident->stale = true;
}

/* For an address space that has had no census yet. */
static struct resident *begin_empty(struct wset_residents *residents,
				    const struct wset_pages *touched)
{
	return begin(residents, wset_pages_new(touched->pid, touched->execs),
		     wset_recording_census(residents->recording, touched->pid,
					   touched->execs, touched->time_ns));
}

void wset_residents_absorb(struct wset_residents *residents,
			   struct wset_pages *touched,
			   const struct wset_extents *extents)
{
	struct resident *resident = latest(residents, touched->pid);

	/* A census that is no older knows better. */
	if (resident && resident->pages->time_ns >= touched->time_ns) {
		wset_pages_settle(touched, resident->pages, resident->lasting);
		return;
	}
	if (!resident || resident->pages->execs != touched->execs)
		resident = begin_empty(residents, touched);
	make_stale(resident);
	wset_pages_settle(touched, resident->pages, resident->lasting);
	charge(resident, touched, extents);
	wset_pages_absorb(resident->pages, touched);
}

static bool holds(const struct resident *resident,
		  const struct wset_stretch *touched)
{
	return resident->stale || touched->resident;
}

static void add_warm(struct wset_tally *owner,
		     const struct wset_stretch *stretch, uint64_t start,
		     uint64_t end, void *resident)
{
	if (!holds(resident, stretch))
		return;
	wset_tally_charge(owner);
	owner->warm[standing_of(stretch)] += end - start;
}

void wset_residents_warm(struct wset_residents *residents,
			 const struct wset_pages *touched,
			 const struct wset_extents *extents)
{
	const struct wset_stretch *stretch = (void *)touched->stretches->data;
	struct resident *resident = latest(residents, touched->pid);

	if (!resident || resident->pages->execs != touched->execs)
		return;
	for (size_t left = touched->stretches->len; left; left--, stretch++)
		if (holds(resident, stretch))
			residents->warm[standing_of(stretch)] += stretch->end -
								 stretch->start;
	wset_divide(&(struct wset_division){
		.pages = touched,
		.extents = extents,
		.until_ns = UINT64_MAX,
		.rows = residents->rows,
		.give = add_warm,
		.context = resident,
	});
}

void wset_residents_forget(struct wset_residents *residents, pid_t pid)
{
	g_hash_table_remove(residents->by_pid, GINT_TO_POINTER(pid));
}

void wset_residents_skip(struct wset_residents *residents, uint64_t until_ns)
{
	struct resident *resident;
	GHashTableIter next;

	g_hash_table_iter_init(&next, residents->by_pid);
	while (g_hash_table_iter_next(&next, NULL, (void **)&resident))
		if (resident->pages->time_ns < until_ns)
			make_stale(resident);
}

/* The part of @bytes that fits in *@room, which it then takes. */
static wset_real admit(uint64_t *room, uint64_t bytes)
{
	uint64_t taken = MIN(*room, bytes);

	*room -= taken;
	return bytes ? (wset_real)taken / bytes : 1;
}

/* Touched pages come first, so that in doubt less is called cold. */
static struct wset_credit credit(struct wset_residents *residents,
				 enum wset_standing standing, uint64_t *room)
{
	uint64_t bytes = residents->bytes[standing];
	uint64_t warm = MIN(residents->warm[standing], bytes);
	struct wset_credit parts = { .warm = admit(room, warm) };

	parts.cold = admit(room, bytes - warm);
	/* A row can have cold bytes when the sum has none: see close_residence(). */
	if (parts.warm < 1)
		parts.cold = 0;
	residents->warm[standing] = 0;
	return parts;
}

void wset_residents_close_window(struct wset_residents *residents,
				 const struct wset_sample *window,
				 struct wset_table *table,
				 struct wset_credit credits[WSET_STANDINGS])
{
	bool summed = g_hash_table_size(residents->by_pid) > 1;
	uint64_t room = WSET_NO_CEILING;

	if (residents->stale)
		room = wset_ceiling_at(residents->recording, window->end_ns);
	else if (summed)
		room = wset_ceiling_peak(residents->recording);
	credits[WSET_STANDING_LASTING] =
		credit(residents, WSET_STANDING_LASTING, &room);
	/* The overhead is as of the end, and must not push out what is sure. */
	if (residents->stale)
		room -= MIN(room, residents->overhead_bytes);
	credits[WSET_STANDING_DOUBTFUL] =
		credit(residents, WSET_STANDING_DOUBTFUL, &room);
	table->resident_stale |= residents->stale > 0;
	table->resident_summed |= summed;
}
