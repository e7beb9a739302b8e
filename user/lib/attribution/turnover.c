// SPDX-License-Identifier: GPL-2.0
/*
 * One sweep over the ends of all tenancies. It keeps the running sum of bytes
 * divided by the weight of those who share them; a tenancy's share is its own
 * weight times the growth of that sum between its ends. So a thousand tenants of
 * one buffer cost a thousand steps, however many pages it has.
 */
#include "lib/attribution/turnover.h"

#include "lib/symbols/spans.h"
#include "lib/util.h"

/* The weight of a whole window. The shortest tenancy has 1. */
#define FULL_WEIGHT 65536

struct edge {
	uint64_t address;
	int64_t weight; /* negative at the end */
	struct wset_tally *owner;
};

struct sweep {
	const struct wset_pages *pages;
	uint64_t end_ns;
	double window_ns;
	GArray *edges;
	unsigned int stretch; /* the first that may reach the next addresses */
	int64_t weight;
	struct wset_amount touched; /* these two are for a unit of weight */
	wset_real held;
};

uint64_t wset_turnover_since(const struct wset_holder *holder,
			     const struct wset_sample *window)
{
	/* What a child has inherited is its parent's turnover. */
	return MAX(window->start_ns, holder->start_ns);
}

static void add_edges(struct sweep *sweep, const struct wset_tenancy *tenancy)
{
	double part = MIN((double)tenancy->ns / sweep->window_ns, 1);
	int64_t weight = MAX((int64_t)(part * FULL_WEIGHT + 0.5), 1);
	struct edge edges[] = {
		{ tenancy->start, weight, tenancy->owner },
		{ tenancy->end, -weight, tenancy->owner },
	};

	g_array_append_vals(sweep->edges, edges, G_N_ELEMENTS(edges));
}

static void add_newcomer(const struct wset_extent *extent, void *context)
{
	struct sweep *sweep = context;

	add_edges(sweep, &(struct wset_tenancy){
				 .start = extent->start,
				 .end = extent->end,
				 .ns = sweep->end_ns -
				       MIN(extent->since_ns, sweep->end_ns),
				 .owner = extent->owner,
			 });
	if (!sweep->pages)
		extent->owner->held_beyond_live -= extent->end - extent->start;
}

static int by_address(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return WSET_ORDER(a->address, b->address);
}

static void pass_over(struct sweep *sweep, uint64_t start, uint64_t end)
{
	const struct wset_stretch *stretches;
	struct wset_amount amount = { 0 };
	unsigned int count;

	sweep->held += (wset_real)(end - start) / sweep->weight;
	if (!sweep->pages)
		return;
	stretches = (void *)sweep->pages->stretches->data;
	count = sweep->pages->stretches->len;
	while (sweep->stretch < count && stretches[sweep->stretch].end <= start)
		sweep->stretch++;
	for (unsigned int i = sweep->stretch;
	     i < count && stretches[i].start < end; i++)
		wset_stretch_measure(&stretches[i], start, end, &amount);
	for (int measure = 0; measure < WSET_MEASURES; measure++)
		sweep->touched.of[measure] += amount.of[measure] /
					      sweep->weight;
}

static void cross(struct sweep *sweep, const struct edge *edge)
{
	struct wset_amount *amount = wset_tally_charge(edge->owner);

	if (sweep->pages)
		for (int measure = 0; measure < WSET_MEASURES; measure++)
			amount->of[measure] -= edge->weight *
					       sweep->touched.of[measure];
	else
		edge->owner->held_beyond_live -= edge->weight * sweep->held;
	sweep->weight += edge->weight;
	/* Small sums keep their precision. */
	if (!sweep->weight) {
		sweep->touched = (struct wset_amount){ 0 };
		sweep->held = 0;
	}
}

GArray *wset_turnover_charge(const struct wset_holder *holder,
			     const struct wset_sample *window,
			     const struct wset_pages *pages)
{
	g_autoptr(GArray)
		edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
	struct sweep sweep = {
		.pages = pages,
		.end_ns = MIN(window->end_ns, holder->end_ns),
		.window_ns = (double)MAX(window->end_ns - window->start_ns, 1),
		.edges = edges,
	};
	GArray *covered = wset_spans_new();
	const struct edge *edge;
	uint64_t from = 0;

	for (unsigned int i = 0; i < holder->tenancies->len; i++)
		add_edges(&sweep, &g_array_index(holder->tenancies,
						 struct wset_tenancy, i));
	wset_extents_after(holder->extents, wset_turnover_since(holder, window),
			   add_newcomer, &sweep);
	g_array_sort(edges, by_address);

	edge = (void *)edges->data;
	for (unsigned int i = 0; i < edges->len; i++) {
		if (!sweep.weight)
			from = edge[i].address;
		else if (edge[i].address > edge[i - 1].address)
			pass_over(&sweep, edge[i - 1].address, edge[i].address);
		cross(&sweep, &edge[i]);
		if (!sweep.weight)
			wset_spans_add(covered, from, edge[i].address, NULL);
	}
	return covered;
}
