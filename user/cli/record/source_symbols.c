// SPDX-License-Identifier: GPL-2.0
#include "cli/record/source_symbols.h"

#include "cli/errors.h"
#include "cli/record/source.h"

static struct wset_symbolizer *symbolizer;
static struct wset_debuginfod *debuginfod;
static bool wants_globals, wants_debuginfod;

static const struct option_spec options[] = {
	{ "debuginfod", NULL,
	  "fetch debug files from the servers in DEBUGINFOD_URLS",
	  .flag = &wants_debuginfod },
	{},
};

/* Made on first use, after the fork, so that its thread is not in the way. */
struct wset_symbolizer *recorder_symbolizer(void)
{
	if (!symbolizer)
		symbolizer = wset_symbolizer_new(wants_globals, debuginfod);
	return symbolizer;
}

static bool open_debuginfod(void)
{
	const char *urls = g_getenv(WSET_DEBUGINFOD_VARIABLE) ?: "";

	if (!urls[strspn(urls, " ")]) {
		complain(
			"--debuginfod needs a server in " WSET_DEBUGINFOD_VARIABLE
			"; set it, and keep it under sudo with --preserve-env=" WSET_DEBUGINFOD_VARIABLE);
		return false;
	}
	debuginfod = wset_debuginfod_new();
	if (!debuginfod)
		complain("--debuginfod cannot load " WSET_DEBUGINFOD_LIBRARY
			 "; install it, as with 'apt install libdebuginfod1'");
	return debuginfod;
}

static bool prepare(struct recorder *recorder)
{
	/* Without addresses, nothing is known of any variable. */
	wants_globals = recorder->client &&
			recorder->engine != WSET_ENGINE_PROC;
	return !wants_debuginfod || open_debuginfod();
}

static void began(const struct wset_space *space)
{
	if (space->process.origin == WSET_ORIGIN_FORK)
		wset_generated_fork(wset_symbolizer_generated(
					    recorder_symbolizer()),
				    space->process.pid, space->process.parent);
}

static void mapped(struct recorder *recorder G_GNUC_UNUSED,
		   const struct wset_mapping *mapping)
{
	wset_symbolizer_mapped(recorder_symbolizer(), mapping);
}

static void forget(const struct wset_space *space, bool last)
{
	if (last)
		wset_symbolizer_forget(recorder_symbolizer(),
				       space->process.pid);
}

static void flush(struct recorder *recorder)
{
	wset_symbolizer_flush(recorder_symbolizer(), recorder->writer);
}

static void explain_unread(struct recorder *recorder,
			   const struct wset_object *object)
{
	g_autofree char *path = g_strescape(object->path, NULL);
	g_autofree char *what =
		g_strconcat("debug information of ", path, NULL);
	g_autofree char *unfetched = g_strdup_printf(
		"no server in " WSET_DEBUGINFOD_VARIABLE
		" gave it (%s), so frames may lack names and lines",
		strerror(-object->fetch_error));

	recorder_missing(
		recorder, what,
		object->fetch_error ?
			unfetched :
			"libdw cannot read or find all of it, so frames may lack lines and inlined calls; a .dwp file needs libdw 0.191, and .dwo files must be where they were built, or beside it; or build without -gsplit-dwarf and dwz -5");
}

static void finish(struct recorder *recorder)
{
	g_autoptr(GPtrArray) unread = NULL;

	wset_symbolizer_finish(recorder_symbolizer(), recorder->writer);
	unread = wset_symbolizer_unread(symbolizer);
	for (unsigned int i = 0; i < unread->len; i++)
		explain_unread(recorder, unread->pdata[i]);
}

static void release(void)
{
	if (symbolizer)
		wset_symbolizer_free(symbolizer);
	symbolizer = NULL;
	wset_debuginfod_free(debuginfod);
	debuginfod = NULL;
}

const struct source symbols_source = {
	.options = options,
	.prepare = prepare,
	.began = began,
	.mapped = mapped,
	.forget = forget,
	.poll = flush,
	.finish = finish,
	.release = release,
};
