// SPDX-License-Identifier: GPL-2.0
/* The runtime: wset_touch(), and the C library's functions that it wraps. */
#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <wchar.h>

#include "arena.h"
#include "kselftest_harness.h"
#include "wset.h"

/* With a size that it can see, a fortified build calls the _chk functions. */
static char space[4096] __attribute__((aligned(4096)));
#define TEXT (space + 60) /* 200 bytes and a NUL: lines 0-4 */
#define COPY (space + 1024) /* from line 16 */
#define WIDE(at) ((wchar_t *)(at))

#define EXPECT_CALL(lines, result, call)                     \
	do {                                                 \
		long returned;                               \
		EXPECT_LINES_OF(space, sizeof(space), lines, \
				returned = (long)(call));    \
		EXPECT_EQ((long)(result), returned);         \
	} while (0)
#define EXPECT_VOID(lines, call) EXPECT_CALL(lines, 0, (call, 0))

/* Keeps the compiler from working a call out for itself. */
#define N(number) opaque(number)
#define S(string) ((char *)opaque((long)(string)))

FIXTURE(text)
{
	int ends[2];
	int file;
};

/* TEXT is "a" 200 times, but for an "x" at index 100, which is in line 2. */
FIXTURE_SETUP(text)
{
	memset(TEXT, 'a', 200);
	TEXT[100] = 'x';
	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, self->ends));
	self->file = memfd_create("text", 0);
	ASSERT_EQ(200, pwrite(self->file, TEXT, 200, 0));
}

FIXTURE_TEARDOWN(text)
{
}

TEST(touch)
{
	EXPECT_LINES("", wset_touch(arena, 0));
	EXPECT_LINES("0", wset_touch(arena, 64));
	EXPECT_LINES("0-1", wset_touch(arena + 63, 2));
	EXPECT_LINES("1-16383", wset_touch(arena + 127, ARENA_SIZE - 127));
}

TEST(touch_ignores_what_cannot_be_memory)
{
	EXPECT_LINES("", wset_touch(arena, SIZE_MAX));
	EXPECT_LINES("", wset_touch((void *)(1UL << 47), 1));
	EXPECT_LINES("", wset_touch((void *)-1L, 2));
}

TEST_F(text, memory_copies)
{
	EXPECT_CALL("0-2 16-17", COPY, memcpy(COPY, TEXT, N(101)));
	EXPECT_EQ('x', COPY[100]);
	EXPECT_CALL("0-1 16", COPY, memmove(COPY, TEXT, N(5)));
	EXPECT_CALL("0 16", COPY + 4, mempcpy(COPY, TEXT, N(4)));
	EXPECT_CALL("", COPY, memcpy(COPY, TEXT, N(0)));
	EXPECT_CALL("0-2 16-17", COPY + 101, memccpy(COPY, TEXT, 'x', N(200)));
	EXPECT_VOID("0-1 16", bcopy(TEXT, COPY, N(64)));
	EXPECT_CALL("16-17", COPY, memset(COPY, 7, N(65)));
	EXPECT_EQ(7, COPY[64]);
	EXPECT_VOID("16", bzero(COPY, N(64)));
	EXPECT_VOID("16-18", explicit_bzero(COPY, N(129)));
	EXPECT_EQ(0, COPY[64]);
}

TEST(long_moves_overlap_either_way)
{
	const long size = 200000;

	for (long i = 0; i < size; i++)
		arena[i] = i % 251;
	EXPECT_LINES("0-3126", memmove(arena + 100, arena, N(size)));
	EXPECT_LINES("0-3126", memmove(arena, arena + 100, N(size)));
	for (long i = 0; i < size; i++)
		ASSERT_EQ((char)(i % 251), arena[i]);
	EXPECT_LINES("0-3124", memset(arena, 1, N(size)));
	EXPECT_EQ(1, arena[size - 1]);
}

TEST_F(text, memory_searches)
{
	memset(COPY, 'a', 200);
	EXPECT_CALL("0-2 16-17", 1, memcmp(TEXT, COPY, N(200)) > 0);
	EXPECT_CALL("0-1 16", 0, memcmp(TEXT, COPY, N(64)));
	EXPECT_CALL("0-2", TEXT + 100, memchr(TEXT, 'x', N(200)));
	EXPECT_CALL("0-4", NULL, memchr(TEXT, 'y', N(200)));
	EXPECT_CALL("0-2", TEXT + 100, rawmemchr(TEXT, 'x'));
	EXPECT_CALL("2-4", TEXT + 100, memrchr(TEXT, 'x', N(200)));
	EXPECT_CALL("0-2", TEXT + 99, memmem(TEXT, N(200), "ax", 2));
}

