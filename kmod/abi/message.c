// SPDX-License-Identifier: GPL-2.0
/* The attributes of netlink replies. */

#include <net/netlink.h>

#include "abi/message.h"
#include "target/registry.h"

/* Every set of attributes has its padding at the same number. */
#define PAD WSET_A_PAD

struct number {
	u16 type;
	u64 value;
};

static int put_u64s(struct sk_buff *skb, const struct number *numbers,
		    size_t count)
{
	for (; count; count--, numbers++)
		if (nla_put_u64_64bit(skb, numbers->type, numbers->value, PAD))
			return -EMSGSIZE;
	return 0;
}

static int put_u32s(struct sk_buff *skb, const struct number *numbers,
		    size_t count)
{
	for (; count; count--, numbers++)
		if (nla_put_u32(skb, numbers->type, numbers->value))
			return -EMSGSIZE;
	return 0;
}

static int put_status(struct sk_buff *skb,
		      const struct wset_registry_status *registry,
		      const struct wset_quota_status *memory)
{
	const struct number numbers[] = {
		{ WSET_A_STATUS_RUNNING, registry->running },
		{ WSET_A_STATUS_MAX_TARGETS, registry->max_targets },
		{ WSET_A_STATUS_EXITED, registry->exited },
		{ WSET_A_STATUS_MAX_EXITED, registry->max_exited },
		{ WSET_A_STATUS_EVICTED, registry->evicted },
		{ WSET_A_STATUS_MEMORY_BYTES, memory->bytes },
		{ WSET_A_STATUS_MAX_MEMORY_BYTES, memory->max_bytes },
		{ WSET_A_STATUS_MAX_TARGET_BYTES, memory->max_target_bytes },
		{ WSET_A_STATUS_LIMIT_HITS, memory->limit_hits },
		{ WSET_A_STATUS_TIMERS, registry->timers },
	};

	return put_u64s(skb, numbers, ARRAY_SIZE(numbers));
}

int wset_message_status(struct sk_buff *skb)
{
	struct wset_registry_status registry;
	struct wset_quota_status memory;

	wset_registry_status(&registry);
	wset_quota_status(&memory);
	return put_status(skb, &registry, &memory);
}

#define COUNTER(NAME, name, ...) { WSET_A_##NAME, summary->cost.name },

static int put_counters(struct sk_buff *skb, const struct wset_summary *summary)
{
	const struct number counters[] = { WSET_COUNTERS(COUNTER) };

	return put_u64s(skb, counters, ARRAY_SIZE(counters));
}

int wset_message_target(struct sk_buff *skb, const struct wset_summary *summary)
{
	const struct number small[] = {
		{ WSET_A_PID, summary->pid },
		{ WSET_A_STEP, summary->config.step },
		{ WSET_A_OPTIONS, summary->config.options },
		{ WSET_A_BUDGET_PPM, summary->config.budget_ppm },
		{ WSET_A_SHIFT, summary->shift },
		{ WSET_A_STATE, summary->state },
		{ WSET_A_PRODUCER, summary->usage.producer },
		{ WSET_A_UNSEEN, summary->usage.unseen },
	};
	const struct number large[] = {
		{ WSET_A_ID, summary->id },
		{ WSET_A_PERIOD_NS, summary->config.period_ns },
		{ WSET_A_SEED, summary->config.seed },
		{ WSET_A_START_NS, summary->start_ns },
		{ WSET_A_END_NS, summary->end_ns },
		{ WSET_A_TICKS, summary->ticks },
		{ WSET_A_MISSED_TICKS, summary->missed_ticks },
		{ WSET_A_EXECS, summary->execs },
		{ WSET_A_RSS_BYTES, summary->usage.resident * PAGE_SIZE },
		{ WSET_A_PEAK_RSS_BYTES,
		  summary->usage.peak_resident * PAGE_SIZE },
		{ WSET_A_EXCLUDED_BYTES, summary->usage.excluded * PAGE_SIZE },
		{ WSET_A_ZERO_PAGES, summary->zero_pages },
		{ WSET_A_NODE_BYTES, summary->bytes[WSET_USE_NODES] },
		{ WSET_A_SERIES_BYTES, summary->bytes[WSET_USE_SERIES] },
		{ WSET_A_RANGES_LOST, summary->ranges_lost },
	};
	const struct number group[] = {
		{ WSET_A_PROCESSES, summary->processes },
		{ WSET_A_RUNNING, summary->running },
	};

	if (put_u32s(skb, small, ARRAY_SIZE(small)) ||
	    put_u64s(skb, large, ARRAY_SIZE(large)) ||
	    put_counters(skb, summary))
		return -EMSGSIZE;
	if (summary->is_group && put_u64s(skb, group, ARRAY_SIZE(group)))
		return -EMSGSIZE;
	if (summary->cgroup &&
	    nla_put_string(skb, WSET_A_CGROUP, summary->cgroup))
		return -EMSGSIZE;
	if (summary->member &&
	    nla_put_u64_64bit(skb, WSET_A_MEMBER, summary->member, PAD))
		return -EMSGSIZE;
	return nla_put_string(skb, WSET_A_COMM, summary->comm);
}

