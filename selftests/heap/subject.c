// SPDX-License-Identifier: GPL-2.0
/* subject SCENE [ARGUMENT...]: allocates in known ways, and exits with 0. */
#include "subject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;
static volatile size_t too_much = PTRDIFF_MAX;

static KEPT void *take(size_t size)
{
	void *memory = malloc(size);

	USE(memory);
	return memory;
}

static KEPT char *map(size_t size)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

static KEPT void family(void)
{
	void *volatile blocks[FAMILY_CALLS] = {
		malloc(MARK(0)),	   calloc(1, MARK(1)),
		realloc(take(1), MARK(2)), reallocarray(NULL, MARK(3), 1),
		aligned_alloc(1, MARK(4)), memalign(256, MARK(5)),
		valloc(MARK(6)),
	};

	CHECK(!posix_memalign((void **)&blocks[7], 64, MARK(7)));
	CHECK(!realloc(blocks[0], too_much));
	CHECK(!reallocarray(blocks[0], too_much, too_much));
	CHECK(!malloc(too_much) && errno == ENOMEM);
	for (int i = 1; i < FAMILY_CALLS; i++)
		free(blocks[i]);
}

static KEPT void maps(void)
{
	char *memory = map(PAGES(11) - 1);

	CHECK(munmap(memory + 1, PAGES(2)) && errno == EINVAL);
	CHECK(!munmap(memory + PAGES(8), PAGES(3)));
	CHECK(mremap(memory, PAGES(8), PAGES(13), MREMAP_MAYMOVE) !=
	      MAP_FAILED);
}

static KEPT void descend(int calls, size_t size)
{
	if (calls > 1)
		descend(calls - 1, size);
	else
		take(size);
	USE(size);
}

/* Calls take(@size) from code that has no unwind table and no frame pointer. */
void undescribed(size_t size, void *(*function)(size_t));
__asm__(".text\n.type undescribed, @function\nundescribed:\n"
	"push %rbp\nxor %ebp, %ebp\ncall *%rsi\npop %rbp\nret\n"
	".size undescribed, . - undescribed\n");

static KEPT void depths(void)
{
	descend(SHALLOW_CALLS, MARK(0));
	descend(DEEP_CALLS, MARK(1));
	undescribed(MARK(2), take);
}

/* The same with a frame pointer, which is @wild if that is not 0. */
void framed(size_t size, void *(*function)(size_t), uintptr_t wild);
__asm__(".text\n.type framed, @function\nframed:\n"
	"push %rbp\nmov %rsp, %rbp\ntest %rdx, %rdx\ncmovnz %rdx, %rbp\n"
	"call *%rsi\npop %rbp\nret\n.size framed, . - framed\n");

/* Its unwind table needs a DWARF expression. */
static KEPT void realigned(size_t size)
{
	_Alignas(64) char aligned[64];

	USE(aligned);
	USE(alloca(size % 64));
	USE(take(size));
}

static KEPT void takes_in_handler(int signal)
{
	USE(take(MARK(2)));
	USE(signal);
}

static char *stack_end;

static KEPT void points_past_its_stack(int signal)
{
	framed(MARK(3), take, (uintptr_t)stack_end);
	USE(signal);
}

static KEPT void oddities(void)
{
	const struct sigaction on_stack = { .sa_handler = points_past_its_stack,
					    .sa_flags = SA_ONSTACK };
	stack_t stack = { .ss_sp = map(PAGES(17)), .ss_size = PAGES(16) };

	framed(MARK(0), take, 0);
	realigned(MARK(1));
	signal(SIGUSR1, takes_in_handler);
	raise(SIGUSR1);
	stack_end = stack.ss_sp + stack.ss_size;
	CHECK(!mprotect(stack_end, PAGES(1), PROT_NONE));
	CHECK(!sigaltstack(&stack, NULL) &&
	      !sigaction(SIGUSR1, &on_stack, NULL));
	CHECK(!raise(SIGUSR1));
}

/* The C library may be older than C23. */
static KEPT void sized(void)
{
	void (*plain)(void *memory, size_t size);
	void (*aligned)(void *memory, size_t alignment, size_t size);

	plain = dlsym(RTLD_DEFAULT, "free_sized");
	aligned = dlsym(RTLD_DEFAULT, "free_aligned_sized");
	CHECK(plain && aligned);
	plain(take(MARK(0)), MARK(0));
	aligned(aligned_alloc(1, MARK(1)), 1, MARK(1));
}

static KEPT void chroots(void)
{
	CHECK(!chroot(arguments[0]) && !chdir("/"));
	USE(take(MARK(0)));
	usleep(300000);
}

/* Each frees what another took, so that addresses pass between threads. */
static KEPT void *trade(void *unused)
{
	static void *_Atomic shelf;

	for (int i = 0; i < THREAD_ROUNDS; i++)
		free(atomic_exchange(&shelf, realloc(take(24), 1201)));
	return unused;
}

static void in_threads(void *(*work)(void *), void (*meanwhile)(void))
{
	pthread_t workers[THREADS];

	for (int i = 0; i < THREADS; i++)
		CHECK(!pthread_create(&workers[i], NULL, work, NULL));
	if (meanwhile)
		meanwhile();
	for (int i = 0; i < THREADS; i++)
		pthread_join(workers[i], NULL);
}

static KEPT void threads(void)
{
	in_threads(trade, NULL);
}

static void in_child(pid_t (*how)(void), void (*work)(void))
{
	pid_t child = how();
	int status;

	if (!child) {
		work();
		_exit(0);
	}
	CHECK(waitpid(child, &status, 0) == child && !status);
}

