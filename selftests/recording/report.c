// SPDX-License-Identifier: GPL-2.0
/* wsetctl report, on recordings that are made up, damaged, or old. */
#include "kselftest_harness.h"
#include "support.h"

#define TICKS 256

FIXTURE(report)
{
	const char *path;
};

/* 40 MiB of 100 are in use. In the second half, each tick has 8 times more. */
FIXTURE_SETUP(report)
{
	struct draft draft = draft_begin("draft \033[2J\xff");

	for (int tick = 1; tick <= TICKS; tick++) {
		uint64_t pages[] = {
			tick > TICKS / 2 ? 8 : 1, 128, 1024, 10240, 10240, 0, 0
		};

		wset_write_rss(draft.writer,
			       &(struct wset_rss){ draft_time(tick - 1),
						   100 * MIB });
		draft_tick(&draft, pages);
		if (tick % 64)
			continue;
		draft_census(&draft, DRAFT_PID, 25600);
		wset_write_target(draft.writer, &draft.target, NULL);
		wset_writer_flush(draft.writer);
	}
	wset_write_gap(draft.writer,
		       &(struct wset_gap){ "ranges", "no room", 9 });
	self->path = draft_end(&draft);
}

FIXTURE_TEARDOWN(report)
{
	undo_all();
}

static const char *unwrapped(const char *text)
{
	GRegex *gap = g_regex_new("\n? +", 0, 0, NULL);

	return g_regex_replace(gap, text, -1, 0, " ", 0, NULL);
}

TEST_F_TIMEOUT(report, says_what_the_figures_mean, TEST_SECONDS)
{
	struct invocation done = wsetctl("report -v %s", self->path);
	const char *text = unwrapped(done.out);

	EXPECT_EQ(0, done.status);
	EXPECT_STREQ("", done.err);
	EXPECT_SAYS("Recording of draft \\033[2J\\377\nRan for 5.12 s", text);
	EXPECT_SAYS("Lost 9 ranges: no room.", text);
	EXPECT_SAYS(
		"Cold: 60.0 MiB of the 100 MiB resident (60%) is not touched in a typical window of 1.28 s.",
		text);
	EXPECT_SAYS(
		"L1 (32.0 KiB) holds 20 ms of its work; L2 (1.00 MiB) holds 80 ms of its work; L3 (32.0 MiB) holds 320 ms of its work",
		text);
	EXPECT_SAYS("Touched pages (4 KiB):", text);
	EXPECT_SAYS(text_of("20 ms    32.0 KiB  %s%s\n", g_strnfill(28, '.'),
			    g_strnfill(28, '#')),
		    done.out);
	EXPECT_SAYS(text_of("RSS     100 MiB  %s\n", g_strnfill(56, '#')),
		    done.out);
}

TEST_F_TIMEOUT(report, json_has_the_levels_over_time, TEST_SECONDS)
{
	json_t *root = parse_json(wsetctl("report --json %s", self->path).out);

	EXPECT_EQ(1U, integer_at(root, "version"));
	EXPECT_EQ(DRAFT_PID, integer_at(root, "targets.0.pid"));
	EXPECT_EQ(128U, integer_at(root, "targets.0.levels.1.pages.median"));
	EXPECT_EQ(1U, integer_at(root,
				 "targets.0.levels.0.series.127.pages.value"));
	EXPECT_EQ(8U, integer_at(root,
				 "targets.0.levels.0.series.128.pages.value"));
	EXPECT_EQ(5120 * MSEC, integer_at(root, "recording.run_ns"));
	EXPECT_EQ(9U, integer_at(root, "recording.lost.0.count"));
	EXPECT_STREQ("draft \033[2J\ufffd",
		     json_string_value(json_at(root, "recording.command")));
	EXPECT_TRUE(json_is_false(json_at(root, "recording.truncated")));
	EXPECT_EQ(60 * MIB, integer_at(root, "cold.3.cold_bytes"));
	EXPECT_EQ(2U, integer_at(root, "caches.2.fits_level"));
	EXPECT_EQ(100 * MIB, integer_at(root, "rss.255.bytes"));
	EXPECT_SAYS("Needs: ", json_string_value(json_at(root, "summary.0")));
}

TEST_F_TIMEOUT(report, level_picks_the_samples_and_the_cold_window,
	       TEST_SECONDS)
{
	const char *text = wsetctl("report %s --level 2", self->path).out;
	json_t *root = parse_json(
		wsetctl("report %s --level 2 --json", self->path).out);

	EXPECT_SAYS("Cold:   96.0 MiB", text);
	EXPECT_SAYS("level 2 (320 ms): 16 samples", text);
	EXPECT_EQ(16U,
		  json_array_size(json_at(root, "targets.0.levels.2.series")));
	EXPECT_EQ(NULL, json_object_get(json_at(root, "targets.0.levels.0"),
					"series"));
	EXPECT_STATUS(2, wsetctl("report %s --level 8", self->path));
}

TEST_F_TIMEOUT(report, stats_add_up_to_the_file, TEST_SECONDS)
{
	json_t *root =
		parse_json(wsetctl("report --stats --json %s", self->path).out);
	uint64_t bytes = sizeof(struct wset_file_header);
	json_t *block;
	size_t i;

	json_array_foreach(json_at(root, "stats.blocks"), i, block)
		bytes += integer_at(block, "stored_bytes");
	EXPECT_EQ(bytes_of(self->path)->len, bytes);
	EXPECT_EQ(bytes, integer_at(root, "stats.file_bytes"));
	EXPECT_TRUE(json_is_null(json_at(root, "stats.stack_store")));
	EXPECT_SAYS("\nranges           4 ",
		    wsetctl("report --stats %s", self->path).out);
}

