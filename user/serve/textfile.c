// SPDX-License-Identifier: GPL-2.0
#include "serve/textfile.h"

#include <sys/stat.h>

#include "cli/errors.h"
#include "serve/metrics.h"

static bool failing;

/* The temporary name does not end in .prom, so node_exporter passes over it. */
static bool replace(const char *path, GError **error)
{
	g_autoptr(GString) text = NULL;
	struct stat old;

	if (!lstat(path, &old) && !S_ISREG(old.st_mode)) {
		g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
				    "it is a link or a special file");
		return false;
	}
	text = metrics_collect();
	return g_file_set_contents_full(path, text->str, (gssize)text->len,
					G_FILE_SET_CONTENTS_CONSISTENT, 0644,
					error);
}

bool textfile_write(const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *file = g_build_filename(
		path,
		g_file_test(path, G_FILE_TEST_IS_DIR) ? "wset.prom" : NULL,
		NULL);

	if (!output_spares_recordings("--textfile", file))
		return false;
	if (!replace(file, &error) && !failing)
		complain(
			"cannot write %s: %s; --textfile needs a plain file in a directory that can be written",
			file, error->message);
	failing = error;
	return !error;
}
