// SPDX-License-Identifier: GPL-2.0
#include "cli/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <limits.h>

#include "cli/errors.h"
#include "cli/format.h"
#include "cli/parse.h"
#include "cli/pids.h"
#include "lib/util.h"

/* An option with a short form has that letter for its key. */
enum option_key {
	KEY_HELP = 'h',
	KEY_OUTPUT = 'o',
	KEY_PERIOD = UCHAR_MAX + 1,
	KEY_STEP,
	KEY_NO_SNAPSHOTS,
	KEY_MAX_OVERHEAD,
	KEY_EXACT,
	KEY_SAMPLE_SHIFT,
	KEY_SEED,
	KEY_NO_IDLE_SKIP,
	KEY_SAMPLES,
	KEY_LINES,
	KEY_ALL,
	KEY_LEVEL,
	KEY_JSON,
};

static const struct option_spec {
	enum option_key key;
	unsigned int group; /* 0 for every command */
	const char *name, *value, *help;
} specs[] = {
	{ KEY_OUTPUT, OPTIONS_RUN, "output", "FILE",
	  "write the report to FILE, not to standard error" },
	{ KEY_SAMPLES, OPTIONS_RUN, "samples", NULL,
	  "list every sample of every level, then the total" },
	{ KEY_LINES, OPTIONS_RUN, "lines", NULL,
	  "count 64-byte lines, by running CMD under Valgrind" },
	{ KEY_PERIOD, OPTIONS_TRACK, "period", "T|manual",
	  "time between ticks, 1ms to 1h (default 20ms)" },
	{ KEY_STEP, OPTIONS_TRACK, "step", "N",
	  "windows grow 2^N times a level, 1 to 4 (default 2)" },
	{ KEY_NO_SNAPSHOTS, OPTIONS_TRACK, "no-snapshots", NULL,
	  "keep only the total" },
	{ KEY_MAX_OVERHEAD, OPTIONS_TRACK, "max-overhead", "PERCENT",
	  "of one CPU (default 2); above it, pages are sampled" },
	{ KEY_EXACT, OPTIONS_TRACK, "exact", NULL,
	  "never sample, whatever it costs" },
	{ KEY_SAMPLE_SHIFT, OPTIONS_TRACK, "sample-shift", "N",
	  "for checking: level 0 watches one page in 2^N" },
	{ KEY_SEED, OPTIONS_TRACK, "seed", "N",
	  "for checking: fix the choice of sampled pages" },
	{ KEY_NO_IDLE_SKIP, OPTIONS_TRACK, "no-idle-skip", NULL,
	  "for checking: read every page table at every tick" },
	{ KEY_ALL, OPTIONS_ALL, "all", NULL, "every target" },
	{ KEY_LEVEL, OPTIONS_LEVEL, "level", "K",
	  "0 to 6, or 7 or 'total' (default 0)" },
	{ KEY_JSON, OPTIONS_JSON, "json", NULL, "print JSON" },
	{ KEY_HELP, 0, "help", NULL, "print this help" },
};

static bool offers(const struct command *command,
		   const struct option_spec *spec)
{
	return !spec->group || (spec->group & command->options);
}

void options_print_help(FILE *out, const struct command *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		const struct option_spec *spec = &specs[i];
		struct label letter = { "" }, usage;

		if (!offers(command, spec))
			continue;
		if (spec->key <= UCHAR_MAX)
			letter = format_label("-%c, ", spec->key);
		usage = format_label("%s--%s %s", letter.text, spec->name,
				     spec->value ? spec->value : "");
		fprintf(out, "  %-24s%s\n", usage.text, spec->help);
	}
}

static bool take_integer(const char *name, const char *text, uint64_t min,
			 uint64_t max, uint64_t *value)
{
	enum parse_result result = parse_integer(text, min, max, value);

	if (result != PARSE_OK)
		complain("--%s '%.64s' is %s; give a whole number from %" PRIu64
			 " to %" PRIu64,
			 name, text,
			 result == PARSE_MALFORMED ? "not a whole number" :
						     "out of range",
			 min, max);
	return result == PARSE_OK;
}

static bool take_u32(const char *name, const char *text, uint32_t min,
		     uint32_t max, uint32_t *value)
{
	uint64_t wide;

	if (!take_integer(name, text, min, max, &wide))
		return false;
	*value = wide;
	return true;
}

static bool take_period(struct wset_track_options *track, const char *text)
{
	enum parse_result result = parse_period(text, &track->period_ns);

	if (result == PARSE_NO_UNIT)
		complain(
			"--period '%.64s' is ambiguous without a unit; add us, ms, s, min or h, as in 20ms",
			text);
	else if (result != PARSE_OK)
		complain(
			"--period '%.64s' is %s; give a time from 1ms to 1h, such as 20ms or 0.5s, or 'manual'",
			text,
			result == PARSE_MALFORMED ? "not a time" :
						    "out of range");
	track->has_period = true;
	return result == PARSE_OK;
}

