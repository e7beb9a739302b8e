/* SPDX-License-Identifier: GPL-2.0 */
/* Threads for a process whose size a test knows. */
#ifndef SELFTESTS_THREAD_H
#define SELFTESTS_THREAD_H

#include <pthread.h>

/* Too small for a huge page, which a default stack gets now and then. */
#define THREAD_STACK_SIZE (256 * 1024UL)

/* Returns 0 or an error number, as pthread_create() does. */
static inline int start_small_thread(pthread_t *thread, void *(*run)(void *),
				     void *arg)
{
	pthread_attr_t attributes;
	int error;

	pthread_attr_init(&attributes);
	error = pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	if (!error)
		error = pthread_create(thread, &attributes, run, arg);
	pthread_attr_destroy(&attributes);
	return error;
}

#endif /* SELFTESTS_THREAD_H */