static int put_figure(struct sk_buff *skb, int type, struct wset_figure figure)
{
	const struct number numbers[] = {
		{ WSET_A_FIGURE_VALUE, figure.value },
		{ WSET_A_FIGURE_LOW, figure.low },
		{ WSET_A_FIGURE_HIGH, figure.high },
	};
	bool unbounded = figure.high == WSET_FIGURE_UNBOUNDED;
	struct nlattr *nest = nla_nest_start(skb, type);

	if (!nest || nla_put_u32(skb, WSET_A_FIGURE_KIND, figure.kind) ||
	    put_u64s(skb, numbers, ARRAY_SIZE(numbers) - unbounded))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_ext(struct sk_buff *skb, const struct wset_level_view *view)
{
	const struct wset_sample_ext *ext = view->ext;

	if (view->has_cache &&
	    (put_figure(skb, WSET_A_SAMPLE_CACHE,
			wset_figure_cache(ext, WSET_FILE_READ)) ||
	     put_figure(skb, WSET_A_SAMPLE_WRITTEN,
			wset_figure_cache(ext, WSET_FILE_WRITTEN))))
		return -EMSGSIZE;
	if (!ext->split.count)
		return 0;
	return put_figure(skb, WSET_A_SAMPLE_USED,
			  wset_figure_used(view->sample, ext));
}

static int put_sample(struct sk_buff *skb, const struct wset_level_view *view,
		      const struct wset_sample *sample)
{
	const struct number split[] = {
		{ WSET_A_SAMPLE_FILE_PAGES, sample->file },
		{ WSET_A_SAMPLE_SHARED_PAGES, sample->shared },
	};
	const struct number numbers[] = {
		{ WSET_A_SAMPLE_START_NS, sample->start_ns },
		{ WSET_A_SAMPLE_END_NS, sample->end_ns },
		{ WSET_A_SAMPLE_HUGE_PAGES, wset_sample_huge(sample) },
		{ WSET_A_SAMPLE_HINTED_PAGES, sample->hinted },
		{ WSET_A_SAMPLE_HINTED_LINES, sample->lines },
		{ WSET_A_SAMPLE_RECOUNTED_PAGES, sample->recounted },
	};

	if (put_u64s(skb, numbers, ARRAY_SIZE(numbers)) ||
	    nla_put_u32(skb, WSET_A_SAMPLE_FLAGS, sample->flags) ||
	    nla_put_u32(skb, WSET_A_SAMPLE_SHIFT, sample->shift) ||
	    put_figure(skb, WSET_A_SAMPLE_PAGES, wset_figure_pages(sample)))
		return -EMSGSIZE;
	if (view->is_group && put_u64s(skb, split, ARRAY_SIZE(split)))
		return -EMSGSIZE;
	if (sample->has_live &&
	    (put_figure(skb, WSET_A_SAMPLE_LIVE, wset_figure_live(sample)) ||
	     put_figure(skb, WSET_A_SAMPLE_COLD, wset_figure_cold(sample))))
		return -EMSGSIZE;
	if (view->ext && sample == view->sample && put_ext(skb, view))
		return -EMSGSIZE;
	return put_figure(skb, WSET_A_SAMPLE_LINES, wset_figure_lines(sample));
}

static int nest_sample(struct sk_buff *skb, const struct wset_level_view *view,
		       int type, const struct wset_sample *sample)
{
	struct nlattr *nest = nla_nest_start(skb, type);

	if (!nest || put_sample(skb, view, sample))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int wset_message_level(struct sk_buff *skb, const struct wset_level_view *view)
{
	const struct number cache[] = {
		{ WSET_A_LEVEL_PEAK_CACHE, view->peak_cache },
		{ WSET_A_LEVEL_PEAK_SUM, view->peak_sum },
	};

	if (nla_put_u32(skb, WSET_A_LEVEL_NUMBER, view->level) ||
	    nla_put_u64_64bit(skb, WSET_A_LEVEL_TAKEN, view->taken, PAD) ||
	    nla_put_u64_64bit(skb, WSET_A_LEVEL_DROPPED, view->dropped, PAD) ||
	    nla_put_u64_64bit(skb, WSET_A_LEVEL_PEAK_LIVE, view->peak_live,
			      PAD))
		return -EMSGSIZE;
	if (view->has_cache && put_u64s(skb, cache, ARRAY_SIZE(cache)))
		return -EMSGSIZE;
	if (!view->sample)
		return 0;
	if (nest_sample(skb, view, WSET_A_LEVEL_LAST, view->sample) ||
	    nest_sample(skb, view, WSET_A_LEVEL_PEAK_PAGES, view->peak_pages))
		return -EMSGSIZE;
	return nest_sample(skb, view, WSET_A_LEVEL_PEAK_LINES,
			   view->peak_lines);
}

int wset_message_sample(struct sk_buff *skb, const struct wset_level_view *view)
{
	if (nla_put_u64_64bit(skb, WSET_A_SAMPLE_INDEX, view->index, PAD))
		return -EMSGSIZE;
	return put_sample(skb, view, view->sample);
}

int wset_message_idle(struct sk_buff *skb, const struct wset_idle_ages *ages)
{
	unsigned int i;

	for (i = 0; i < WSET_IDLE_AGES; i++) {
		struct nlattr *nest = nla_nest_start(skb, WSET_A_IDLE);

		if (!nest ||
		    nla_put_u32(skb, WSET_A_IDLE_SECONDS,
				wset_idle_seconds[i]) ||
		    put_figure(skb, WSET_A_IDLE_PAGES, ages->pages[i]))
			return -EMSGSIZE;
		nla_nest_end(skb, nest);
	}
	return nla_put_u64_64bit(skb, WSET_A_END_NS, ages->time_ns, PAD);
}

static int put_words(struct sk_buff *skb, int type, const u64 *words,
		     size_t count)
{
	return nla_put_64bit(skb, type, count * sizeof(*words), words, PAD);
}

static int put_name(struct sk_buff *skb, const struct wset_file_name *name)
{
	const struct number small[] = {
		{ WSET_A_RANGE_DEVICE, name->device },
		{ WSET_A_RANGE_GENERATION, name->generation },
	};
	const struct number large[] = {
		{ WSET_A_RANGE_INODE, name->inode },
		{ WSET_A_RANGE_SIZE, name->size },
	};

	if (put_u32s(skb, small, ARRAY_SIZE(small)) ||
	    put_u64s(skb, large, ARRAY_SIZE(large)))
		return -EMSGSIZE;
	return nla_put_string(skb, WSET_A_RANGE_PATH, name->path);
}

int wset_message_range(struct sk_buff *skb, u64 serial,
		       const struct wset_range *range)
{
	const struct wset_label *label = &range->label;
	const struct number small[] = {
		{ WSET_A_RANGE_FLAGS, label->flags },
		{ WSET_A_RANGE_LEVEL, label->level },
		{ WSET_A_RANGE_PID, pid_vnr(label->pid) },
		{ WSET_A_RANGE_EXECS, label->execs },
	};
	const struct number large[] = {
		{ WSET_A_RANGE_SERIAL, serial },
		{ WSET_A_RANGE_INDEX, label->index },
		{ WSET_A_RANGE_TIME_NS, label->time_ns },
		{ WSET_A_RANGE_ADDRESS, range->address },
	};

	if (put_u32s(skb, small, ARRAY_SIZE(small)) ||
	    put_u64s(skb, large, ARRAY_SIZE(large)) ||
	    put_words(skb, WSET_A_RANGE_BITMAP, range->pages.words,
		      WSET_NODE_WORDS))
		return -EMSGSIZE;
	if (wset_plane_any(&range->repeats) &&
	    put_words(skb, WSET_A_RANGE_REPEATS, range->repeats.words,
		      WSET_NODE_WORDS))
		return -EMSGSIZE;
	if (label->file &&
	    nla_put_u64_64bit(skb, WSET_A_RANGE_FILE, label->file, PAD))
		return -EMSGSIZE;
	if (range->name)
		return put_name(skb, range->name);
	if (!range->line_words)
		return 0;
	return put_words(skb, WSET_A_RANGE_LINES, range->lines,
			 range->line_words);
}

/* A wset_split_fn. */
int wset_message_split(void *skb, pid_t pid, unsigned long address, bool due)
{
	struct nlattr *nest = nla_nest_start(skb, WSET_A_SPLIT);

	if (!nest || nla_put_u32(skb, WSET_A_SPLIT_PID, pid) ||
	    nla_put_u64_64bit(skb, WSET_A_SPLIT_ADDRESS, address, PAD) ||
	    (due && nla_put_flag(skb, WSET_A_SPLIT_DUE)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}
