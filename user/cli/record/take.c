// SPDX-License-Identifier: GPL-2.0
#include "cli/record/take.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/launch/child.h"
#include "cli/launch/tracking.h"
#include "cli/record/output.h"
#include "lib/procfs/procfs.h"
#include "cli/record/progress.h"
#include "cli/render/format.h"
#include "lib/util.h"

#define ROUND_MS 50
#define PROGRESS_PERIOD_NS (500 * NSEC_PER_MSEC)
/* How long an interrupted program has to exit while it is still recorded. */
#define GRACE_NS NSEC_PER_SEC
/* How long a pipe may stay full once the recording should be over. */
#define STALL_NS (2 * NSEC_PER_SEC)

struct take {
	const struct plan *plan;
	struct recorder recorder;
	struct output output;
	struct child child; /* its PID is 0 if there is none */
	struct wset_info info;
	struct wset_ending ending;
	int signal_fd;
	uint64_t deadline_ns, next_progress_ns;
	bool interrupted, unwritable, stalled;
};

static uint64_t ns_of(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

static void check_child(struct take *take)
{
	struct rusage usage = { 0 };
	int status = take->child.pid ? child_status(&take->child, &usage) : -1;

	/* A child that stops or continues sends SIGCHLD too. */
	if (status >= 0 && !take->ending.end_ns)
		take->ending = (struct wset_ending){
			.exited = true,
			.status = status,
			.user_ns = ns_of(usage.ru_utime),
			.system_ns = ns_of(usage.ru_stime),
		};
}

/* Under nohup. A blocked signal is queued even if it is ignored. */
static bool is_ignored_hangup(int number)
{
	struct sigaction action;

	return number == SIGHUP && !sigaction(number, NULL, &action) &&
	       action.sa_handler == SIG_IGN;
}

static void interrupt(struct take *take, int number, int code)
{
	uint64_t end_ns = recorder_clock();

	if (take->child.pid) {
		child_pass_on(&take->child, number, code);
		end_ns += take->interrupted ? 0 : GRACE_NS;
	}
	take->deadline_ns = MIN(take->deadline_ns, end_ns);
	take->interrupted = true;
}

static void take_signals(struct take *take)
{
	struct signalfd_siginfo signal;

	while (read(take->signal_fd, &signal, sizeof(signal)) > 0) {
		if (signal.ssi_signo == SIGCHLD)
			check_child(take);
		else if (!is_ignored_hangup((int)signal.ssi_signo))
			interrupt(take, (int)signal.ssi_signo, signal.ssi_code);
	}
}

/* Signals and the deadline hold even while the reader of a pipe stands still. */
static int await_output(void *context)
{
	struct take *take = context;
	struct pollfd awaited[] = { { take->output.fd, POLLOUT, 0 },
				    { take->signal_fd, POLLIN, 0 } };
	uint64_t since_ns = recorder_clock();

	while (!take->stalled) {
		uint64_t now_ns;

		poll(awaited, ARRAY_SIZE(awaited), ROUND_MS);
		if (awaited[1].revents)
			take_signals(take);
		if (awaited[0].revents)
			return 0;
		now_ns = recorder_clock();
		take->stalled = now_ns >= take->deadline_ns &&
				now_ns - since_ns >= STALL_NS;
	}
	return -ETIMEDOUT;
}

static void poll_sources(struct recorder *recorder)
{
	recorder->now_ns = recorder_clock();
	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->poll)
			sources[i]->poll(recorder);
}

static void show_progress(struct take *take)
{
	const struct recorder *recorder = &take->recorder;
	bool first = !take->next_progress_ns;

	if (recorder->now_ns < take->next_progress_ns)
		return;
	take->next_progress_ns = recorder->now_ns + PROGRESS_PERIOD_NS;
	/* A short program's output is left alone. */
	if (!take->plan->quiet && !(first && take->child.pid))
		progress_show(recorder, &take->info, take->plan->duration_ns);
}

static bool target_is_gone(const struct take *take)
{
	const struct recorder *recorder = &take->recorder;

	if (take->child.pid)
		return take->ending.exited;
	if (recorder->client)
		return recorder->target.state == WSET_STATE_EXITED;
	return !recorder->track.cgroup && !g_hash_table_size(recorder->family);
}

