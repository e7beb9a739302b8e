// SPDX-License-Identifier: GPL-2.0
/* THREADS threads do little but use the fields of one type, each in its own objects. */
#include <pthread.h>
#include <stdio.h>

#define NODES 1024
#define STEPS 200000000L

struct node {
	struct node *next;
	long visits, weight;
};

static struct node rings[THREADS][NODES] __attribute__((aligned(64)));

static void *walk(void *ring)
{
	struct node *nodes = ring, *node = nodes;

	for (int i = 0; i < NODES; i++)
		nodes[i] = (struct node){ &nodes[(5 * i + 1) % NODES], 0, i };
	for (long step = 0; step < STEPS; step++, node = node->next)
		node->visits += node->weight;
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, walk, rings[i]);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		printf("%ld\n", rings[i][1].visits);
	}
	return 0;
}
