// SPDX-License-Identifier: GPL-2.0
/* wsetctl record, in all that needs no module. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pty.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "actor.h"
#include "kselftest_harness.h"
#include "lib/util.h"
#include "support.h"

#define FULL_DISK_BYTES 8192

#define NO_EVENTS "perf_event_open is not allowed"

FIXTURE(record)
{
	const char *path;
};

FIXTURE_SETUP(record)
{
	self->path = scratch_path("a.wset");
}

FIXTURE_TEARDOWN(record)
{
	undo_all();
}

static struct invocation record(const char *path, const char *arguments)
{
	return invoke_end(record_begin(NULL, path, arguments));
}

static const char *path_at(const struct wset_recording *recording, pid_t pid,
			   uint64_t address, uint64_t time_ns)
{
	const struct wset_mapping *mapping = wset_space_lookup(
		wset_spaces_find(recording->spaces, pid, time_ns), address,
		time_ns, NULL);

	return mapping ? mapping->path : "(none)";
}

static bool lacks_events(const struct wset_recording *recording)
{
	const struct wset_gap *gap = gap_of(recording, "mapping events");

	return gap && !gap->lost;
}

static bool has_rss(const struct wset_recording *recording)
{
	return recording->rss_count;
}

static bool has_moved(const struct wset_recording *recording)
{
	return *path_at(recording, recording->info.pid, ACTOR_MOVED,
			UINT64_MAX) == '/';
}

static bool has_filled(const struct wset_recording *recording)
{
	return recording->report.target.rss_bytes >= ACTOR_FILLED / 2;
}

TEST_F_TIMEOUT(record, keeps_the_status_the_times_and_the_machine, TEST_SECONDS)
{
	uint64_t before_ns = monotonic_ns();
	struct invocation done = record(self->path, "-- ./actor pid fail");
	struct wset_recording *recording = load(self->path);

	EXPECT_EQ(ACTOR_FAILURE, done.status);
	EXPECT_TRUE(recording->whole && recording->ending.exited);
	EXPECT_EQ(ACTOR_FAILURE, recording->ending.status);
	EXPECT_STREQ("./actor pid fail", recording->info.command);
	EXPECT_EQ(await_word(&done, "pid", 0), recording->info.pid);
	EXPECT_BETWEEN(before_ns, recording->ending.end_ns - 1,
		       recording->info.start_ns);
	EXPECT_LE(recording->ending.end_ns, monotonic_ns());
	if (!access("/sys/devices/system/cpu/cpu0/cache/index0/size", R_OK))
		EXPECT_EQ(sysconf(_SC_LEVEL1_DCACHE_SIZE),
			  recording->info.caches[0].bytes);
	EXPECT_SAYS("see 'wsetctl report ", done.err);
	EXPECT_EQ(NULL, strchr(done.err, '\r'));
	EXPECT_EQ(!recording->has_levels, !!gap_of(recording, "levels"));
	EXPECT_EQ(!recording->has_levels, !!strstr(done.err, "missing levels"));
}

TEST_F_TIMEOUT(record, names_the_mappings_of_a_very_short_program, TEST_SECONDS)
{
	struct invocation done = record(self->path, "-- ./actor heap replace");
	struct wset_recording *recording = load(self->path);
	uint64_t address = await_word(&done, "replaced", 0);
	uint64_t file_ns = await_word(&done, "file_ns", 0);
	pid_t pid = recording->info.pid;
	const struct wset_mapping *file = wset_space_lookup(
		wset_spaces_find(recording->spaces, pid, file_ns), address,
		file_ns, NULL);

	if (lacks_events(recording))
		SKIP(return, NO_EVENTS);
	ASSERT_NE(NULL, file);
	EXPECT_STREQ(ACTOR, file->path);
	EXPECT_EQ(PROT_READ, file->prot);
	EXPECT_EQ(PAGE, file->end - file->start);
	EXPECT_SAYS("/dev/zero", path_at(recording, pid, address, UINT64_MAX));
	EXPECT_STREQ("[heap]", path_at(recording, pid,
				       await_word(&done, "heap", 0), file_ns));
}

TEST_F_TIMEOUT(record, follows_a_child_through_its_exec_to_its_exit,
	       TEST_SECONDS)
{
	struct invocation done =
		record(self->path, "-- ./actor file fork pid exec file");
	struct wset_recording *recording = load(self->path);
	pid_t pid = await_word(&done, "pid", 0);
	const struct wset_space *forked, *anew;

	if (lacks_events(recording))
		SKIP(return, NO_EVENTS);
	anew = wset_spaces_find(recording->spaces, pid, UINT64_MAX);
	ASSERT_NE(NULL, anew);
	forked = wset_spaces_find(recording->spaces, pid,
				  anew->process.time_ns - 1);
	ASSERT_NE(NULL, forked->parent);
	EXPECT_EQ(recording->info.pid, forked->parent->process.pid);
	EXPECT_EQ(WSET_ORIGIN_EXEC, anew->process.origin);
	EXPECT_EQ(anew->process.time_ns, forked->end_ns);
	EXPECT_BETWEEN(forked->end_ns, forked->parent->end_ns, anew->end_ns);
	EXPECT_STREQ(ACTOR,
		     path_at(recording, pid, await_word(&done, "file", 0),
			     forked->process.time_ns));
	EXPECT_STREQ(ACTOR,
		     path_at(recording, pid, await_word(&done, "file", 1),
			     anew->end_ns));
}

TEST_F_TIMEOUT(record, no_children_follows_threads_only, TEST_SECONDS)
{
	struct invocation done = record(
		self->path, "--no-children -- ./actor thread heap fork pid");
	struct wset_recording *recording = load(self->path);

	if (lacks_events(recording))
		SKIP(return, NO_EVENTS);
	EXPECT_EQ(1U, wset_spaces_count(recording->spaces));
	EXPECT_STREQ("[heap]",
		     path_at(recording, recording->info.pid,
			     await_word(&done, "heap", 0), UINT64_MAX));
}

static struct invocation start_actor(const char *steps)
{
	struct invocation actor = invoke_begin(ACTOR, NULL, steps);

	await_word(&actor, "waiting", 0);
	return actor;
}

TEST_F_TIMEOUT(record, attaches_until_the_process_exits, TEST_SECONDS)
{
	struct invocation actor =
		start_actor("file fill wait move wait replace");
	struct invocation recorder =
		record_begin(NULL, self->path, text_of("-p %d", actor.pid));
	struct wset_recording *recording;

	await_recording(self->path, has_filled);
	kill(actor.pid, SIGUSR1);
	await_word(&actor, "waiting", 1);
	await_recording(self->path, has_moved);
	kill(actor.pid, SIGUSR1);
	actor = invoke_end(actor);
	EXPECT_STATUS(0, invoke_end(recorder));
	recording = load(self->path);
	EXPECT_TRUE(recording->whole && recording->info.attached);
	EXPECT_FALSE(recording->ending.exited);
	EXPECT_STREQ(ACTOR, path_at(recording, actor.pid,
				    await_word(&actor, "file", 0),
				    recording->info.start_ns));
	if (lacks_events(recording))
		SKIP(return, NO_EVENTS);
	EXPECT_SAYS("/dev/zero",
		    path_at(recording, actor.pid,
			    await_word(&actor, "replaced", 0), UINT64_MAX));
}

static void deny_events(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
	      &(struct sock_fprog){ ARRAY_SIZE(filter), filter });
}

static bool has_exec(const struct wset_recording *recording)
{
	return has_moved(recording) && wset_spaces_count(recording->spaces) > 1;
}

static bool has_space(const struct wset_recording *recording)
{
	return wset_spaces_count(recording->spaces);
}

TEST_F_TIMEOUT(record, without_events_scans_and_says_so, TEST_SECONDS)
{
	struct invocation recorder = record_begin(
		deny_events, self->path, "-- ./actor wait exec move wait");
	pid_t pid = await_word(&recorder, "waiting", 0);

	await_recording(self->path, has_space);
	kill(pid, SIGUSR1);
	await_word(&recorder, "waiting", 1);
	await_recording(self->path, has_exec);
	kill(pid, SIGUSR1);
	recorder = invoke_end(recorder);
	EXPECT_EQ(0, recorder.status);
	EXPECT_SAYS("perf_event_paranoid", recorder.err);
	EXPECT_SAYS("Missing mapping events",
		    wsetctl("report %s", self->path).out);
}

static void use_one_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
}

static uint64_t count_mappings_at(const struct wset_recording *recording,
				  uint64_t address, uint64_t after_ns)
{
	size_t count, found = 0;
	const struct wset_mapping *const *list = wset_space_mappings(
		wset_spaces_at(recording->spaces, 0), &count);

	for (size_t i = 0; i < count; i++)
		found += list[i]->start == address &&
			 list[i]->time_ns > after_ns;
	return found;
}

TEST_F_TIMEOUT(record, counts_the_events_that_it_loses, TEST_SECONDS)
{
	struct invocation recorder = record_begin(use_one_cpu, self->path,
						  "-- ./actor wait flood wait");
	pid_t pid = await_word(&recorder, "waiting", 0);
	struct wset_recording *recording;
	uint64_t stop_ns, kept;

	kill(recorder.pid, SIGSTOP);
	waitpid(recorder.pid, NULL, WUNTRACED);
	stop_ns = monotonic_ns();
	kill(pid, SIGUSR1);
	await_word(&recorder, "waiting", 1);
	kill(recorder.pid, SIGCONT);
	kill(pid, SIGUSR1);
	recorder = invoke_end(recorder);
	recording = load(self->path);
	if (lacks_events(recording))
		SKIP(return, NO_EVENTS);
	ASSERT_NE(NULL, gap_of(recording, "mapping events"));
	kept = count_mappings_at(recording, await_word(&recorder, "flooded", 0),
				 stop_ns);
	/* The exit may have found the ring full as well. */
	EXPECT_BETWEEN(ACTOR_FLOOD, ACTOR_FLOOD + 1,
		       kept + gap_of(recording, "mapping events")->lost);
	EXPECT_SAYS("wsetctl: lost ", recorder.err);
}

