// SPDX-License-Identifier: GPL-2.0
/* Serves the channel, on which the other sources make their offers in prepare(). */
#include "cli/launch/engines.h"
#include "cli/record/source.h"

static bool prepare(struct recorder *recorder)
{
	return !recorder->client || !recorder->request->program ||
	       engine_offer(recorder->client, &recorder->channel);
}

/* Those that are gone already have only their mappings to tell their files by. */
static void accept_calls(struct recorder *recorder)
{
	if (!wset_channel_accept(&recorder->channel))
		return;
	recorder->now_ns = recorder_clock();
	mappings_source.poll(recorder);
}

static void in_child(const struct recorder *recorder)
{
	wset_channel_export(&recorder->channel);
}

static bool start(struct recorder *recorder)
{
	if (recorder->channel.listens)
		recorder_watch(recorder, recorder->channel.fd);
	wset_channel_serve(&recorder->channel, NULL, NULL);
	return true;
}

/* A program that runs on must not wait while the file is completed. */
static void finish(struct recorder *recorder)
{
	wset_channel_close(&recorder->channel);
}

const struct source channel_source = {
	.prepare = prepare,
	.in_child = in_child,
	.start = start,
	.poll = accept_calls,
	.finish = finish,
};
