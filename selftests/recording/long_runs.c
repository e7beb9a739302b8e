// SPDX-License-Identifier: GPL-2.0
/* Recordings that are thinned, or of many processes, with known answers. */
#include "kselftest_harness.h"
#include "stand_in.h"

#define TICKS 16384
#define THIN 64
#define BURST_PAGES 512

FIXTURE(runs)
{
	struct service service;
};

static void set_pages(uint64_t *bitmap, uint64_t from, uint64_t to)
{
	for (; from < to; from++)
		bitmap[from / 64] |= 1ULL << from % 64;
}

/* In every fourth tick. A fixed stride would see it always, or never. */
static void touch_in_bursts(uint64_t *bitmap, uint64_t from, uint64_t to)
{
	if (from % 4 == 0 || to - from > 1)
		set_pages(bitmap, 0, BURST_PAGES);
}

static void reside_twice_that(uint64_t *bitmap, uint64_t ticks G_GNUC_UNUSED)
{
	set_pages(bitmap, 0, 2 * BURST_PAGES);
}

static void reside_a_page_a_tick(uint64_t *bitmap, uint64_t ticks)
{
	set_pages(bitmap, 0, ticks);
}

FIXTURE_SETUP(runs)
{
	self->service = (struct service){ TICKS, 8 * MIB, touch_in_bursts,
					  reside_twice_that,
					  .thin = G_STRINGIFY(THIN) };
}

FIXTURE_TEARDOWN(runs)
{
	undo_all();
}

static json_t *document_of(const char *path, const char *options)
{
	return parse_json(wsetctl("report %s --json %s", path, options).out);
}

/* SplitMix64 from seed 0 begins with 0xe220a8397b1dcdaf: tick 0x1af of 512. */
TEST(the_draw_is_that_of_the_format)
{
	const struct wset_thinning thinning = { .shift = 9 };

	for (uint64_t i = 0; i < 512; i++) {
		enum wset_lot lot = i >= 0x1ac && i < 0x1af ? WSET_LOT_LEAD_IN :
							      WSET_LOT_OMITTED;

		ASSERT_EQ(i == 0x1af ? WSET_LOT_DRAWN : lot,
			  wset_thinning_lot(&thinning, 2, 0, i));
	}
	EXPECT_EQ(WSET_LOT_DRAWN, wset_thinning_lot(&thinning, 2, 3, 6));
	EXPECT_EQ(WSET_LOT_OMITTED, wset_thinning_lot(&thinning, 2, 3, 5));
	EXPECT_EQ(WSET_LOT_DRAWN, wset_thinning_lot(&thinning, 2, 5, 9));
	EXPECT_EQ(WSET_LOT_DRAWN, wset_thinning_lot(&thinning, 1, 6, 0));
}

TEST_F_TIMEOUT(runs, a_target_that_outlives_it_has_not_exited, TEST_SECONDS)
{
	const struct wset_recording *recording;
	unsigned int running = 0;

	self->service.ticks = 4;
	self->service.spawns = 1;
	self->service.outlives = true;
	recording = load(record_service(&self->service));
	EXPECT_EQ(WSET_STATE_RUNNING, recording->report.target.state);
	EXPECT_EQ(1U, recording->report.target.running);
	ASSERT_EQ(5U, recording->member_count);
	for (size_t i = 0; i < recording->member_count; i++)
		if (recording->members[i].target.state == WSET_STATE_RUNNING)
			running += recording->members[i].target.pid;
	EXPECT_EQ(DRAFT_PID, running);
}

TEST_F_TIMEOUT(runs, a_periodic_load_keeps_its_mean, TEST_SECONDS)
{
	const char *path = record_service(&self->service);
	json_t *maps = json_at(document_of(path, "--maps"), "maps");
	uint64_t pages = integer_at(maps, "0.touched_bytes") / PAGE;

	EXPECT_EQ(TICKS / THIN, integer_at(maps, "0.windows"));
	EXPECT_EQ(TICKS - TICKS / THIN, integer_at(maps, "0.thinned_windows"));
	/* 128, within three standard errors of 256 draws. */
	EXPECT_LE(128 - 42, pages);
	EXPECT_GE(128 + 42, pages);
	for (int k = 1; k < WSET_LEVELS; k++) {
		json_t *table = json_array_get(maps, k);

		EXPECT_EQ(1U, json_array_size(json_at(table, "rows")));
		EXPECT_EQ(2 * MIB, integer_at(table, "rows.0.touched_bytes"));
		EXPECT_EQ(2 * MIB, integer_at(table, "rows.0.cold_bytes"));
	}
}

TEST_F_TIMEOUT(runs, only_drawn_windows_count_even_if_others_are_empty,
	       TEST_SECONDS)
{
	struct wset_recording *recording = load(record_service(&self->service));
	size_t complete = 0;

	ASSERT_EQ(TICKS, recording->report.series[0].count);
	for (size_t i = 0; i < TICKS; i++) {
		const struct wset_window *window = &recording->windows[0][i];

		complete += window->complete;
		ASSERT_EQ(i % 4 || window->lot == WSET_LOT_OMITTED ?
				  0 :
				  BURST_PAGES,
			  window->pages);
	}
	EXPECT_EQ(TICKS / THIN, complete);
	wset_recording_free(recording);
}

