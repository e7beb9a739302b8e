// SPDX-License-Identifier: GPL-2.0
/* The Prometheus exporter, which "wsetctl serve" runs in its own place. */
#include <locale.h>
#include <signal.h>
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/options_serve.h"
#include "lib/cgroup/cgroup.h"
#include "lib/cgroup/namespace.h"
#include "lib/util.h"
#include "serve/follow.h"
#include "serve/http.h"
#include "serve/metrics.h"
#include "serve/textfile.h"

#define FOLLOW_NS NSEC_PER_SEC

static const struct serve_settings *const settings = &serve_settings;
static sigset_t endings;
static bool confined; /* to a cgroup namespace, though the host's are mounted */

static bool can_follow(void)
{
	if (!wset_cgroup_mount()) {
		complain("--cgroups needs cgroup v2, which is not mounted");
		return false;
	}
	if (confined)
		complain(
			"cannot track the host's cgroups from a private cgroup namespace, and cannot join that of the host's PID 1; give the container the host's cgroup namespace (--cgroupns=host), or CAP_SYS_PTRACE and the host's PIDs (--pid=host, hostPID: true) or a mount of its /proc");
	if (wset_cgroup_mount_is_root())
		return true;
	if (!confined)
		complain(
			"--cgroups needs the root of cgroup v2, but %s shows only a part; mount all of the host's /sys/fs/cgroup",
			wset_cgroup_mount());
	return false;
}

static bool can_start(void)
{
	struct wset_client *client;
	struct wset_status status;
	int err = wset_client_open(&client);

	if (!err)
		err = wset_client_status(client, &status);
	if (err)
		explain(client, err, 0);
	wset_client_close(client);
	/* Asked now, so that it is remembered before there are threads. */
	wset_cgroup_mount();
	return !err && (!settings->globs || can_follow());
}

static bool print_metrics(void)
{
	g_autoptr(GString) text = metrics_collect();

	fputs(text->str, stdout);
	return output_succeeded(stdout, "standard output");
}

static bool write_file(void)
{
	return !settings->textfile || textfile_write(settings->textfile);
}

static void follow(const struct request *request)
{
	if (settings->globs)
		follow_cgroups(settings->globs, settings->nested,
			       &request->track);
}

/* Before any thread starts. Under nohup, SIGHUP stays ignored. */
static void hold_endings(void)
{
	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings, NULL);
	signal(SIGPIPE, SIG_IGN);
}

static uint64_t now_ns(void)
{
	return g_get_monotonic_time() * NSEC_PER_USEC;
}

static bool ended_before(uint64_t deadline_ns)
{
	uint64_t now = now_ns(), left = MAX(deadline_ns, now) - now;
	struct timespec wait = { .tv_sec = (time_t)(left / NSEC_PER_SEC),
				 .tv_nsec = (long)(left % NSEC_PER_SEC) };

	return sigtimedwait(&endings, NULL, &wait) > 0;
}

static void work_until_ended(const struct request *request)
{
	uint64_t follow_at = now_ns() + FOLLOW_NS;
	uint64_t write_at = now_ns() + settings->interval_ns;

	while (!ended_before(MIN(follow_at, write_at))) {
		if (now_ns() >= follow_at) {
			follow(request);
			follow_at = now_ns() + FOLLOW_NS;
		}
		if (now_ns() >= write_at) {
			write_file();
			write_at = now_ns() + settings->interval_ns;
		}
	}
}

static bool serve(const struct request *request)
{
	bool listens = settings->host || !settings->textfile;
	bool started;

	hold_endings();
	follow(request);
	started = (!listens ||
		   http_start(settings->host ?: SERVE_HOST, settings->port)) &&
		  write_file();
	if (started)
		work_until_ended(request);
	http_stop();
	follow_end();
	/* The series of what was just untracked must end in the file too. */
	return started && write_file();
}

static bool run(const struct request *request)
{
	if (!can_start())
		return false;
	if (!settings->once)
		return serve(request);
	return settings->textfile ? write_file() : print_metrics();
}

int main(int argc, char **argv)
{
	struct request request = { 0 };
	int status = EXIT_USAGE;

	setlocale(LC_CTYPE, "");
	setvbuf(stderr, NULL, _IOLBF, 0);
	/* First, since a glob may begin with the mount that this chooses. */
	confined = !wset_cgroup_join_host();
	if (argc < 2 || !g_str_equal(argv[1], serve_command.name))
		complain("run this program as 'wsetctl serve'");
	else if (options_parse(&request, &serve_command, argc - 1, argv + 1))
		status = run(&request) ? EXIT_SUCCESS : EXIT_FAILURE;
	request_free(&request);
	return status;
}
