// SPDX-License-Identifier: GPL-2.0
/* Values as people type them. */
#include <stdint.h>

#include "cli/options/parse.h"
#include "lib/util.h"
#include "common/harness.h"

struct example {
	const char *text;
	enum parse_result result;
	uint64_t value;
};

#define EXPECT_PARSED(example, outcome, parsed)                                \
	do {                                                                   \
		EXPECT_EQ((example).result, outcome);                          \
		EXPECT_EQ((example).value, parsed)                             \
		TH_LOG("'%s' gave %d and %lu", (example).text, (int)(outcome), \
		       (uint64_t)(parsed));                                    \
	} while (0)

TEST(periods)
{
	static const struct example examples[] = {
		{ "20ms", PARSE_OK, 20000000 },
		{ "0.02s", PARSE_OK, 20000000 },
		{ ".02 S", PARSE_OK, 20000000 },
		{ " 20 MS\r\n", PARSE_OK, 20000000 },
		{ "20000us", PARSE_OK, 20000000 },
		{ "20000\u00b5s", PARSE_OK, 20000000 },
		{ "2e7ns", PARSE_OK, 20000000 },
		{ "1ms", PARSE_OK, 1000000 },
		{ "1.5 minutes", PARSE_OK, 90000000000 },
		{ "60m", PARSE_OK, 3600000000000 },
		{ "1h", PARSE_OK, 3600000000000 },
		{ "Manual\r", PARSE_OK, 0 },
		{ "999999ns", PARSE_OUT_OF_RANGE, 0 },
		{ "3600000000001ns", PARSE_OUT_OF_RANGE, 0 },
		{ "0ms", PARSE_OUT_OF_RANGE, 0 },
		{ "0", PARSE_OUT_OF_RANGE, 0 },
		{ "-20ms", PARSE_OUT_OF_RANGE, 0 },
		{ "1e999s", PARSE_OUT_OF_RANGE, 0 },
		{ "18446744073729551616ns", PARSE_OUT_OF_RANGE, 0 },
		{ "20", PARSE_NO_UNIT, 0 },
		{ "", PARSE_MALFORMED, 0 },
		{ "ms", PARSE_MALFORMED, 0 },
		{ "50Hz", PARSE_MALFORMED, 0 },
		{ "0,02s", PARSE_MALFORMED, 0 },
		{ "1m30s", PARSE_MALFORMED, 0 },
		{ "nans", PARSE_MALFORMED, 0 },
		{ "0x10ms", PARSE_MALFORMED, 0 },
		{ "manually", PARSE_MALFORMED, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		uint64_t ns = 0;
		enum parse_result result = parse_period(examples[i].text, &ns);

		EXPECT_PARSED(examples[i], result, ns);
	}
}

TEST(any_period_reads_back_to_the_nanosecond)
{
	srand48(1);
	for (int i = 0; i < 20000; i++) {
		uint64_t ns = 1000000 + (uint64_t)(drand48() * 3599e9), parsed;
		char text[64];

		snprintf(text, sizeof(text), "%lu.%09lus", ns / 1000000000,
			 ns % 1000000000);
		ASSERT_EQ(PARSE_OK, parse_period(text, &parsed));
		ASSERT_EQ(ns, parsed);
	}
}

TEST(integers_from_1_to_100)
{
	static const struct example examples[] = {
		{ "1", PARSE_OK, 1 },
		{ " +100\r\n", PARSE_OK, 100 },
		{ "010", PARSE_OK, 10 },
		{ "0X1f", PARSE_OK, 31 },
		{ "0", PARSE_OUT_OF_RANGE, 0 },
		{ "101", PARSE_OUT_OF_RANGE, 0 },
		{ "-1", PARSE_OUT_OF_RANGE, 0 },
		{ "18446744073709551617", PARSE_OUT_OF_RANGE, 0 },
		{ "", PARSE_MALFORMED, 0 },
		{ "0x", PARSE_MALFORMED, 0 },
		{ "+-1", PARSE_MALFORMED, 0 },
		{ "2.5", PARSE_MALFORMED, 0 },
		{ "1 2", PARSE_MALFORMED, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		uint64_t value = 0;
		enum parse_result result =
			parse_integer(examples[i].text, 1, 100, &value);

		EXPECT_PARSED(examples[i], result, value);
	}
}

TEST(budgets)
{
	static const struct example examples[] = {
		{ "2", PARSE_OK, 20000 },
		{ "0.5 %\r", PARSE_OK, 5000 },
		{ "0.0001%", PARSE_OK, 1 },
		{ "100", PARSE_OK, 1000000 },
		{ "0", PARSE_OUT_OF_RANGE, 0 },
		{ "0.00001", PARSE_OUT_OF_RANGE, 0 },
		{ "100.01", PARSE_OUT_OF_RANGE, 0 },
		{ "inf", PARSE_MALFORMED, 0 },
		{ "2%%", PARSE_MALFORMED, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		uint32_t ppm = 0;
		enum parse_result result = parse_budget(examples[i].text, &ppm);

		EXPECT_PARSED(examples[i], result, ppm);
	}
}

TEST_HARNESS_MAIN
