// SPDX-License-Identifier: GPL-2.0
/* Each value is its difference from the last; a 0 is followed by how many. */
#include "cli/html/packed.h"

#include <string.h>

#include "cli/render/json.h"
#include "lib/util.h"

/* Times are in microseconds since the recording began, and read as seconds. */
#define NSEC_PER_UNIT 1000
#define TIME_UNIT 1e-6
/* Of a damaged file's figures: the script's numbers are exact up to here. */
#define MAX_VALUE (1LL << 51)

static void end_repeats(struct column *column)
{
	if (!column->bytes)
		column->bytes = g_byte_array_new();
	if (!column->repeats)
		return;
	wset_put_number(column->bytes, 0);
	wset_put_number(column->bytes, column->repeats);
	column->repeats = 0;
}

void column_add(struct column *column, int64_t value)
{
	value = CLAMP(value, -MAX_VALUE, MAX_VALUE);
	column->count++;
	if (value == column->last) {
		column->repeats++;
		return;
	}
	end_repeats(column);
	wset_put_signed(column->bytes, value - column->last);
	column->last = value;
}

json_t *column_finish(struct column *column, double unit)
{
	g_autofree char *text = NULL;
	json_t *object = json_object();

	end_repeats(column);
	text = g_base64_encode(column->bytes->data, column->bytes->len);
	json_put_integer(object, "count", column->count);
	json_put(object, "unit", json_number(unit));
	json_put(object, "packed", json_string_nocheck(text));
	g_byte_array_unref(column->bytes);
	*column = (struct column){ 0 };
	return object;
}

/* From the strongest to the weakest, so several figures have the largest. */
static int number_of(const char *mark)
{
	static const char *const marks[] = { "", "<=", ">=", "~", "<~", ">~" };
	int number = 0;

	while (*mark && number < (int)ARRAY_SIZE(marks) - 1 &&
	       strcmp(marks[number], mark) != 0)
		number++;
	return number;
}

void figures_add(struct figures *figures, uint64_t size, const char *mark)
{
	column_add(&figures->sizes, (int64_t)MIN(size, MAX_VALUE));
	column_add(&figures->marks, mark ? number_of(mark) : -1);
	figures->any |= !!mark;
}

json_t *figures_finish(struct figures *figures, double unit)
{
	figures->any = false;
	return json_pack("{s:o, s:o}", "bytes",
			 column_finish(&figures->sizes, unit), "mark",
			 column_finish(&figures->marks, 1));
}

json_t *page_figure(uint64_t bytes, const char *mark)
{
	return json_pack("{s:f, s:i}", "bytes", (double)bytes, "mark",
			 number_of(mark));
}

/* A target may have had its first windows before that. */
static int64_t time_of(const struct wset_recording *recording, uint64_t time_ns)
{
	return (int64_t)(time_ns - recording->info.start_ns) / NSEC_PER_UNIT;
}

void spans_add(struct spans *spans, const struct wset_recording *recording,
	       uint64_t start_ns, uint64_t end_ns)
{
	column_add(&spans->starts, time_of(recording, start_ns));
	column_add(&spans->ends, time_of(recording, end_ns));
}

void spans_finish(struct spans *spans, json_t *object)
{
	json_put(object, "start", column_finish(&spans->starts, TIME_UNIT));
	json_put(object, "end", column_finish(&spans->ends, TIME_UNIT));
}

void readings_add(struct readings *readings,
		  const struct wset_recording *recording, uint64_t time_ns,
		  uint64_t bytes)
{
	column_add(&readings->times, time_of(recording, time_ns));
	column_add(&readings->bytes, (int64_t)MIN(bytes, MAX_VALUE));
}

json_t *readings_finish(struct readings *readings)
{
	return json_pack("{s:o, s:o}", "time",
			 column_finish(&readings->times, TIME_UNIT), "bytes",
			 column_finish(&readings->bytes, 1));
}

static json_t *seconds_of(int64_t time)
{
	return json_real((double)time * NSEC_PER_UNIT / NSEC_PER_SEC);
}

void page_put_span(json_t *object, const struct wset_recording *recording,
		   uint64_t from_ns, uint64_t to_ns)
{
	json_put(object, "from", seconds_of(time_of(recording, from_ns)));
	json_put(object, "to", seconds_of(time_of(recording, to_ns)));
}
