// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinding takes many times as long as a fault. But a fault at the same
 * instruction and stack pointer as an earlier one, with the same return
 * addresses in the same places, has the same stack.
 */
#include "lib/heap/toucher.h"

#include <string.h>
#include <sys/mman.h>

#define MAX_UNWINDERS 16 /* each has files open */
#define MAX_MEMOS 50000
#define MEMOS_PER_SITE 32

struct memo {
	uint32_t id;
	size_t stack_size; /* with more of it, a cut stack may go further */
	unsigned int link_count;
	struct wset_link links[];
};

struct site {
	uint64_t pc, sp;
	struct memo *memos[MEMOS_PER_SITE];
	unsigned int stored;
};

/* What is known of one address space. */
struct toucher {
	const struct wset_space *space;
	size_t mappings_seen;
	GHashTable *sites;
	struct wset_unwinder *unwinder; /* or NULL */
};

struct wset_touchers {
	struct wset_heap_writer *writer;
	struct wset_symbolizer *symbolizer;
	GHashTable *by_space;
	GQueue unwinding; /* the touchers that have an unwinder, oldest first */
	size_t memos;
};

static guint site_hash(gconstpointer data)
{
	const struct site *site = data;

	return site->pc * 31 + site->sp;
}

static gboolean site_equal(gconstpointer first, gconstpointer second)
{
	const struct site *a = first, *b = second;

	return a->pc == b->pc && a->sp == b->sp;
}

static void site_free(void *data)
{
	struct site *site = data;

	for (unsigned int i = 0; i < MEMOS_PER_SITE; i++)
		g_free(site->memos[i]);
	g_free(site);
}

static void toucher_free(void *data)
{
	struct toucher *toucher = data;

	wset_unwinder_free(toucher->unwinder);
	g_hash_table_unref(toucher->sites);
	g_free(toucher);
}

struct wset_touchers *wset_touchers_new(struct wset_heap_writer *writer,
					struct wset_symbolizer *symbolizer)
{
	struct wset_touchers *touchers = g_new0(struct wset_touchers, 1);

	touchers->writer = writer;
	touchers->symbolizer = symbolizer;
	touchers->by_space =
		g_hash_table_new_full(NULL, NULL, NULL, toucher_free);
	return touchers;
}

void wset_touchers_free(struct wset_touchers *touchers)
{
	g_queue_clear(&touchers->unwinding);
	g_hash_table_unref(touchers->by_space);
	g_free(touchers);
}

static struct toucher *toucher_of(struct wset_touchers *touchers,
				  const struct wset_space *space)
{
	struct toucher *toucher;

	if (touchers->memos > MAX_MEMOS) {
		g_queue_clear(&touchers->unwinding);
		g_hash_table_remove_all(touchers->by_space);
		touchers->memos = 0;
	}
	toucher = g_hash_table_lookup(touchers->by_space, space);
	if (toucher)
		return toucher;
	toucher = g_new0(struct toucher, 1);
	toucher->space = space;
	toucher->sites =
		g_hash_table_new_full(site_hash, site_equal, site_free, NULL);
	g_hash_table_insert(touchers->by_space, (gpointer)space, toucher);
	return toucher;
}

static void close_unwinder(struct wset_touchers *touchers,
			   struct toucher *toucher)
{
	g_queue_remove(&touchers->unwinding, toucher);
	wset_unwinder_free(toucher->unwinder);
	toucher->unwinder = NULL;
}

void wset_touchers_forget(struct wset_touchers *touchers,
			  const struct wset_space *space)
{
	g_queue_remove(&touchers->unwinding,
		       g_hash_table_lookup(touchers->by_space, space));
	g_hash_table_remove(touchers->by_space, space);
}

/* New code may lie where a library that was closed did. */
static void notice_new_code(struct wset_touchers *touchers,
			    struct toucher *toucher, uint64_t time_ns)
{
	size_t count;
	const struct wset_mapping *const *mappings =
		wset_space_mappings(toucher->space, &count);

