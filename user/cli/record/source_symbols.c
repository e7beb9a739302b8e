// SPDX-License-Identifier: GPL-2.0
#include "cli/record/source_symbols.h"

#include "cli/record/source.h"

static struct wset_symbolizer *symbolizer;
static bool wants_globals;

/* Made on first use, after the fork, so that its thread is not in the way. */
struct wset_symbolizer *recorder_symbolizer(void)
{
	if (!symbolizer)
		symbolizer = wset_symbolizer_new(wants_globals);
	return symbolizer;
}

static bool prepare(struct recorder *recorder)
{
	/* Without the module, nothing is known of any variable. */
	wants_globals = recorder->client;
	return true;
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

static void finish(struct recorder *recorder)
{
	g_autoptr(GPtrArray) unread = NULL;

	wset_symbolizer_finish(recorder_symbolizer(), recorder->writer);
	unread = wset_symbolizer_unread(symbolizer);
	for (unsigned int i = 0; i < unread->len; i++) {
		g_autofree char *path = g_strescape(unread->pdata[i], NULL);
		g_autofree char *what =
			g_strconcat("debug information of ", path, NULL);

		recorder_missing(
			recorder, what,
			"libdw cannot read or find all of it, so frames may lack lines and inlined calls; build without -gsplit-dwarf, -gz=zstd and dwz -5");
	}
}

static void release(void)
{
	if (symbolizer)
		wset_symbolizer_free(symbolizer);
	symbolizer = NULL;
}

const struct source symbols_source = {
	.prepare = prepare,
	.began = began,
	.mapped = mapped,
	.forget = forget,
	.poll = flush,
	.finish = finish,
	.release = release,
};
