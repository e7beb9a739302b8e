// SPDX-License-Identifier: GPL-2.0
/* Sizes, times, escapes and sparklines. */
#include <locale.h>

#include "cli/render/format.h"
#include "user_capture.h"
#include "common/harness.h"

#define EXPECT_LABEL(expected, call)               \
	do {                                       \
		const struct label made = (call);  \
                                                   \
		EXPECT_STREQ(expected, made.text); \
	} while (0)

TEST(sizes)
{
	EXPECT_LABEL("0 B", format_bytes(0));
	EXPECT_LABEL("1023 B", format_bytes(1023));
	EXPECT_LABEL("1.00 KiB", format_bytes(1024));
	EXPECT_LABEL("10.0 KiB", format_bytes(10239));
	EXPECT_LABEL("1023 KiB", format_bytes(1023 << 10));
	EXPECT_LABEL("1.00 MiB", format_bytes((1 << 20) - 1));
	EXPECT_LABEL("16.0 EiB", format_bytes(UINT64_MAX));
	EXPECT_LABEL("32.0 MiB", format_units(8192, WSET_UNIT_PAGES));
	EXPECT_LABEL("32.0 MiB", format_units(524288, WSET_UNIT_LINES));
}

TEST(any_size_is_short_and_within_half_a_percent)
{
	srand48(1);
	for (int i = 0; i < 20000; i++) {
		uint64_t bytes = (uint64_t)lrand48() << 32 >> lrand48() % 63;
		struct label label = format_bytes(bytes);
		char *unit;
		double size = strtod(label.text, &unit);

		for (const char *at = "BKMGTPE"; *at != unit[1]; at++)
			size *= 1024;
		ASSERT_GE(8U, strlen(label.text));
		ASSERT_TRUE(size >= bytes * 0.995 && size <= bytes * 1.00501);
	}
}

TEST(windows)
{
	struct wset_target target = { .period_ns = 20000000, .step = 2 };

	EXPECT_LABEL("20 ms", format_window(&target, 0));
	EXPECT_LABEL("1.28 s", format_window(&target, 3));
	EXPECT_LABEL("81.92 s", format_window(&target, 6));
	EXPECT_LABEL("total", format_window(&target, 7));
	target = (struct wset_target){ .period_ns = 3600000000000, .step = 4 };
	EXPECT_LABEL("1 h", format_window(&target, 0));
	/* 2^24 hours, which overflow 64 bits of nanoseconds. */
	EXPECT_LABEL("1914 y", format_window(&target, 6));
	target.period_ns = WSET_PERIOD_MANUAL;
	EXPECT_LABEL("1 tick", format_window(&target, 0));
	EXPECT_LABEL("256 ticks", format_window(&target, 2));
}

TEST(escapes_follow_the_locale)
{
	/* A letter, a C1 control, a reversal of direction, and a stray byte. */
	const char *name = "\u00e9 \\\n\xc2\x9b\xe2\x80\xae\xff";

	EXPECT_STREQ("\\303\\251 \\134\\012\\302\\233\\342\\200\\256\\377",
		     CAPTURE(print_escaped(out, name)));
	ASSERT_NE(NULL, setlocale(LC_CTYPE, "C.UTF-8"));
	EXPECT_STREQ("\u00e9 \\134\\012\\302\\233\\342\\200\\256\\377",
		     CAPTURE(print_escaped(out, name)));
}

TEST(any_bytes_escape_to_text_and_back)
{
	srand48(1);
	ASSERT_NE(NULL, setlocale(LC_CTYPE, "C.UTF-8"));
	for (int i = 0; i < 5000; i++) {
		char name[WSET_COMM_SIZE] = "", back[sizeof(name)] = "";
		const char *text;

		for (size_t at = 0; at < sizeof(name) - 1; at++)
			name[at] = (char)lrand48();
		text = CAPTURE(print_escaped(out, name));
		ASSERT_NE((size_t)-1, mbstowcs(NULL, text, 0));
		for (char *end = back; *text; end++) {
			ASSERT_TRUE((unsigned char)*text >= ' ' &&
				    *text != 127);
			*end = *text++;
			if (*end != '\\')
				continue;
			*end = (char)((text[0] & 7) << 6 | (text[1] & 7) << 3 |
				      (text[2] & 7));
			text += 3;
		}
		ASSERT_STREQ(name, back);
	}
}

TEST(wrapping_keeps_a_number_with_its_unit)
{
	char text[128], expected[128];

	snprintf(text, sizeof(text), "%075dx 12 MiB more", 0);
	snprintf(expected, sizeof(expected), "%075dx\n  12 MiB more\n", 0);
	EXPECT_STREQ(expected, CAPTURE(print_wrapped(out, text)));
}

TEST(sparklines_keep_a_burst)
{
	struct wset_sample samples[8] = { 0 };
	struct wset_series series = { .samples = samples, .count = 8 };

	EXPECT_STREQ("____", CAPTURE(print_sparkline(out, &series, 4)));
	samples[2].pages.value = 700;
	samples[7].pages.value = 300;
	EXPECT_STREQ("__#____-", CAPTURE(print_sparkline(out, &series, 20)));
	ASSERT_NE(NULL, setlocale(LC_CTYPE, "C.UTF-8"));
	EXPECT_STREQ("\u2581\u2588\u2581\u2584",
		     CAPTURE(print_sparkline(out, &series, 4)));
}

TEST_HARNESS_MAIN
