// SPDX-License-Identifier: GPL-2.0
#include "preload/unwinder.h"

#include <gnu/libc-version.h>
#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include "preload/frame_rule.h"
#include "preload/inside.h"
#include "preload/stack_pages.h"
#include "preload/unloading.h"

#define WORD sizeof(uintptr_t)
#define CACHE_BITS 16
#define ENTRY_CODE_BYTES 64
#define MAX_OWN_FRAMES 16
#define STACK_SEED 0x737461636bULL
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

/* Frames go to each half in turn, so that no multiplication waits for the last. */
struct hash {
	uint64_t next, other;
};

struct walk {
	struct frame at;
	uint32_t salt; /* hides the rules of code that has been unloaded */
	bool interrupted; /* the pc is no return address */
	/* Past a guess or a signal, an address may be wild. */
	bool wary;
	struct extent readable; /* whole pages of the stack that it is on */
	unsigned int depth;
	struct hash hash; /* of the frames so far */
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
	return cache && stack_pages_start();
}

/* libc and the loader describe all their code, so only a real end is in them. */
static bool is_root(uintptr_t pc)
{
	const void *code = (const void *)pc;

	return extent_holds(&entry, code) || extent_holds(&libc, code) ||
	       loader_holds(code);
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

/* By the address that follows the instruction, as a return address does. */
static inline _Atomic uint64_t *slot_of(_Atomic uint64_t *slots, uintptr_t next)
{
	return &slots[next % (1U << CACHE_BITS)];
}

static inline uint32_t tag_of(uintptr_t next, uint32_t salt)
{
	return next >> CACHE_BITS ^ salt;
}

static struct frame_rule rule_of(const struct walk *walk)
{
	uintptr_t instruction = walk->at.pc - !walk->interrupted;
	_Atomic uint64_t *slot = slot_of(cache, instruction + 1);
	uint32_t tag = tag_of(instruction + 1, walk->salt);
	union cached cached = { atomic_load_explicit(slot,
						     memory_order_relaxed) };

	if (cached.tag == tag && still_holds(walk, cached.rule))
		return cached.rule;
	if (unloading_watch((void *)instruction))
		cached.rule = frame_rule_at(instruction);
	else if (!walk->wary && page_is_readable(walk->at.pc) &&
		 page_is_readable(walk->at.pc + WORD - 1) &&
		 ends_trampoline(walk->at.pc))
		cached.rule = (struct frame_rule){ .kind = RULE_TRAMPOLINE };
	else
		return (struct frame_rule){ .kind = RULE_NO_TABLE };
	cached.tag = tag;
	atomic_store_explicit(slot, cached.word, memory_order_relaxed);
	return cached.rule;
}

static inline bool load(struct walk *walk, uintptr_t address, uintptr_t *value)
{
	if (address % WORD && walk->wary)
		return false;
	if (!extent_holds(&walk->readable, (void *)address)) {
		if (address < PAGE_BYTES ||
		    !(walk->wary ? page_is_readable(address) :
				   stack_page_is_readable(address)))
			return false;
		walk->readable = page_around(address);
	}
	*value = *(const uintptr_t *)address;
	return true;
}

/* What was taken for the thread's own stack may have holes. */
static void become_wary(struct walk *walk)
{
	if (!walk->wary)
		walk->readable = page_around(walk->at.sp - WORD);
	walk->wary = true;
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
	become_wary(walk);
	return load(walk, saved + REG_RIP * WORD, &walk->at.pc) &&
	       load(walk, saved + REG_RSP * WORD, &walk->at.sp) &&
	       load(walk, saved + REG_RBP * WORD, &walk->at.bp);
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
		become_wary(walk);
		return !is_root(walk->at.pc) && bp - sp <= MAX_GUESSED_BYTES &&
		       leave(walk, bp + 2 * WORD, 2);
	}
	return rule.kind == RULE_INTRICATE && !walk->wary &&
	       frame_step_intricate(&walk->at);
}

static inline struct hash hash_frame(struct hash hash, uintptr_t pc)
{
	return (struct hash){ hash.other, mix(hash.next, pc) };
}

/*
 * Takes the frames that have plain rules in the cache: nearly all. Each waits for
 * two loads in turn, so all else stays in registers. A function that calls itself,
 * as in most deep stacks, keeps its rule and waits for neither.
 */
static __attribute__((noinline)) void take_plain(struct walk *walk,
						 uint64_t *frames)
{
	uintptr_t pc = walk->at.pc, sp = walk->at.sp, bp = walk->at.bp;
	uintptr_t end = walk->readable.end;
	_Atomic uint64_t *slots = cache;
	struct hash hash = walk->hash;
	uint32_t salt = walk->salt;
	size_t depth = walk->depth;
	union cached cached = { 0 };
	uintptr_t cached_pc = 0;

	for (; depth < RING_STACK_DEPTH; depth++) {
		uintptr_t top = sp;

		if (pc != cached_pc) {
			cached.word = atomic_load_explicit(
				slot_of(slots, pc), memory_order_relaxed);
			if (cached.tag != tag_of(pc, salt))
				break;
			cached_pc = pc;
		}
		if (__builtin_expect(cached.rule.kind != RULE_FROM_SP, false)) {
			if (cached.rule.kind != RULE_FROM_BP || bp < sp ||
			    bp > end)
				break;
			top = bp;
		}
		top += cached.rule.top * WORD;
		if (top > end)
			break;
		frames[depth] = pc;
		hash = hash_frame(hash, pc);
		sp = top;
		pc = ((const uintptr_t *)sp)[-1];
		if (cached.rule.saved_bp)
			bp = *((const uintptr_t *)sp - cached.rule.saved_bp);
	}
	walk->at = (struct frame){ pc, sp, bp };
	walk->hash = hash;
	walk->depth = depth;
}

static void take_frame(struct walk *walk, uint64_t *frames, uintptr_t pc)
{
	frames[walk->depth++] = pc;
	walk->hash = hash_frame(walk->hash, pc);
}

__attribute__((noinline)) unsigned int unwinder_take(struct backtrace *trace,
						     const void *caller)
{
	const uintptr_t *own = __builtin_frame_address(0);
	uint64_t generation = mix(STACK_SEED, unloading_count());
	struct walk walk = {
		.at = { (uintptr_t)CALLER, (uintptr_t)(own + 2), own[0] },
		.salt = generation,
		.readable = stack_pages_above(own),
		.hash = { generation, ~generation },
	};
	unsigned int skipped = 0;
	bool more;

	do {
		if (walk.depth || walk.at.pc == (uintptr_t)caller)
			take_frame(&walk, trace->frames,
				   walk.at.pc + walk.interrupted);
		else
			skipped++;
		more = step(&walk, rule_of(&walk));
		if (more && walk.depth && !walk.wary)
			take_plain(&walk, trace->frames);
		more = more && walk.at.pc;
	} while (more && walk.depth < RING_STACK_DEPTH &&
		 skipped < MAX_OWN_FRAMES);
	trace->cut = more || !walk.depth ||
		     !is_root(trace->frames[walk.depth - 1]);
	if (!walk.depth)
		take_frame(&walk, trace->frames, (uintptr_t)caller);
	trace->key = mix(mix(walk.hash.next, walk.depth * 2 + trace->cut),
			 walk.hash.other);
	return walk.depth;
}
