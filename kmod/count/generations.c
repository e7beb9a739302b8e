// SPDX-License-Identifier: GPL-2.0
/*
 * Idle ages, in half a byte for each page at most.
 *
 * A node has up to 16 generations. When it needs one more, the two that are the
 * nearest in the logarithm of their age become one. So a span only ever widens,
 * and always holds the truth; without memory it just widens sooner.
 */
#include <linux/minmax.h>

#include "count/generations.h"
#include "quota.h"

#define MOST_BITS 4
/* Spans that differ by no more than this are not worth telling apart. */
#define NEAR_STAMPS (WSET_STAMPS_PER_SEC / 4)

struct wset_generation_table {
	unsigned int bits;
	unsigned int count; /* some of those may have no page left */
	/* Each page's generation; then 2^bits of struct wset_span. */
	struct wset_plane planes[];
};

const u32 wset_idle_seconds[WSET_IDLE_AGES] = WSET_IDLE_SECONDS;

static struct wset_span *spans_of(struct wset_generation_table *table)
{
	return (struct wset_span *)&table->planes[table->bits];
}

static size_t table_bytes(unsigned int bits)
{
	return sizeof(struct wset_generation_table) +
	       bits * sizeof(struct wset_plane) +
	       BIT(bits) * sizeof(struct wset_span);
}

void wset_generations_free(struct wset_generations *generations,
			   struct wset_pool *pool)
{
	struct wset_generation_table *table = generations->table;

	if (table)
		wset_pool_free(pool, table, table_bytes(table->bits));
	generations->table = NULL;
}

/* Leaves in @pages those of generation @number. False: there is no such one. */
bool wset_generations_get(const struct wset_generations *generations,
			  unsigned int number, struct wset_plane *pages,
			  struct wset_span *span)
{
	struct wset_generation_table *table = generations->table;

	if (number >= (table ? table->count : 1))
		return false;
	*span = table ? spans_of(table)[number] : generations->only;
	if (table)
		wset_planes_keep(table->planes, table->bits, number, pages);
	return true;
}

static void widen(struct wset_span *span, struct wset_span other)
{
	span->oldest = min(span->oldest, other.oldest);
	span->newest = max(span->newest, other.newest);
}

static u32 distance(u32 a, u32 b)
{
	return max(a, b) - min(a, b);
}

/* Only its oldest stamp keeps a span from creeping along with the clock. */
static bool is_near(struct wset_span a, struct wset_span b)
{
	return distance(a.oldest, b.oldest) <= NEAR_STAMPS &&
	       distance(a.newest, b.newest) <= (a.oldest ? NEAR_STAMPS : 0);
}

static bool grow(struct wset_generations *generations, struct wset_pool *pool)
{
	struct wset_generation_table *old = generations->table, *table;
	unsigned int bits = old ? 2 * old->bits : 1, flags = pool->flags, i;

	if (bits > MOST_BITS)
		return false;
	table = wset_pool_alloc(pool, table_bytes(bits));
	/* A refusal takes nothing from any window. */
	pool->flags = flags;
	if (!table)
		return false;
	table->bits = bits;
	table->count = old ? old->count : 1;
	for (i = 0; old && i < old->bits; i++)
		table->planes[i] = old->planes[i];
	for (i = 0; i < table->count; i++)
		spans_of(table)[i] = old ? spans_of(old)[i] : generations->only;
	wset_generations_free(generations, pool);
	generations->table = table;
	return true;
}

/* The logarithm of an age, in sixteenths of a doubling. */
static u32 log_age(u32 stamp, u32 now)
{
	u64 age = (u64)(now - stamp + WSET_STAMPS_PER_SEC) << 4;
	unsigned int top = fls64(age) - 1;

	return 16 * top + (age >> (top - 4));
}

