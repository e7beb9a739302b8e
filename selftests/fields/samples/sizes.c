// SPDX-License-Identifier: GPL-2.0
/* Each function is one call site, with known sizes. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SITE __attribute__((noipa)) void
#define THREADS 2

char to[1 << 20], from[1 << 20];
void *volatile block;
volatile int calls;

SITE site_copy(size_t size)
{
	memcpy(to, from, size);
	calls++;
}

SITE site_move(size_t size)
{
	memmove(to + 1, to, size);
	calls++;
}

SITE site_set(size_t size)
{
	memset(to, 1, size);
	calls++;
}

SITE site_malloc(size_t size)
{
	block = malloc(size);
	free(block);
}

SITE site_calloc(size_t size)
{
	block = calloc(2, size);
}

SITE site_realloc(size_t size)
{
	block = realloc(block, size);
}

static void *move_often(void *unused)
{
	for (int i = 0; i < 50000; i++)
		site_move(i % 2 + 2);
	return unused;
}

int main(void)
{
	static const size_t sizes[] = { 0, 8, 8, 9, 8191, 8192, 1 << 20 };
	pthread_t threads[THREADS];

	for (size_t i = 0; i < sizeof(sizes) / sizeof(sizes[0]); i++)
		site_copy(sizes[i]);
	for (int i = 0; i < 20; i++)
		site_set(i ? 4 : 1 << 20);
	for (int i = 0; i < 10; i++)
		site_malloc(48);
	site_calloc(3);
	site_realloc(7);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, move_often, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	_exit(to[0] != 1 || to[(1 << 20) - 1] != 1);
}
