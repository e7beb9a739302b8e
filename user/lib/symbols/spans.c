// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/spans.h"

#include "lib/util.h"

GArray *wset_spans_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct wset_span));
}

void wset_spans_add(GArray *spans, uint64_t start, uint64_t end,
		    const void *data)
{
	struct wset_span span = { start, end, data };

	if (start < end)
		g_array_append_val(spans, span);
}

static int by_start(const void *left, const void *right)
{
	const struct wset_span *a = left, *b = right;

	return WSET_ORDER(a->start, b->start);
}

void wset_spans_settle(GArray *spans)
{
	struct wset_span *span = (void *)spans->data;
	unsigned int kept = 0;

	g_array_sort(spans, by_start);
	for (unsigned int i = 0; i < spans->len; i++)
		if (!kept || span[i].start >= span[kept - 1].end)
			span[kept++] = span[i];
	g_array_set_size(spans, kept);
}

const struct wset_span *wset_spans_from(const GArray *spans, uint64_t address)
{
	const struct wset_span *span = (void *)spans->data;
	size_t low = 0, high = spans->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (span[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < spans->len ? &span[low] : NULL;
}

const void *wset_spans_find(const GArray *spans, uint64_t address)
{
	const struct wset_span *span = wset_spans_from(spans, address);

	return span && span->start <= address ? span->data : NULL;
}
