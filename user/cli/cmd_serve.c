// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/options_serve.h"
#include "cli/paths.h"

/* The exporter takes our place, with the command line as it was typed. */
static int serve(struct wset_client *client G_GNUC_UNUSED,
		 const struct request *request G_GNUC_UNUSED)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	g_autofree char *line = NULL;
	const struct path exporter = path_of_part("serve/wset-serve");
	size_t size;

	if (g_file_get_contents("/proc/self/cmdline", &line, &size, NULL)) {
		for (size_t at = 0; at < size; at += strlen(line + at) + 1)
			g_ptr_array_add(words, line + at);
		g_ptr_array_add(words, NULL);
		execv(exporter.text, (char **)words->pdata);
	}
	complain("cannot run %s: %s; build or install wset again",
		 exporter.text, strerror(errno));
	return EXIT_FAILURE;
}

const struct command serve_command = {
	.name = "serve",
	.synopsis = "[OPTION...]",
	.summary = "Export Prometheus metrics",
	.details =
		"Every running target is exported at /metrics, until a signal ends the command.\n"
		"Cgroups that match a GLOB are tracked as they appear, with the options of track,\n"
		"and untracked when they go or the command ends. Quote the GLOB from the shell.\n"
		"FILE is for node_exporter, and is replaced atomically.\n",
	.options = OPTION_TABLES(serve_options, track_options),
	.operands = OPERANDS_NONE,
	.without_module = true,
	.check = serve_options_agree,
	.run = serve,
};
