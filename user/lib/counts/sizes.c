// SPDX-License-Identifier: GPL-2.0
#include "lib/counts/sizes.h"

#include <string.h>

/* A value dominates with three calls in four, once there are enough to tell. */
#define DOMINANT_ONE_IN 4
#define DOMINANT_MIN_CALLS 10

enum wset_ranges_fault wset_size_ranges_check(const struct size_ranges *ranges)
{
	int64_t width;

	if (ranges->first > ranges->last)
		return WSET_RANGES_REVERSED;
	if (ranges->last == INT64_MAX ||
	    __builtin_sub_overflow(ranges->last + 1, ranges->first, &width))
		return WSET_RANGES_OVERFLOW;
	if (ranges->large != SIZE_NO_LARGE && ranges->large <= ranges->last + 1)
		return WSET_RANGES_LOW_LARGE;
	return WSET_RANGES_OK;
}

const char *wset_size_call_name(enum size_call call)
{
	static const char *const names[SIZE_CALLS] = {
		[SIZE_VALUE] = "value",	    [SIZE_MEMCPY] = "memcpy",
		[SIZE_MEMMOVE] = "memmove", [SIZE_MEMSET] = "memset",
		[SIZE_MALLOC] = "malloc",   [SIZE_CALLOC] = "calloc",
		[SIZE_REALLOC] = "realloc", [SIZE_MEMALIGN] = "memalign",
		[SIZE_NEW] = "new",
	};

	return names[call];
}

const struct wset_bucket *wset_site_dominant(const struct wset_site *site)
{
	if (site->count < DOMINANT_MIN_CALLS)
		return NULL;
	for (size_t i = 0; i < site->bucket_count; i++) {
		const struct wset_bucket *bucket = &site->buckets[i];

		if (bucket->min == bucket->max &&
		    site->count - bucket->count <=
			    site->count / DOMINANT_ONE_IN)
			return bucket;
	}
	return NULL;
}

void wset_put_size_ranges(GByteArray *out, const struct size_ranges *ranges)
{
	wset_put_signed(out, ranges->first);
	wset_put_signed(out, ranges->last);
	wset_put_signed(out, ranges->large);
}

void wset_put_site(GByteArray *out, const struct wset_site *site)
{
	wset_put_number(out, site->call);
	wset_put_string(out, site->name);
	wset_put_number(out, site->place);
	wset_put_number(out, site->bucket_count);
	for (size_t i = 0; i < site->bucket_count; i++) {
		wset_put_signed(out, site->buckets[i].key);
		wset_put_signed(out, site->buckets[i].min);
		wset_put_signed(out, site->buckets[i].max);
		wset_put_number(out, site->buckets[i].count);
	}
}

static struct wset_site *get_site(struct wset_cursor *in)
{
	struct wset_site head = {}, *site;

	head.call = wset_get_bounded(in, SIZE_CALLS - 1);
	head.name = wset_get_string(in);
	head.place = wset_get_number(in);
	head.bucket_count = wset_get_count(in);
	site = g_malloc(sizeof(head) +
			head.bucket_count * sizeof(head.buckets[0]));
	*site = head;
	for (size_t i = 0; i < site->bucket_count; i++) {
		struct wset_bucket *bucket = &site->buckets[i];

		bucket->key = wset_get_signed(in);
		bucket->min = wset_get_signed(in);
		bucket->max = wset_get_signed(in);
		bucket->count = wset_get_bounded(in, INT64_MAX - site->count);
		site->count += bucket->count;
	}
	if (!site->count)
		wset_cursor_fail(in);
	return site;
}

static int compare_sites(const void *a, const void *b)
{
	const struct wset_site *left = *(struct wset_site *const *)a;
	const struct wset_site *right = *(struct wset_site *const *)b;

	if (left->count != right->count)
		return left->count > right->count ? -1 : 1;
	return strcmp(left->name, right->name);
}

bool wset_sizes_load(struct wset_sizes *sizes,
		     const struct wset_recording *recording)
{
	struct wset_cursor in;
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, WSET_BLOCK_SIZES, &count);

	if (!count)
		return false;
	in = blocks[count - 1];
	sizes->ranges.first = wset_get_signed(&in);
	sizes->ranges.last = wset_get_signed(&in);
	sizes->ranges.large = wset_get_signed(&in);
	sizes->sites = g_ptr_array_new_with_free_func(g_free);
	while (wset_cursor_more(&in))
		g_ptr_array_add(sizes->sites, get_site(&in));
	if (in.bad ||
	    wset_size_ranges_check(&sizes->ranges) != WSET_RANGES_OK) {
		g_ptr_array_unref(sizes->sites);
		return false;
	}
	g_ptr_array_sort(sizes->sites, compare_sites);
	return true;
}
