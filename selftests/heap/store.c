// SPDX-License-Identifier: GPL-2.0
/* The stack store and its packing: known encodings, and seeded round trips. */
#include <errno.h>

#include "frames.h"
#include "common/harness.h"
#include "lib/heap/packing.h"

#define SEED 7
#define ROUNDS 2000
#define BLOCK WSET_STACK_BLOCK_FRAMES

static bool packs_to(const uint64_t *frames, size_t count, const char *bytes,
		     size_t size)
{
	g_autoptr(GBytes) expected = g_bytes_new_static(bytes, size);
	g_autoptr(GBytes) packed = wset_frames_pack(frames, count);

	return g_bytes_equal(packed, expected);
}

#define PACKS_TO(bytes, ...)                                             \
	packs_to((uint64_t[]){ __VA_ARGS__ },                            \
		 sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t), \
		 bytes, sizeof(bytes) - 1)

TEST(differences_are_signed_leb128)
{
	EXPECT_TRUE(PACKS_TO("\x02\x7e", 2, 0));
	EXPECT_TRUE(PACKS_TO("\x3f\x40", 63, -1));
	EXPECT_TRUE(PACKS_TO("\xc0\x00\xbf\x7f", 64, -1));
	EXPECT_TRUE(PACKS_TO("\xff\x00\x81\x7f", 127, 0));
	EXPECT_TRUE(PACKS_TO("\x80\x01\x80\x7f", 128, 0));
	EXPECT_TRUE(PACKS_TO("\x7f\x01", UINT64_MAX, 0));
	EXPECT_TRUE(PACKS_TO("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f\x00",
			     INT64_MIN, INT64_MIN));
	EXPECT_TRUE(PACKS_TO("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x00\x01",
			     INT64_MAX, INT64_MIN));
}

TEST(what_would_not_shrink_stays_raw)
{
	EXPECT_TRUE(PACKS_TO("\x80\x80\x80\x80\x80\x80\x01", 1ULL << 42));
	EXPECT_TRUE(PACKS_TO("\0\0\0\0\0\0\x02\0", 1ULL << 49));
	EXPECT_TRUE(PACKS_TO("\0\0\0\0\0\0\0\x80", INT64_MIN));
}

TEST(any_frames_round_trip)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int round = 0; round < ROUNDS * FRAME_KINDS; round++) {
		g_autoptr(GBytes) packed = NULL;
		size_t count = g_rand_int_range(random, 0, WSET_STACK_DEPTH);
		uint64_t frames[WSET_STACK_DEPTH], back[WSET_STACK_DEPTH];

		frames_fill(random, round % FRAME_KINDS, frames, count);
		packed = wset_frames_pack(frames, count);
		ASSERT_LE(g_bytes_get_size(packed), count * sizeof(*frames));
		ASSERT_TRUE(wset_frames_unpack(packed, back, count));
		ASSERT_EQ(0, memcmp(frames, back, count * sizeof(*frames)));
		if (!wset_frames_are_raw(packed, count))
			ASSERT_FALSE(
				wset_frames_unpack(packed, NULL, count + 1));
	}
}

TEST(each_stack_is_held_once)
{
	static const struct wset_stack stacks[] = {
		{ 2, false, { 1, 2 } }, { 2, true, { 1, 2 } },
		{ 2, false, { 2, 1 } }, { 3, false, { 1, 2, 0 } },
		{ 1, false, { 1, 2 } }, { 0, false, { 0 } },
	};
	struct wset_stack_store *store = wset_stack_store_new();
	struct wset_stack stack;

	for (uint32_t i = 0; i < 2 * G_N_ELEMENTS(stacks); i++)
		EXPECT_EQ(i % 6, wset_stack_store_add(store, &stacks[i % 6]));
	EXPECT_EQ(10U, wset_stack_store_sizes(store).frames);
	EXPECT_FALSE(wset_stack_store_get(store, 6, &stack));
	wset_stack_store_free(store);
}

/* Its first frame makes it unlike any other. */
static struct wset_stack nth_stack(GRand *random, enum frame_kind kind,
				   uint32_t n)
{
	struct wset_stack stack = {
		.depth = g_rand_int_range(random, 64, WSET_STACK_DEPTH + 1),
		.cut = g_rand_boolean(random),
	};

	frames_fill(random, kind, stack.frames, stack.depth);
	stack.frames[0] = NEARBY_BASE + n;
	return stack;
}

static bool holds_all(struct wset_stack_store *store, enum frame_kind kind,
		      uint32_t count)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	struct wset_stack got;

	for (uint32_t id = 0; id < count; id++) {
		struct wset_stack put = nth_stack(random, kind, id);

		if (!wset_stack_store_get(store, id, &got) ||
		    got.depth != put.depth || got.cut != put.cut ||
		    memcmp(got.frames, put.frames,
			   put.depth * sizeof(uint64_t)))
			return false;
	}
	return wset_stack_store_count(store) == count;
}

