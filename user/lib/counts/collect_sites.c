// SPDX-License-Identifier: GPL-2.0
/* Gathers a ledger's buckets by their sites. */
#include <limits.h>

#include "lib/counts/sizes.h"

static int compare_buckets(const void *a, const void *b)
{
	const struct ledger_bucket *left = a, *right = b;

	if (left->site_hash != right->site_hash)
		return left->site_hash < right->site_hash ? -1 : 1;
	return (left->key > right->key) - (left->key < right->key);
}

/* Copies, since programs may still be counting; by site, and then by key. */
static GArray *copy_buckets(const struct wset_ledger *ledger)
{
	GPtrArray *nodes = wset_ledger_nodes(ledger, LEDGER_BUCKET,
					     sizeof(struct ledger_bucket));
	GArray *buckets = g_array_sized_new(
		FALSE, FALSE, sizeof(struct ledger_bucket), nodes->len);

	for (size_t i = 0; i < nodes->len; i++)
		g_array_append_vals(buckets, nodes->pdata[i], 1);
	g_array_sort(buckets, compare_buckets);
	g_ptr_array_unref(nodes);
	return buckets;
}

static GHashTable *index_sites(const struct wset_ledger *ledger)
{
	GPtrArray *nodes = wset_ledger_nodes(ledger, LEDGER_SITE,
					     sizeof(struct ledger_site));
	GHashTable *sites = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < nodes->len; i++) {
		struct ledger_site *site = nodes->pdata[i];

		g_hash_table_insert(sites, GSIZE_TO_POINTER(site->node.hash),
				    site);
	}
	g_ptr_array_unref(nodes);
	return sites;
}

/* Two writers may each have added a bucket for one key. */
static struct wset_site *merge_buckets(const struct ledger_bucket *buckets,
				       size_t count)
{
	struct wset_site *site =
		g_malloc0(sizeof(*site) + count * sizeof(site->buckets[0]));
	struct wset_bucket *last = NULL;

	for (size_t i = 0; i < count; i++) {
		if (!last || last->key != buckets[i].key) {
			last = &site->buckets[site->bucket_count++];
			*last = (struct wset_bucket){ buckets[i].key, INT64_MAX,
						      INT64_MIN, 0 };
		}
		last->min = MIN(last->min, buckets[i].min);
		last->max = MAX(last->max, buckets[i].max);
		last->count += buckets[i].count;
	}
	return site;
}

static void put_site(GByteArray *out, struct wset_site *site,
		     const struct wset_ledger *ledger,
		     const struct ledger_site *node, wset_site_placer_t *place)
{
	uint64_t room = wset_ledger_room(ledger, node->name);
	char *name = g_strndup(node->name, MIN(room, PATH_MAX));

	site->call = node->call % SIZE_CALLS;
	if (site->call == SIZE_VALUE)
		site->name = name;
	else
		site->place =
			place(node->node.hash, node->pid, name, node->address);
	wset_put_site(out, site);
	g_free(name);
}

void wset_sizes_collect(GByteArray *out, const struct wset_ledger *ledger,
			const struct size_ranges *ranges,
			wset_site_placer_t *place)
{
	/* In this order, since a site is added before its buckets. */
	GArray *copies = copy_buckets(ledger);
	GHashTable *sites = index_sites(ledger);
	const struct ledger_bucket *buckets = (void *)copies->data;

	wset_put_size_ranges(out, ranges);
	for (size_t start = 0, end = 0; start < copies->len; start = end) {
		uint64_t hash = buckets[start].site_hash;
		const struct ledger_site *node =
			g_hash_table_lookup(sites, GSIZE_TO_POINTER(hash));
		struct wset_site *site;

		while (end < copies->len && buckets[end].site_hash == hash)
			end++;
		if (!node)
			continue;
		site = merge_buckets(buckets + start, end - start);
		put_site(out, site, ledger, node, place);
		g_free(site);
	}
	g_hash_table_unref(sites);
	g_array_unref(copies);
}
