// SPDX-License-Identifier: GPL-2.0
/* wset_tick() under the real wsetctl and the module. */
#include <glib.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel/channel.h"
#include "cli/invoke.h"
#include "kselftest_harness.h"
#include "lib/recording/recording.h"

#define PAGES 100UL
#define WINDOWS 8

FIXTURE(ticks)
{
	const char *path;
};

FIXTURE_SETUP(ticks)
{
	stop_damon_stat();
	self->path = text_of("%s/wset-ticks-%d", g_get_tmp_dir(), getpid());
}

FIXTURE_TEARDOWN(ticks)
{
	unlink(self->path);
	undo_all();
}

static const struct wset_series *level_0_of(const char *path)
{
	struct wset_failure failure;
	struct wset_recording *recording = wset_recording_open(path, &failure);

	if (!recording)
		fatal("cannot read %s", path);
	return &recording->report.series[0];
}

/*
 * A call that returned early would let the next window's pages into its own.
 * The first two windows also hold the start of the program, and of its parent.
 */
static void expect_own_windows(struct __test_metadata *_metadata,
			       const char *path)
{
	const struct wset_series *series = level_0_of(path);

	ASSERT_EQ(WINDOWS, series->stats.regular);
	for (size_t i = 2; i < WINDOWS; i++)
		EXPECT_EQ(i + 1, series->samples[i].pages.value / PAGES);
}

TEST_F(ticks, an_unprivileged_program_ends_its_windows)
{
	EXPECT_STATUS(0, wsetctl("record --period manual -o %s -- %s %lu",
				 self->path, beside_test("ticker"), PAGES));
	expect_own_windows(_metadata, self->path);
}

TEST_F(ticks, so_does_its_child_if_that_is_measured)
{
	const char *command = text_of("--period manual -o %s -- %s %lu forked",
				      self->path, beside_test("ticker"), PAGES);

	EXPECT_STATUS(0, wsetctl("record %s", command));
	expect_own_windows(_metadata, self->path);
	EXPECT_STATUS(0, wsetctl("record --no-children %s", command));
	EXPECT_EQ(0, level_0_of(self->path)->stats.regular);
}

static bool is_listened_for(pid_t pid)
{
	struct sockaddr_un address;
	socklen_t size = channel_address(&address, pid);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	bool listened = !connect(fd, (struct sockaddr *)&address, size);

	close(fd);
	return listened;
}

/* The test's own call on the socket is a stranger's, and must end no window. */
TEST_F(ticks, so_does_one_that_was_running)
{
	char **argv = g_strsplit(text_of("%s\n%lu\nwaiting",
					 beside_test("ticker"), PAGES),
				 "\n", 0);
	struct invocation recorder;
	pid_t pid;
	int input;

	ASSERT_TRUE(g_spawn_async_with_pipes(
		NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid,
		&input, NULL, NULL, NULL));
	recorder = invoke_begin(wsetctl_path(), NULL,
				text_of("record --period manual -o %s -p %d",
					self->path, pid));
	WAIT_UNTIL(is_listened_for(pid));
	ASSERT_EQ(1, write(input, "", 1));
	ASSERT_EQ(pid, waitpid(pid, NULL, 0));
	EXPECT_STATUS(0, invoke_end(recorder));
	expect_own_windows(_metadata, self->path);
}

TEST_F(ticks, run_answers_too)
{
	json_t *report =
		parse_json(wsetctl("run --period manual --json -- %s %lu",
				   beside_test("ticker"), PAGES)
				   .err);

	EXPECT_EQ(WINDOWS, integer_at(report, "targets.0.ticks"));
}

TEST_HARNESS_MAIN
