// SPDX-License-Identifier: GPL-2.0
// A library for a C program, which relies on having operators of its own.
#include <cstdlib>
#include <dlfcn.h>
#include <pthread.h>

#include "subject.h"

static int calls;

KEPT void *operator new(size_t size)
{
	calls++;
	return malloc(size);
}

KEPT void operator delete(void *memory) noexcept
{
	free(memory);
}

KEPT void operator delete(void *memory, size_t) noexcept
{
	free(memory);
}

static void *allocate(void *)
{
	operator delete(operator new(1));
	return nullptr;
}

// The loader holds its lock all the while.
static __attribute__((constructor)) void start()
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, nullptr, allocate, nullptr));
	CHECK(!pthread_join(thread, nullptr));
}

extern "C" void enter(size_t)
{
	CHECK(!dlopen("/nonexistent.so", RTLD_NOW));
	allocate(nullptr);
	CHECK(dlerror());
	CHECK(calls == 2);
}