/* A tick's second page is given back at once. */
static void keep_one_of_two(uint64_t *bitmap, uint64_t from, uint64_t to)
{
	set_pages(bitmap, from, to);
	set_pages(bitmap, 1024 + from, 1024 + to);
}

static uint64_t a_page_a_tick_and_a_buffer(uint64_t ticks)
{
	return ticks * PAGE + MIB;
}

/* What is kept needs the lead-ins; what is not, RSS less the member's buffer. */
TEST_F_TIMEOUT(runs, what_came_since_a_census_and_stayed_is_resident,
	       TEST_SECONDS)
{
	const char *path;

	self->service.ticks = 1024;
	self->service.touch = keep_one_of_two;
	self->service.reside = reside_a_page_a_tick;
	self->service.rss_bytes = a_page_a_tick_and_a_buffer;
	path = record_service(&self->service);
	for (int k = 0; k <= WSET_CENSUS_LEVEL; k++) {
		json_t *table = json_at(
			document_of(path, text_of("--maps --level %d", k)),
			"maps.0");
		uint64_t windows = 1024 / THIN, ticks = 0;

		for (uint64_t i = 0; i < windows; i++)
			ticks += (integer_at(table, text_of("end_ns.%lu", i)) -
				  DRAFT_START_NS) /
				 STAND_IN_PERIOD_NS;
		EXPECT_EQ(ticks * PAGE / windows,
			  integer_at(table, "rows.0.resident_bytes"));
	}
}

TEST_F_TIMEOUT(runs, every_output_says_thinned_and_none_lost, TEST_SECONDS)
{
	const char *path, *text;

	self->service.ticks = 1024;
	path = record_service(&self->service);
	text = wsetctl("report %s --maps --level 0", path).out;
	EXPECT_SAYS("Thinned: the levels are of every window.", text);
	EXPECT_SAYS("Left out at random, by --thin: 1008 windows of level 0.",
		    text);
	EXPECT_EQ(NULL, strcasestr(text, "lost"));
	EXPECT_EQ(THIN, integer_at(document_of(path, ""), "recording.thin"));
	EXPECT_SAYS("Thinned:",
		    wsetctl("report %s --html /dev/stdout", path).out);
	EXPECT_SAYS("--thin", wsetctl("diff %s %s", path, path).out);
}

TEST_F_TIMEOUT(runs, a_cut_file_has_no_total_from_drawn_windows, TEST_SECONDS)
{
	struct invocation done;

	self->service.ticks = 1024 + 63;
	self->service.killed = true;
	done = wsetctl("report %s --maps --level total",
		       record_service(&self->service));
	EXPECT_EQ(1, done.status);
	EXPECT_SAYS("--thin, which left out the pages that level 7 needs",
		    done.err);
}

TEST_F_TIMEOUT(runs, thin_takes_a_power_of_two, TEST_SECONDS)
{
	struct invocation done =
		wsetctl("record -o /dev/null --thin 500 -- true");

	EXPECT_EQ(125, done.status);
	EXPECT_SAYS("a power of two, such as 512", done.err);
	EXPECT_STATUS(125, wsetctl("record -o /dev/null --thin 32 -- true"));
	EXPECT_STATUS(0, wsetctl("record -o /dev/null --thin 64 -- true"));
}

TEST_F_TIMEOUT(runs, ended_processes_are_loaded_only_on_request, TEST_SECONDS)
{
	struct wset_recording *all, *plain;
	struct wset_failure failure;
	const char *path;

	self->service.ticks = 200;
	self->service.spawns = 5;
	self->service.thin = NULL;
	path = record_service(&self->service);
	all = load(path);
	plain = wset_recording_open_parts(path, 0, &failure);
	EXPECT_EQ(0U, all->gap_count);
	EXPECT_EQ(1 + 1000U, all->member_count);
	EXPECT_EQ(1 + 1000U, wset_spaces_count(all->spaces));
	EXPECT_EQ(0U, plain->member_count);
	EXPECT_EQ(0U, wset_spaces_count(plain->spaces));
	/* The service's five, and those of the last tick's processes. */
	EXPECT_EQ(5 + 5U, plain->census_count);
	for (size_t i = 0; i < 200; i++)
		ASSERT_TRUE(plain->windows[0][i].complete);
	EXPECT_EQ(2 * MIB,
		  integer_at(document_of(path, ""), "cold.3.cold_bytes"));
	EXPECT_TRUE(json_equal(json_at(document_of(path, ""), "cold"),
			       json_at(document_of(path, "--maps"), "cold")));
	wset_recording_free(all);
	wset_recording_free(plain);
}

TEST_F_TIMEOUT(runs, a_pipe_reads_as_its_file, TEST_SECONDS)
{
	const char *path, *script = scratch_path("script"), *line;

	self->service.ticks = 1024;
	path = record_service(&self->service);
	line = text_of("cat %s | %s report /dev/stdin --maps", path,
		       wsetctl_path());
	put_bytes(script, line, strlen(line));
	EXPECT_STREQ(wsetctl("report %s --maps", path).out,
		     invoke_end(invoke_begin("/bin/sh", NULL, script)).out);
}

TEST_HARNESS_MAIN
