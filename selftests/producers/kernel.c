// SPDX-License-Identifier: GPL-2.0
/* Under the Valgrind tool: what only it can see, and what it must survive. */
#include <fcntl.h>
#include <immintrin.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "arena.h"
#include "kselftest_harness.h"
#include "uapi/wset_hints.h"

TEST(the_header_claims_every_access)
{
	const struct wset_hints_header *header = (void *)WSET_HINTS_HEADER;

	EXPECT_EQ(WSET_HINTS_MAGIC, header->magic);
	EXPECT_EQ((__u32)WSET_HINTS_VERSION, header->version);
	EXPECT_EQ(WSET_HINTS_COMPLETE, header->flags);
	EXPECT_EQ((__u32)WSET_PRODUCER_VALGRIND, header->producer);
	EXPECT_EQ(0UL, header->shadow % WSET_HINTS_ALIGN);
}

TEST(system_calls)
{
	int file = memfd_create("sink", 0);

	memset(arena + 60, '/', 100);
	EXPECT_LINES("0-2", keep(syscall(SYS_access, arena + 60, F_OK)));
	EXPECT_LINES("1-3", keep(syscall(SYS_write, file, arena + 64, 129)));
	EXPECT_LINES("16-18",
		     keep(syscall(SYS_pread64, file, arena + 1024, 9999, 0)));
	EXPECT_LINES("0-6", keep(syscall(SYS_uname, arena)));
}

TEST(bad_pointers_are_errors)
{
	int file = memfd_create("sink", 0);

	EXPECT_EQ(-1, syscall(SYS_access, -4096L, F_OK));
	EXPECT_EQ(-1, syscall(SYS_write, file, 8L, 100));
	EXPECT_LINES("", keep(syscall(SYS_write, file, arena, 1L << 62)));
}

static void ignore(int signal)
{
	(void)signal;
}

TEST(a_signal_frame)
{
	stack_t stack = { .ss_sp = arena, .ss_size = ARENA_SIZE };
	struct sigaction action = { .sa_handler = ignore,
				    .sa_flags = SA_ONSTACK };

	ASSERT_EQ(0, sigaltstack(&stack, NULL));
	ASSERT_EQ(0, sigaction(SIGUSR1, &action, NULL));
	EXPECT_LINES_OF(arena, ARENA_SIZE / 2, "", raise(SIGUSR1));
	EXPECT_STRNE("", hints_list(arena, ARENA_SIZE));
}

/* The legacy area is 416 bytes. */
TEST(fxsave)
{
	EXPECT_LINES("0-6", _fxsave64(arena));
}

/* Go and JavaScript engines ask for addresses far above Valgrind's own. */
TEST(a_high_mapping)
{
	char *wanted = (char *)0x123400000000;
	char *high = mmap(wanted, 4096, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_EQ(wanted, high);
	EXPECT_LINES_OF(high, 4096, "3", high[200] = 1);
}

TEST_HARNESS_MAIN
