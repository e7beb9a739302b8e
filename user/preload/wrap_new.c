// SPDX-License-Identifier: GPL-2.0
/*
 * C++'s operators, by their mangled names: jemalloc's do not go through malloc.
 * All take at most three integers or pointers, so one signature serves, and the
 * registers that an operator has no use for are passed on unread.
 */
#include <link.h>
#include <unwind.h>

#include "preload/events.h"
#include "preload/next.h"
#include "preload/wrap_new.h"

typedef void *new_fn(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_fn(void *memory, uintptr_t second, uintptr_t third);

struct next_operator {
	void *_Atomic function;
	const char *symbol;
	const void *wrapper, *stand_in;
};

/* The linker gathers them from the wrappers below. */
#define GATHERED __attribute__((section("operators"), aligned(sizeof(void *))))
#pragma GCC visibility push(hidden)
extern struct next_operator __start_operators[], __stop_operators[];
/* These are from symbols.lds. */
extern ElfW(Sym) own_symbols[], own_symbols_end[];
#pragma GCC visibility pop

static atomic_bool settled;

/* The loader passes over a symbol that has no value. */
static void withdraw(const void *wrapper)
{
	for (ElfW(Sym) *symbol = own_symbols; symbol < own_symbols_end;
	     symbol++)
		if (own_header + symbol->st_value == wrapper)
			symbol->st_value = 0;
}

/*
 * A C program has no operators, and each C++ library that it opens brings or finds
 * its own. Only the loader knows which, so the wrappers get out of its way.
 */
__attribute__((constructor)) void operators_settle(void)
{
	struct inside before = inside;

	if (settled)
		return;
	/* The messages of failed look-ups are none of the program's memory. */
	inside.allocator = true;
	inside.starting = true;
	for (struct next_operator *op = __start_operators;
	     op < __stop_operators; op++) {
		const void *function = dlsym(RTLD_NEXT, op->symbol);

		if (!function)
			withdraw(op->wrapper);
		op->function = (void *)(function ?: op->stand_in);
	}
	while (dlerror())
		;
	inside = before;
	settled = true;
}

static void *function_of(struct next_operator *op)
{
	if (!op->function)
		operators_settle();
	return op->function;
}

/* These three are for a reference that was bound before its wrapper was withdrawn. */
static void *plain_new(size_t size)
{
	return next()->malloc(size);
}

static void *aligned_new(size_t size, size_t alignment)
{
	return next()->memalign(alignment, size);
}

static void plain_delete(void *memory)
{
	next()->free(memory);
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

/* The exported name may stand for another's function, so each has a second. */
#define WRAP(name, stand_in)                                                 \
	EXPORT typeof(wrap##name) name __attribute__((alias("wrap" #name))); \
	static GATHERED struct next_operator next##name = { NULL, #name,     \
							    wrap##name,      \
							    stand_in }

#define WRAP_NEW(name, stand_in)                                               \
	static new_fn wrap##name;                                              \
	WRAP(name, stand_in);                                                  \
	static void *wrap##name(size_t size, uintptr_t second,                 \
				uintptr_t third)                               \
	{                                                                      \
		return call_new(function_of(&next##name), size, second, third, \
				CALLER);                                       \
	}

#define WRAP_DELETE(name)                                                     \
	static delete_fn wrap##name;                                          \
	WRAP(name, plain_delete);                                             \
	static void wrap##name(void *memory, uintptr_t second,                \
			       uintptr_t third)                               \
	{                                                                     \
		call_delete(function_of(&next##name), memory, second, third); \
	}

WRAP_NEW(_Znwm, plain_new)
WRAP_NEW(_Znam, plain_new)
WRAP_NEW(_ZnwmRKSt9nothrow_t, plain_new)
WRAP_NEW(_ZnamRKSt9nothrow_t, plain_new)
WRAP_NEW(_ZnwmSt11align_val_t, aligned_new)
WRAP_NEW(_ZnamSt11align_val_t, aligned_new)
WRAP_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, aligned_new)
WRAP_NEW(_ZnamSt11align_val_tRKSt9nothrow_t, aligned_new)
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
