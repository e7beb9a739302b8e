// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/residents.h"

struct resident {
	struct wset_pages *pages;
	GHashTable *shares; /* bytes by tally, to take back later */
};

static void resident_free(void *data)
{
	struct resident *resident = data;
	GHashTableIter next;
	void *tally, *bytes;

	g_hash_table_iter_init(&next, resident->shares);
	while (g_hash_table_iter_next(&next, &tally, &bytes))
		wset_tally_reside(tally, -(uintptr_t)bytes);
	g_hash_table_unref(resident->shares);
	wset_pages_free(resident->pages);
	g_free(resident);
}

void wset_residents_init(struct wset_residents *residents,
			 struct wset_address_rows *rows)
{
	residents->rows = rows;
	residents->by_pid =
		g_hash_table_new_full(NULL, NULL, NULL, resident_free);
}

void wset_residents_release(struct wset_residents *residents)
{
	g_hash_table_unref(residents->by_pid);
}

static void add_share(struct wset_tally *owner,
		      const struct wset_stretch *stretch G_GNUC_UNUSED,
		      uint64_t start, uint64_t end, void *shares)
{
	uintptr_t bytes = (uintptr_t)g_hash_table_lookup(shares, owner);

	g_hash_table_insert(shares, owner,
			    GSIZE_TO_POINTER(bytes + end - start));
	wset_tally_reside(owner, end - start);
}

static void charge(const struct wset_residents *residents,
		   struct resident *resident, const struct wset_pages *pages,
		   const struct wset_extents *extents)
{
	wset_divide(&(struct wset_division){
		.pages = pages,
		.only_new = true,
		.extents = extents,
		.until_ns = UINT64_MAX,
		.rows = residents->rows,
		.give = add_share,
		.context = resident->shares,
	});
}

static struct resident *begin(struct wset_residents *residents, pid_t pid,
			      uint32_t execs)
{
	struct resident *resident = g_new(struct resident, 1);

	resident->pages = wset_pages_new(pid, execs);
	resident->shares = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(residents->by_pid, GINT_TO_POINTER(pid), resident);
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
		begin(residents, census->pid, census->execs);
	struct wset_ranges ranges = census->ranges;
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next))
		wset_pages_add(resident->pages, &next.range);
	wset_pages_settle(resident->pages, NULL);
	charge(residents, resident, resident->pages, extents);
}

void wset_residents_absorb(struct wset_residents *residents,
			   const struct wset_pages *touched,
			   const struct wset_extents *extents)
{
	struct resident *resident = latest(residents, touched->pid);

	/* A census that is no older knows better. */
	if (resident && resident->pages->time_ns >= touched->time_ns)
		return;
	if (!resident || resident->pages->execs != touched->execs)
		resident = begin(residents, touched->pid, touched->execs);
	charge(residents, resident, touched, extents);
	wset_pages_absorb(resident->pages, touched);
}

void wset_residents_forget(struct wset_residents *residents, pid_t pid)
{
	g_hash_table_remove(residents->by_pid, GINT_TO_POINTER(pid));
}

const struct wset_pages *
wset_residents_find(const struct wset_residents *residents,
		    const struct wset_pages *touched)
{
	const struct resident *resident = latest(residents, touched->pid);

	return resident && resident->pages->execs == touched->execs ?
		       resident->pages :
		       NULL;
}