TEST_F(text, wide_characters)
{
	EXPECT_CALL("0-4", 50, wcslen(WIDE(TEXT)));
	EXPECT_CALL("0-1 16-17", COPY, wmemcpy(WIDE(COPY), WIDE(TEXT), N(17)));
	EXPECT_CALL("0-1 16", 0, wmemcmp(WIDE(COPY), WIDE(TEXT), N(16)));
	EXPECT_CALL("16-18", COPY, wmemset(WIDE(COPY), L'w', N(33)));
	EXPECT_CALL("16", COPY, wmemchr(WIDE(COPY), L'w', N(33)));
}

TEST_F(text, string_copies)
{
	EXPECT_CALL("0-4 16-19", COPY, strcpy(COPY, S(TEXT)));
	EXPECT_STREQ(TEXT, COPY);
	EXPECT_CALL("0-4 16-22", COPY, strcat(COPY, S(TEXT)));
	EXPECT_CALL("0 16-22", COPY, strncat(COPY, S(TEXT), N(4)));
	EXPECT_CALL("16-22", 404, strlen(COPY));
	EXPECT_CALL("0-4 16-19", COPY + 200, stpcpy(COPY, S(TEXT)));
	EXPECT_CALL("0-4 16-23", COPY, strncpy(COPY, S(TEXT), N(512)));
	EXPECT_CALL("0-1 16", COPY + 10, stpncpy(COPY, S(TEXT), N(10)));
	EXPECT_CALL("16", 2, sprintf(COPY, "%ld", N(42)));
	EXPECT_CALL("16-17", 300, snprintf(COPY, N(65), "%300ld", N(42)));
}

TEST_F(text, string_searches)
{
	EXPECT_CALL("0-4", 200, strlen(TEXT));
	EXPECT_CALL("0", 4, strnlen(TEXT, N(4)));
	EXPECT_CALL("0-2", TEXT + 100, strchr(TEXT, 'x'));
	EXPECT_CALL("0-4", NULL, strchr(TEXT, 'y'));
	EXPECT_CALL("0-4", TEXT + 200, strchr(TEXT, N(0)));
	EXPECT_CALL("0-4", TEXT + 200, strchrnul(TEXT, 'y'));
	EXPECT_CALL("0-4", TEXT + 100, strrchr(TEXT, 'x'));
	EXPECT_CALL("0-2", TEXT + 99, strstr(TEXT, "ax"));
	EXPECT_CALL("0-4", NULL, strcasestr(TEXT, "XX"));
	EXPECT_CALL("0-2", 100, strspn(TEXT, "ab"));
	EXPECT_CALL("0-2", 100, strcspn(TEXT, "xy"));
	EXPECT_CALL("0-2", TEXT + 100, strpbrk(TEXT, "xy"));
	EXPECT_CALL("0-4", NULL, strpbrk(TEXT, "yz"));
}

TEST_F(text, string_comparisons)
{
	memset(COPY, 'A', 200);
	EXPECT_CALL("0 16", 1, strcmp(TEXT, COPY) > 0);
	EXPECT_CALL("0 16", 1, strcoll(TEXT, COPY) > 0);
	EXPECT_CALL("0-4", 0, strcmp(TEXT, S(TEXT)));
	EXPECT_CALL("0-1", 0, strncmp(TEXT, S(TEXT), N(5)));
	EXPECT_CALL("0-2 16-17", 1, strcasecmp(TEXT, COPY) > 0);
	EXPECT_CALL("0-1 16", 0, strncasecmp(TEXT, COPY, N(64)));
}

TEST_F(text, tokens)
{
	char *rest = TEXT;

	EXPECT_CALL("0-2", TEXT, strsep(&rest, "x"));
	EXPECT_CALL("2-4", TEXT + 101, strtok_r(NULL, "x", &rest));
	EXPECT_CALL("0-2", TEXT, strtok(TEXT, "x"));
}

static size_t lines_unhinted(const char *block, size_t size)
{
	size_t count = 0;

	for (const char *at = hint_of(block); at <= hint_of(block + size - 1);
	     at++)
		count += !*at;
	return count;
}

