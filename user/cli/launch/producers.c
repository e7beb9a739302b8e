// SPDX-License-Identifier: GPL-2.0
#include "cli/launch/producers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/paths.h"
#include "cli/render/format.h"
#include "lib/util.h"

#define VALGRIND_DIR "valgrind"
#define VALGRIND_TOOL VALGRIND_DIR "/wset-amd64-linux"
#define VALGRIND_LAUNCHER VALGRIND_DIR "/launcher"
#define GCC_PLUGIN "gcc/wset.so"

bool valgrind_tool_is_built(void)
{
	return !access(path_of_part(VALGRIND_TOOL).text, X_OK) &&
	       !access(path_of_part(VALGRIND_LAUNCHER).text, X_OK);
}

bool gcc_plugin_is_built(void)
{
	return !access(path_of_part(GCC_PLUGIN).text, R_OK);
}

void valgrind_tool_exec(char *const *command, uint64_t tick_instructions)
{
	struct label ticks =
		format_label("--tick-instructions=%" PRIu64, tick_instructions);
	char *const prefix[] = {
		"valgrind",
		"--tool=wset",
		"-q",
		"--command-line-only=yes",
		"--trace-children=yes",
		"--vgdb=no",
		ticks.text,
		"--",
	};
	size_t words = 0;
	char **argv;

	while (command[words])
		words++;
	argv = or_out_of_memory(
		calloc(ARRAY_SIZE(prefix) + words + 1, sizeof(*argv)));
	memcpy(argv, prefix, sizeof(prefix));
	memcpy(argv + ARRAY_SIZE(prefix), command, words * sizeof(*argv));
	/* Going past the launcher saves an exec, which the report would mark. */
	if (!setenv("VALGRIND_LIB", path_of_part(VALGRIND_DIR).text, 1) &&
	    !setenv("VALGRIND_LAUNCHER", path_of_part(VALGRIND_LAUNCHER).text,
		    1))
		execv(path_of_part(VALGRIND_TOOL).text, argv);
	free(argv);
}

void print_missing_producers(FILE *out)
{
	if (!valgrind_tool_is_built())
		print_wrapped(out, "Note: " VALGRIND_MISSING ".");
	if (!gcc_plugin_is_built())
		print_wrapped(
			out,
			"Note: the GCC plugin is not built: install wset-dev; or run 'make deps' and 'make' in wset's source.");
}
