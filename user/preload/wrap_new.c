// SPDX-License-Identifier: GPL-2.0
/*
 * C++'s operators, by their mangled names: jemalloc's do not go through malloc.
 * All take at most three integers or pointers, so one signature serves, and the
 * registers that an operator has no use for are passed on unread.
 */
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unwind.h>

#include "preload/events.h"
#include "preload/next.h"

typedef void *new_fn(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_fn(void *memory, uintptr_t second, uintptr_t third);

struct next_operator {
	void *_Atomic function;
	const char *symbol;
};

/* The linker gathers them from the wrappers below. */
#define GATHERED __attribute__((section("operators")))
#pragma GCC visibility push(hidden)
extern struct next_operator __start_operators[], __stop_operators[];
#pragma GCC visibility pop

struct nth_object {
	unsigned int left;
	char name[PATH_MAX];
};

static int take_nth_name(struct dl_phdr_info *info, size_t size, void *context)
{
	struct nth_object *nth = context;

	(void)size;
	if (nth->left--)
		return 0;
	snprintf(nth->name, sizeof(nth->name), "%s", info->dlpi_name);
	return 1;
}

/*
 * A C program may have opened a C++ library whose symbols it keeps local. The
 * library stays open, since the operator's address is kept.
 */
static __attribute__((noinline)) void *find_in_any_object(const char *symbol)
{
	const struct extent own = extent_around(find_in_any_object);
	struct nth_object nth;

	for (unsigned int i = 1;; i++) {
		void *handle, *function;
		Dl_info owner;

		nth.left = i;
		if (!dl_iterate_phdr(take_nth_name, &nth))
			return NULL;
		handle = dlopen(nth.name, RTLD_LAZY | RTLD_NOLOAD);
		if (!handle)
			continue;
		function = dlsym(handle, symbol);
		if (function && !extent_holds(&own, function) &&
		    dladdr(function, &owner) &&
		    dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD)) {
			next()->dlclose(handle);
			return function;
		}
		next()->dlclose(handle);
	}
}

/*
 * All at once, and early: each lookup frees the message of dlerror(), which the
 * program may be about to copy with its first use of some operator.
 */
static void find_operators(bool anywhere)
{
	bool was_inside = inside.allocator;

	inside.allocator = true;
	for (struct next_operator *op = __start_operators;
	     op < __stop_operators; op++) {
		if (!op->function)
			op->function = dlsym(RTLD_NEXT, op->symbol);
		if (!op->function && !anywhere)
			break;
		if (!op->function)
			op->function = find_in_any_object(op->symbol);
	}
	dlerror();
	inside.allocator = was_inside;
}

static __attribute__((constructor)) void find_operators_early(void)
{
	find_operators(false);
}

static void *function_of(struct next_operator *op)
{
	if (!op->function)
		find_operators(true);
	return op->function;
}

/* A cleanup would do the same, but needs libgcc_s, which a program may lack. */
static __attribute__((used)) _Unwind_Reason_Code
leave_allocator(int version, _Unwind_Action actions)
{
	(void)version;
	if (actions & _UA_CLEANUP_PHASE)
		inside.allocator = false;
	return _URC_CONTINUE_UNWIND;
}

/* An exception that passes this frame calls its personality routine. */
static __attribute__((noipa)) void *
call_own_new(new_fn *function, size_t size, uintptr_t second, uintptr_t third)
{
	void *memory = function(size, second, third);

	/* 0x1b: as a 32-bit offset. */
	__asm__ volatile(".cfi_personality 0x1b, leave_allocator");
	return memory;
}

static void *call_new(new_fn *function, size_t size, uintptr_t second,
		      uintptr_t third, const void *caller)
{
	if (!request_begin(CALL_NEW, size, caller))
		return function(size, second, third);
	return request_end(true, call_own_new(function, size, second, third),
			   size, caller);
}

static void call_delete(delete_fn *function, void *memory, uintptr_t second,
			uintptr_t third)
{
	const void *outer = inside.freed;

	if (memory && memory != outer)
		event_free(memory);
	inside.freed = memory;
	function(memory, second, third);
	inside.freed = outer;
}

#define WRAP_NEW(name)                                                         \
	static GATHERED struct next_operator next##name = { .symbol = #name }; \
	EXPORT void *name(size_t size, uintptr_t second, uintptr_t third)      \
	{                                                                      \
		return call_new(function_of(&next##name), size, second, third, \
				CALLER);                                       \
	}

#define WRAP_DELETE(name)                                                      \
	static GATHERED struct next_operator next##name = { .symbol = #name }; \
	EXPORT void name(void *memory, uintptr_t second, uintptr_t third)      \
	{                                                                      \
		call_delete(function_of(&next##name), memory, second, third);  \
	}

WRAP_NEW(_Znwm)
WRAP_NEW(_Znam)
WRAP_NEW(_ZnwmRKSt9nothrow_t)
WRAP_NEW(_ZnamRKSt9nothrow_t)
WRAP_NEW(_ZnwmSt11align_val_t)
WRAP_NEW(_ZnamSt11align_val_t)
WRAP_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t)
WRAP_NEW(_ZnamSt11align_val_tRKSt9nothrow_t)
WRAP_DELETE(_ZdlPv)
WRAP_DELETE(_ZdaPv)
WRAP_DELETE(_ZdlPvm)
WRAP_DELETE(_ZdaPvm)
WRAP_DELETE(_ZdlPvRKSt9nothrow_t)
WRAP_DELETE(_ZdaPvRKSt9nothrow_t)
WRAP_DELETE(_ZdlPvSt11align_val_t)
WRAP_DELETE(_ZdaPvSt11align_val_t)
WRAP_DELETE(_ZdlPvmSt11align_val_t)
WRAP_DELETE(_ZdaPvmSt11align_val_t)
WRAP_DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t)
WRAP_DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t)
