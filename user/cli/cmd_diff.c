// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>

#include "cli/diff/curves.h"
#include "cli/diff/render.h"
#include "cli/errors.h"
#include "cli/html/html.h"
#include "cli/options/options.h"
#include "cli/options/parse.h"
#include "cli/render/json.h"
#include "cli/report/stretch.h"

/* As diff(1) has them. */
#define EXIT_GROWTH 1
#define EXIT_TROUBLE 2
/* With --strict. */
#define EXIT_UNDECIDED 3

static struct {
	bool hist, curve, all_rows, gated, strict, markdown;
	double percent;
	const char *html;
} asked;

static bool take_fail_over(struct request *request G_GNUC_UNUSED,
			   const char *text)
{
	char *end;

	asked.percent = g_ascii_strtod(text, &end);
	asked.gated = end != text && isfinite(asked.percent) &&
		      asked.percent >= 0 &&
		      (parse_is_word(end, "%") || parse_is_word(end, ""));
	if (!asked.gated)
		complain(
			"--fail-over takes a percentage of 0 or more, such as 5%%, not '%s'",
			text);
	return asked.gated;
}

static const struct option_spec diff_options[] = {
	{ "hist", NULL, "print every table, with a column of its noise",
	  .flag = &asked.hist },
	{ "fail-over", "PERCENT", "exit with 1 if a level really grew by more",
	  .take = take_fail_over },
	{ "strict", NULL, "with --fail-over: exit with 3 if it cannot tell",
	  .flag = &asked.strict },
	{ "level", "K", "compare in windows of A's level K",
	  .take = take_level },
	{ "all", NULL, "print every table and row, and stacks in full",
	  .flag = &asked.all_rows },
	{ "curve", NULL, "add both sides' refaults against the memory limit",
	  .flag = &asked.curve },
	{ "html", "FILE", "draw it all in one page, too", .text = &asked.html },
	{ "markdown", NULL, "print a short comment for a pull request",
	  .flag = &asked.markdown },
	{},
};

static bool options_agree(const struct request *request)
{
	if (asked.strict && !asked.gated)
		complain("--strict needs a gate: add --fail-over PERCENT");
	else if (asked.markdown && (request->json || asked.curve ||
				    asked.all_rows || request->verbose))
		complain(
			"--markdown prints only a short comment: run diff again for --json, --curve, --verbose or --all");
	else
		return stretch_options_agree(request);
	return false;
}

static int status_of(const struct gate *gate)
{
	if (gate->outcome == OUTCOME_UNDECIDED && asked.strict)
		return EXIT_UNDECIDED;
	return gate->outcome == OUTCOME_FAILED ? EXIT_GROWTH : EXIT_SUCCESS;
}

static bool compare(struct comparison *comparison,
		    const struct request *request)
{
	int level;

	if (!sides_load(comparison, request->files, request->file_count) ||
	    !stretch_level(
		    request,
		    g_array_index(comparison->runs, struct run, 0).recording,
		    &level))
		return false;
	compare_runs(comparison);
	compare_levels(comparison);
	if (!compare_answers(comparison, level) ||
	    !compare_owners(comparison, level))
		return false;
	comparison->cautions = comparison->notes->len;
	if (!compare_counts(comparison))
		return false;
	findings_choose(comparison);
	if (!findings_attribute(comparison) ||
	    (asked.gated && !gate_judge(comparison, asked.percent)))
		return false;
	comparison_summarise(comparison);
	return true;
}

static void print_json(const struct comparison *comparison,
		       const struct curve_pair *curves)
{
	json_t *document = json_of_comparison(comparison, asked.hist);

	if (asked.curve)
		json_put(document, "curves", json_of_curve_pair(curves));
	json_document_print(stdout, document);
}

static enum detail detail_of(const struct request *request)
{
	if (asked.all_rows)
		return DETAIL_ALL;
	return request->verbose || asked.hist ? DETAIL_TABLES : DETAIL_SCREEN;
}

static bool show(const struct comparison *comparison, struct curve_pair *curves,
		 const struct request *request)
{
	bool json = request->json;

	if (asked.curve && !curve_pair_load(curves, comparison))
		return false;
	if (asked.html &&
	    !html_save_comparison(asked.html, comparison, asked.hist))
		return false;
	if (json)
		print_json(comparison, curves);
	else if (asked.markdown)
		markdown_comparison(stdout, comparison);
	else
		text_comparison(stdout, comparison, detail_of(request),
				asked.hist);
	if (!json && asked.curve)
		text_curve_pair(stdout, curves);
	return true;
}

static int run_diff(struct wset_client *client G_GNUC_UNUSED,
		    const struct request *request)
{
	struct curve_pair curves = { 0 };
	struct comparison comparison;
	int status = EXIT_TROUBLE;

	comparison_init(&comparison);
	if (options_agree(request) && compare(&comparison, request) &&
	    show(&comparison, &curves, request))
		status = status_of(&comparison.gate);
	curve_pair_release(&curves);
	comparison_release(&comparison);
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.synopsis = "[OPTION...] A B | A... vs B...",
	.summary = "Compare recordings, and tell change from noise",
	.details =
		"A is the baseline. It begins with what changed most, and whose that is, and fits\n"
		"a screen. Each row has a verdict: larger, smaller, within noise, too noisy, or\n"
		"too few samples. A file from 'record --repeat' stands for all its runs, and\n"
		"verdicts then rest on the spread between them.\n\n"
		"--fail-over says passed, failed, or undecided and what would settle it. The exit\n"
		"status is 1 if it failed, 3 if it is undecided with --strict, 2 on trouble, and\n"
		"else 0.\n",
	.options = OPTION_TABLES(diff_options, stretch_options, verbose_options,
				 json_options),
	.operands = OPERANDS_FILES,
	.without_module = true,
	.failure_status = EXIT_TROUBLE,
	.run = run_diff,
};
