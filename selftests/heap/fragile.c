// SPDX-License-Identifier: GPL-2.0
/* fragile SCENE [ARGUMENT...]: works alone, and is easy for a profiler to break. */
#include <dlfcn.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "subject.h"

#define HANG_SECONDS 20
#define PAINT 0xa5
#define STACK_BYTES 16384
#define ALLOWED_STACK_BYTES 4096
#define LOADS 50

static char **arguments;

static KEPT void take(size_t size)
{
	void *memory = malloc(size);

	CHECK(memory);
	USE(memory);
	free(memory);
}

static void fork_and_take(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		alarm(HANG_SECONDS);
		take(MARK(1));
		_exit(0);
	}
	CHECK(waitpid(child, &status, 0) == child && !status);
}

static int stay(struct dl_phdr_info *info, size_t size, void *holding)
{
	USE(info);
	USE(size);
	sem_post(holding);
	return pause();
}

static void *hold_loader(void *holding)
{
	dl_iterate_phdr(stay, holding);
	return NULL;
}

/* Another thread holds the loader's lock for good. */
static KEPT void locked(void)
{
	pthread_t thread;
	sem_t holding;

	alarm(HANG_SECONDS);
	sem_init(&holding, 0, 0);
	CHECK(!pthread_create(&thread, NULL, hold_loader, &holding));
	sem_wait(&holding);
	take(MARK(0));
	fork_and_take();
	_exit(0);
}

/* The call with @number gets @verdict, and every other gets @otherwise. */
static void set_filter(int number, unsigned int verdict, unsigned int otherwise)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, verdict),
		BPF_STMT(BPF_RET | BPF_K, otherwise),
	};
	const struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	if (!strcmp(arguments[0], "prctl"))
		CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
	else
		CHECK(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
			       &filter));
}

static KEPT void only_exits(void)
{
	take(1);
	set_filter(SYS_exit_group, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
	for (int i = 0; i < CONFINED_ROUNDS; i++)
		take(41);
	take(MARK(0));
	_exit(0);
}

static KEPT void no_sockets(void)
{
	set_filter(SYS_socket, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
	fork_and_take();
	execv(arguments[1], arguments + 1);
	CHECK(!"exec");
}

/* As libseccomp does, to learn what the kernel has. */
static KEPT void probes(void)
{
	CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0);
	CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) < 0);
	fork_and_take();
}

static KEPT void coroutine(void)
{
	_Alignas(64) char aligned[64];

	/* So that the unwinder takes its deepest path. */
	USE(aligned);
	USE(alloca(strlen(arguments[-1])));
	take(MARK(0));
}

static KEPT void small_stack(void)
{
	static unsigned char stack[STACK_BYTES];
	ucontext_t inner, outer;
	volatile size_t unused = 0;

	memset(stack, PAINT, sizeof(stack));
	getcontext(&inner);
	inner.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	inner.uc_link = &outer;
	makecontext(&inner, coroutine, 0);
	CHECK(!swapcontext(&outer, &inner));
	while (stack[unused] == PAINT)
		unused++;
	fprintf(stderr, "%zu bytes of stack were used\n",
		sizeof(stack) - unused);
	CHECK(sizeof(stack) - unused <= ALLOWED_STACK_BYTES);
}

static KEPT void on_other_stack(void)
{
	take(MARK(0));
	USE(0);
}

/* The unwind table takes this frame to lie above the new stack, where nothing is. */
static KEPT void switched_stack(void)
{
	char *stack = mmap(NULL, 2 * STACK_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	/* The first time, there are only zeros. */
	for (volatile int i = 0; i < 2; i++) {
		__asm__ volatile(
			"mov %%rsp, %%rbx; mov %1, %%rsp; call *%0; mov %%rbx, %%rsp"
			:
			: "r"(on_other_stack), "r"(stack + STACK_BYTES)
			: "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9",
			  "r10", "r11", "memory", "cc");
		CHECK(!munmap(stack + STACK_BYTES, STACK_BYTES));
	}
}

static KEPT void no_tsc(void)
{
	CHECK(!prctl(PR_SET_TSC, PR_TSC_SIGSEGV));
	take(MARK(0));
	fork_and_take();
	_exit(0);
}

static KEPT void no_descriptors(void)
{
	CHECK(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }));
	fork_and_take();
}

/* It needs under 1 MiB besides. */
static KEPT void fills_its_limit(void)
{
	struct rlimit limit;

	CHECK(!getrlimit(RLIMIT_DATA, &limit));
	take(limit.rlim_cur - (1 << 20));
}

static long mapped_pages(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long pages;

	CHECK(file && fscanf(file, "%ld", &pages) == 1);
	fclose(file);
	return pages;
}

static void use_library(void *library)
{
	void (*enter)(size_t size);

	CHECK(library);
	enter = dlsym(library, "enter");
	enter(1);
	CHECK(!dlclose(library));
}

static KEPT void unloads(void)
{
	long pages;

	use_library(dlopen("small.so", RTLD_NOW));
	pages = mapped_pages();
	for (int i = 0; i < LOADS; i++)
		use_library(dlopen("small.so", RTLD_NOW));
	CHECK(mapped_pages() == pages);
}

/* Between them, libstdc++ comes with operators of its own. */
static KEPT void opens_cxx(void)
{
	alarm(HANG_SECONDS);
	use_library(dlopen("own_new.so", RTLD_NOW));
	use_library(dlopen("operators.so", RTLD_NOW));
	use_library(dlopen("own_new.so", RTLD_NOW));
}

static KEPT void bypasses(void)
{
	use_library(dlopen("small.so", RTLD_NOW | RTLD_DEEPBIND));
	use_library(dlmopen(LM_ID_NEWLM, "small.so", RTLD_NOW));
	use_library(dlmopen(LM_ID_BASE, "small.so", RTLD_NOW));
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		SCENE(locked),
		SCENE(only_exits),
		SCENE(no_sockets),
		SCENE(probes),
		SCENE(small_stack),
		SCENE(unloads),
		SCENE(bypasses),
		SCENE(opens_cxx),
		SCENE(switched_stack),
		SCENE(no_tsc),
		SCENE(no_descriptors),
		SCENE(fills_its_limit),
		{},
	};

	arguments = argv + 2;
	return play(scenes, argc > 1 ? argv[1] : NULL);
}