static bool copy_new(struct wset_stack_store *from, struct wset_stack_store *to)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	for (; wset_stack_store_export(from, bytes); bytes->len = 0)
		if (wset_stack_store_import(to, bytes->data, bytes->len))
			return false;
	return true;
}

FIXTURE(blocks)
{
	struct wset_stack_store *store, *copy;
	uint32_t count;
	uint64_t frames;
};

FIXTURE_VARIANT(blocks)
{
	enum frame_kind kind;
	uint32_t export_every;
};

FIXTURE_VARIANT_ADD(blocks, nearby){ FRAMES_NEARBY, 1000 };
FIXTURE_VARIANT_ADD(blocks, extreme){ FRAMES_EXTREME, UINT32_MAX };
FIXTURE_VARIANT_ADD(blocks, noise){ FRAMES_NOISE, 777 };

/* One full block, and a tenth of the next. */
FIXTURE_SETUP(blocks)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	self->store = wset_stack_store_new();
	self->copy = wset_stack_store_new();
	while (self->frames < BLOCK + BLOCK / 10) {
		struct wset_stack stack =
			nth_stack(random, variant->kind, self->count);

		ASSERT_EQ(self->count,
			  wset_stack_store_add(self->store, &stack));
		self->frames += stack.depth;
		if (!(++self->count % variant->export_every))
			ASSERT_TRUE(copy_new(self->store, self->copy));
	}
	ASSERT_TRUE(copy_new(self->store, self->copy));
}

FIXTURE_TEARDOWN(blocks)
{
	wset_stack_store_free(self->store);
	wset_stack_store_free(self->copy);
}

TEST_F(blocks, round_trip)
{
	struct wset_stack_sizes live = wset_stack_store_sizes(self->store);
	struct wset_stack_sizes copy = wset_stack_store_sizes(self->copy);
	uint64_t partial_bytes = (self->frames - BLOCK) * 8;
	struct wset_stack first;

	EXPECT_EQ(2U, live.blocks);
	EXPECT_EQ(2U, copy.blocks);
	EXPECT_EQ(self->frames * 8, copy.raw_bytes);
	if (variant->kind == FRAMES_NEARBY) {
		EXPECT_EQ(1U, live.raw_blocks);
		EXPECT_LE(live.stored_bytes - partial_bytes, BLOCK * 8 / 6);
		EXPECT_EQ(0U, copy.raw_blocks);
		EXPECT_LE(copy.stored_bytes, copy.raw_bytes / 6);
	} else if (variant->kind == FRAMES_NOISE) {
		EXPECT_EQ(2U, copy.raw_blocks);
		EXPECT_EQ(copy.raw_bytes, live.stored_bytes);
		EXPECT_EQ(copy.raw_bytes, copy.stored_bytes);
	}
	EXPECT_TRUE(holds_all(self->copy, variant->kind, self->count));
	EXPECT_TRUE(holds_all(self->store, variant->kind, self->count));
	ASSERT_TRUE(wset_stack_store_get(self->copy, 0, &first));
	EXPECT_EQ(0U, wset_stack_store_add(self->store, &first));
}

#define IMPORT(store, bytes)                                   \
	wset_stack_store_import(store, (const uint8_t *)bytes, \
				sizeof(bytes) - 1)

TEST(a_bad_import_changes_nothing)
{
	struct wset_stack_store *store = wset_stack_store_new();
	struct wset_stack stack;

	EXPECT_EQ(-EBADMSG, IMPORT(store, ""));
	EXPECT_EQ(-EBADMSG, IMPORT(store, "\x01\x05\x02\x09"));
	EXPECT_EQ(-EBADMSG, IMPORT(store, "\x01\x05\x01\x09"));
	EXPECT_EQ(-EBADMSG, IMPORT(store, "\x01\x05\x02\x09\xff"));
	EXPECT_EQ(-EBADMSG, IMPORT(store, "\x01\x05\x02\x09\x7f\x00"));
	EXPECT_EQ(-EBADMSG, IMPORT(store, "\x01\x82\x02\x00"));
	EXPECT_EQ(0, IMPORT(store, "\x01\x05\x02\x09\x7f"));
	EXPECT_EQ(1U, wset_stack_store_count(store));
	ASSERT_TRUE(wset_stack_store_get(store, 0, &stack));
	EXPECT_EQ(2U, stack.depth);
	EXPECT_TRUE(stack.cut);
	EXPECT_EQ(9U, stack.frames[0]);
	EXPECT_EQ(8U, stack.frames[1]);
	wset_stack_store_free(store);
}

TEST_HARNESS_MAIN
