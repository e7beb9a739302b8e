/* SPDX-License-Identifier: GPL-2.0 */
/* Runs wsetctl diff on forged recordings, in a directory of their own. */
#ifndef SELFTESTS_DIFF_FIXTURE_H
#define SELFTESTS_DIFF_FIXTURE_H

#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/invoke.h"
#include "forge.h"
#include "kselftest_harness.h"

#define FORGE(path, ...) forge(path, (struct forgery){ __VA_ARGS__ })
#define HOT(pages) .owners = { { "work", 10, 500, pages } }
#define DIFF(...) wsetctl_after(enter_directory, "diff " __VA_ARGS__)
#define DIFF_JSON(...) parse_json(DIFF("--json " __VA_ARGS__).out)
#define EXPECT_TEXT(expected, root, path) \
	EXPECT_STREQ(expected, json_string_value(json_at(root, path)))

static char *directory;

static void enter_directory(void)
{
	if (chdir(directory))
		fatal("cannot enter %s: %m", directory);
}

FIXTURE(diff){};

FIXTURE_SETUP(diff)
{
	setenv("WSETCTL", realpath(wsetctl_path(), NULL), 1);
	directory = g_dir_make_tmp("wset-diff-XXXXXX", NULL);
	enter_directory();
}

FIXTURE_TEARDOWN(diff)
{
	g_autoptr(GDir) files = g_dir_open(directory, 0, NULL);

	for (const char *name; (name = g_dir_read_name(files));)
		unlink(name);
	rmdir(directory);
}

static inline double number_at(json_t *root, const char *path)
{
	return json_number_value(json_at(root, path));
}

static inline size_t count_at(json_t *root, const char *path)
{
	return json_array_size(json_at(root, path));
}

/* Three runs under the names that record --repeat gives. */
static inline void forge_series(const char *path, struct forgery run,
				const unsigned int hot[3])
{
	run.runs = 3;
	run.series = g_str_hash(path);
	for (run.run = 1; run.run <= run.runs; run.run++) {
		run.owners[0] = (struct forged_owner){ "work", 10, 500,
						       hot[run.run - 1] };
		forge(wset_run_path(path, run.run), run);
	}
}

#define SERIES(path, first, second, third, ...)             \
	forge_series(path, (struct forgery){ __VA_ARGS__ }, \
		     (const unsigned int[]){ first, second, third })

#endif /* SELFTESTS_DIFF_FIXTURE_H */