static KEPT void child_takes(void)
{
	USE(take(MARK(1)));
}

static KEPT void fork_often(void)
{
	for (int i = 0; i < FORKS; i++)
		in_child(fork, child_takes);
}

static KEPT void forks(void)
{
	take(MARK(0));
	in_child(_Fork, child_takes);
	in_threads(trade, fork_often);
}

static KEPT void execs(void)
{
	take(MARK(9));
	execl("/proc/self/exe", "subject", "family", NULL);
	CHECK(false);
}

static KEPT void reloads(void)
{
	for (int i = 0; i < RELOADS; i++) {
		void *library = dlopen(arguments[i % 2], RTLD_NOW);
		void (*enter)(size_t size);

		CHECK(library);
		enter = dlsym(library, "enter");
		enter(MARK(i));
		CHECK(!dlclose(library));
		CHECK(!dlopen(arguments[i % 2], RTLD_NOW | RTLD_NOLOAD));
	}
}

static KEPT void opens(void)
{
	void *library = dlopen(arguments[0], RTLD_NOW);
	void (*enter)(size_t size);

	CHECK(library);
	enter = dlsym(library, "enter");
	enter(MARK(0));
	USE(library);
}

static volatile sig_atomic_t handled;

static KEPT void handler(int signal)
{
	if (handled < SIGNALS) {
		munmap(map(PAGES(7)), PAGES(7));
		handled++;
	}
	USE(signal);
}

static KEPT void signals(void)
{
	const struct itimerval often = { { 0, 300 }, { 0, 300 } };

	signal(SIGALRM, handler);
	setitimer(ITIMER_REAL, &often, NULL);
	while (handled < SIGNALS)
		free(take(40));
}

/* With signal 0, it leaves by _exit(). */
static KEPT void dies(void)
{
	take(MARK(0));
	raise(atoi(arguments[0]));
	_exit(0);
}

static KEPT void descriptors(void)
{
	static const char text[] = "untouched";

	take(MARK(0));
	for (int fd = 3; fd < 10; fd++)
		CHECK(fcntl(fd, F_GETFD) < 0);
	closefrom(3);
	for (int fd = 3; fd < 10; fd++)
		CHECK(memfd_create("file", 0) == fd &&
		      pwrite(fd, text, sizeof(text), 0) > 0);
	descend(SHALLOW_CALLS, MARK(1));
	undescribed(MARK(2), take);
	for (int fd = 3; fd < 10; fd++)
		CHECK(!lseek(fd, 0, SEEK_CUR));
}

/* Says that it is ready, and waits for the test's word. */
static void await_test(void)
{
	char word;

	CHECK(write(STDOUT_FILENO, "r", 1) == 1);
	CHECK(read(STDIN_FILENO, &word, 1) == 1);
}

static KEPT void outlives(void)
{
	await_test();
	threads();
	in_child(fork, child_takes);
	CHECK(write(STDOUT_FILENO, "d", 1) == 1);
}

static char *untouched;

/* Part @n of the memory whose address the test is told. */
static KEPT void fill(int n)
{
	memset(untouched + PAGES(n * TOUCHED_PAGES), 1, PAGES(TOUCHED_PAGES));
	USE(n);
}

#define FILLER(name, n)             \
	static KEPT void name(void) \
	{                           \
		fill(n);            \
		USE(n);             \
	}

FILLER(fills_early, 0)
FILLER(fills_first, 1)
FILLER(fills_second, 2)
FILLER(fills_in_child, 3)

static KEPT void *fills_in_thread(void *barrier)
{
	pthread_barrier_wait(barrier);
	fill(4);
	return barrier;
}

static KEPT void fills_deep(int calls)
{
	char ballast[1000];

	if (calls)
		fills_deep(calls - 1);
	else
		fill(5);
	USE(ballast);
}

static KEPT void touches(void)
{
	pthread_barrier_t barrier;
	pthread_t thread;

	untouched = map(PAGES(6 * TOUCHED_PAGES));
	madvise(untouched, PAGES(6 * TOUCHED_PAGES), MADV_NOHUGEPAGE);
	fills_early();
	pthread_barrier_init(&barrier, NULL, 2);
	CHECK(!pthread_create(&thread, NULL, fills_in_thread, &barrier));
	CHECK(write(STDOUT_FILENO, &untouched, sizeof(untouched)) > 0);
	await_test();
	fills_first();
	fills_second();
	in_child(fork, fills_in_child);
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
	fills_deep(SHALLOW_CALLS);
}

/* Faults far more often than any ring has room for. */
static KEPT void floods(void)
{
	untouched = map(PAGES(TOUCHED_PAGES));
	CHECK(write(STDOUT_FILENO, &untouched, sizeof(untouched)) > 0);
	await_test();
	for (int i = 0; i < FLOODS; i++) {
		fill(0);
		madvise(untouched, PAGES(TOUCHED_PAGES), MADV_DONTNEED);
	}
	await_test();
	fill(0);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		SCENE(family),	SCENE(maps),	    SCENE(depths),
		SCENE(threads), SCENE(forks),	    SCENE(execs),
		SCENE(reloads), SCENE(opens),	    SCENE(signals),
		SCENE(dies),	SCENE(descriptors), SCENE(outlives),
		SCENE(touches), SCENE(floods),	    SCENE(oddities),
		SCENE(sized),	SCENE(chroots),	    {},
	};

	arguments = argv + 2;
	return play(scenes, argc > 1 ? argv[1] : NULL);
}
