// SPDX-License-Identifier: GPL-2.0
/*
 * Each kind of access hints its own lines and no others. This is built with the
 * plugin at each level of optimisation, and without it for the Valgrind tool.
 */
#include <fcntl.h>
#include <stdint.h>
#include <sys/wait.h>

#include "arena.h"
#include "kselftest_harness.h"

#define APART __attribute__((noipa))

struct __attribute__((packed)) packed {
	char before[61];
	uint32_t field;
};

struct record {
	long first, second;
	char gap[32];
	int third;
	char far_gap[140];
	short far;
};

#define BLOCK(size)               \
	struct block_##size {     \
		char bytes[size]; \
	}
BLOCK(24);
BLOCK(200);
BLOCK(1000);
BLOCK(20000);

TEST(scalars)
{
	EXPECT_LINES("", keep(0));
	EXPECT_LINES("0", AT(char, 63) = 1);
	EXPECT_LINES("1", keep(AT(short, 126)));
	EXPECT_LINES("2", AT(int, 188)++);
	EXPECT_LINES("3", keep(AT(long, 248)));
	EXPECT_LINES("4", keep(AT(float, 316)));
	EXPECT_LINES("5", AT(double, 376) = opaque(1));
	EXPECT_LINES("6", AT(long double, 432) = opaque(1));
	EXPECT_LINES("7", AT(__int128, 496) += opaque(1));
	EXPECT_LINES("8-9", AT(_Complex double, 568) = opaque(1));
}

static APART void read_and_drop(const volatile char *bytes)
{
	(void)bytes[0];
	(void)bytes[128];
	(void)bytes[256];
}

TEST(loads_whose_values_are_unused)
{
	EXPECT_LINES("0 2 4", read_and_drop(arena));
}

TEST(straddles)
{
	EXPECT_LINES("0-1", keep(AT(struct packed, 0).field));
	EXPECT_LINES("0", keep(AT(struct packed, opaque(-1)).field));
	EXPECT_LINES("63-64", AT(struct packed, 4032).field = 1);
}

/* C forbids these casts, and programs for x86 make them all the same. */
TEST(misaligned_casts)
{
	for (long at = 48; at < 64; at++) {
		EXPECT_LINES(at > 62 ? "0-1" : "0", AT(short, at) = 1);
		EXPECT_LINES(at > 60 ? "0-1" : "0", keep(AT(int, at)));
		EXPECT_LINES(at > 56 ? "0-1" : "0", AT(long, at) = 1);
	}
}

static APART long add_fields(const struct record *record)
{
	return record->second + record->third + record->first + record->far;
}

/* The bytes used are 0-15, 48-51 and 192-193. */
TEST(merged_fields_at_each_alignment)
{
	static const char *const lines[] = { "0 3", "0 3", "0-1 3" };

	for (long at = 0; at < 64; at += 8)
		EXPECT_LINES(lines[at < 16 ? at / 8 : 2],
			     keep(add_fields(&AT(struct record, at))));
}

static APART void store_maybe(long *words, long condition)
{
	words[0] = 1;
	if (condition) {
		words[1] = 2;
		words[20] = condition;
	}
	words[40] = 3;
}

TEST(a_branch_not_taken_hints_nothing)
{
	EXPECT_LINES("0 5", store_maybe(&AT(long, 56), 0));
	EXPECT_LINES("0-1 3 5", store_maybe(&AT(long, 56), 1));
}

/* The load comes between a comparison and the use of its flags. */
static APART unsigned __int128 add_wide(unsigned __int128 sum,
					const unsigned long *halves)
{
	return sum + ((unsigned __int128)halves[16] << 64 | halves[0]);
}

static APART unsigned long add_with_carry(unsigned long a, unsigned long b,
					  const unsigned long *c)
{
	unsigned long long low, high;
	unsigned char carry = __builtin_ia32_addcarryx_u64(0, a, b, &low);

	__builtin_ia32_addcarryx_u64(carry, low, *c, &high);
	return high;
}

TEST(flags_survive_a_hint)
{
	unsigned long sum;

	AT(long, 0) = 1;
	AT(long, 128) = 5;
	EXPECT_LINES("0 2", sum = add_wide(~0UL, &AT(unsigned long, 0)) >> 64);
	EXPECT_EQ(6UL, sum);
	EXPECT_LINES("2",
		     sum = add_with_carry(~0UL, 3, &AT(unsigned long, 128)));
	EXPECT_EQ(8UL, sum);
	EXPECT_LINES("2", sum = add_with_carry(1, 3, &AT(unsigned long, 128)));
	EXPECT_EQ(9UL, sum);
}

