// SPDX-License-Identifier: GPL-2.0
/*
 * The fuzzer's target, on seeded mutations of each block of a real recording.
 * With $WSET_CORPUS, it also leaves seeds there for libFuzzer.
 */
#include "fuzz_target.h"
#include "common/harness.h"
#include "support.h"

#define MUTANTS_PER_TYPE 8
#define MAX_CHANGES 3

static void add_block(GByteArray *input, unsigned int type,
		      struct wset_cursor block, GRand *random)
{
	size_t size = block.end - block.at;

	if (random && size && !(g_rand_int(random) % 8))
		size = g_rand_int(random) % size;
	wset_put_number(input, type);
	wset_put_number(input, size);
	g_byte_array_append(input, block.at, size);
	for (int left = random ? 1 + g_rand_int(random) % MAX_CHANGES : 0;
	     left && size; left--)
		input->data[input->len - 1 - g_rand_int(random) % size] ^=
			1 << g_rand_int(random) % 8;
}

/* Changes one block of the type @victim, if there is one. */
static GByteArray *make_input(const struct wset_recording *recording,
			      unsigned int victim, GRand *random)
{
	uint8_t choices[FUZZ_CHOICE_BYTES] = { 0 };
	GByteArray *input = g_byte_array_new();

	if (victim) {
		choices[0] = WSET_LEVELS + g_rand_int(random) % WSET_LEVELS;
		choices[1] = g_rand_int(random) & g_rand_int(random);
	}
	g_byte_array_append(input, choices, sizeof(choices));
	for (unsigned int type = 0; type < WSET_BLOCK_TYPES; type++) {
		size_t count;
		const struct wset_cursor *blocks =
			wset_recording_blocks(recording, type, &count);
		size_t chosen = type == victim && count ?
					g_rand_int(random) % count :
					count;

		/* The C library's variables would take most of the time. */
		if (type == WSET_BLOCK_GLOBALS && victim && victim != type)
			continue;
		for (size_t i = 0; i < count; i++)
			add_block(input, type, blocks[i],
				  i == chosen ? random : NULL);
	}
	return input;
}

static void keep_seed(const GByteArray *input, const char *name)
{
	if (getenv("WSET_CORPUS"))
		put_bytes(text_of("%s/%s", getenv("WSET_CORPUS"), name),
			  input->data, input->len);
}

FIXTURE(fuzz)
{
	struct wset_recording *recording;
};

FIXTURE_VARIANT(fuzz)
{
	const char *path, *name;
};

FIXTURE_VARIANT_ADD(fuzz, released){ FIXTURE_FILE, "released" };
FIXTURE_VARIANT_ADD(fuzz, files){ SOURCE_DIR "/files.wset", "files" };

FIXTURE_SETUP(fuzz)
{
	self->recording = load(variant->path);
}

FIXTURE_TEARDOWN(fuzz)
{
	wset_recording_free(self->recording);
}

TEST_F_TIMEOUT(fuzz, the_unchanged_recording_is_reported_in_every_form,
	       TEST_SECONDS)
{
	GByteArray *plain = make_input(self->recording, 0, NULL);
	GByteArray *packed = bytes_of(variant->path);

	keep_seed(plain, text_of("%s-plain", variant->name));
	keep_seed(packed, text_of("%s-packed", variant->name));
	EXPECT_EQ(FUZZ_REPORTED, fuzz_report(plain->data, plain->len));
	EXPECT_EQ(FUZZ_NOT_LOADED, fuzz_report(plain->data, FUZZ_CHOICE_BYTES));
	EXPECT_NE(FUZZ_NOT_LOADED, fuzz_report(packed->data, packed->len));
	g_byte_array_unref(packed);
	g_byte_array_unref(plain);
}

TEST_F_TIMEOUT(fuzz, mutants_are_refused_or_reported, TEST_SECONDS)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	const struct wset_recording *recording = self->recording;
	unsigned int outcomes[FUZZ_OUTCOMES] = { 0 };

	/* For the complaints. A sanitizer writes to the descriptor. */
	stderr = fopen("/dev/null", "w");
	for (unsigned int type = 1; type < WSET_BLOCK_TYPES; type++) {
		if (!recording->block_stats[type].blocks)
			continue;
		for (int i = 0; i < MUTANTS_PER_TYPE; i++) {
			g_autoptr(GByteArray)
				input = make_input(recording, type, random);

			outcomes[fuzz_report(input->data, input->len)]++;
		}
	}
	stderr = stdout;
	for (int outcome = 0; outcome < FUZZ_OUTCOMES; outcome++)
		EXPECT_LT(0U, outcomes[outcome]);
}

TEST_HARNESS_MAIN
