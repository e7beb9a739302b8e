// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/launch/producers.h"
#include "cli/options/options.h"

#define WSETCTL_VERSION "0.1.0"

const struct command *const commands[] = {
	&track_command,	 &untrack_command, &list_command, &levels_command,
	&series_command, &advise_command,  &tick_command, &run_command,
	&record_command, &report_command,  &diff_command, &top_command,
	&serve_command,	 &check_command,   NULL,
};

static void print_overview(FILE *out)
{
	fputs("Usage: wsetctl COMMAND [OPTION...] [ARGUMENT...]\n"
	      "       wsetctl --help | --version\n\n"
	      "Measure the working set of processes: how much memory they touch, in windows\n"
	      "from milliseconds to minutes. Measuring takes root and the wset module, though\n"
	      "run and record do what they can without; reading a recording needs neither.\n\n"
	      "Commands:\n",
	      out);
	for (size_t i = 0; commands[i]; i++)
		fprintf(out, "  %-9s%s\n", commands[i]->name,
			commands[i]->summary);
	fputs("\nExamples:\n"
	      "  wsetctl run -- sort big.txt\n"
	      "  wsetctl track 812; sleep 10; wsetctl levels --json 812\n"
	      "  wsetctl record -o db.wset --cgroup /system.slice/db.service --duration 5min\n"
	      "  wsetctl report db.wset --advise\n\n"
	      "'wsetctl COMMAND --help' lists the options of a command.\n",
	      out);
	print_missing_producers(out);
}

static int print_help(const struct command *command)
{
	printf("Usage: wsetctl %s %s\n\n%s.\n%s\nOptions:\n", command->name,
	       command->synopsis, command->summary, command->details);
	options_print_help(stdout, command);
	if (command->operands == OPERANDS_PROGRAM)
		print_missing_producers(stdout);
	return EXIT_SUCCESS;
}

static int print_version(void)
{
	printf("wsetctl %s (netlink ABI %d, hint ABI %d)\n", WSETCTL_VERSION,
	       WSET_GENL_VERSION, WSET_HINTS_VERSION);
	print_missing_producers(stdout);
	return EXIT_SUCCESS;
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; commands[i]; i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	complain("'%s' is not a command; 'wsetctl --help' lists them", name);
	return NULL;
}

static int failure(const struct command *command, int status)
{
	return command->failure_status ? command->failure_status : status;
}

static int connect_and_run(const struct command *command,
			   const struct request *request)
{
	struct wset_client *client;
	int status, err;

	if (command->without_module)
		return command->run(NULL, request);
	err = wset_client_open(&client);
	if (err) {
		explain(NULL, err, 0);
		return failure(command, EXIT_FAILURE);
	}
	status = command->run(client, request);
	wset_client_close(client);
	return status;
}

/* @argv starts at the command's name. */
static int parse_and_run(int argc, char **argv, bool help)
{
	const struct command *command = find_command(argv[0]);
	struct request request = { .help = help };
	int status;

	if (!command)
		return EXIT_USAGE;
	if (!options_parse(&request, command, argc, argv))
		status = failure(command, EXIT_USAGE);
	else if (request.help)
		status = print_help(command);
	else
		status = connect_and_run(command, &request);
	request_free(&request);
	return status;
}

static bool asks_for(const char *word, const char *letter, const char *name)
{
	return !strcmp(word, letter) ||
	       !strcmp(word + (strncmp(word, "--", 2) ? 0 : 2), name);
}

int command_dispatch(int argc, char **argv)
{
	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (asks_for(argv[1], "-V", "version"))
		return print_version();
	if (asks_for(argv[1], "-h", "help")) {
		if (argc > 2)
			return parse_and_run(1, argv + 2, true);
		print_overview(stdout);
		return EXIT_SUCCESS;
	}
	/* As with ip and bpftool, --json may come before the command. */
	if (argc > 2 && !strcmp(argv[1], "--json")) {
		argv[1] = argv[2];
		argv[2] = "--json";
	}
	return parse_and_run(argc - 1, argv + 1, false);
}