TEST(struct_copies)
{
	EXPECT_LINES("0-1 4",
		     AT(struct block_24, 56) = AT(struct block_24, 256));
	EXPECT_LINES("0-3 16-20",
		     AT(struct block_200, 0) = AT(struct block_200, 1084));
	EXPECT_LINES("1-16 64-79",
		     AT(struct block_1000, 64) = AT(struct block_1000, 4096));
	EXPECT_LINES("0-312 1024-1336",
		     AT(struct block_20000, 0) = AT(struct block_20000, 65536));
	EXPECT_LINES("1-17",
		     AT(struct block_1000, 100) = (struct block_1000){ 0 });
}

TEST(atomics)
{
	long expected = 7;

	EXPECT_LINES("0",
		     keep(__atomic_load_n(&AT(long, 56), __ATOMIC_ACQUIRE)));
	EXPECT_LINES("1", __atomic_store_n(&AT(int, 64), 1, __ATOMIC_SEQ_CST));
	EXPECT_LINES("2",
		     __atomic_fetch_add(&AT(short, 128), 1, __ATOMIC_RELAXED));
	EXPECT_LINES("3", keep(__atomic_fetch_or(&AT(long, 192), 6,
						 __ATOMIC_SEQ_CST)));
	EXPECT_LINES("4", __atomic_compare_exchange_n(&AT(long, 256), &expected,
						      1, 0, __ATOMIC_SEQ_CST,
						      __ATOMIC_SEQ_CST));
	EXPECT_LINES("5",
		     __atomic_test_and_set(&AT(char, 320), __ATOMIC_ACQUIRE));
	EXPECT_LINES("6",
		     __sync_bool_compare_and_swap(&AT(__int128, 432), 0, 1));
	EXPECT_LINES("", __atomic_thread_fence(__ATOMIC_SEQ_CST));
}

TEST(asm_operands_count_and_prefetches_do_not)
{
	EXPECT_LINES("1", __asm__ volatile("incl %0" : "+m"(AT(int, 64))));
	EXPECT_LINES("", __builtin_prefetch(arena));
}

long global[32] __attribute__((aligned(64)));
__thread long per_thread[32] __attribute__((aligned(64)));

TEST(globals_threads_and_stack)
{
	volatile long local[32] __attribute__((aligned(64)));

	EXPECT_LINES_OF(global, sizeof(global), "0 3", global[7] = global[24]);
	EXPECT_LINES_OF(global, sizeof(global), "0-1", global[7] = global[8]);
	EXPECT_LINES_OF(global, sizeof(global), "2", global[opaque(16)]++);
	EXPECT_LINES_OF(per_thread, sizeof(per_thread), "1",
			per_thread[15] = 1);
	EXPECT_LINES_OF(per_thread, sizeof(per_thread), "2",
			per_thread[opaque(16)]++);
	EXPECT_LINES_OF((void *)local, sizeof(local), "0-1",
			local[7] = local[8] = 1);
}

TEST(a_call_through_memory)
{
	typedef void (*callback)(long);

	AT(callback, 64) = keep;
	EXPECT_LINES("1", AT(callback, 64)(0));
}

/* Plays the module: takes the hint after each pass. */
static APART long passes_hinted(long *word, char *hint, long passes)
{
	long hinted = 0;

	for (long pass = 0; pass < passes; pass++) {
		*word += pass;
		hinted += *hint != 0;
		*hint = 0;
	}
	return hinted;
}

TEST(each_pass_of_a_loop_hints_again)
{
	long hinted = passes_hinted(&AT(long, 0), hint_of(arena), 8000);

	/* Valgrind unrolls a short loop into straight-line code, 8 times at most. */
	EXPECT_LE(under_valgrind() ? 1000 : 8000, hinted);
}

TEST(a_hint_is_repeated_after_a_call)
{
	long *word = &AT(long, 0);

	*word = 1;
	EXPECT_LINES("0", *word = 2);
}

TEST(the_kernel_fills_a_buffer)
{
	int zeros = open("/dev/zero", O_RDONLY);

	EXPECT_LINES("1-3", keep(read(zeros, arena + 100, 100)));
}

TEST(a_child_starts_from_nothing)
{
	int status;

	AT(long, 0) = 1;
	if (!fork()) {
		AT(long, 128) = 1;
		_exit(strcmp("2", hints_list(arena, ARENA_SIZE)));
	}
	ASSERT_LT(0, wait(&status));
	EXPECT_EQ(0, status);
	EXPECT_STREQ("0", hints_list(arena, ARENA_SIZE));
}

TEST_HARNESS_MAIN
