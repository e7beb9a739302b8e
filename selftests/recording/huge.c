// SPDX-License-Identifier: GPL-2.0
/* report --huge, on a made-up heap of 256 huge pages. */
#include "kselftest_harness.h"
#include "support.h"

#define HUGE_PAGES 256
#define WATCHED 16
#define TICKS 12
#define TICKS_WATCHED 3
#define SEEDS 40

FIXTURE(huge){};

FIXTURE_SETUP(huge)
{
}

FIXTURE_TEARDOWN(huge)
{
	undo_all();
}

/* The first @dense huge pages are used whole, and @sparse small pages of the rest. */
struct heap {
	unsigned int dense, sparse;
	unsigned int seed; /* 0: none is split */
};

static void write_tick(struct draft *draft, struct heap heap,
		       const unsigned int *watched)
{
	struct wset_range range = { .flags = WSET_RANGE_HUGE,
				    .index = draft->ticks++,
				    .pid = DRAFT_PID,
				    .address = DRAFT_BASE };
	uint64_t pages = HUGE_PAGES * WSET_RANGE_PAGES;
	struct wset_sample sample = {
		range.index, draft_time(range.index), draft_time(draft->ticks),
		.pages = { WSET_KIND_BOUND, pages, HUGE_PAGES, pages },
		.huge_pages = pages
	};

	range.time_ns = sample.end_ns;
	draft_pages(draft, range, pages);
	range.flags = WSET_RANGE_SPLIT;
	for (unsigned int i = 0; heap.seed && i < WATCHED; i++) {
		range.address = DRAFT_BASE + watched[i] * HUGE_PAGE;
		draft_pages(draft, range,
			    watched[i] < heap.dense ? WSET_RANGE_PAGES :
						      heap.sparse);
	}
	wset_write_sample(draft->writer, 0, &sample);
}

static const char *record_heap(struct heap heap)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(heap.seed);
	struct draft draft = draft_begin("draft");
	unsigned int order[HUGE_PAGES] = { 0 };

	for (unsigned int i = 0; i < HUGE_PAGES; i++) {
		unsigned int other = g_rand_int(random) % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	wset_write_process(draft.writer,
			   &(struct wset_process){ DRAFT_START_NS, DRAFT_PID,
						   .comm = "draft" });
	wset_write_mapping(draft.writer,
			   &(struct wset_mapping){
				   DRAFT_START_NS, DRAFT_PID, DRAFT_BASE,
				   DRAFT_BASE + HUGE_PAGES * HUGE_PAGE,
				   .path = "[heap]" });
	for (unsigned int tick = 0; tick < TICKS; tick++)
		write_tick(&draft, heap,
			   order + tick / TICKS_WATCHED * WATCHED);
	return draft_end(&draft);
}

static json_t *row_of(struct heap heap)
{
	return json_at(
		parse_json(wsetctl("report --huge --json %s", record_heap(heap))
				   .out),
		"huge.rows.0");
}

TEST_F_TIMEOUT(huge, one_page_in_32_is_found, TEST_SECONDS)
{
	struct heap heap = { .sparse = 16, .seed = 1 };
	json_t *row = row_of(heap);

	EXPECT_EQ(512 * MIB, integer_at(row, "huge_bytes"));
	EXPECT_EQ(16 * MIB, integer_at(row, "used_bytes.value"));
	EXPECT_EQ(496 * MIB, integer_at(row, "cost_bytes.value"));
	EXPECT_EQ(64U, integer_at(row, "split_pages"));
	EXPECT_GT(48 * MIB, integer_at(row, "used_bytes.high"));
	EXPECT_SAYS("512 MiB  ~16.0 MiB   ~496 MiB",
		    wsetctl("report --huge %s", record_heap(heap)).out);
}

/* With 8 dense ones, the sample often has none. */
TEST_F_TIMEOUT(huge, the_interval_holds_the_truth, TEST_SECONDS)
{
	for (unsigned int dense = 8; dense <= 128; dense *= 4) {
		uint64_t truth = dense * HUGE_PAGE +
				 (HUGE_PAGES - dense) * PAGE;
		unsigned int held = 0;

		for (unsigned int seed = 1; seed <= SEEDS; seed++) {
			json_t *row = row_of((struct heap){ dense, 1, seed });
			uint64_t low = integer_at(row, "used_bytes.low");
			uint64_t high = integer_at(row, "used_bytes.high");

			held += low <= truth && truth <= high;
			EXPECT_GT(140 * MIB, high - low);
			undo_all();
		}
		EXPECT_LE(SEEDS * 9 / 10, (int)held);
	}
}

TEST_F_TIMEOUT(huge, without_splits_it_is_a_bound, TEST_SECONDS)
{
	struct heap heap = { .sparse = 16 };
	const char *text = wsetctl("report --huge %s", record_heap(heap)).out;
	json_t *row = row_of(heap);

	EXPECT_SAYS("512 MiB  <=512 MiB  <=511 MiB", text);
	EXPECT_SAYS("--split-huge", text);
	EXPECT_SAYS("--no-huge-pages", text);
	EXPECT_STREQ("bound",
		     json_string_value(json_at(row, "used_bytes.kind")));
	EXPECT_EQ(MIB, integer_at(row, "used_bytes.low"));
	EXPECT_TRUE(json_is_null(json_at(row, "density")));
}

TEST_HARNESS_MAIN
