// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/errors.h"
#include "cli/launch/child.h"
#include "cli/launch/engines.h"
#include "cli/launch/ticks.h"
#include "cli/launch/tracking.h"
#include "cli/options/options.h"
#include "cli/render/answer.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/render/members.h"
#include "cli/render/referenced.h"
#include "cli/render/text.h"
#include "lib/engine/engine.h"

#define TOP_MAPPINGS 5
/* A longer command line is not worth repeating in the next command. */
#define MAX_REPEATED_BYTES 32

static bool wants_samples;

static const struct option_spec run_options[] = {
	{ "output", "FILE", "write the report to FILE, not to standard error",
	  'o', .take = take_output },
	{ "samples", NULL, "list every sample of every level, then the total",
	  .flag = &wants_samples },
	{},
};

struct run {
	struct wset_client *client;
	const struct request *request;
	FILE *out;
	struct child child;
	struct wset_channel channel;
	uint64_t id;
	int status; /* the command's, once it has ended */
};

static bool is_same_file(const struct stat *file, int fd)
{
	struct stat other;

	return !fstat(fd, &other) && other.st_dev == file->st_dev &&
	       other.st_ino == file->st_ino;
}

/*
 * An older report stays until there is a new one. A file that also takes the
 * program's output, as with -o /dev/stdout, is only added to.
 */
static bool discard_old_report(FILE *out)
{
	struct stat file;

	if (fstat(fileno(out), &file) || !S_ISREG(file.st_mode) ||
	    is_same_file(&file, STDOUT_FILENO) ||
	    is_same_file(&file, STDERR_FILENO) || !ftruncate(fileno(out), 0))
		return true;
	complain("cannot replace the old report: %s", strerror(errno));
	return false;
}

static int print_json(const struct run *run, const struct wset_report *report)
{
	g_autoptr(GArray) referenced = wset_engine_referenced(run->client);
	json_t *targets = json_array(),
	       *object = json_of_answered(report, wants_samples);
	int err = 0;

	if (referenced)
		json_put(object, "mappings", json_of_referenced(referenced));
	if (run->request->processes)
		err = members_put(object, run->client, &report->target);
	json_push(targets, object);
	json_print_reports(run->out, targets);
	return err;
}

static char *recording_command(const struct run *run,
			       const struct wset_target *target)
{
	g_autoptr(GString) program = g_string_new(NULL);
	/* The proc engine has no addresses, and Valgrind needs no module. */
	bool lines = run->request->lines || target->engine == WSET_ENGINE_PROC;

	for (char **word = run->request->program; *word; word++) {
		g_autofree char *quoted = answer_quote(*word);

		g_string_append_printf(program, " %s", quoted);
	}
	return g_strdup_printf(
		"wsetctl record --stacks%s -o run.wset --%s",
		lines ? " --lines" : "",
		program->len > MAX_REPEATED_BYTES ? " CMD" : program->str);
}

static int print_text(const struct run *run, const struct wset_report *report)
{
	g_autoptr(GArray) referenced = wset_engine_referenced(run->client);

	for (unsigned int k = 0; wants_samples && k < WSET_LEVELS; k++) {
		text_series(run->out, report, k);
		fputc('\n', run->out);
	}
	text_report(run->out, report, run->status,
		    recording_command(run, &report->target), "whose it is",
		    run->request->verbose);
	if (run->request->verbose && !wset_report_has_hints(report))
		text_hints_advice(run->out);
	if (referenced && referenced->len) {
		fputc('\n', run->out);
		referenced_print(run->out, &report->target, referenced,
				 TOP_MAPPINGS);
	}
	return run->request->processes ?
		       members_print(run->out, run->client, &report->target) :
		       0;
}

static bool print_report(const struct run *run,
			 const struct wset_report *report)
{
	const char *name = run->request->output;
	int err = run->request->json ? print_json(run, report) :
				       print_text(run, report);

	if (err)
		explain_target(run->client, err, &report->target);
	return output_succeeded(run->out, name ? name : "standard error") &&
	       !err;
}

static bool deliver_report(const struct run *run)
{
	struct wset_report report;
	bool written;
	int err;

	tracking_finish(run->client, run->id);
	err = wset_report_fetch(&report, run->client, run->id, WSET_ALL_LEVELS);
	if (err == -ENOENT) {
		complain(
			"no report: the target was untracked by another process, or evicted at the limit /sys/module/wset/parameters/max_exited");
		return false;
	}
	if (err) {
		explain(run->client, err, run->child.pid);
		return false;
	}
	report.target.tick_instructions = run->request->track.tick_instructions;
	written = discard_old_report(run->out) && print_report(run, &report);
	if (!written && !wset_client_disown(run->client, WSET_BY_ID(run->id)))
		complain(
			"the figures are kept: read them with 'wsetctl levels %s', then untrack it",
			format_operand(&report.target).text);
	wset_report_free(&report);
	return written;
}

