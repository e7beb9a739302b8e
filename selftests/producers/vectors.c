// SPDX-License-Identifier: GPL-2.0
/* Vector accesses hint the lanes that they use. For the plugin and the tool. */
#include <immintrin.h>

#include "arena.h"
#include "kselftest_harness.h"

#define FOR(feature) __attribute__((noipa, target(feature)))

/* Four ints in each of two lines, when they start at byte 48. */
static const int low_half[8] = { -1, -1, -1, -1 };
static const int last_lane[8] = { [7] = -1 };
static const int no_lanes[8];
/* In ints, from byte 1024: lines 15, 18, 20, 22, 24, 26, 28 and 30. */
static const int spread[8] = { -1, 32, 64, 96, 128, 160, 192, 224 };

#define VECTOR(ints) _mm256_loadu_si256((const __m256i *)(ints))

TEST(sse)
{
	const __m128i second_byte = _mm_set_epi64x(0, 0x8000);

	EXPECT_LINES("0", AT(__m128i, 48) = second_byte);
	EXPECT_LINES("0-1",
		     _mm_storeu_si128((void *)(arena + 49), second_byte));
	EXPECT_LINES("2", _mm_stream_si128(&AT(__m128i, 128), second_byte));
	/* Valgrind reads and writes back all 16 bytes. */
	EXPECT_LINES(under_valgrind() ? "0-1" : "1",
		     _mm_maskmoveu_si128(second_byte, second_byte, arena + 63));
}

static FOR("avx2") void copy_32(void *to, const void *from)
{
	_mm256_storeu_si256(to, VECTOR(from));
}

static FOR("avx2") void scale(int *values, long count)
{
	for (long i = 0; i < count; i++)
		values[i] *= 3;
}

TEST(avx)
{
	if (!__builtin_cpu_supports("avx2"))
		SKIP(return, "the CPU has no avx2");
	EXPECT_LINES("0 2-3", copy_32(arena + 32, arena + 161));
	EXPECT_LINES("1-63", scale(&AT(int, 68), 1000));
}

static FOR("avx2") long load_masked(const int *from, const int *mask)
{
	__m256i loaded = _mm256_maskload_epi32(from, VECTOR(mask));

	return _mm256_movemask_epi8(loaded);
}

static FOR("avx2") void store_masked(int *to, const int *mask)
{
	_mm256_maskstore_epi32(to, VECTOR(mask), VECTOR(spread));
}

TEST(masked)
{
	if (!__builtin_cpu_supports("avx2"))
		SKIP(return, "the CPU has no avx2");
	EXPECT_LINES("0", keep(load_masked(&AT(int, 48), low_half)));
	EXPECT_LINES("1", keep(load_masked(&AT(int, 48), last_lane)));
	EXPECT_LINES("", keep(load_masked(&AT(int, 48), no_lanes)));
	EXPECT_LINES("0", store_masked(&AT(int, 48), low_half));
	EXPECT_LINES("0-1", store_masked(&AT(int, 34), last_lane));
}

static FOR("avx2") long gather(const int *base, const int *mask)
{
	return _mm256_movemask_epi8(_mm256_mask_i32gather_epi32(
		VECTOR(no_lanes), base, VECTOR(spread), VECTOR(mask), 4));
}

/* Two longs, by the first two of four indices. */
static FOR("avx2") long gather_two(const long long *base)
{
	__m128i indices = _mm_loadu_si128((const __m128i *)spread);

	return _mm_movemask_epi8(_mm_i32gather_epi64(base, indices, 8));
}

TEST(gathers)
{
	if (!__builtin_cpu_supports("avx2"))
		SKIP(return, "the CPU has no avx2");
	EXPECT_LINES("15 18 20 22", keep(gather(&AT(int, 1024), low_half)));
	EXPECT_LINES("30", keep(gather(&AT(int, 1024), last_lane)));
	EXPECT_LINES("15 20", keep(gather_two(&AT(long long, 1024))));
}

/* Valgrind has no AVX-512, and says so through CPUID. */
static FOR("avx512f") void copy_masked_64(int *to, const int *from, int mask)
{
	_mm512_mask_storeu_epi32(to, mask,
				 _mm512_maskz_loadu_epi32(mask, from));
}

static FOR("avx512f") void move_indexed(int *to, const int *from, int mask)
{
	__m512i indices = _mm512_maskz_loadu_epi32(0xff, spread);

	_mm512_mask_i32scatter_epi32(
		to, mask, indices,
		_mm512_mask_i32gather_epi32(indices, mask, indices, from, 4),
		4);
}

TEST(avx512)
{
	if (!__builtin_cpu_supports("avx512f"))
		SKIP(return, "the CPU has no avx512f");
	EXPECT_LINES("1 5", copy_masked_64(&AT(int, 32), &AT(int, 288), 0x100));
	EXPECT_LINES("18 82", move_indexed(&AT(int, 1024), &AT(int, 5120), 2));
}

TEST_HARNESS_MAIN
