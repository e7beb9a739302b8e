// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each thread counters of its own, for the executable or library that holds
 * this copy of the runtime. So counting needs no atomic instruction, and threads
 * share no cache line.
 */

/* Compiled code comes here between any two instructions. */
#pragma GCC target("general-regs-only")

#include <pthread.h>
#include <sys/stat.h>

#include "layouts.h"
#include "ledger_write.h"

/* How many slabs a new thread tries to inherit before it takes a new one. */
#define PROBES 8

/* Counts that nobody records go to a part of the shadow that is never read. */
#define SCRATCH (WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE)
#define SCRATCH_SLABS 64
#define SCRATCH_STRIDE (16UL << 20)

extern const unsigned char layouts[] __asm__("__start_" LAYOUTS_SECTION)
	__attribute__((visibility("hidden")));
extern const unsigned char layouts_end[] __asm__("__stop_" LAYOUTS_SECTION)
	__attribute__((visibility("hidden")));

/* With no table, the section must still exist. */
__asm__(".pushsection " LAYOUTS_SECTION ", \"aR\"\n"
	".popsection\n"
	".hidden __start_" LAYOUTS_SECTION ", __stop_" LAYOUTS_SECTION);

__thread long wset_distance __asm__(LAYOUTS_DISTANCE)
	__attribute__((tls_model("initial-exec")));

static struct ledger *ledger;
static struct ledger_object *own_object;
static bool started;

static void join_ledger(void)
{
	size_t size = layouts_end - layouts;
	struct ledger_object *object;
	uint64_t hash;

	if (started || own_object)
		return;
	ledger = ledger_open(CHANNEL_FIELDS, FIELDS_ADDRESS);
	if (!ledger)
		return;
	hash = ledger_hash(layouts, size);
	object = ledger_find(ledger, LEDGER_OBJECT, hash);
	if (!object) {
		object = ledger_take(ledger, sizeof(*object) + size);
		if (!object)
			return;
		object->size = size;
		ledger_copy(object->layouts, layouts, size);
		ledger_add(ledger, &object->node, LEDGER_OBJECT, hash);
	}
	own_object = object;
}

static uint32_t own_tid(void)
{
	return raw_syscall(__NR_gettid, 0, 0, 0, 0);
}

/* Its upper half is 0 if the namespace is unknown. */
static uint64_t own_identity(void)
{
	struct stat status;

	status.st_ino = 0;
	raw_syscall(__NR_stat, (unsigned long)"/proc/self/ns/pid",
		    (unsigned long)&status, 0, 0);
	return status.st_ino << 32 | own_tid();
}

static bool inherit(struct ledger_slab *slab, uint64_t self)
{
	uint64_t owner = __atomic_load_n(&slab->owner, __ATOMIC_RELAXED);

	if (!(self >> 32) || owner >> 32 != self >> 32)
		return false;
	if (owner != self &&
	    raw_syscall(__NR_kill, (uint32_t)owner, 0, 0, 0) != -ESRCH)
		return false;
	return __atomic_compare_exchange_n(&slab->owner, &owner, self, false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

static struct ledger_slab *find_slab(struct ledger_object *object)
{
	uint64_t self = own_identity();
	struct ledger_slab *slab;

	for (int i = 0; i < PROBES; i++) {
		slab = ledger_follow(ledger, &object->hand) ?:
			       ledger_follow(ledger, &object->slabs);
		if (!slab)
			break;
		__atomic_store_n(&object->hand, slab->next, __ATOMIC_RELEASE);
		if (inherit(slab, self))
			return slab;
	}
	slab = ledger_take(ledger, sizeof(*slab) + object->size);
	if (slab) {
		slab->owner = self;
		ledger_push(ledger, &object->slabs, &slab->next);
	}
	return slab;
}

/* Under the Valgrind tool, only the decoy is there. */
static unsigned long scratch(void)
{
	const struct wset_hints_header *header = (void *)WSET_HINTS_HEADER;

	return (header->shadow == WSET_HINTS_SHADOW ? SCRATCH :
						      WSET_HINTS_SHADOW) +
	       own_tid() % SCRATCH_SLABS * SCRATCH_STRIDE;
}

__attribute__((no_caller_saved_registers)) void
wset_attach(void) __asm__(LAYOUTS_ATTACH);

void wset_attach(void)
{
	struct ledger_slab *slab;

	join_ledger();
	slab = own_object ? find_slab(own_object) : NULL;
	wset_distance = (slab ? (unsigned long)slab->counters : scratch()) -
			(unsigned long)layouts;
}

static void detach(void)
{
	wset_distance = 0;
}

/* Later, the program may have changed its environment, its root or its user. */
static __attribute__((constructor(101))) void start(void)
{
	if (layouts_end - layouts == 0)
		return;
	join_ledger();
	started = true;
	/* Code that ran before there was an environment found no recorder. */
	detach();
	pthread_atfork(NULL, NULL, detach);
}
