// SPDX-License-Identifier: GPL-2.0
/* What the engine has: the target, its samples, its ranges and its members. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/launch/tracking.h"
#include "cli/options/options.h"
#include "cli/record/source_files.h"
#include "lib/engine/engine.h"
#include "lib/recording/referenced.h"
#include "lib/util.h"

/* Other sources may wake the recorder far more often. */
#define MIN_PAUSE_NS (10 * NSEC_PER_MSEC)
#define MIN_THIN_TICKS (1U << WSET_STEP_DEFAULT * WSET_CENSUS_LEVEL)

static uint32_t thin_ticks;

static struct stream {
	struct wset_client *client; /* NULL until there is a target */
	uint64_t id;
	uint64_t read_ns, next_serial, next_index[WSET_LEVELS];
	uint64_t ranges_lost;
	uint64_t members_ended, members_written;
	GHashTable *written; /* the numbers of those that the module still has */
} stream;

static bool take_thin(struct request *request G_GNUC_UNUSED, const char *text)
{
	if (!take_u32("thin", text, MIN_THIN_TICKS,
		      1U << WSET_THINNING_SHIFT_MAX, &thin_ticks))
		return false;
	if (!(thin_ticks & (thin_ticks - 1)))
		return true;
	complain("--thin takes a power of two, such as %u",
		 1U << g_bit_storage(thin_ticks));
	return false;
}

static const struct option_spec levels_options[] = {
	{ "thin", "N", "keep the pages around one random tick in N, as in 512",
	  .take = take_thin },
	{},
};

static bool prepare(struct recorder *recorder)
{
	if (thin_ticks && recorder->client &&
	    !(recorder->track.options & WSET_OPT_NO_SNAPSHOTS))
		recorder->thinning = (struct wset_thinning){
			.shift = __builtin_ctz(thin_ticks),
			.seed = (uint64_t)g_random_int() << 32 | g_random_int(),
		};
	return true;
}

static bool start(struct recorder *recorder)
{
	struct wset_track_options options = recorder->track;

	if (!recorder->client)
		return true;
	options.options |= WSET_OPT_OWNED;
	if (options.options & WSET_OPT_NO_SNAPSHOTS)
		recorder_left_out(
			recorder, "ranges",
			"--no-snapshots keeps only the total; leave it out to see whose memory is touched");
	else if (recorder->engine == WSET_ENGINE_PROC)
		recorder_left_out(
			recorder, "ranges",
			"the proc engine sees no addresses; to see whose memory is touched, add --lines or load the module");
	else
		options.options |= WSET_OPT_RANGES;
	if (options.options & WSET_OPT_RANGES &&
	    recorder->engine == WSET_ENGINE_MODULE &&
	    !(options.options & WSET_OPT_NO_CACHE))
		options.options |= WSET_OPT_FILE_RANGES;
	if (recorder->request->program)
		options.options |= WSET_OPT_FROM_EXEC;
	if (!tracking_begin(recorder->client, recorder->pid, &options,
			    &recorder->id))
		return false;
	stream.written = g_hash_table_new(NULL, NULL);
	stream.client = recorder->client;
	stream.id = recorder->id;
	return true;
}

static int take_range(const struct wset_range *range, void *context)
{
	struct recorder *recorder = context;

	if (range->flags & WSET_RANGE_NAME)
		files_name(recorder, range);
	else if (range->flags & WSET_RANGE_RESIDENT ||
		 wset_thinning_lot(&recorder->thinning, recorder->target.step,
				   range->level,
				   range->index) != WSET_LOT_OMITTED)
		wset_write_range(recorder->writer, range);
	stream.next_serial = range->serial + 1;
	return 0;
}

static int copy_samples(struct recorder *recorder, unsigned int level)
{
	uint64_t *next = &stream.next_index[level];
	struct wset_sample *samples;
	size_t count;
	int err;

	if (recorder->levels[level].taken <= *next)
		return 0;
	err = wset_client_samples(recorder->client, WSET_BY_ID(recorder->id),
				  level, *next, &samples, &count);
	if (err)
		return err;
	for (size_t i = 0; i < count; i++) {
		recorder_lost(
			recorder, "samples", samples[i].index - *next,
			"the recorder was held up for longer than the module keeps them");
		wset_write_sample(recorder->writer, level, &samples[i]);
		*next = samples[i].index + 1;
	}
	free(samples);
	return 0;
}

/* To the module, what is no longer tracked has exited. */
static void revive(const struct recorder *recorder, struct wset_target *target)
{
	if (!recorder->outlived_ns)
		return;
	if (target->is_group) {
		target->running = MIN(g_hash_table_size(recorder->family),
				      target->processes);
		target->state = WSET_STATE_RUNNING;
	} else if (target->end_ns >= recorder->outlived_ns &&
		   g_hash_table_contains(recorder->family,
					 GINT_TO_POINTER(target->pid))) {
		target->state = WSET_STATE_RUNNING;
	}
}