static bool goes_on(const struct take *take)
{
	return !take->recorder.failed && !take->unwritable &&
	       !target_is_gone(take) && recorder_clock() < take->deadline_ns;
}

static void follow(struct take *take)
{
	do {
		struct epoll_event event;
		uint64_t left_ms;

		poll_sources(&take->recorder);
		take->unwritable = !recorder_flush_if_due(&take->recorder);
		show_progress(take);
		if (!goes_on(take))
			return;
		left_ms = (take->deadline_ns - take->recorder.now_ns) /
			  NSEC_PER_MSEC;
		epoll_wait(take->recorder.epoll_fd, &event, 1,
			   (int)MIN(left_ms + 1, ROUND_MS));
		take_signals(take);
	} while (goes_on(take));
}

static void finish(struct take *take)
{
	struct recorder *recorder = &take->recorder;
	uint64_t end_ns = recorder_clock();

	progress_clear();
	if (!target_is_gone(take))
		recorder->outlived_ns = end_ns;
	if (recorder->client) {
		tracking_stop(recorder->client, recorder->id);
		tracking_finish(recorder->client, recorder->id);
	}
	recorder->last = true;
	poll_sources(recorder);
	/* So that the run time does not hold how long we took to notice. */
	if (take->ending.exited && recorder->exit_ns > take->info.start_ns)
		end_ns = MIN(end_ns, recorder->exit_ns);
	take->ending.end_ns = end_ns;
	/* What follows may take long enough to be killed. */
	wset_writer_flush(recorder->writer);
	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->finish)
			sources[i]->finish(recorder);
}

static void set_up_child(void *context)
{
	const struct take *take = context;

	if (take->output.is_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->in_child)
			sources[i]->in_child(&take->recorder);
}

static bool fork_program(struct take *take)
{
	struct recorder *recorder = &take->recorder;
	int err;

	take->child.no_huge_pages = recorder->request->no_huge_pages;
	take->child.tick_instructions = recorder->track.tick_instructions;
	take->child.before_exec = set_up_child;
	take->child.context = take;
	err = child_fork(&take->child, recorder->request->program,
			 recorder->request->lines && recorder->client);
	if (err) {
		complain("cannot start a process: %s", strerror(-err));
		take->child.pid = 0;
		return false;
	}
	if (!recorder->track.cgroup)
		recorder->pid = take->child.pid;
	return tracking_admit(&recorder->track, take->child.pid);
}

static bool open_descriptors(struct take *take)
{
	sigset_t signals = child_hold_signals();

	take->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	take->recorder.epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (take->signal_fd < 0 || take->recorder.epoll_fd < 0) {
		complain("cannot wait for events: %s", strerror(errno));
		return false;
	}
	recorder_watch(&take->recorder, take->signal_fd);
	if (take->output.is_stream)
		wset_writer_pace(take->output.writer, await_output, take);
	return true;
}

static bool start(struct take *take)
{
	struct recorder *recorder = &take->recorder;

	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->prepare && !sources[i]->prepare(recorder))
			return false;
	if (recorder->request->program && !fork_program(take))
		return false;
	if (recorder->pid)
		g_hash_table_add(recorder->family,
				 GINT_TO_POINTER(recorder->pid));
	recorder->now_ns = recorder_clock();
	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->start && !sources[i]->start(recorder))
			return false;
	return true;
}

/* Returns 0 once the file has begun, or else the exit status. */
static int begin(struct take *take)
{
	const struct plan *plan = take->plan;
	struct wset_info *info = &take->info;
	int err;

	if (!open_descriptors(take) || !start(take))
		return EXIT_OWN_FAILURE;
	/* A cgroup counts the child before its exec, so name those pages too. */
	if (take->child.pid && take->recorder.track.cgroup)
		mappings_source.poll(&take->recorder);
	*info = plan->info;
	info->pid = take->recorder.pid;
	info->thinning = take->recorder.thinning;
	info->unix_time = time(NULL);
	info->start_ns = recorder_clock();
	wset_write_info(take->recorder.writer, info);
	if (plan->duration_ns)
		take->deadline_ns = info->start_ns + plan->duration_ns;
	err = take->child.pid ? child_release(&take->child) : 0;
	if (err)
		return child_explain_exec(plan->request->program[0], err);
	if (!plan->client)
		recorder_missing(&take->recorder, "levels",
				 plan->why_no_client);
	return output_begin(&take->output) ? 0 : EXIT_OWN_FAILURE;
}