TEST_F(text, allocations)
{
	char *copy, *zeros = calloc(10, N(1000));

	EXPECT_EQ(0UL, lines_unhinted(zeros, 10000));
	EXPECT_LINES_OF(space, sizeof(space), "0-4", copy = strdup(TEXT));
	EXPECT_EQ(0UL, lines_unhinted(copy, 201));
	EXPECT_STREQ(TEXT, copy);
	/* Too large to grow where it is. */
	zeros = realloc(zeros, N(1 << 20));
	EXPECT_EQ(0UL, lines_unhinted(zeros, 10000));
	EXPECT_LT(0UL, lines_unhinted(zeros + 20000, 1));
	free(zeros);
	free(copy);
}

TEST(calloc_hints_only_what_it_clears)
{
	const size_t size = 1 << 20;
	char *mapped = calloc(1, N(size)), *grown, *reused;

	EXPECT_STREQ("", hints_list(mapped + 64, size - 64));
	ASSERT_EQ(1, mallopt(M_MMAP_MAX, 0));
	ASSERT_EQ(1, mallopt(M_TRIM_THRESHOLD, -1));
	grown = calloc(1, N(size));
	EXPECT_STREQ("", hints_list(grown + size / 2, size / 2));
	free(grown);
	reused = calloc(1, N(size));
	EXPECT_EQ(0UL, lines_unhinted(reused, size));
	free(reused);
	free(mapped);
}

TEST_F(text, files)
{
	struct iovec parts[] = { { COPY, 64 }, { COPY + 512, 1000 } };
	static ssize_t (*volatile in_a_table)(int, void *, size_t, off_t) =
		pread;

	EXPECT_CALL("16-19", 200, read(self->file, COPY, N(2000)));
	EXPECT_CALL("", 0, read(self->file, COPY, N(2000)));
	EXPECT_CALL("", -1, read(-1, COPY, N(2000)));
	EXPECT_EQ(EBADF, errno);
	EXPECT_CALL("16", 50, pread(self->file, COPY, N(2000), 150));
	EXPECT_CALL("16", 50, in_a_table(self->file, COPY, 2000, 150));
	EXPECT_CALL("16 24-26", 200, preadv(self->file, parts, 2, 0));
	EXPECT_CALL("16", 10, preadv2(self->file, parts, 2, 190, 0));
	EXPECT_CALL("0-1", 5, write(self->file, TEXT, 5));
	EXPECT_CALL("0", 4, pwrite(self->file, TEXT, 4, 0));
	EXPECT_CALL("16 24-39", 1064, writev(self->file, parts, 2));
	EXPECT_CALL("16", 64, pwritev(self->file, parts, 1, 0));
	EXPECT_CALL("16-17", 65, getrandom(COPY, 65, 0));
}

TEST_F(text, sockets)
{
	struct iovec part = { COPY, 65 };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };

	EXPECT_CALL("0-4", 200, send(self->ends[0], TEXT, 200, 0));
	EXPECT_CALL("16-17", 65, sendmsg(self->ends[0], &message, 0));
	EXPECT_CALL("16", 64, recv(self->ends[1], COPY, N(64), 0));
	EXPECT_CALL("16-17", 65, recvmsg(self->ends[1], &message, 0));
	EXPECT_CALL("16-17", 65, readv(self->ends[1], &part, 1));
	EXPECT_CALL("16-17", 71,
		    recvfrom(self->ends[1], COPY, N(2000), 0, NULL, NULL));
}

TEST_F(text, streams)
{
	FILE *file = fdopen(self->file, "r+");
	char *line = COPY;
	size_t room = 1000;

	EXPECT_CALL("16-17", 10, fread(COPY, 10, N(10), file));
	EXPECT_CALL("16", COPY, fgets(COPY, N(11), file));
	EXPECT_CALL("16-17", 90, getline(&line, &room, file));
	EXPECT_CALL("0-1", 2, fwrite(TEXT, 4, N(2), file));
	EXPECT_CALL("0-4", 1, fputs(TEXT, file) >= 0);
	fclose(file);
}

TEST(a_bad_pointer_is_still_an_error)
{
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	EXPECT_EQ(-1, write(ends[1], S(-4096L), N(100)));
	EXPECT_EQ(EFAULT, errno);
	EXPECT_EQ(-1, writev(ends[1], (void *)S(8), 1));
	EXPECT_EQ(EFAULT, errno);
}

#if _FORTIFY_SOURCE
TEST(an_overflow_still_aborts)
{
	int status;

	if (!fork()) {
		close(STDERR_FILENO);
		_exit(!memcpy(COPY, arena, N(sizeof(space))));
	}
	ASSERT_LT(0, wait(&status));
	EXPECT_EQ(SIGABRT, WTERMSIG(status));
}
#endif

TEST_HARNESS_MAIN
