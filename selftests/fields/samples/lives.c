// SPDX-License-Identifier: GPL-2.0
/* lives HOW [LIBRARY...]: calls count(), and then ends in that way. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKERS 4
#define MANY 5000000

void count(long times);

static void *work(void *times)
{
	count((long)times);
	return NULL;
}

static void run_threads(int rounds, long times)
{
	pthread_t threads[WORKERS];

	while (rounds--) {
		for (int i = 0; i < WORKERS; i++)
			pthread_create(&threads[i], NULL, work, (void *)times);
		for (int i = 0; i < WORKERS; i++)
			pthread_join(threads[i], NULL);
	}
}

/* Four processes, all descended from one that has counted already. */
static void run_processes(void)
{
	fork();
	fork();
	count(MANY);
	while (wait(NULL) > 0)
		;
}

static void run_libraries(char **paths)
{
	for (; *paths; paths++) {
		void *library = dlopen(*paths, RTLD_NOW);
		void (*its_count)(long times) = dlsym(library, "count");

		its_count(10);
		dlclose(library);
		if (dlopen(*paths, RTLD_NOW | RTLD_NOLOAD))
			abort();
	}
}

int main(int argc, char **argv)
{
	const char *how = argv[1];

	count(100);
	if (!strcmp(how, "threads"))
		run_threads(1, MANY);
	else if (!strcmp(how, "churn"))
		run_threads(250, 1);
	else if (!strcmp(how, "fork"))
		run_processes();
	else if (!strcmp(how, "dlclose"))
		run_libraries(argv + 2);
	else if (!strcmp(how, "exec"))
		execl(argv[0], argv[0], "_exit", NULL);
	else if (!strcmp(how, "fault"))
		*(volatile int *)0 = 0;
	else if (!strcmp(how, "kill"))
		raise(SIGKILL);
	else if (!strcmp(how, "wait"))
		return read(STDIN_FILENO, &argc, 1);
	_exit(0);
}
