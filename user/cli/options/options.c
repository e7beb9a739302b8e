// SPDX-License-Identifier: GPL-2.0
#include "cli/options/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/options/targets.h"
#include "cli/render/format.h"

/* What getopt returns for the first row; below it are the letters. */
#define FIRST_KEY (UCHAR_MAX + 1)

static bool take_help(struct request *request, const char *text G_GNUC_UNUSED)
{
	request->help = true;
	return true;
}

static const struct option_spec help_options[] = {
	{ "help", NULL, "print this help", 'h', .take = take_help },
	{},
};

/* The rows of all of a command's tables. The caller frees the array. */
static GArray *rows_of(const struct command *command)
{
	g_autoptr(GPtrArray) tables = g_ptr_array_new();
	GArray *rows = g_array_new(false, false, sizeof(struct option_spec));

	for (size_t i = 0; command->options && command->options[i]; i++)
		g_ptr_array_add(tables, (void *)command->options[i]);
	if (command->add_options)
		command->add_options(tables);
	g_ptr_array_add(tables, (void *)help_options);
	for (size_t i = 0; i < tables->len; i++)
		for (const struct option_spec *row = tables->pdata[i];
		     row && row->name; row++)
			g_array_append_vals(rows, row, 1);
	return rows;
}

static const struct option_spec *row_at(const GArray *rows, size_t index)
{
	return &g_array_index(rows, struct option_spec, index);
}

static bool repeats_a_name(const GArray *rows, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (!strcmp(row_at(rows, i)->name, row_at(rows, index)->name))
			return true;
	return false;
}

void options_print_help(FILE *out, const struct command *command)
{
	g_autoptr(GArray) rows = rows_of(command);

	for (size_t i = 0; i < rows->len; i++) {
		const struct option_spec *row = row_at(rows, i);
		struct label letter = { "" }, usage;

		if (repeats_a_name(rows, i))
			continue;
		if (row->letter)
			letter = format_label("-%c, ", row->letter);
		usage = format_label("%s--%s %s", letter.text, row->name,
				     row->value ? row->value : "");
		fprintf(out, "  %-22s  %s\n", usage.text, row->help);
	}
}

static const char *name_of_key(const GArray *rows, int key)
{
	size_t i = 0;

	if (key >= FIRST_KEY)
		return row_at(rows, key - FIRST_KEY)->name;
	while (row_at(rows, i)->letter != key)
		i++;
	return row_at(rows, i)->name;
}

static bool take_option(struct request *request, const GArray *rows,
			const char *name, const char *text)
{
	for (size_t i = 0; i < rows->len; i++) {
		const struct option_spec *row = row_at(rows, i);

		if (strcmp(row->name, name) != 0)
			continue;
		if (row->flag)
			*row->flag = true;
		if (row->text)
			*row->text = text;
		if (row->take && !row->take(request, text))
			return false;
	}
	return true;
}

static void explain_bad_option(const struct command *command, int key,
			       const char *word)
{
	bool letter = optopt && optopt < FIRST_KEY;

	if (key == ':')
		complain("option '%s' needs a value; see 'wsetctl %s --help'",
			 word, command->name);
	else
		complain("%s has no option '%.64s'; see 'wsetctl %s --help'",
			 command->name,
			 letter ? format_label("-%c", optopt).text : word,
			 command->name);
}

static bool takes_program(const struct command *command)
{
	return command->operands == OPERANDS_PROGRAM ||
	       command->operands == OPERANDS_TARGET_OR_PROGRAM;
}

/* Each of these three returns what is wrong with the operands, or NULL. */
static const char *program_problem(const struct request *request,
				   enum operands operands)
{
	if (targets_named(request) > 1)
		return "takes one PID or one cgroup";
	if (request->program)
		return request->pid_count ?
			       "takes a PID or a command to run, not both" :
			       NULL;
	if (operands == OPERANDS_PROGRAM)
		return "needs a command to run";
	return targets_named(request) ?
		       NULL :
		       "needs -p PID, --cgroup PATH or a command to run";
}

static const char *files_problem(const struct request *request,
				 enum operands operands)
{
	if (operands == OPERANDS_NONE)
		return request->file_count ? "takes no arguments" : NULL;
	if (request->file_count > 1 && operands == OPERANDS_ONE_FILE)
		return "takes one file";
	return request->file_count ? NULL : "needs a file";
}

static const char *targets_problem(const struct request *request,
				   enum operands operands)
{
	size_t count = targets_named(request);

	if (request->all)
		return count ? "takes targets or --all, not both" : NULL;
	if (count > 1 && operands == OPERANDS_ONE_TARGET)
		return "takes one PID or one cgroup";
	return count || operands == OPERANDS_ANY_TARGETS ?
		       NULL :
		       "needs a PID or a cgroup";
}

static bool take_operands(struct request *request,
			  const struct command *command, char **words)
{
	const char *problem;

	switch (command->operands) {
	case OPERANDS_PROGRAM:
	case OPERANDS_TARGET_OR_PROGRAM:
		request->program = *words ? words : NULL;
		problem = program_problem(request, command->operands);
		break;
	case OPERANDS_NONE:
	case OPERANDS_ONE_FILE:
	case OPERANDS_FILES:
		request->files = words;
		request->file_count = g_strv_length(words);
		problem = files_problem(request, command->operands);
		break;
	default:
		if (!targets_parse(request, (const char *const *)words))
			return false;
		problem = targets_problem(request, command->operands);
	}
	if (problem)
		complain("%s %s; usage: wsetctl %s %s", command->name, problem,
			 command->name, command->synopsis);
	return !problem;
}

/* Puts @rows into getopt's two forms. */
static void describe_rows(const GArray *rows, GString *letters, GArray *longs)
{
	for (size_t i = 0; i < rows->len; i++) {
		const struct option_spec *row = row_at(rows, i);
		const struct option option = {
			.name = row->name,
			.has_arg = row->value ? required_argument : no_argument,
			.val = FIRST_KEY + (int)i,
		};

		if (repeats_a_name(rows, i))
			continue;
		if (row->letter)
			g_string_append_printf(letters, "%c%s", row->letter,
					       row->value ? ":" : "");
		g_array_append_val(longs, option);
	}
}

static bool settle(struct request *request, const struct command *command,
		   char **operands)
{
	if (!take_operands(request, command, operands) ||
	    !group_options_settle(request) || !huge_options_agree(request) ||
	    (command->check && !command->check(request)))
		return false;
	if (request->track.tick_instructions) {
		request->track.has_period = true;
		request->track.period_ns = WSET_PERIOD_MANUAL;
	}
	return true;
}

bool options_parse(struct request *request, const struct command *command,
		   int argc, char **argv)
{
	g_autoptr(GArray) rows = rows_of(command);
	g_autoptr(GArray)
		longs = g_array_new(true, true, sizeof(struct option));
	g_autoptr(GString) letters = g_string_new(NULL);

	/* With '+', what follows a program's name is left to the program. */
	g_string_append(letters, takes_program(command) ? "+:" : ":");
	describe_rows(rows, letters, longs);
	optind = 0;
	while (!request->help) {
		int key = getopt_long(argc, argv, letters->str,
				      (void *)longs->data, NULL);

		if (key == -1)
			return settle(request, command, argv + optind);
		if (key == '?' || key == ':') {
			explain_bad_option(command, key, argv[optind - 1]);
			return false;
		}
		if (!take_option(request, rows, name_of_key(rows, key), optarg))
			return false;
	}
	return true;
}

void request_free(struct request *request)
{
	g_free(request->pids);
	g_strfreev(request->cgroups);
}
