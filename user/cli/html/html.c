// SPDX-License-Identifier: GPL-2.0
#include "cli/html/html.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/errors.h"
#include "cli/html/page_data.h"
#include "cli/render/json.h"

#define EMBED(name, file)                                              \
	asm(".pushsection .rodata\n" #name ":\n.incbin \"" file "\"\n" \
	    ".byte 0\n.popsection")

extern const char chart_library[], page_style[], page_script[];

EMBED(chart_library, "chart.min.js");
EMBED(page_style, "cli/html/page/page.css");
EMBED(page_script, "page-script.js");

static const char *report_path;

/* Takes @page over. With no '<' in the data, no name can end its element. */
static GString *assemble(json_t *page)
{
	char *data = or_out_of_memory(
		json_dumps(page, JSON_COMPACT | JSON_ENSURE_ASCII |
					 JSON_REAL_PRECISION(15)));
	GString *html = g_string_new(
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
		"<title>wset</title>\n");

	g_string_append_printf(
		html,
		"<style>%s</style>\n<body>\n"
		"<noscript>This page needs JavaScript; wsetctl prints the same figures as text.</noscript>\n"
		"<script id=\"data\" type=\"application/json\">",
		page_style);
	for (char *rest = data; rest;) {
		g_string_append(html, strsep(&rest, "<"));
		g_string_append(html, rest ? "\\u003c" : "");
	}
	g_string_append_printf(
		html,
		"</script>\n<script>%s</script>\n<script>\"use strict\";\n%s</script>\n",
		chart_library, page_script);
	free(data);
	json_decref(page);
	return html;
}

/* Whatever is no plain file, such as /dev/stdout, is written to and not replaced. */
static bool save(const char *path, json_t *page)
{
	g_autoptr(GString) html = assemble(page);
	g_autoptr(GError) error = NULL;
	struct stat file;
	FILE *out;
	bool saved;

	if (lstat(path, &file) || S_ISREG(file.st_mode)) {
		saved = g_file_set_contents(path, html->str, (gssize)html->len,
					    &error);
		if (!saved)
			complain(
				"cannot write the page: %s; give --html a file that can be written",
				error->message);
		return saved;
	}
	out = fopen(path, "we");
	if (!out) {
		complain(
			"cannot open '%s': %s; give --html a file that can be written",
			path, strerror(errno));
		return false;
	}
	fputs(html->str, out);
	saved = output_succeeded(out, path);
	fclose(out);
	return saved;
}

bool html_save_comparison(const char *path, const struct comparison *comparison,
			  bool hist)
{
	json_auto_t *runs = json_array();

	if (!output_spares_recordings("--html", path))
		return false;
	for_each_run(run, comparison) {
		struct view view;

		if (run->number)
			continue;
		view = report_view_at(run->recording, run->path,
				      run->recording->has_levels ?
					      (int)run->answer.level :
					      WSET_ANY_LEVEL);
		/* Nobody asked for it, so owners may be of another that has them. */
		view.has_level = false;
		if (json_array_append_new(runs, page_run(&view)))
			return false;
	}
	return save(path, json_pack("{s:O, s:o}", "runs", runs, "comparison",
				    page_comparison(comparison, hist)));
}

static enum section_mode mode(void)
{
	return report_path ? SECTION_ALONE : SECTION_OFF;
}

static bool save_report(FILE *out G_GNUC_UNUSED, const struct view *view)
{
	json_t *run;

	if (view->json) {
		complain(
			"--html and --json are different formats. Ask for one.");
		return false;
	}
	run = output_spares_recordings("--html", report_path) ? page_run(view) :
								NULL;
	return run && save(report_path, json_pack("{s:[o], s:n}", "runs", run,
						  "comparison"));
}

static const struct option_spec html_options[] = {
	{ "html", "FILE", "draw it all in one page that works offline",
	  .text = &report_path },
	{},
};

const struct section html_section = {
	.options = html_options,
	.parts = WSET_LOAD_OWNERS | WSET_LOAD_FILES,
	.mode = mode,
	.text = save_report,
};