static bool is_manual(const struct request *request)
{
	return request->track.has_period &&
	       request->track.period_ns == WSET_PERIOD_MANUAL;
}

/* Without a listener for wset_tick(), "wsetctl tick" still works. */
static bool offer_services(struct run *run)
{
	if (is_manual(run->request))
		ticks_offer(&run->channel, 0);
	if (!engine_offer(run->client, &run->channel))
		return false;
	wset_channel_export(&run->channel);
	return true;
}

static struct ticks *serve_channel(struct run *run)
{
	struct ticks *ticks =
		channel_offers(&run->channel.key, CHANNEL_TICKS) ?
			ticks_open(&run->channel, run->client, run->id, 0) :
			NULL;

	wset_channel_serve(&run->channel, ticks_serve, ticks);
	return ticks;
}

static int track_and_report(struct run *run)
{
	struct wset_track_options options = run->request->track;
	struct ticks *ticks;
	int status, err;

	options.options |= WSET_OPT_FROM_EXEC | WSET_OPT_OWNED;
	if (run->request->lines)
		options.options |= WSET_OPT_HINTED_ONLY;
	if (!tracking_admit(&options, run->child.pid) ||
	    !tracking_begin(run->client, run->child.pid, &options, &run->id))
		return EXIT_OWN_FAILURE;
	ticks = serve_channel(run);
	err = child_release(&run->child);
	status = run->status = child_wait(&run->child);
	wset_channel_close(&run->channel);
	ticks_close(ticks);
	if (err)
		status = child_explain_exec(run->request->program[0], err);
	else if (!deliver_report(run))
		return status ? status : EXIT_OWN_FAILURE;
	/* Closing the socket would do it too, but only a moment later. */
	wset_client_untrack(run->client, WSET_BY_ID(run->id));
	return status;
}

static int launch(struct run *run)
{
	int err = child_fork(&run->child, run->request->program,
			     run->request->lines);
	int status;

	if (err) {
		complain("cannot start a process: %s", strerror(-err));
		return EXIT_OWN_FAILURE;
	}
	status = track_and_report(run);
	child_reap(&run->child);
	return status;
}

static int run_program(struct wset_client *client,
		       const struct request *request)
{
	struct run run = {
		.client = client,
		.request = request,
		.child.no_huge_pages = request->no_huge_pages,
		.child.tick_instructions = request->track.tick_instructions,
	};
	int status = EXIT_OWN_FAILURE;

	if (request->output && !output_spares_recordings("-o", request->output))
		return status;
	run.out = request->output ? fopen(request->output, "ae") : stderr;
	if (!run.out) {
		complain(
			"cannot open '%s' for the report: %s; give -o a file that can be written",
			request->output, strerror(errno));
		return status;
	}
	if (offer_services(&run))
		status = launch(&run);
	wset_channel_close(&run.channel);
	if (request->output)
		fclose(run.out);
	return status;
}

static int run_with_engine(struct wset_client *client,
			   const struct request *request)
{
	int status;

	client = engine_open(engine_choose(request), request);
	if (!client)
		return EXIT_OWN_FAILURE;
	status = run_program(client, request);
	wset_client_close(client);
	return status;
}

const struct command run_command = {
	.name = "run",
	.synopsis = "[OPTION...] -- CMD [ARGUMENT...]",
	.summary = "Measure a program from its first instruction to its exit",
	.details =
		"The report goes to standard error or FILE, also after Ctrl-C. Threads, exec and\n"
		"child processes are followed, and a page that several use counts once. It ends\n"
		"when CMD does, even if some of its children run on. Without the module, another\n"
		"engine measures what it can, and the report says which.\n\n"
		"The exit status is CMD's, or 128 plus the signal that ended it; 127 if CMD was\n"
		"not found, 126 if it could not be run, and 125 if wsetctl itself failed.\n",
	.options = OPTION_TABLES(run_options, engine_options, members_options,
				 group_options, track_options,
				 split_huge_options, no_huge_options,
				 verbose_options, json_options),
	.operands = OPERANDS_PROGRAM,
	.without_module = true,
	.failure_status = EXIT_OWN_FAILURE,
	.check = engine_options_agree,
	.run = run_with_engine,
};
