// SPDX-License-Identifier: GPL-2.0
/* With --period manual, the recorder answers wset_tick(). */
#include "cli/launch/ticks.h"

#include "cli/record/source.h"

static struct ticks *ticks;

static bool is_wanted(const struct recorder *recorder)
{
	return recorder->client && recorder->track.has_period &&
	       recorder->track.period_ns == WSET_PERIOD_MANUAL;
}

static bool prepare(struct recorder *recorder)
{
	return !is_wanted(recorder) ||
	       ticks_offer(&recorder->channel, recorder->pid);
}

static bool start(struct recorder *recorder)
{
	if (!is_wanted(recorder))
		return true;
	ticks = ticks_open(&recorder->channel, recorder->client, recorder->id,
			   recorder->request->program ? 0 : recorder->pid);
	return ticks;
}

/* One a round, so that the program cannot outrun the reading of its ranges. */
static void answer(struct recorder *recorder G_GNUC_UNUSED)
{
	ticks_serve(ticks);
}

static void release(void)
{
	ticks_close(ticks);
	ticks = NULL;
}

const struct source ticks_source = {
	.prepare = prepare,
	.start = start,
	.poll = answer,
	.release = release,
};