static struct invocation interrupt(const char *path, const char *arguments)
{
	struct invocation recorder = record_begin(NULL, path, arguments);

	if (strstr(arguments, "actor"))
		await_word(&recorder, "waiting", 0);
	await_recording(path, has_rss);
	kill(recorder.pid, SIGINT);
	return invoke_end(recorder);
}

TEST_F_TIMEOUT(record, an_interrupt_ends_the_program_and_the_repeats,
	       TEST_SECONDS)
{
	EXPECT_STATUS(128 + SIGINT,
		      interrupt(self->path, "--repeat 2 -- ./actor wait"));
	EXPECT_TRUE(load(self->path)->whole);
	EXPECT_NE(0, access(wset_run_path(self->path, 2), F_OK));
}

TEST_F_TIMEOUT(record, an_interrupt_ends_a_program_that_ignores_it,
	       TEST_SECONDS)
{
	EXPECT_STATUS(128 + SIGTERM,
		      interrupt(self->path, "./actor deaf wait"));
	EXPECT_TRUE(load(self->path)->whole);
}

TEST_F_TIMEOUT(record, an_interrupt_or_a_duration_leaves_a_pid_running,
	       TEST_SECONDS)
{
	struct invocation actor = start_actor("thread wait");

	EXPECT_STATUS(0, interrupt(self->path, text_of("-p %d", actor.pid)));
	EXPECT_TRUE(load(self->path)->whole);
	EXPECT_STATUS(0, record(self->path,
				text_of("--duration 30ms -p %d", actor.pid)));
	EXPECT_LE(30 * MSEC, wset_recording_run_ns(load(self->path)));
	EXPECT_TRUE(has_space(load(self->path)));
	kill(actor.pid, SIGUSR1);
	EXPECT_STATUS(0, invoke_end(actor));
}