static int copy_member(struct recorder *recorder, uint64_t number)
{
	struct wset_report member;
	int err;

	err = wset_report_select(&member, recorder->client,
				 WSET_BY_MEMBER(recorder->id, number),
				 WSET_ALL_LEVELS);
	/* It has just made room for one that exited later. */
	if (err)
		return err == -ENOENT ? 0 : err;
	member.target.tick_instructions = recorder->track.tick_instructions;
	revive(recorder, &member.target);
	wset_write_member(recorder->writer, &member);
	wset_report_free(&member);
	stream.members_written++;
	return 0;
}

/* Each is written once, when it has ended or the recording does. */
static int copy_members(struct recorder *recorder)
{
	g_autoptr(GHashTable) before = NULL;
	const struct wset_target *group = &recorder->target;
	struct wset_target *members;
	size_t count;
	int err;

	if (!group->is_group ||
	    (!recorder->last &&
	     group->processes - group->running == stream.members_ended))
		return 0;
	stream.members_ended = group->processes - group->running;
	err = wset_client_members(recorder->client, WSET_BY_ID(recorder->id), 0,
				  &members, &count);
	if (err)
		return err;
	before = stream.written;
	stream.written = g_hash_table_new(NULL, NULL);
	for (size_t i = 0; !err && i < count; i++) {
		void *number = GSIZE_TO_POINTER(members[i].member);

		if (!recorder->last && members[i].state != WSET_STATE_EXITED)
			continue;
		g_hash_table_add(stream.written, number);
		if (!g_hash_table_contains(before, number))
			err = copy_member(recorder, members[i].member);
	}
	free(members);
	return err;
}

/* Read in this order, all that the target and its levels speak of is there. */
static int copy_all(struct recorder *recorder)
{
	struct wset_selector which = WSET_BY_ID(recorder->id);
	struct wset_client *client = recorder->client;
	struct wset_target target;
	int err = wset_client_target(client, which, &target);

	if (err)
		return err;
	target.tick_instructions = recorder->track.tick_instructions;
	recorder->target = target;
	err = wset_client_levels(client, which, recorder->levels);
	if (!err && target.options & WSET_OPT_RANGES)
		err = wset_client_ranges(client, which, stream.next_serial,
					 take_range, recorder);
	for (unsigned int k = 0; !err && k < WSET_LEVELS; k++)
		err = copy_samples(recorder, k);
	if (!err)
		err = copy_members(recorder);
	revive(recorder, &target);
	if (!err)
		wset_write_target(recorder->writer, &target, recorder->levels);
	return err;
}

static void give_up(struct recorder *recorder, int err)
{
	g_autofree char *why =
		err == -ENOENT ?
			g_strdup("another process untracked the target") :
			g_strdup_printf("a request to the module failed: %s",
					strerror(-err));

	recorder_missing(recorder, "final levels", why);
	recorder->failed = true;
}

static void copy(struct recorder *recorder)
{
	int err = copy_all(recorder);

	stream.read_ns = recorder->now_ns;
	if (err)
		give_up(recorder, err);
	recorder_lost(
		recorder, "ranges",
		recorder->target.ranges_lost - stream.ranges_lost,
		"the module had no room for them, so their windows are not attributed; use a longer --period, or raise /sys/module/wset/parameters/max_target_mb");
	stream.ranges_lost = recorder->target.ranges_lost;
}

static void follow(struct recorder *recorder)
{
	if (!recorder->client || recorder->failed)
		return;
	if (recorder->last || recorder->now_ns - stream.read_ns >= MIN_PAUSE_NS)
		copy(recorder);
}

static void finish(struct recorder *recorder)
{
	g_autoptr(GArray) referenced =
		recorder->client ? wset_engine_referenced(recorder->client) :
				   NULL;

	if (referenced)
		wset_write_referenced(recorder->writer, referenced);
	if (recorder->client && !recorder->failed)
		recorder_lost(
			recorder, "process rows",
			recorder->target.processes - stream.members_written,
			"processes exited faster than they were read, though the group counts them; raise /sys/module/wset/parameters/max_exited");
}

static void release(void)
{
	/* The socket stays open for the next run, or until the program ends. */
	if (stream.client)
		wset_client_untrack(stream.client, WSET_BY_ID(stream.id));
	if (stream.written)
		g_hash_table_unref(stream.written);
	stream = (struct stream){ 0 };
}

const struct source levels_source = {
	.options = levels_options,
	.prepare = prepare,
	.start = start,
	.poll = follow,
	.finish = finish,
	.release = release,
};
