// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/launch/child.h"
#include "cli/launch/engines.h"
#include "cli/options/options.h"
#include "cli/record/machine.h"
#include "cli/record/output.h"
#include "lib/procfs/procfs.h"
#include "cli/record/take.h"
#include "lib/cgroup/cgroup.h"
#include "lib/engine/engine.h"

#define MAX_RUNS 1000
#define MAX_COMMAND_BYTES 4096
#define SHELL_SAFE G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_"

static uint64_t duration_ns;
static uint32_t runs = 1;
static bool quiet;

static bool take_time(struct request *request G_GNUC_UNUSED, const char *text)
{
	return take_duration("duration", text, &duration_ns);
}

static bool take_runs(struct request *request G_GNUC_UNUSED, const char *text)
{
	return take_u32("repeat", text, 1, MAX_RUNS, &runs);
}

static const struct option_spec record_options[] = {
	{ "output", "FILE", "write the recording to FILE; - is standard output",
	  'o', .take = take_output },
	{ "pid", "PID", "record a process that is running", 'p',
	  .take = take_pids },
	{ "duration", "T", "stop after this long, as in 30s or 5min",
	  .take = take_time },
	{ "repeat", "N", "make N recordings: FILE, FILE.2, and so on",
	  .take = take_runs },
	{ "quiet", NULL, "show no progress, and no closing line", 'q',
	  .flag = &quiet },
	{},
};

static void add_options(GPtrArray *tables)
{
	for (size_t i = 0; sources[i]; i++)
		g_ptr_array_add(tables, (void *)sources[i]->options);
	g_ptr_array_add(tables, (void *)group_options);
	g_ptr_array_add(tables, (void *)track_options);
	g_ptr_array_add(tables, (void *)split_huge_options);
	g_ptr_array_add(tables, (void *)no_huge_options);
}

static const char *usage_problem(const struct request *request)
{
	if (!request->output)
		return "record needs a file to write; add -o FILE";
	if (runs > 1 && !strcmp(request->output, OUTPUT_STDOUT))
		return "--repeat makes several files; give -o a name for them, not -";
	if (runs > 1 && !request->program && !duration_ns)
		return "--repeat needs to know when a run ends; add --duration, or give a command to run";
	return NULL;
}

static bool check(const struct request *request)
{
	const char *problem = usage_problem(request);

	if (problem)
		complain("%s", problem);
	return !problem && engine_options_agree(request);
}

static char *quote_if_needed(const char *word)
{
	bool safe = *word && !word[strspn(word, SHELL_SAFE)];

	return safe ? g_strdup(word) : g_shell_quote(word);
}

/* As one would type it. */
static char *join_words(char *const *words)
{
	GString *line = g_string_new(NULL);

	for (; *words && line->len < MAX_COMMAND_BYTES; words++) {
		g_autofree char *word = quote_if_needed(*words);

		g_string_append_printf(line, "%s%s", line->len ? " " : "",
				       word);
	}
	g_string_truncate(line, MAX_COMMAND_BYTES);
	return g_string_free(line, false);
}

/* Before tracking begins, since reading it touches the process's stack. */
static char *command_of(const struct process_state *process)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	size_t size = 0;
	g_autofree char *text = procfs_read(process->thread, "cmdline", &size);

	/* A server that renames itself leaves NULs at the end. */
	while (size && !text[size - 1])
		size--;
	for (size_t at = 0; at < size; at += strlen(text + at) + 1)
		g_ptr_array_add(words, text + at);
	if (words->len < 2)
		return g_strndup(size ? text : process->comm,
				 MAX_COMMAND_BYTES);
	g_ptr_array_add(words, NULL);
	return join_words((char **)words->pdata);
}

static char *find_process(struct plan *plan, pid_t thread)
{
	struct process_state process;

	plan->pid = procfs_process_of(thread);
	if (!plan->pid || !procfs_state(plan->pid, &process))
		explain_track(NULL, -ESRCH, thread);
	else if (process.kernel_thread)
		explain_track(NULL, -EINVAL, thread);
	else
		return command_of(&process);
	return NULL;
}

static char *find_cgroup(const char *cgroup)
{
	g_autofree char *path = wset_cgroup_file(cgroup, "cgroup.procs");

	if (path && g_file_test(path, G_FILE_TEST_EXISTS))
		return g_strdup(cgroup);
	explain_missing_cgroup(cgroup);
	return NULL;
}