static bool take_budget(struct wset_track_options *track, const char *text)
{
	enum parse_result result = parse_budget(text, &track->budget_ppm);

	if (result != PARSE_OK)
		complain(
			"--max-overhead '%.64s' is %s; give a percentage of one CPU from 0.0001 to 100, or use --exact for no limit",
			text,
			result == PARSE_MALFORMED ? "not a percentage" :
						    "out of range");
	track->has_budget = true;
	return result == PARSE_OK;
}

/* Each of three options decides how much is sampled, so only one may. */
static bool may_set_sampling(const struct wset_track_options *track, int key)
{
	int earlier = key;

	if (track->has_shift)
		earlier = KEY_SAMPLE_SHIFT;
	else if (track->has_budget)
		earlier = track->budget_ppm ? KEY_MAX_OVERHEAD : KEY_EXACT;
	if (earlier != key)
		complain(
			"--exact, --max-overhead and --sample-shift contradict each other; give only one");
	return earlier == key;
}

static bool take_track_option(struct wset_track_options *track, int key,
			      const char *text)
{
	switch (key) {
	case KEY_PERIOD:
		return take_period(track, text);
	case KEY_STEP:
		track->has_step = true;
		return take_u32("step", text, WSET_STEP_MIN, WSET_STEP_MAX,
				&track->step);
	case KEY_MAX_OVERHEAD:
		return may_set_sampling(track, key) && take_budget(track, text);
	case KEY_EXACT:
		if (!may_set_sampling(track, key))
			return false;
		track->has_budget = true;
		track->budget_ppm = WSET_BUDGET_EXACT;
		return true;
	case KEY_SAMPLE_SHIFT:
		if (!may_set_sampling(track, key))
			return false;
		track->has_shift = true;
		return take_u32("sample-shift", text, 0, WSET_SHIFT_MAX,
				&track->shift);
	case KEY_SEED:
		track->has_seed = true;
		return take_integer("seed", text, 0, UINT64_MAX, &track->seed);
	default:
		track->options |= key == KEY_NO_SNAPSHOTS ?
					  WSET_OPT_NO_SNAPSHOTS :
					  WSET_OPT_NO_IDLE_SKIP;
		return true;
	}
}

static bool take_option(struct request *request, int key, const char *text)
{
	switch (key) {
	case KEY_HELP:
		request->help = true;
		return true;
	case KEY_JSON:
		request->json = true;
		return true;
	case KEY_ALL:
		request->all = true;
		return true;
	case KEY_SAMPLES:
		request->samples = true;
		return true;
	case KEY_LINES:
		request->lines = true;
		return true;
	case KEY_OUTPUT:
		request->output = text;
		return true;
	case KEY_LEVEL:
		request->level = WSET_LEVEL_TOTAL;
		return parse_is_word(text, "total") ||
		       take_u32("level", text, 0, WSET_LEVEL_TOTAL,
				&request->level);
	default:
		return take_track_option(&request->track, key, text);
	}
}

static void explain_bad_option(const struct command *command, int key,
			       const char *word)
{
	bool letter = optopt && optopt <= UCHAR_MAX;

	if (key == ':')
		complain("option '%s' needs a value; see 'wsetctl %s --help'",
			 word, command->name);
	else
		complain("%s has no option '%.64s'; see 'wsetctl %s --help'",
			 command->name,
			 letter ? format_label("-%c", optopt).text : word,
			 command->name);
}

static bool take_operands(struct request *request,
			  const struct command *command, char **words)
{
	enum operands operands = command->operands;
	const char *problem = NULL;

	if (operands == OPERANDS_PROGRAM) {
		request->program = words;
		if (!*words)
			problem = "needs a command to run";
	} else if (operands == OPERANDS_NONE) {
		if (*words)
			problem = "takes no arguments";
	} else if (!pids_parse(words, &request->pids, &request->pid_count)) {
		return false;
	} else if (request->all) {
		if (request->pid_count)
			problem = "takes PIDs or --all, not both";
	} else if (!request->pid_count && operands != OPERANDS_ANY_PIDS) {
		problem = "needs a PID";
	} else if (request->pid_count > 1 && operands == OPERANDS_ONE_PID) {
		problem = "takes one PID";
	}
	if (problem)
		complain("%s %s; usage: wsetctl %s %s", command->name, problem,
			 command->name, command->synopsis);
	return !problem;
}

bool options_parse(struct request *request, const struct command *command,
		   int argc, char **argv)
{
	/* With '+', what follows a program's name is left to the program. */
	const char *letters = command->options & OPTIONS_RUN ? "+:ho:" : ":h";
	struct option longs[ARRAY_SIZE(specs) + 1] = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (offers(command, &specs[i]))
			longs[count++] = (struct option){
				.name = specs[i].name,
				.has_arg = specs[i].value ? required_argument :
							    no_argument,
				.val = specs[i].key,
			};
	optind = 0;
	while (!request->help) {
		int key = getopt_long(argc, argv, letters, longs, NULL);

		if (key == -1)
			return take_operands(request, command, argv + optind);
		if (key == '?' || key == ':') {
			explain_bad_option(command, key, argv[optind - 1]);
			return false;
		}
		if (!take_option(request, key, optarg))
			return false;
	}
	return true;
}
