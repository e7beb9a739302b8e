// SPDX-License-Identifier: GPL-2.0
/* The same figures by debugfs and by netlink, from any namespace. */
#include <jansson.h>
#include <limits.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>

#include "measure.h"

#define DEBUGFS "/sys/kernel/debug"

/* The rows of @pid in a table of debugfs, as objects keyed by the header. */
static json_t *read_rows(const char *path, pid_t pid)
{
	char header[512], line[512];
	FILE *table = fopen(path, "re");
	json_t *rows = json_array();

	if (!table || !fgets(header, sizeof(header), table))
		fatal("cannot read %s: %m", path);
	while (fgets(line, sizeof(line), table)) {
		char *names = strdup(header), *name_rest, *field_rest;
		char *name = strtok_r(names, "\n ", &name_rest);
		char *field = strtok_r(line, "\n ", &field_rest);
		json_t *row = json_object();

		if (field && strtol(field, NULL, 10) == pid)
			json_array_append(rows, row);
		while (name && field) {
			json_object_set_new(row, name, json_string(field));
			name = strtok_r(NULL, "\n ", &name_rest);
			field = strtok_r(NULL, "\n ", &field_rest);
		}
		if (name || field)
			fatal("a row of %s does not fit the header", path);
		json_decref(row);
		free(names);
	}
	fclose(table);
	return rows;
}

static const char *text(const json_t *row, const char *column)
{
	const char *field = json_string_value(json_object_get(row, column));

	if (!field)
		fatal("no such row, or no column %s", column);
	return field;
}

static uint64_t number(const json_t *row, const char *column)
{
	return strtoull(text(row, column), NULL, 10);
}

static void check_row(struct __test_metadata *_metadata, const json_t *row,
		      struct wset_sample sample)
{
	static const char *const kinds[] = { "exact", "estimate", "bound" };

	EXPECT_STREQ(kinds[sample.pages.kind], text(row, "KIND"));
	EXPECT_EQ(sample.pages.value, number(row, "PAGES"));
	EXPECT_EQ(sample.pages.low, number(row, "LOW"));
	EXPECT_EQ(sample.pages.high, number(row, "HIGH"));
	EXPECT_EQ(sample.pages.value * 4, number(row, "KIB"));
	EXPECT_EQ(sample.huge_pages * 4, number(row, "HUGE_KIB"));
	EXPECT_STREQ(kinds[sample.lines.kind], text(row, "LINE_KIND"));
	EXPECT_EQ(sample.lines.value, number(row, "LINES"));
	EXPECT_EQ(sample.lines.low, number(row, "LINE_LOW"));
	EXPECT_EQ(sample.lines.high, number(row, "LINE_HIGH"));
	EXPECT_EQ(sample.pages.value - sample.hinted_pages,
		  number(row, "UNHINTED"));
	EXPECT_EQ(!!(sample.flags & WSET_SAMPLE_PARTIAL),
		  !!strchr(text(row, "FLAGS"), 'p'));
}

/* Small, huge and hinted pages, with estimates at level 0, up to level 3. */
static uint64_t make_history(struct puppet *puppet)
{
	unsigned long huge = fill_huge(puppet, HUGE_PAGE);
	unsigned long small = fill(puppet, 2 * MIB);
	uint64_t id;

	shadow_start(puppet, 0);
	id = track_manual(puppet->pid, .has_shift = true, .shift = 2);
	for (size_t i = 1; i <= 64; i++) {
		puppet_write(puppet, small, i * 8 * PAGE, PAGE);
		shadow_write(puppet, small, i * 4 * PAGE, PAGE / 4);
		puppet_write(puppet, huge, i % 8 == 1, 1);
		tick(id);
	}
	return id;
}

TEST_PUPPET(debugfs_levels_agree_with_netlink)
{
	uint64_t id = make_history(puppet);
	json_t *rows = read_rows(DEBUGFS "/wset/levels", puppet->pid);

	ASSERT_EQ(WSET_LEVELS, json_array_size(rows));
	for (unsigned int i = 0; i < WSET_LEVELS; i++) {
		const json_t *row = json_array_get(rows, i);
		struct wset_level level = level_of(id, i);

		EXPECT_EQ(i, number(row, "LEVEL"));
		EXPECT_STREQ("running", text(row, "STATE"));
		EXPECT_EQ(level.taken, number(row, "SAMPLES"));
		if (level.has_last)
			check_row(_metadata, row, level.last);
		else
			EXPECT_STREQ("-", text(row, "PAGES"));
	}
	EXPECT_BETWEEN(1024, 1024 + OWN_PAGES,
		       number(json_array_get(rows, 7), "PAGES"));
	EXPECT_STREQ("4.0", text(json_array_get(rows, 7), "PER_PAGE"));
}

TEST_PUPPET(debugfs_series_agree_with_netlink)
{
	uint64_t id = make_history(puppet);
	size_t next = 0;
	json_t *rows;

	exit_and_await(puppet, id);
	rows = read_rows(DEBUGFS "/wset/series", puppet->pid);
	/* What the ticks closed, and one more at each level for the exit. */
	EXPECT_EQ(64 + 16 + 4 + 1 + 1 + WSET_LEVELS, json_array_size(rows));
	for (unsigned int level = 0; level < WSET_LEVELS; level++) {
		size_t count;
		struct wset_sample *samples = samples_of(id, level, &count);

		for (size_t i = 0; i < count; i++) {
			const json_t *row = json_array_get(rows, next++);

			EXPECT_STREQ("exited", text(row, "STATE"));
			EXPECT_EQ(level, number(row, "LEVEL"));
			EXPECT_EQ(samples[i].index, number(row, "INDEX"));
			EXPECT_EQ(samples[i].start_ns, number(row, "START_NS"));
			EXPECT_EQ(samples[i].end_ns, number(row, "END_NS"));
			check_row(_metadata, row, samples[i]);
		}
		free(samples);
	}
	EXPECT_EQ(next, json_array_size(rows));
}

