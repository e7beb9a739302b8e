// SPDX-License-Identifier: GPL-2.0
/* churn ROUNDS DEPTH THREADS: does nothing but allocate and free, by many paths. */
#include <pthread.h>
#include <stdlib.h>

#include "subject.h"

#define LIVE 64
#define PATHS 1024
#define MAX_THREADS 64

static long rounds, depth;

static KEPT void *descend(long calls, unsigned int path, size_t size)
{
	void *memory;

	if (!calls)
		return malloc(size);
	if (path & 1) {
		memory = descend(calls - 1, path / 2, size);
		__asm__ volatile("nop");
	} else {
		memory = descend(calls - 1, path / 2, size + 1);
	}
	USE(memory);
	return memory;
}

static void *churn(void *unused)
{
	void *live[LIVE] = { 0 };
	unsigned int seed = 1;

	for (long i = 0; i < rounds; i++) {
		unsigned int random = rand_r(&seed);

		free(live[random % LIVE]);
		live[random % LIVE] = descend(depth, random / LIVE % PATHS,
					      16 + random / LIVE / PATHS % 200);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];
	int others = argc == 4 ? atoi(argv[3]) - 1 : -1;

	if (others < 0 || others > MAX_THREADS)
		return 2;
	rounds = atol(argv[1]);
	depth = atol(argv[2]);
	for (int i = 0; i < others; i++)
		if (pthread_create(&threads[i], NULL, churn, NULL))
			return 1;
	churn(NULL);
	for (int i = 0; i < others; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
