// SPDX-License-Identifier: GPL-2.0
/* Asks virtual machines for perf maps, and says what their stacks cannot show. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/record/source_symbols.h"
#include "cli/record/stack_request.h"
#include "lib/symbols/perf_map.h"

#define JAVA_OPTIONS                                                       \
	"-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions " \
	"-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer"
/* Its map has no name for a method that is interpreted, or inlined. */
#define JAVA_COMPILE_ALL                                        \
	"-Xcomp -XX:TieredStopAtLevel=1 -XX:C1MaxInlineSize=5 " \
	"-XX:C1MaxTrivialSize=5"

static const struct {
	const char *variable, *words;
	const char *names, *how; /* if they are missing */
	const char *moved; /* NULL if its collector moves nothing */
} languages[WSET_LANGUAGES] = {
	[WSET_LANGUAGE_PYTHON] = {
		"PYTHONPERFSUPPORT", "1", "names of Python's functions",
		"they need Python 3.12 or later, and 'record --perf-maps -- CMD' or 'python3 -X perf'",
	},
	[WSET_LANGUAGE_JAVASCRIPT] = {
		"NODE_OPTIONS",
		"--perf-basic-prof --interpreted-frames-native-stack",
		"names of JavaScript's functions",
		"they need 'record --perf-maps -- CMD', or 'node --perf-basic-prof --interpreted-frames-native-stack'",
		"owners of JavaScript's objects",
	},
	[WSET_LANGUAGE_JAVA] = {
		"JAVA_TOOL_OPTIONS", JAVA_OPTIONS " " JAVA_COMPILE_ALL,
		"names of Java's methods",
		"they need 'record --perf-maps -- CMD', or 'java -XX:+PreserveFramePointer'; and the JVM must exit, or get 'jcmd PID Compiler.perfmap', before the recording ends",
		"owners of Java's objects",
	},
};

static enum wset_heap_origin origin;
static bool seen[WSET_LANGUAGES];

static bool prepare(struct recorder *recorder)
{
	origin = stacks_origin(recorder);
	if (recorder->request->program || !stacks_ask_for_perf_maps())
		return true;
	complain(
		"--perf-maps sets the environment of a command, and cannot attach; use --stacks, which reads any perf map that the process writes");
	return false;
}

/* The user's own words come last, and so they win. */
static void in_child(const struct recorder *recorder G_GNUC_UNUSED)
{
	if (!stacks_ask_for_perf_maps())
		return;
	for (int i = WSET_LANGUAGE_NONE + 1; i < WSET_LANGUAGES; i++) {
		bool is_list = i != WSET_LANGUAGE_PYTHON;
		const char *old = getenv(languages[i].variable);
		char *value = g_strjoin(" ", languages[i].words,
					is_list ? old : NULL, NULL);

		setenv(languages[i].variable, value, true);
		g_free(value);
	}
}

static void mapped(struct recorder *recorder G_GNUC_UNUSED,
		   const struct wset_mapping *mapping)
{
	seen[wset_language_run_by(mapping->path)] = true;
}

/* Nobody else would remove what we asked for. */
static void remove_map(const struct wset_space *space, bool last)
{
	g_autofree char *path = NULL;

	if (!last || !space->end_ns || !stacks_ask_for_perf_maps())
		return;
	path = g_strdup_printf(WSET_PERF_MAP_PATH, space->process.pid);
	unlink(path);
}

static void explain_language(struct recorder *recorder,
			     enum wset_language language)
{
	if (!wset_generated_has(
		    wset_symbolizer_generated(recorder_symbolizer()), language))
		recorder_missing(recorder, languages[language].names,
				 languages[language].how);
	if (languages[language].moved)
		recorder_missing(
			recorder, languages[language].moved,
			origin == WSET_HEAP_FAULTS ?
				"a collector that moves objects owns what it moves, and a page that is reused keeps its first owner; buffers outside the heap keep theirs" :
				"they lie in a heap that is reserved whole; --first-touch says who touched each page first");
}

static void finish(struct recorder *recorder)
{
	const struct wset_spaces *spaces = recorder->spaces;

	for (int i = WSET_LANGUAGE_NONE + 1; i < WSET_LANGUAGES; i++)
		if (seen[i] && origin != WSET_HEAP_NONE)
			explain_language(recorder, i);
	for (size_t i = 0; i < wset_spaces_count(spaces); i++) {
		const struct wset_space *space = wset_spaces_at(spaces, i);

		remove_map(space,
			   space == wset_spaces_find(spaces, space->process.pid,
						     UINT64_MAX));
	}
}

static void release(void)
{
	memset(seen, 0, sizeof(seen));
}

const struct source languages_source = {
	.prepare = prepare,
	.in_child = in_child,
	.mapped = mapped,
	.forget = remove_map,
	.finish = finish,
	.release = release,
};