/* Returns what to call it, or complains and returns NULL. */
static char *find_target(struct plan *plan)
{
	const struct request *request = plan->request;

	if (request->program)
		return join_words(request->program);
	if (request->pid_count)
		return find_process(plan, request->pids[0]);
	return find_cgroup(request->track.cgroup);
}

static const char *why_no_client(int err)
{
	if (err == -EPERM)
		return "wset needs CAP_SYS_ADMIN to see which memory is touched; record as root, as with sudo";
	if (err == -EPROTO)
		return "the loaded wset module is of another version, so touched memory is unknown; see 'wsetctl check'";
	return "the wset module is out of reach, so touched memory is unknown; see 'wsetctl check'";
}

static int connect_to_module(struct plan *plan)
{
	struct wset_client *client;
	struct wset_status status;
	int err = wset_client_open(&client);

	if (!err) {
		err = wset_client_status(client, &status);
		if (err)
			wset_client_close(client);
	}
	plan->client = err ? NULL : client;
	plan->why_no_client = why_no_client(err);
	return err;
}

static bool is_hidden(pid_t pid)
{
	return pid && wset_engine_proc_probe(pid);
}

/* Unless an engine was asked for, a recording without them is better than none. */
static bool connect_if_possible(struct plan *plan)
{
	const struct request *request = plan->request;
	bool insists = request->has_engine;
	int err;

	plan->engine = engine_choose(request);
	if (plan->engine == WSET_ENGINE_MODULE) {
		enum wset_engine next = engine_without_module(request);

		err = connect_to_module(plan);
		if (err && insists)
			explain(NULL, err, 0);
		if (err != -EPERM || insists || is_hidden(plan->pid) ||
		    engine_problem(next, request))
			return !err || !insists;
		plan->engine = next;
		if (!quiet)
			complain(
				"using the %s engine, as the module needs CAP_SYS_ADMIN; to use that, record as root",
				wset_engine_name(next));
	} else if (!insists && is_hidden(plan->pid)) {
		plan->why_no_client =
			"the wset module is not loaded, and /proc does not show this process to you, so touched memory is unknown; record as its user, or as root";
		return true;
	}
	plan->client = engine_open(plan->engine, request);
	return plan->client;
}

static int record_runs(struct plan *plan)
{
	int status = EXIT_SUCCESS;
	bool final = false;

	while (!final && plan->info.run < runs) {
		g_autofree char *path =
			wset_run_path(plan->request->output, ++plan->info.run);
		int outcome = take_record(plan, path, &final);

		status = outcome ? outcome : status;
	}
	if (plan->info.run < runs)
		complain("stopped at run %u of %u", plan->info.run, runs);
	return status;
}

static int record(struct wset_client *client G_GNUC_UNUSED,
		  const struct request *request)
{
	struct plan plan = {
		.request = request,
		.duration_ns = duration_ns,
		.quiet = quiet,
		.info.attached = !request->program,
		.info.runs = runs,
		.info.series = (uint64_t)g_random_int() << 32 | g_random_int(),
	};
	g_autofree char *command = NULL;
	int status;

	if (procfs_is_foreign()) {
		complain(
			"/proc is of another PID namespace, and would describe the wrong processes; mount this one's, as with 'unshare --mount-proc'");
		return EXIT_OWN_FAILURE;
	}
	command = find_target(&plan);
	if (!command)
		return EXIT_OWN_FAILURE;
	plan.info.command = command;
	machine_describe(&plan.info);
	if (!connect_if_possible(&plan))
		return EXIT_OWN_FAILURE;
	status = record_runs(&plan);
	if (plan.client)
		wset_client_close(plan.client);
	return status;
}

const struct command record_command = {
	.name = "record",
	.synopsis = "-o FILE [OPTION...] (-p PID | --cgroup PATH | -- CMD...)",
	.summary = "Record which memory is touched, and when, into a file",
	.details =
		"Recording ends when the target exits, after --duration, or with Ctrl-C. A CMD\n"
		"that still runs then gets SIGTERM; a PID is left alone. Without the module,\n"
		"another engine records what it can, and it says what is missing.\n\n"
		"The exit status is CMD's, as for run, or 0 if --duration ended it; 125 if\n"
		"wsetctl itself failed. 'wsetctl report' and 'wsetctl diff' read the file.\n",
	.options = OPTION_TABLES(record_options, engine_options),
	.add_options = add_options,
	.operands = OPERANDS_TARGET_OR_PROGRAM,
	.without_module = true,
	.failure_status = EXIT_OWN_FAILURE,
	.check = check,
	.run = record,
};
