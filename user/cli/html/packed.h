/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Columns of numbers for page/packed.js. An hour has two million, which as JSON
 * would take longer to write than the rest of the page.
 */
#ifndef WSET_CLI_HTML_PACKED_H
#define WSET_CLI_HTML_PACKED_H

#include <jansson.h>

#include "lib/recording/recording.h"

/* All zeros is an empty one. */
struct column {
	GByteArray *bytes;
	int64_t last;
	size_t count, repeats;
};

/* Figures, and the mark of each. */
struct figures {
	struct column sizes, marks;
	bool any;
};

/* The starts and ends of windows. */
struct spans {
	struct column starts, ends;
};

/* Bytes, at moments. */
struct readings {
	struct column times, bytes;
};

void column_add(struct column *column, int64_t value);
/* A NULL @mark says that there is no such figure. */
void figures_add(struct figures *figures, uint64_t size, const char *mark);
void spans_add(struct spans *spans, const struct wset_recording *recording,
	       uint64_t start_ns, uint64_t end_ns);
void readings_add(struct readings *readings,
		  const struct wset_recording *recording, uint64_t time_ns,
		  uint64_t bytes);

/* Each empties its argument. The script multiplies by @unit. */
json_t *column_finish(struct column *column, double unit);
json_t *figures_finish(struct figures *figures, double unit);
void spans_finish(struct spans *spans, json_t *object);
json_t *readings_finish(struct readings *readings);

/* Adds "from" and "to", which equal the times of windows that begin or end there. */
void page_put_span(json_t *object, const struct wset_recording *recording,
		   uint64_t from_ns, uint64_t to_ns);

/* One Figure. */
json_t *page_figure(uint64_t bytes, const char *mark);

#endif /* WSET_CLI_HTML_PACKED_H */