TEST_F_TIMEOUT(record, a_duration_ends_a_program, TEST_SECONDS)
{
	struct invocation done =
		record(self->path, "--duration 0.1 ./actor wait");
	struct wset_recording *recording = load(self->path);

	EXPECT_EQ(0, done.status);
	EXPECT_TRUE(recording->whole && !recording->ending.exited);
	EXPECT_NE(0, kill(recording->info.pid, 0));
}

TEST_F_TIMEOUT(record, a_killed_recorder_leaves_a_file_that_opens, TEST_SECONDS)
{
	struct invocation recorder =
		record_begin(NULL, self->path, "-- ./actor fill wait");
	pid_t pid = await_word(&recorder, "waiting", 0);
	struct invocation done;

	await_recording(self->path, has_filled);
	EXPECT_SAYS("another recording is being written",
		    record(self->path, "-- ./actor pid").err);
	kill(recorder.pid, SIGKILL);
	waitpid(recorder.pid, NULL, 0);
	kill(pid, SIGUSR1);
	EXPECT_TRUE(has_filled(load(self->path)));
	done = wsetctl("report %s", self->path);
	EXPECT_EQ(0, done.status);
	EXPECT_SAYS("The file is truncated", done.out);
}

static struct invocation in_pid_namespace(const char *command)
{
	return invoke_end(invoke_begin("/usr/bin/unshare", NULL,
				       text_of("-r --pid --fork %s", command)));
}

TEST_F_TIMEOUT(record, the_proc_of_another_namespace_is_refused, TEST_SECONDS)
{
	struct invocation refused;

	if (in_pid_namespace("true").status)
		SKIP(return, "needs user namespaces");
	refused = in_pid_namespace(
		text_of("%s record -o %s -- true", wsetctl_path(), self->path));
	EXPECT_EQ(125, refused.status);
	EXPECT_SAYS("/proc is of another PID namespace", refused.err);
}

static void shrink_disk(void)
{
	setrlimit(RLIMIT_FSIZE,
		  &(struct rlimit){ FULL_DISK_BYTES, FULL_DISK_BYTES });
}

