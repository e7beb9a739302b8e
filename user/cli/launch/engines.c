// SPDX-License-Identifier: GPL-2.0
#include "cli/launch/engines.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "channel/shared_shadow.h"
#include "cli/errors.h"
#include "cli/launch/preloading.h"
#include "cli/launch/producers.h"
#include "cli/options/options.h"
#include "cli/options/parse.h"
#include "lib/engine/engine.h"

#define MIN_TICK_INSTRUCTIONS 1000
#define MAX_TICK_INSTRUCTIONS 1000000000000ULL

static bool take_engine(struct request *request, const char *text)
{
	for (enum wset_engine engine = 0; engine < WSET_ENGINES; engine++) {
		if (parse_is_word(text, wset_engine_name(engine))) {
			request->engine = engine;
			request->has_engine = true;
			return true;
		}
	}
	complain("--engine '%.64s' is none of module, hints and proc", text);
	return false;
}

static bool take_lines(struct request *request, const char *text G_GNUC_UNUSED)
{
	request->lines = true;
	return true;
}

/* Counts this large are typed as 10M or 1e7. */
static bool take_instructions(struct request *request, const char *text)
{
	static const char units[] = "kmg";
	char *end;
	double count = g_ascii_strtod(text, &end);
	const char *unit = *end ? strchr(units, g_ascii_tolower(*end)) : NULL;

	for (const char *at = units; unit && at <= unit; at++)
		count *= 1000;
	if (!end[!!unit] && count >= MIN_TICK_INSTRUCTIONS &&
	    count <= MAX_TICK_INSTRUCTIONS) {
		request->track.tick_instructions = (uint64_t)(count + 0.5);
		return true;
	}
	complain(
		"--tick-instructions '%.64s' is not a count from 1k to 1000G; give one such as 10M or 10000000",
		text);
	return false;
}

const struct option_spec engine_options[] = {
	{ "engine", "ENGINE", "module, hints or proc (default: the best here)",
	  .take = take_engine },
	{ "lines", NULL, "count 64-byte lines, by running CMD under Valgrind",
	  .take = take_lines },
	{ "tick-instructions", "N",
	  "with --lines: tick every N instructions, as in 10M",
	  .take = take_instructions },
	{},
};

static const char *usage_problem(const struct request *request)
{
	if (request->lines && !request->program)
		return "--lines runs a command under Valgrind, and cannot attach; give -- CMD";
	if (request->lines && !valgrind_tool_is_built())
		return "cannot use --lines: " VALGRIND_MISSING;
	if (request->track.tick_instructions && !request->lines)
		return "--tick-instructions counts them under Valgrind; add --lines";
	if (request->track.tick_instructions && request->track.has_period)
		return "--tick-instructions and --period both set the ticks; give only one";
	return NULL;
}

bool engine_options_agree(const struct request *request)
{
	const char *problem = usage_problem(request);

	if (problem)
		complain("%s", problem);
	return !problem;
}

/* Whatever keeps us from a loaded module is for its own error to explain. */
static bool module_is_loaded(void)
{
	struct wset_client *client;
	int err = wset_client_open(&client);

	wset_client_close(client);
	return !err || err == -EPROTO || !access("/sys/module/wset", F_OK);
}

enum wset_engine engine_without_module(const struct request *request)
{
	if (request->lines ||
	    (request->program &&
	     program_has_section(request->program[0], SHARING_SECTION)))
		return WSET_ENGINE_HINTS;
	return WSET_ENGINE_PROC;
}

enum wset_engine engine_choose(const struct request *request)
{
	if (request->has_engine)
		return request->engine;
	return module_is_loaded() ? WSET_ENGINE_MODULE :
				    engine_without_module(request);
}

const char *engine_problem(enum wset_engine engine,
			   const struct request *request)
{
	if (request->track.options & WSET_OPT_SPLIT_HUGE)
		return "--split-huge needs the module; load it, or run a command with --no-huge-pages";
	if (request->track.has_shift)
		return "--sample-shift needs the module, since no other engine samples pages; leave it out";
	if (engine == WSET_ENGINE_PROC && request->lines)
		return "the proc engine cannot count lines; leave out --engine or --lines";
	if (engine == WSET_ENGINE_HINTS && !request->program)
		return "the hints engine cannot attach, as a program shares its hints when it starts; give -- CMD, or use --engine proc";
	if (engine == WSET_ENGINE_HINTS && request->track.cgroup)
		return "the hints engine sees only a command and its children; leave out --cgroup, or use --engine proc";
	return NULL;
}

static bool engine_suits(enum wset_engine engine, const struct request *request)
{
	const char *problem = engine_problem(engine, request);

	if (problem)
		complain("%s", problem);
	return !problem;
}

struct wset_client *engine_open(enum wset_engine engine,
				const struct request *request)
{
	struct wset_client *client;
	int err;

	if (engine == WSET_ENGINE_MODULE)
		err = wset_client_open(&client);
	else if (engine_suits(engine, request))
		err = wset_engine_open(&client, engine);
	else
		return NULL;
	if (err && engine == WSET_ENGINE_MODULE)
		explain(NULL, err, 0);
	else if (err)
		complain("cannot start the %s engine: %s; see 'wsetctl check'",
			 wset_engine_name(engine), strerror(-err));
	else if (engine == WSET_ENGINE_PROC && request->program)
		preload_flusher(request->program[0]);
	return client;
}

bool engine_offer(struct wset_client *client, struct wset_channel *channel)
{
	int err = wset_engine_offer(client, channel);

	if (err)
		complain(
			"cannot make a socket for the hints engine: %s; use --engine proc",
			strerror(-err));
	return !err;
}