TEST_PUPPET(debugfs_names_the_window_of_each_level)
{
	static const char *const windows[] = {
		"20", "80", "320", "1280", "5120", "20480", "81920", "total"
	};
	json_t *rows;

	track_with(puppet->pid, NULL);
	rows = read_rows(DEBUGFS "/wset/levels", puppet->pid);
	for (unsigned int i = 0; i < WSET_LEVELS; i++)
		EXPECT_STREQ(windows[i],
			     text(json_array_get(rows, i), "WINDOW_MS"));
}

TEST_PUPPET(debugfs_keeps_a_fraction_of_a_millisecond)
{
	json_t *rows;

	track_timed(puppet->pid, 12 * MSEC + MSEC / 20);
	rows = read_rows(DEBUGFS "/wset/levels", puppet->pid);
	EXPECT_STREQ("12.050", text(json_array_get(rows, 0), "WINDOW_MS"));
	EXPECT_STREQ("48.200", text(json_array_get(rows, 1), "WINDOW_MS"));
}

static json_t *levels_as_json(pid_t pid)
{
	char command[64];
	json_error_t error;
	json_t *report;
	FILE *output;

	snprintf(command, sizeof(command),
		 "\"${WSETCTL:-../../user/wsetctl}\" levels --json %d", pid);
	output = popen(command, "r");
	if (!output)
		fatal("cannot run wsetctl: %m");
	report = json_loadf(output, 0, &error);
	if (pclose(output) || !report)
		fatal("wsetctl failed, or its JSON is bad: %s", error.text);
	return report;
}

TEST_PUPPET(an_awkward_name_breaks_no_row_and_no_json)
{
	static const char name[] = "a \"b\nc\xff";
	json_t *rows, *levels = NULL;
	struct wset_target target;
	const char *comm = "";

	puppet_syscall(puppet, SYS_prctl, PR_SET_NAME, (unsigned long)name);
	target = target_of(track_manual(puppet->pid));
	EXPECT_STREQ(name, target.comm);

	rows = read_rows(DEBUGFS "/wset/levels", puppet->pid);
	EXPECT_EQ(WSET_LEVELS, json_array_size(rows));
	for (unsigned int i = 0; i < WSET_LEVELS; i++)
		EXPECT_STREQ("a\\040\"b\\012c\\377",
			     text(json_array_get(rows, i), "COMM"));

	ASSERT_EQ(0,
		  json_unpack(levels_as_json(puppet->pid), "{s:[{s:s,s:o}!]}",
			      "targets", "comm", &comm, "levels", &levels));
	EXPECT_EQ(WSET_LEVELS, json_array_size(levels));
	/* JSON has no way to hold the last byte itself. */
	EXPECT_EQ(0, strncmp(name, comm, strlen(name) - 1));
}

TEST_PUPPET(netlink_works_without_debugfs)
{
	uint64_t id;

	ASSERT_EQ(0, unshare(CLONE_NEWNS));
	ASSERT_EQ(0, mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	while (!umount2(DEBUGFS, MNT_DETACH))
		;
	ASSERT_EQ(-1, access(DEBUGFS "/wset", F_OK));

	id = track_manual(puppet->pid);
	fill(puppet, MIB);
	EXPECT_PAGES(256, tick(id));
	EXPECT_PAGES(256, total_of(id));
}

/* Runs as PID 1 of a namespace in which @outsider has no PID. */
static void check_as_init(struct __test_metadata *_metadata,
			  struct wset_target outsider)
{
	struct wset_target *targets, target;
	size_t count;
	uint64_t id;

	EXPECT_EQ(1, getpid());
	EXPECT_EQ(-ESRCH,
		  wset_client_track(client(), outsider.pid, NULL, NULL));
	EXPECT_EQ(-ENOENT, wset_client_target(client(), WSET_BY_ID(outsider.id),
					      &target));
	EXPECT_EQ(-ENOENT,
		  wset_client_untrack(client(), WSET_BY_PID(outsider.pid)));

	id = track_manual(1);
	if (wset_client_targets(client(), &targets, &count) || count != 1)
		fatal("the namespace does not list its one target");
	EXPECT_EQ(id, targets[0].id);
	EXPECT_EQ(1, targets[0].pid);
}

TEST_PUPPET(pids_are_those_of_the_callers_namespace)
{
	struct wset_target outsider = target_of(track_manual(puppet->pid));
	struct wset_target insider;
	int status;
	pid_t init;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	init = fork();
	ASSERT_LE(0, init);
	if (!init) {
		check_as_init(_metadata, outsider);
		_exit(0);
	}
	ASSERT_EQ(init, waitpid(init, &status, 0));
	ASSERT_EQ(0, status);

	ASSERT_EQ(0, wset_client_target(client(), WSET_BY_PID(init), &insider));
	EXPECT_EQ(init, insider.pid);
	EXPECT_LT(outsider.id, insider.id);
}

TEST_HARNESS_MAIN