TEST_F_TIMEOUT(report, a_truncated_file_opens_and_says_so, TEST_SECONDS)
{
	GByteArray *file = bytes_of(self->path);
	struct invocation done;
	json_t *root;

	put_bytes(self->path, file->data, file->len / 2);
	done = wsetctl("report %s", self->path);
	EXPECT_EQ(0, done.status);
	EXPECT_SAYS("is truncated", done.err);
	EXPECT_SAYS("The file is truncated", done.out);
	root = parse_json(wsetctl("report --json %s", self->path).out);
	EXPECT_TRUE(json_is_true(json_at(root, "recording.truncated")));
	EXPECT_BETWEEN(64, 192, integer_at(root, "targets.0.levels.0.samples"));
}

static const char *refusal(const char *path, const void *data, size_t size)
{
	struct invocation done;

	if (data)
		put_bytes(path, data, size);
	done = wsetctl("report --json %s", path);
	if (done.status != 1 || *done.out)
		fatal("status %d, and: %s", done.status, done.out);
	return done.err;
}

TEST_F_TIMEOUT(report, a_bad_file_is_refused_with_the_cause, TEST_SECONDS)
{
	GByteArray *file = bytes_of(self->path);

	EXPECT_SAYS("No such file", refusal("/nonexistent/x", NULL, 0));
	EXPECT_SAYS("Is a directory", refusal("/", NULL, 0));
	EXPECT_SAYS("not a wset recording", refusal("/dev/zero", NULL, 0));
	EXPECT_SAYS("not a wset recording", refusal(self->path, "{}", 2));
	EXPECT_SAYS("is empty", refusal(self->path, "", 0));
	EXPECT_SAYS("is truncated", refusal(self->path, file->data, 30));
	file->data[8] = 2;
	EXPECT_SAYS("newer than this wsetctl: its format version is 2",
		    refusal(self->path, file->data, file->len));
}

TEST_F_TIMEOUT(report, the_advice_for_a_corrupt_file_works, TEST_SECONDS)
{
	GByteArray *file = bytes_of(self->path);
	const char *message;

	file->data[file->len / 2] ^= 1;
	message = refusal(self->path, file->data, file->len);
	EXPECT_SAYS("is corrupt", message);
	EXPECT_SAYS("fails its checksum", message);
	ASSERT_NE(NULL, strstr(message, "head -c "));
	put_bytes(self->path, file->data,
		  atoi(strstr(message, "head -c ") + 8));
	EXPECT_STATUS(0, wsetctl("report %s", self->path));
}

/* The second 1.28 s touches 9 pages and ends with no census; the third touches 1. */
TEST_F(report, a_stretch_has_what_was_touched_since_the_last_census)
{
	struct draft draft = draft_begin("draft");
	const char *path;

	for (int tick = 1; tick <= 192; tick++) {
		uint64_t n = tick > 64 && tick <= 128 ? 9 : 1;

		draft_tick(&draft, (uint64_t[]){ n, n, n, n, 0, 0, 0 });
		if (tick == 64)
			draft_census(&draft, DRAFT_PID, 1);
	}
	path = draft_end(&draft);
	for (int level = 0; level <= 3; level++) {
		struct invocation done = wsetctl(
			"report %s --from 2560ms --maps --level %d --json",
			path, level);

		EXPECT_EQ(8 * PAGE, integer_at(parse_json(done.out),
					       "maps.0.rows.0.cold_bytes"));
	}
}

/*
 * Made by "record --cgroup /fixture --period manual --step 1 --stacks --sizes" of
 * an actor that counts its fields, with a tick at each wait. Never make it anew.
 */
TEST_F_TIMEOUT(report, a_recording_of_format_version_1_opens_whole,
	       TEST_SECONDS)
{
	struct invocation done = wsetctl(
		"report %s --json --level 0 --processes --stats --maps --stacks --fields --all --sizes --advise",
		FIXTURE_FILE);
	json_t *root = parse_json(done.out);
	json_t *largest = json_at(root, "stacks.rows.0");

	EXPECT_STREQ("", done.err);
	EXPECT_TRUE(json_is_false(json_at(root, "recording.truncated")));
	EXPECT_EQ(0U, load(FIXTURE_FILE)->block_stats[0].blocks);
	EXPECT_STREQ("./actor fork fill wait touch wait touch wait touch wait",
		     json_string_value(json_at(root, "recording.command")));
	EXPECT_EQ(5U, integer_at(root, "targets.0.levels.0.samples"));
	EXPECT_EQ(2U, json_array_size(json_at(root, "targets.0.members")));
	EXPECT_SAYS("main;take_steps;fill;map_fresh",
		    json_string_value(json_at(largest, "name")));
	EXPECT_EQ(8 * MIB, integer_at(largest, "series.0.1"));
	EXPECT_EQ(2 * MIB, integer_at(largest, "series.3.1"));
	/* Nine steps, each compared with 14 names and then taken. */
	EXPECT_EQ(9U * (14 + 1), integer_at(root, "total_count"));
}

TEST_HARNESS_MAIN