	for (; toucher->mappings_seen < count; toucher->mappings_seen++) {
		const struct wset_mapping *mapping =
			mappings[toucher->mappings_seen];

		if (mapping->time_ns > time_ns)
			return;
		if ((mapping->prot & PROT_EXEC) && mapping->path[0] == '/') {
			g_hash_table_remove_all(toucher->sites);
			close_unwinder(touchers, toucher);
		}
	}
}

static struct site *site_of(struct toucher *toucher,
			    const struct wset_snapshot *snapshot)
{
	struct site key, *site;

	key.pc = snapshot->registers[WSET_REGISTER_PC];
	key.sp = snapshot->registers[WSET_REGISTER_SP];
	site = g_hash_table_lookup(toucher->sites, &key);
	if (site)
		return site;
	site = g_new0(struct site, 1);
	site->pc = key.pc;
	site->sp = key.sp;
	g_hash_table_add(toucher->sites, site);
	return site;
}

static bool memo_fits(const struct memo *memo,
		      const struct wset_snapshot *snapshot)
{
	if (memo->stack_size != snapshot->stack_size)
		return false;
	for (unsigned int i = 0; i < memo->link_count; i++) {
		const struct wset_link *link = &memo->links[i];

		if (memcmp(snapshot->stack + link->offset, &link->value,
			   sizeof(link->value)) != 0)
			return false;
	}
	return true;
}

static struct wset_unwinder *unwinder_of(struct wset_touchers *touchers,
					 struct toucher *toucher)
{
	if (toucher->unwinder)
		return toucher->unwinder;
	if (touchers->unwinding.length == MAX_UNWINDERS)
		close_unwinder(touchers, touchers->unwinding.head->data);
	g_queue_push_tail(&touchers->unwinding, toucher);
	toucher->unwinder = wset_unwinder_new(toucher->space,
					      wset_symbolizer_generated(
						      touchers->symbolizer));
	return toucher->unwinder;
}

static struct memo *memo_new(struct wset_touchers *touchers,
			     struct toucher *toucher,
			     const struct wset_snapshot *snapshot)
{
	struct wset_unwound unwound;
	uint64_t *frames = unwound.stack.frames;
	struct memo *memo;
	size_t size;

	wset_unwind(unwinder_of(touchers, toucher), snapshot, &unwound);
	for (unsigned int i = unwound.stack.depth; i--;)
		frames[i] = wset_symbolizer_place_at(
			touchers->symbolizer, toucher->space->process.pid,
			wset_space_lookup(toucher->space, frames[i],
					  snapshot->time_ns, NULL),
			frames[i]);
	size = unwound.link_count * sizeof(*unwound.links);
	memo = g_malloc(sizeof(*memo) + size);
	memo->id = wset_heap_write_stack(touchers->writer, &unwound.stack);
	memo->stack_size = snapshot->stack_size;
	memo->link_count = unwound.link_count;
	memcpy(memo->links, unwound.links, size);
	touchers->memos++;
	return memo;
}

uint32_t wset_touchers_identify(struct wset_touchers *touchers,
				const struct wset_space *space,
				const struct wset_snapshot *snapshot)
{
	struct toucher *toucher = toucher_of(touchers, space);
	struct memo *memo, **oldest;
	struct site *site;

	notice_new_code(touchers, toucher, snapshot->time_ns);
	site = site_of(toucher, snapshot);
	for (unsigned int i = 0; i < MEMOS_PER_SITE && site->memos[i]; i++)
		if (memo_fits(site->memos[i], snapshot))
			return site->memos[i]->id;
	memo = memo_new(touchers, toucher, snapshot);
	oldest = &site->memos[site->stored++ % MEMOS_PER_SITE];
	g_free(*oldest);
	*oldest = memo;
	return memo->id;
}
