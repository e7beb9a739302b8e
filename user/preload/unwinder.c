// SPDX-License-Identifier: GPL-2.0
#include "preload/unwinder.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "preload/frame_rule.h"
#include "preload/inside.h"
#include "preload/sandbox.h"
#include "preload/unloading.h"

#define WORD sizeof(uintptr_t)
#define CACHE_BITS 16
#define ENTRY_CODE_BYTES 64
#define MAX_OWN_FRAMES 16
/* A frame pointer that is further off is taken for some other value. */
#define MAX_GUESSED_BYTES (16 * 1024UL)

/* One word, so that threads and signal handlers share it without a lock. */
union cached {
	uint64_t word;
	struct {
		struct frame_rule rule;
		uint32_t tag;
	};
};

struct walk {
	struct frame at;
	uint64_t salt; /* hides the rules of code that has been unloaded */
	bool interrupted; /* the pc is no return address */
	/* Past a guess or a signal, an address may be wild. */
	bool wary;
	uintptr_t readable_page;
};

static _Atomic uint64_t *cache;
static struct extent libc, entry;

bool unwinder_start(void)
{
	cache = area_map(sizeof(*cache) << CACHE_BITS, -1);
	libc = extent_around(gnu_get_libc_version());
	entry.start = getauxval(AT_ENTRY);
	entry.end = entry.start + ENTRY_CODE_BYTES;
	frame_rules_start();
	return cache;
}

/* libc and the loader describe all their code, so only a real end is in them. */
static bool is_root(uintptr_t pc)
{
	const void *code = (const void *)pc;

	return extent_holds(&entry, code) || extent_holds(&libc, code) ||
	       loader_holds(code);
}

/* The kernel reads the mask before it looks at what to do with it. */
static bool is_readable(uintptr_t address)
{
	return own_syscall(SYS_rt_sigprocmask, -1, address, 0, WORD) &&
	       errno == EINVAL;
}

/* Whether all that is left to do there is "add $8, %rsp; ret". */
static bool ends_trampoline(uintptr_t pc)
{
	static const char code[] = "\x48\x83\xc4\x08\xc3";

	return !memcmp((const char *)pc, code, sizeof(code) - 1);
}

/* Generated code can go without a word, so it is looked at each time. */
static bool still_holds(const struct walk *walk, struct frame_rule rule)
{
	return rule.kind != RULE_TRAMPOLINE ||
	       (!walk->wary && ends_trampoline(walk->at.pc));
}

static struct frame_rule rule_of(const struct walk *walk)
{
	uintptr_t instruction = walk->at.pc - !walk->interrupted;
	uint64_t key = instruction ^ walk->salt;
	_Atomic uint64_t *slot = &cache[key % (1U << CACHE_BITS)];
	union cached cached = { atomic_load_explicit(slot,
						     memory_order_relaxed) };

	if (cached.tag == (uint32_t)(key >> CACHE_BITS) &&
	    still_holds(walk, cached.rule))
		return cached.rule;
	if (unloading_watch((void *)instruction))
		cached.rule = frame_rule_at(instruction);
	else if (!walk->wary && is_readable(walk->at.pc) &&
		 ends_trampoline(walk->at.pc))
		cached.rule = (struct frame_rule){ .kind = RULE_TRAMPOLINE };
	else
		return (struct frame_rule){ .kind = RULE_NO_TABLE };
	cached.tag = key >> CACHE_BITS;
	atomic_store_explicit(slot, cached.word, memory_order_relaxed);
	return cached.rule;
}

static inline bool load(struct walk *walk, uintptr_t address, uintptr_t *value)
{
	if (walk->wary) {
		if (address % WORD || address < PAGE_BYTES ||
		    (address / PAGE_BYTES != walk->readable_page &&
		     !is_readable(address)))
			return false;
		walk->readable_page = address / PAGE_BYTES;
	}
	*value = *(const uintptr_t *)address;
	return true;
}

static inline bool leave(struct walk *walk, uintptr_t top,
			 unsigned int saved_bp)
{
	walk->at.sp = top;
	walk->interrupted = false;
	return (!saved_bp || load(walk, top - saved_bp * WORD, &walk->at.bp)) &&
	       load(walk, top - WORD, &walk->at.pc);
}

static inline bool leave_handler(struct walk *walk)
{
	uintptr_t saved = walk->at.sp + offsetof(ucontext_t, uc_mcontext.gregs);

	walk->interrupted = true;
	walk->wary = true;
	return load(walk, saved + REG_RIP * WORD, &walk->at.pc) &&
	       load(walk, saved + REG_RSP * WORD, &walk->at.sp) &&
	       load(walk, saved + REG_RBP * WORD, &walk->at.bp);
}

/* On a copy, so that @walk can stay in registers. */
static inline bool leave_intricate(struct walk *walk)
{
	struct frame at = walk->at;

	if (walk->wary || !frame_step_intricate(&at))
		return false;
	walk->at = at;
	return true;
}

static inline bool step(struct walk *walk, struct frame_rule rule)
{
	uintptr_t sp = walk->at.sp, bp = walk->at.bp;

	if (rule.kind == RULE_FROM_SP)
		return leave(walk, sp + rule.top * WORD, rule.saved_bp);
	if (rule.kind == RULE_FROM_BP)
		return leave(walk, bp + rule.top * WORD, rule.saved_bp);
	if (rule.kind == RULE_TRAMPOLINE)
		return leave(walk, sp + 2 * WORD, 0);
	if (rule.kind == RULE_SIGNAL)
		return leave_handler(walk);
	if (rule.kind == RULE_NO_TABLE) {
		walk->wary = true;
		return !is_root(walk->at.pc) && bp - sp <= MAX_GUESSED_BYTES &&
		       leave(walk, bp + 2 * WORD, 2);
	}
	return rule.kind == RULE_INTRICATE && leave_intricate(walk);
}

__attribute__((noinline)) unsigned int unwinder_take(struct backtrace *trace,
						     const void *caller)
{
	const uintptr_t *own = __builtin_frame_address(0);
	struct walk walk = {
		.at = { (uintptr_t)CALLER, (uintptr_t)(own + 2), own[0] },
		.salt = mix(1, unloading_count() + 2),
		.readable_page = (uintptr_t)own / PAGE_BYTES,
	};
	unsigned int depth = 0, skipped = 0;
	bool more;

	do {
		if (depth || walk.at.pc == (uintptr_t)caller)
			trace->frames[depth++] = walk.at.pc + walk.interrupted;
		else
			skipped++;
		more = step(&walk, rule_of(&walk)) && walk.at.pc;
	} while (more && depth < RING_STACK_DEPTH && skipped < MAX_OWN_FRAMES);
	trace->cut = more || !depth || !is_root(trace->frames[depth - 1]);
	if (!depth)
		trace->frames[depth++] = (uintptr_t)caller;
	return depth;
}
