// SPDX-License-Identifier: GPL-2.0
#include "cli/record/stack_request.h"

#include "cli/launch/preloading.h"
#include "lib/symbols/languages.h"

static bool stacks, first_touch, perf_maps;

const struct option_spec stack_options[] = {
	{ "stacks", NULL, "whose memory it is; --exact, unless --max-overhead",
	  .flag = &stacks },
	{ "first-touch", NULL, "--stacks, by who first touches each page",
	  .flag = &first_touch },
	{ "perf-maps", NULL, "--stacks, with Python, Node.js and Java names",
	  .flag = &perf_maps },
	{},
};

/* These reserve their heaps whole, so no allocation says whose a page is. */
static bool has_heap_of_its_own(const char *program)
{
	enum wset_language language = wset_language_run_by(program);

	return language == WSET_LANGUAGE_JAVASCRIPT ||
	       language == WSET_LANGUAGE_JAVA;
}

/* So does Go's runtime, also where cgo or PIE has it linked dynamically. */
static bool is_go(const char *program)
{
	return program_has_section(program, ".go.buildinfo");
}

enum wset_heap_origin stacks_origin(const struct recorder *recorder)
{
	char *const *program = recorder->request->program;

	if (!stacks && !first_touch && !perf_maps)
		return WSET_HEAP_NONE;
	if (!program || first_touch)
		return WSET_HEAP_FAULTS;
	/* With --lines, the faults would be Valgrind's. */
	if (recorder->track.options & WSET_OPT_HINTED_ONLY)
		return WSET_HEAP_ALLOCATIONS;
	if (program_is_static(program[0]) || is_go(program[0]) ||
	    (perf_maps && has_heap_of_its_own(program[0])))
		return WSET_HEAP_FAULTS;
	return WSET_HEAP_ALLOCATIONS;
}

bool stacks_ask_for_perf_maps(void)
{
	return perf_maps;
}