/* Of @count spans, gives the first of the nearest two. */
static unsigned int find_nearest(const struct wset_span *spans,
				 unsigned int count, unsigned int *second)
{
	struct wset_span logs[BIT(MOST_BITS) + 1];
	unsigned int i, j, first = 0;
	u32 now = 0, least = ~0U;

	for (i = 0; i < count; i++)
		now = max(now, spans[i].newest);
	for (i = 0; i < count; i++) {
		logs[i].oldest = log_age(spans[i].oldest, now);
		logs[i].newest = log_age(spans[i].newest, now);
		for (j = 0; j < i; j++) {
			/* The width that results, so that none swallows all others. */
			u32 apart = distance(logs[i].newest, logs[j].newest);
			u32 width = max(logs[i].oldest, logs[j].oldest) -
				    min(logs[i].newest, logs[j].newest);

			if (!spans[i].oldest && !spans[j].oldest)
				width = apart;
			if (width >= least)
				continue;
			least = width;
			first = j;
			*second = i;
		}
	}
	return first;
}

/* Makes one of two, where @span may be the second. Returns the number for @span. */
static unsigned int merge(struct wset_generation_table *table,
			  struct wset_span span)
{
	struct wset_span all[BIT(MOST_BITS) + 1], *spans = spans_of(table);
	unsigned int i, first, second = table->count;
	struct wset_plane pages;

	for (i = 0; i < table->count; i++)
		all[i] = spans[i];
	all[i] = span;
	first = find_nearest(all, table->count + 1, &second);
	widen(&spans[first], all[second]);
	if (second == table->count)
		return first;
	wset_plane_fill(&pages);
	wset_planes_keep(table->planes, table->bits, second, &pages);
	wset_planes_set(table->planes, table->bits, first, &pages);
	spans[second] = span;
	return second;
}

/* A generation that can take @span as it is, or has none of the @others; or -1. */
static int find_place(struct wset_generation_table *table,
		      const struct wset_plane *others, struct wset_span span)
{
	struct wset_span *spans = spans_of(table);
	unsigned int number;

	for (number = 0; number < table->count; number++) {
		if (is_near(spans[number], span)) {
			widen(&spans[number], span);
			return number;
		}
	}
	for (number = 0; number < table->count; number++) {
		struct wset_plane pages = *others;

		wset_planes_keep(table->planes, table->bits, number, &pages);
		if (!wset_plane_any(&pages))
			break;
	}
	if (number == BIT(table->bits))
		return -1;
	table->count = max(table->count, number + 1);
	spans[number] = span;
	return number;
}

/* Gives @span to @pages. Beside them, only those that are @kept keep theirs. */
void wset_generations_add(struct wset_generations *generations,
			  struct wset_pool *pool,
			  const struct wset_plane *pages,
			  const struct wset_plane *kept, struct wset_span span)
{
	struct wset_plane others = *kept;
	int number = -1;

	if (!wset_plane_any(pages))
		return;
	wset_plane_andnot(&others, pages);
	if (!wset_plane_any(&others)) {
		wset_generations_free(generations, pool);
		generations->only = span;
		return;
	}
	if (generations->table)
		number = find_place(generations->table, &others, span);
	if (number < 0 &&
	    (generations->table || !is_near(generations->only, span)) &&
	    grow(generations, pool))
		number = find_place(generations->table, &others, span);
	if (!generations->table) {
		widen(&generations->only, span);
		return;
	}
	if (number < 0)
		number = merge(generations->table, span);
	wset_planes_set(generations->table->planes, generations->table->bits,
			number, pages);
}

/* Adds @pages to @count, by their ages in the stamp @now. */
void wset_generations_count(const struct wset_generations *generations,
			    const struct wset_plane *pages, u32 now,
			    struct wset_idle_count *count)
{
	struct wset_plane part = *pages;
	unsigned int number, i;
	struct wset_span span;

	for (number = 0;
	     wset_generations_get(generations, number, &part, &span);
	     number++, part = *pages) {
		unsigned int weight = wset_plane_weight(&part);

		for (i = 0; weight && i < WSET_IDLE_AGES; i++) {
			u32 seconds = wset_idle_seconds[i];

			if (wset_stamp_has_age(span.newest, now, seconds))
				count->surely[i] += weight;
			if (wset_stamp_has_age(span.oldest, now + 1, seconds))
				count->perhaps[i] += weight;
		}
	}
}
