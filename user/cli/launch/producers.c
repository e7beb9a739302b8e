// SPDX-License-Identifier: GPL-2.0
#include "cli/launch/producers.h"

#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/paths.h"
#include "cli/render/format.h"
#include "lib/util.h"

#define VALGRIND_DIR "valgrind"
#define VALGRIND_TOOL VALGRIND_DIR "/wset-amd64-linux"
#define VALGRIND_LAUNCHER VALGRIND_DIR "/launcher"
#define GCC_PLUGIN "gcc/wset.so"
/* As much of a script's first line as Linux reads. */
#define SHEBANG_BYTES 256

bool valgrind_tool_is_built(void)
{
	return !access(path_of_part(VALGRIND_TOOL).text, X_OK) &&
	       !access(path_of_part(VALGRIND_LAUNCHER).text, X_OK);
}

bool gcc_plugin_is_built(void)
{
	return !access(path_of_part(GCC_PLUGIN).text, R_OK);
}

/* These three return 0, or the errno for which Valgrind could not load it. */
static int problem_of_file(const char *path)
{
	struct stat file;

	if (stat(path, &file) || access(path, R_OK | X_OK))
		return errno;
	return S_ISREG(file.st_mode) ? 0 : EACCES;
}

static int problem_of_program(const char *path)
{
	int problem = problem_of_file(path);
	FILE *file = problem ? NULL : fopen(path, "re");
	char line[SHEBANG_BYTES], interpreter[SHEBANG_BYTES];

	if (!file)
		return problem;
	if (fgets(line, sizeof(line), file) &&
	    sscanf(line, "#! %s", interpreter) == 1 &&
	    problem_of_file(interpreter))
		problem = ENOEXEC;
	fclose(file);
	return problem;
}

static int problem_of_command(const char *name)
{
	g_auto(GStrv) directories = g_strsplit(getenv("PATH") ?: "", ":", -1);
	int problem = ENOENT;

	if (strchr(name, '/'))
		return problem_of_program(name);
	for (char **at = directories; problem && *at; at++) {
		g_autofree char *path = g_build_filename(*at, name, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			problem = problem_of_program(path);
	}
	return problem;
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

	/* Valgrind's own refusal would pass for a short run of the command. */
	errno = problem_of_command(command[0]);
	if (errno)
		return;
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