static void sum_up(const struct take *take)
{
	const GArray *losses = take->recorder.losses;
	const char *path = take->output.path;
	uint64_t run_ns = take->ending.end_ns - take->info.start_ns;

	for (size_t i = 0; i < losses->len; i++) {
		const struct wset_gap *gap =
			&g_array_index(losses, struct wset_gap, i);

		complain("lost %" PRIu64 " %s: %s", gap->lost, gap->what,
			 gap->why);
	}
	if (!take->plan->quiet)
		complain("recorded %s in %s (%s); see 'wsetctl report %s'",
			 format_duration((double)run_ns).text, path,
			 format_bytes(take->output.bytes).text, path);
}

/* The recording is over, on purpose, and the program was started for it. */
static int end_program(const struct take *take)
{
	g_autoptr(GArray) pids = procfs_tree(take->child.pid);
	int status;

	if (!take->plan->quiet)
		complain("ending '%s' with SIGTERM",
			 take->plan->request->program[0]);
	for (size_t i = 0; i < pids->len; i++) {
		kill(g_array_index(pids, pid_t, i), SIGTERM);
		kill(g_array_index(pids, pid_t, i), SIGCONT);
	}
	status = child_wait(&take->child);
	return take->interrupted ? status : EXIT_SUCCESS;
}

static int status_of_program(const struct take *take)
{
	int status = child_status(&take->child, NULL);

	return status < 0 ? end_program(take) : status;
}

static void release(struct take *take)
{
	struct recorder *recorder = &take->recorder;

	wset_channel_close(&recorder->channel);
	for (size_t i = 0; sources[i]; i++)
		if (sources[i]->release)
			sources[i]->release();
	wset_spaces_free(recorder->spaces);
	g_hash_table_unref(recorder->family);
}

/* After a failure of ours, a program that has begun is left to finish. */
static int record(struct take *take, bool *final)
{
	int status = begin(take);
	bool begun = !status, gone = false;

	if (begun) {
		follow(take);
		/* Once stopped, our target reads as exited in any case. */
		gone = !take->child.pid && target_is_gone(take);
		finish(take);
	}
	release(take);
	if (!output_close(&take->output, begun ? &take->ending : NULL) ||
	    take->recorder.failed)
		status = status ? status : EXIT_OWN_FAILURE;
	take_signals(take);
	*final = status || take->interrupted || gone;
	if (!status) {
		sum_up(take);
		return take->child.pid ? status_of_program(take) : 0;
	}
	if (begun && take->child.pid && take->stalled)
		status_of_program(take);
	else if (begun && take->child.pid)
		child_wait(&take->child);
	return status;
}

int take_record(const struct plan *plan, const char *path, bool *final)
{
	struct take take = { .plan = plan, .deadline_ns = UINT64_MAX };
	int status;

	*final = true;
	if (!output_open(&take.output, path))
		return EXIT_OWN_FAILURE;
	take.recorder = (struct recorder){
		.request = plan->request,
		.track = plan->request->track,
		.engine = plan->engine,
		.client = plan->client,
		.quiet = plan->quiet,
		.pid = plan->pid,
		.writer = take.output.writer,
		.spaces = wset_spaces_new(),
		.family = g_hash_table_new(NULL, NULL),
		.losses = g_array_new(false, false, sizeof(struct wset_gap)),
	};
	if (plan->request->lines)
		take.recorder.track.options |= WSET_OPT_HINTED_ONLY;
	status = record(&take, final);
	if (take.child.pid)
		child_reap(&take.child);
	g_array_unref(take.recorder.losses);
	close(take.signal_fd);
	close(take.recorder.epoll_fd);
	return status;
}
