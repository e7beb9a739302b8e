// SPDX-License-Identifier: GPL-2.0
/* With the module: --stacks scans every page, and none of the runtime's own. */
#include "capture.h"
#include "common/check.h"
#include "common/system.h"
#include "kselftest_harness.h"
#include "lib/attribution/table.h"
#include "channel/ring.h"

/* Each is two events, so they go round the ring once. */
#define ROUNDS "33000"
#define RING_PAGES (sizeof(struct ring) / PAGE)

#define TEST_RECORDED(name) TEST_F_TIMEOUT(recorded, name, TEST_SECONDS)

FIXTURE(recorded)
{
	struct capture capture;
};

FIXTURE_SETUP(recorded)
{
	stop_damon_stat();
	self->capture.path = NULL;
}

FIXTURE_TEARDOWN(recorded)
{
	capture_release(&self->capture);
	undo_all();
}

static const struct wset_report *record(struct capture *capture,
					const char *const *words)
{
	capture_release(capture);
	capture_start(capture, words);
	capture_wait(capture);
	capture_load(capture);
	if (!capture->recording->has_levels)
		fatal("no levels: %s", capture->errors);
	return &capture->recording->report;
}

static uint64_t total_pages(const struct wset_report *report)
{
	return wset_report_total(report)->pages.value;
}

TEST_RECORDED(the_runtimes_buffers_are_left_out)
{
	const struct wset_report *report =
		record(&self->capture, WORDS("--stacks", "--max-overhead", "50",
					     "--", "./churn", "1", "1", "1"));
	uint64_t idle_pages = total_pages(report);

	EXPECT_EQ(500000U, report->target.budget_ppm);
	report = record(&self->capture,
			WORDS("--stacks", "--", "./churn", ROUNDS, "1", "1"));
	EXPECT_EQ(WSET_BUDGET_EXACT, report->target.budget_ppm);
	EXPECT_EQ(WSET_PRODUCER_NONE, report->target.producer);
	EXPECT_LE(RING_SLOTS, self->capture.count);
	EXPECT_LT(total_pages(report), idle_pages + RING_PAGES / 4);
}

static struct wset_table *mappings_of(struct wset_owners *owners,
				      const struct capture *capture)
{
	if (wset_owners_load(owners, capture->recording, false))
		fatal("the recording's owners are malformed");
	return wset_table_of_mappings(owners, WSET_LEVEL_TOTAL);
}

TEST_RECORDED(the_runtimes_code_is_left_out)
{
	const struct wset_report *report =
		record(&self->capture,
		       WORDS("--stacks", "--", "./churn", "1000", "1", "1"));
	struct wset_owners owners;
	struct wset_table *table = mappings_of(&owners, &self->capture);
	bool has_libc = false;

	for (unsigned int i = 0; i < table->rows->len; i++) {
		const struct wset_row *row = table->rows->pdata[i];

		has_libc |= !!strstr(row->object, "/libc.so");
		EXPECT_FALSE(g_regex_match_simple("/lib(wset-preload|dl)\\.so",
						  row->object, 0, 0))
		TH_LOG("%s", row->object);
	}
	EXPECT_TRUE(has_libc);
	EXPECT_EQ(total_pages(report) * PAGE, table->touched);
	EXPECT_EQ(WSET_KIND_EXACT, table->kind);
	wset_table_free(table);
	wset_owners_release(&owners);
}

TEST_HARNESS_MAIN