TEST_F_TIMEOUT(record, a_full_disk_leaves_a_file_that_opens, TEST_SECONDS)
{
	struct invocation done = invoke_end(
		record_begin(shrink_disk, self->path, "-- ./actor flood pid"));

	if (lacks_events(load(self->path)))
		SKIP(return, NO_EVENTS);
	EXPECT_EQ(125, done.status);
	EXPECT_SAYS("opens up to its last whole block", done.err);
	EXPECT_SAYS("\npid ", done.out);
	EXPECT_FALSE(load(self->path)->whole);
	done = record("/dev/full", "-- ./actor pid");
	EXPECT_EQ(125, done.status);
	EXPECT_SAYS("No space left on device; nothing was recorded", done.err);
}

TEST_F_TIMEOUT(record, a_failed_command_leaves_no_trace, TEST_SECONDS)
{
	static const struct {
		const char *arguments, *message;
		int status;
	} cases[] = {
		{ "-- ./absent", "check the name", 127 },
		{ "-- /", "executable", 126 },
		{ "-p 4194303", "no such process", 125 },
		{ "--cgroup /wset-absent", "/wset-absent", 125 },
		{ "--duration soon ./actor", "--duration", 125 },
		{ "--repeat 0 ./actor", "--repeat", 125 },
		{ "--repeat 2 -p 1", "add --duration", 125 },
		{ "--lines -p 1", "cannot attach", 125 },
		{ "-p 1 ./actor", "not both", 125 },
		{ "", "needs -p PID", 125 },
	};
	const char *absent = scratch_path("absent");

	put_bytes(self->path, "older", 5);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_STATUS(cases[i].status,
			      record(self->path, cases[i].arguments));
		EXPECT_EQ(5U, bytes_of(self->path)->len);
		EXPECT_SAYS(cases[i].message,
			    record(absent, cases[i].arguments).err);
		EXPECT_NE(0, access(absent, F_OK));
	}
	EXPECT_SAYS("add -o FILE", wsetctl("record -- ./actor pid").err);
	EXPECT_STREQ("", record("/nonexistent/a", "./actor pid").out);
}

/*
 * Under make they come ignored, and glibc takes one of them over for any process
 * that starts a thread. Its sigaction() refuses them.
 */
static void reset_the_signals_of_glibc(void)
{
	const unsigned long default_action[4] = { 0 };

	for (int number = __SIGRTMIN; number < SIGRTMIN; number++)
		syscall(SYS_rt_sigaction, number, default_action, NULL,
			sizeof(uint64_t));
}

TEST_F_TIMEOUT(record, repeats_share_a_series_and_inherit_the_same_signals,
	       TEST_SECONDS)
{
	struct invocation done = invoke_end(
		record_begin(reset_the_signals_of_glibc, self->path,
			     "--repeat 3 -- grep ^Sig[BI] /proc/self/status"));
	const char *plain =
		invoke_end(invoke_begin("/bin/grep", reset_the_signals_of_glibc,
					"^Sig[BI] /proc/self/status"))
			.out;
	uint64_t series = load(self->path)->info.series;

	EXPECT_EQ(0, done.status);
	EXPECT_STREQ(text_of("%s%s%s", plain, plain, plain), done.out);
	for (unsigned int run = 2; run <= 3; run++) {
		struct wset_info info =
			load(text_of("%s.%u", self->path, run))->info;

		EXPECT_EQ(run, info.run);
		EXPECT_EQ(3U, info.runs);
		EXPECT_EQ(series, info.series);
	}
}

static int terminal;

static void use_terminal(void)
{
	setsid();
	ioctl(terminal, TIOCSCTTY, 0);
	dup2(terminal, STDERR_FILENO);
}

static bool has_shown(int screen, GString *shown, const char *text)
{
	char chunk[256];
	ssize_t got = read(screen, chunk, sizeof(chunk));

	g_string_append_len(shown, chunk, MAX(got, 0));
	return strstr(shown->str, text);
}

TEST_F_TIMEOUT(record, a_terminal_shows_progress_and_takes_ctrl_c, TEST_SECONDS)
{
	GString *shown = g_string_new(NULL);
	struct invocation recorder;
	int screen;

	ASSERT_EQ(0, openpty(&screen, &terminal, NULL, NULL, NULL));
	fcntl(screen, F_SETFL, O_NONBLOCK);
	recorder = record_begin(use_terminal, self->path,
				"--duration 1h -- ./actor wait");
	WAIT_UNTIL(has_shown(screen, shown, " s of 1 h, "));
	EXPECT_SAYS("\rRecording: ", shown->str);
	ASSERT_EQ(1, write(screen, "\003", 1));
	EXPECT_STATUS(128 + SIGINT, invoke_end(recorder));
	WAIT_UNTIL(has_shown(screen, shown, " \rwsetctl: "));
	EXPECT_TRUE(load(self->path)->whole);
}

TEST_HARNESS_MAIN
