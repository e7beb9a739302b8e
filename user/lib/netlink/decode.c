// SPDX-License-Identifier: GPL-2.0
#include "lib/netlink/decode.h"

#include <netlink/attr.h>
#include <string.h>

#include "lib/netlink/client.h"
#include "lib/util.h"

/* Where an attribute of fixed size goes. Tables are indexed by attribute type. */
struct field {
	size_t offset, size;
};

#define FIELD(type, member)                                \
	{                                                  \
		offsetof(struct type, member),             \
			sizeof(((struct type *)0)->member) \
	}

#define COUNTER_FIELD(NAME, name, ...) \
	[WSET_A_##NAME] = FIELD(wset_target, name),

static const struct field target_fields[] = {
	[WSET_A_ID] = FIELD(wset_target, id),
	[WSET_A_PID] = FIELD(wset_target, pid),
	[WSET_A_PERIOD_NS] = FIELD(wset_target, period_ns),
	[WSET_A_STEP] = FIELD(wset_target, step),
	[WSET_A_OPTIONS] = FIELD(wset_target, options),
	[WSET_A_BUDGET_PPM] = FIELD(wset_target, budget_ppm),
	[WSET_A_SEED] = FIELD(wset_target, seed),
	[WSET_A_SHIFT] = FIELD(wset_target, shift),
	[WSET_A_STATE] = FIELD(wset_target, state),
	[WSET_A_PRODUCER] = FIELD(wset_target, producer),
	[WSET_A_START_NS] = FIELD(wset_target, start_ns),
	[WSET_A_END_NS] = FIELD(wset_target, end_ns),
	[WSET_A_TICKS] = FIELD(wset_target, ticks),
	[WSET_A_MISSED_TICKS] = FIELD(wset_target, missed_ticks),
	[WSET_A_EXECS] = FIELD(wset_target, execs),
	[WSET_A_RSS_BYTES] = FIELD(wset_target, rss_bytes),
	[WSET_A_PEAK_RSS_BYTES] = FIELD(wset_target, peak_rss_bytes),
	[WSET_A_ZERO_PAGES] = FIELD(wset_target, zero_pages),
	[WSET_A_NODE_BYTES] = FIELD(wset_target, node_bytes),
	[WSET_A_SERIES_BYTES] = FIELD(wset_target, series_bytes),
	[WSET_A_MEMBER] = FIELD(wset_target, member),
	[WSET_A_PROCESSES] = FIELD(wset_target, processes),
	[WSET_A_RUNNING] = FIELD(wset_target, running),
	[WSET_A_RANGES_LOST] = FIELD(wset_target, ranges_lost),
	[WSET_A_UNSEEN] = FIELD(wset_target, unseen),
	[WSET_A_EXCLUDED_BYTES] = FIELD(wset_target, excluded_bytes),
	WSET_COUNTERS(COUNTER_FIELD)
};

static const struct field level_fields[] = {
	[WSET_A_LEVEL_NUMBER] = FIELD(wset_level, number),
	[WSET_A_LEVEL_TAKEN] = FIELD(wset_level, taken),
	[WSET_A_LEVEL_DROPPED] = FIELD(wset_level, dropped),
	[WSET_A_LEVEL_PEAK_LIVE] = FIELD(wset_level, peak_live),
	[WSET_A_LEVEL_PEAK_CACHE] = FIELD(wset_level, peak_cache),
	[WSET_A_LEVEL_PEAK_SUM] = FIELD(wset_level, peak_sum),
};

static const struct field sample_fields[] = {
	[WSET_A_SAMPLE_INDEX] = FIELD(wset_sample, index),
	[WSET_A_SAMPLE_START_NS] = FIELD(wset_sample, start_ns),
	[WSET_A_SAMPLE_END_NS] = FIELD(wset_sample, end_ns),
	[WSET_A_SAMPLE_FLAGS] = FIELD(wset_sample, flags),
	[WSET_A_SAMPLE_SHIFT] = FIELD(wset_sample, shift),
	[WSET_A_SAMPLE_HUGE_PAGES] = FIELD(wset_sample, huge_pages),
	[WSET_A_SAMPLE_HINTED_PAGES] = FIELD(wset_sample, hinted_pages),
	[WSET_A_SAMPLE_HINTED_LINES] = FIELD(wset_sample, hinted_lines),
	[WSET_A_SAMPLE_FILE_PAGES] = FIELD(wset_sample, file_pages),
	[WSET_A_SAMPLE_SHARED_PAGES] = FIELD(wset_sample, shared_pages),
	[WSET_A_SAMPLE_RECOUNTED_PAGES] = FIELD(wset_sample, recounted_pages),
};

static const struct field range_fields[] = {
	[WSET_A_RANGE_SERIAL] = FIELD(wset_range, serial),
	[WSET_A_RANGE_FLAGS] = FIELD(wset_range, flags),
	[WSET_A_RANGE_LEVEL] = FIELD(wset_range, level),
	[WSET_A_RANGE_INDEX] = FIELD(wset_range, index),
	[WSET_A_RANGE_PID] = FIELD(wset_range, pid),
	[WSET_A_RANGE_EXECS] = FIELD(wset_range, execs),
	[WSET_A_RANGE_TIME_NS] = FIELD(wset_range, time_ns),
	[WSET_A_RANGE_ADDRESS] = FIELD(wset_range, address),
	[WSET_A_RANGE_BITMAP] = FIELD(wset_range, bitmap),
	[WSET_A_RANGE_REPEATS] = FIELD(wset_range, repeats),
	[WSET_A_RANGE_FILE] = FIELD(wset_range, file),
	[WSET_A_RANGE_DEVICE] = FIELD(wset_range, name.device),
	[WSET_A_RANGE_INODE] = FIELD(wset_range, name.inode),
	[WSET_A_RANGE_GENERATION] = FIELD(wset_range, name.generation),
	[WSET_A_RANGE_SIZE] = FIELD(wset_range, name.size),
};

static const struct field split_fields[] = {
	[WSET_A_SPLIT_PID] = FIELD(wset_split, pid),
	[WSET_A_SPLIT_ADDRESS] = FIELD(wset_split, address),
};

static const struct field idle_fields[] = {
	[WSET_A_END_NS] = FIELD(wset_idle_ages, time_ns),
};

static const struct field age_fields[] = {
	[WSET_A_IDLE_SECONDS] = FIELD(wset_idle_age, seconds),
};

static const struct field figure_fields[] = {
	[WSET_A_FIGURE_KIND] = FIELD(wset_figure, kind),
	[WSET_A_FIGURE_VALUE] = FIELD(wset_figure, value),
	[WSET_A_FIGURE_LOW] = FIELD(wset_figure, low),
	[WSET_A_FIGURE_HIGH] = FIELD(wset_figure, high),
};

static const struct field status_fields[] = {
	[WSET_A_STATUS_RUNNING] = FIELD(wset_status, running),
	[WSET_A_STATUS_MAX_TARGETS] = FIELD(wset_status, max_targets),
	[WSET_A_STATUS_EXITED] = FIELD(wset_status, exited),
	[WSET_A_STATUS_MAX_EXITED] = FIELD(wset_status, max_exited),
	[WSET_A_STATUS_EVICTED] = FIELD(wset_status, evicted),
	[WSET_A_STATUS_MEMORY_BYTES] = FIELD(wset_status, memory_bytes),
	[WSET_A_STATUS_MAX_MEMORY_BYTES] = FIELD(wset_status, max_memory_bytes),
	[WSET_A_STATUS_MAX_TARGET_BYTES] = FIELD(wset_status, max_target_bytes),
	[WSET_A_STATUS_LIMIT_HITS] = FIELD(wset_status, limit_hits),
	[WSET_A_STATUS_TIMERS] = FIELD(wset_status, timers),
};

static void decode_integers(const struct nlattr *head, int length,
			    const struct field *fields, size_t count, void *out)
{
	const struct nlattr *attr;
	int left;

	nla_for_each_attr(attr, head, length, left) {
		size_t type = nla_type(attr);

		if (type < count && (size_t)nla_len(attr) == fields[type].size)
			memcpy((char *)out + fields[type].offset,
			       nla_data(attr), fields[type].size);
	}
}

void wset_decode_target(const struct nlattr *head, int length, void *target)
{
	const struct nlattr *comm = nla_find(head, length, WSET_A_COMM);
	const struct nlattr *cgroup = nla_find(head, length, WSET_A_CGROUP);
	struct wset_target *out = target;

	decode_integers(head, length, target_fields, ARRAY_SIZE(target_fields),
			out);
	if (comm)
		nla_strlcpy(out->comm, comm, sizeof(out->comm));
	if (cgroup)
		nla_strlcpy(out->cgroup, cgroup, sizeof(out->cgroup));
	out->is_group = nla_find(head, length, WSET_A_PROCESSES);
}

void wset_decode_range(const struct nlattr *head, int length,
		       struct wset_range *range, uint64_t *lines)
{
	const struct nlattr *hints = nla_find(head, length, WSET_A_RANGE_LINES);
	const struct nlattr *path = nla_find(head, length, WSET_A_RANGE_PATH);

	*range = (struct wset_range){
		.lines = hints ? lines : NULL,
		.name.path = path ? nla_get_string(path) : NULL,
	};
	decode_integers(head, length, range_fields, ARRAY_SIZE(range_fields),
			range);
	if (hints)
		nla_memcpy(lines, hints, WSET_RANGE_PAGES * sizeof(*lines));
}

void wset_decode_splits(const struct nlattr *head, int length, void *splits)
{
	struct wset_splits *out = splits;
	const struct nlattr *nest;
	int left;

	nla_for_each_attr(nest, head, length, left) {
		struct wset_split *split = &out->pages[out->count];

		if (nla_type(nest) != WSET_A_SPLIT ||
		    out->count == WSET_MAX_SPLITS)
			continue;
		decode_integers(nla_data(nest), nla_len(nest), split_fields,
				ARRAY_SIZE(split_fields), split);
		split->due = nla_find(nla_data(nest), nla_len(nest),
				      WSET_A_SPLIT_DUE);
		out->count++;
	}
}

static bool find_figure(const struct nlattr *head, int length, int type,
			struct wset_figure *figure)
{
	const struct nlattr *nest = nla_find(head, length, type);

	if (!nest)
		return false;
	figure->high = WSET_UNBOUNDED;
	decode_integers(nla_data(nest), nla_len(nest), figure_fields,
			ARRAY_SIZE(figure_fields), figure);
	return true;
}

void wset_decode_idle(const struct nlattr *head, int length, void *idle)
{
	struct wset_idle_ages *out = idle;
	const struct nlattr *nest;
	int left;

	decode_integers(head, length, idle_fields, ARRAY_SIZE(idle_fields),
			out);
	nla_for_each_attr(nest, head, length, left) {
		struct wset_idle_age *age = &out->ages[out->count];

		if (nla_type(nest) != WSET_A_IDLE ||
		    out->count == WSET_IDLE_AGES)
			continue;
		decode_integers(nla_data(nest), nla_len(nest), age_fields,
				ARRAY_SIZE(age_fields), age);
		out->count += find_figure(nla_data(nest), nla_len(nest),
					  WSET_A_IDLE_PAGES, &age->pages);
	}
}

void wset_decode_sample(const struct nlattr *head, int length, void *sample)
{
	struct wset_sample *out = sample;

	decode_integers(head, length, sample_fields, ARRAY_SIZE(sample_fields),
			out);
	find_figure(head, length, WSET_A_SAMPLE_PAGES, &out->pages);
	find_figure(head, length, WSET_A_SAMPLE_LINES, &out->lines);
	out->has_live =
		find_figure(head, length, WSET_A_SAMPLE_LIVE, &out->live);
	find_figure(head, length, WSET_A_SAMPLE_COLD, &out->cold);
	out->has_cache =
		find_figure(head, length, WSET_A_SAMPLE_CACHE, &out->cache);
	find_figure(head, length, WSET_A_SAMPLE_WRITTEN, &out->written);
	out->has_used =
		find_figure(head, length, WSET_A_SAMPLE_USED, &out->used);
}

static bool find_sample(const struct nlattr *head, int length, int type,
			struct wset_sample *sample)
{
	const struct nlattr *nest = nla_find(head, length, type);

	if (!nest)
		return false;
	wset_decode_sample(nla_data(nest), nla_len(nest), sample);
	return true;
}

void wset_decode_level(const struct nlattr *head, int length, void *level)
{
	struct wset_level *out = level;

	decode_integers(head, length, level_fields, ARRAY_SIZE(level_fields),
			out);
	out->has_last =
		find_sample(head, length, WSET_A_LEVEL_LAST, &out->last);
	find_sample(head, length, WSET_A_LEVEL_PEAK_PAGES, &out->peak_pages);
	find_sample(head, length, WSET_A_LEVEL_PEAK_LINES, &out->peak_lines);
}

void wset_decode_status(const struct nlattr *head, int length, void *status)
{
	decode_integers(head, length, status_fields, ARRAY_SIZE(status_fields),
			status);
}
