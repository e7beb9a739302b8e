// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/holders.h"

#include "lib/attribution/stack_rows.h"

#define RECENT_BITS 14

struct wset_holders {
	struct wset_stack_rows *rows;
	struct wset_heap_cursor *cursor;
	struct wset_heap_event next;
	bool has_next;
	pid_t only; /* if not 0, the others were not tracked */
	GHashTable *by_pid;

	bool in_window;
	uint64_t window_start_ns;
	GPtrArray *changed;
	/* Hints of where a tenancy is, so that a loop's many add up in one. */
	uint32_t recent[1 << RECENT_BITS];
};

static void holder_free(void *data)
{
	struct wset_holder *holder = data;

	while (holder) {
		struct wset_holder *previous = holder->previous;

		wset_extents_free(holder->extents);
		g_array_unref(holder->tenancies);
		g_free(holder);
		holder = previous;
	}
}

struct wset_holders *wset_holders_new(const struct wset_owners *owners,
				      struct wset_tallies *tallies)
{
	struct wset_holders *holders = g_new0(struct wset_holders, 1);
	const struct wset_recording *recording = owners->recording;

	holders->rows = wset_stack_rows_new(owners, tallies);
	holders->cursor = wset_heap_cursor_new(owners->heap.log);
	holders->has_next =
		wset_heap_cursor_next(holders->cursor, &holders->next);
	if (recording->has_levels && !recording->report.target.is_group)
		holders->only = recording->report.target.pid;
	holders->by_pid = g_hash_table_new_full(NULL, NULL, NULL, holder_free);
	holders->changed = g_ptr_array_new();
	return holders;
}

void wset_holders_free(struct wset_holders *holders)
{
	g_ptr_array_unref(holders->changed);
	g_hash_table_unref(holders->by_pid);
	wset_heap_cursor_free(holders->cursor);
	wset_stack_rows_free(holders->rows);
	g_free(holders);
}

static struct wset_holder *latest(const struct wset_holders *holders, pid_t pid)
{
	return g_hash_table_lookup(holders->by_pid, GINT_TO_POINTER(pid));
}

struct wset_holder *wset_holders_find(const struct wset_holders *holders,
				      pid_t pid, uint64_t time_ns)
{
	struct wset_holder *holder = latest(holders, pid);

	while (holder && holder->start_ns > time_ns)
		holder = holder->previous;
	return holder;
}

static void mark_changed(struct wset_holders *holders,
			 struct wset_holder *holder)
{
	if (!holders->in_window || holder->changed)
		return;
	holder->changed = true;
	g_ptr_array_add(holders->changed, holder);
}

void wset_holders_exit(struct wset_holders *holders, pid_t pid,
		       uint64_t time_ns)
{
	struct wset_holder *holder = latest(holders, pid);

	if (!holder)
		return;
	holder->end_ns = MIN(holder->end_ns, time_ns);
	mark_changed(holders, holder);
	if (!holders->in_window)
		g_hash_table_remove(holders->by_pid, GINT_TO_POINTER(pid));
}

static struct wset_holder *begin(struct wset_holders *holders,
				 const struct wset_heap_event *event,
				 struct wset_extents *inherited)
{
	struct wset_holder *holder = g_new0(struct wset_holder, 1);
	void *key = GINT_TO_POINTER(event->pid);

	wset_holders_exit(holders, event->pid, event->time_ns);
	holder->extents = inherited;
	holder->tenancies =
		g_array_new(FALSE, FALSE, sizeof(struct wset_tenancy));
	holder->pid = event->pid;
	holder->start_ns = event->time_ns;
	holder->end_ns = UINT64_MAX;
	holder->previous = latest(holders, event->pid);
	g_hash_table_steal(holders->by_pid, key);
	g_hash_table_insert(holders->by_pid, key, holder);
	return holder;
}

static void remember(struct wset_holders *holders, struct wset_holder *holder,
		     const struct wset_tenancy *tenancy)
{
	uint64_t hash = (tenancy->start + 31 * (uintptr_t)tenancy->owner +
			 (tenancy->end << 24)) *
			0x9e3779b97f4a7c15;
	uint32_t *recent = &holders->recent[hash >> (64 - RECENT_BITS)];
	struct wset_tenancy *all = (void *)holder->tenancies->data;

	if (*recent < holder->tenancies->len &&
	    all[*recent].start == tenancy->start &&
	    all[*recent].end == tenancy->end &&
	    all[*recent].owner == tenancy->owner) {
		all[*recent].ns += tenancy->ns;
		return;
	}
	*recent = holder->tenancies->len;
	g_array_append_vals(holder->tenancies, tenancy, 1);
}

static void keep_part(struct wset_holder *holder, struct wset_extent extent,
		      uint64_t start, uint64_t end)
{
	extent.start = start;
	extent.end = end;
	if (start < end)
		wset_extents_add(&holder->extents, &extent);
}

/* Takes the addresses from @start to @end away from @extent. */
static void evict(struct wset_holders *holders, struct wset_holder *holder,
		  struct wset_extent extent, uint64_t start, uint64_t end)
{
	uint64_t now_ns = holders->next.time_ns;
	uint64_t since_ns = MAX(extent.since_ns, holders->window_start_ns);

	wset_extents_remove(&holder->extents, extent.start);
	keep_part(holder, extent, extent.start, start);
	keep_part(holder, extent, end, extent.end);
	if (holders->in_window)
		remember(holders, holder,
			 &(struct wset_tenancy){
				 .start = MAX(start, extent.start),
				 .end = MIN(end, extent.end),
				 .ns = now_ns - MIN(since_ns, now_ns),
				 .owner = extent.owner,
			 });
}

static void clear(struct wset_holders *holders, struct wset_holder *holder,
		  uint64_t start, uint64_t end)
{
	const struct wset_extent *extent;

	while (start < end &&
	       (extent = wset_extents_from(holder->extents, start)) &&
	       extent->start < end)
		evict(holders, holder, *extent, start, end);
}

static void release(struct wset_holders *holders, struct wset_holder *holder,
		    uint64_t address)
{
	const struct wset_extent *extent =
		wset_extents_from(holder->extents, address);

	if (extent && extent->start == address && extent->from_allocator)
		evict(holders, holder, *extent, extent->start, extent->end);
}

static void allocate(struct wset_holders *holders, struct wset_holder *holder,
		     const struct wset_heap_event *event)
{
	struct wset_extent extent = {
		.since_ns = event->time_ns,
		.owner = wset_stack_rows_get(holders->rows, event->stack),
		.from_allocator = event->kind == WSET_HEAP_ALLOC,
	};
	uint64_t end = event->address + event->size;

	extent.owner->row.usage.allocated += event->size;
	extent.owner->row.usage.allocations++;
	clear(holders, holder, event->address, end);
	keep_part(holder, extent, event->address, end);
}

static void apply(struct wset_holders *holders,
		  const struct wset_heap_event *event)
{
	struct wset_holder *holder = latest(holders, event->pid), *parent;

	if (event->kind == WSET_HEAP_FORK) {
		parent = latest(holders, event->parent);
		begin(holders, event,
		      parent ? wset_extents_fork(parent->extents) : NULL);
		return;
	}
	if (event->kind == WSET_HEAP_EXEC || !holder ||
	    holder->end_ns != UINT64_MAX)
		holder = begin(holders, event, NULL);
	mark_changed(holders, holder);
	if (event->kind == WSET_HEAP_FREE)
		release(holders, holder, event->address);
	else if (event->kind == WSET_HEAP_UNMAP)
		clear(holders, holder, event->address,
		      event->address + event->size);
	else if (event->kind != WSET_HEAP_EXEC)
		allocate(holders, holder, event);
}

void wset_holders_advance(struct wset_holders *holders, uint64_t time_ns)
{
	while (holders->has_next && holders->next.time_ns <= time_ns) {
		if (!holders->only || holders->next.pid == holders->only)
			apply(holders, &holders->next);
		holders->has_next =
			wset_heap_cursor_next(holders->cursor, &holders->next);
	}
}

void wset_holders_open_window(struct wset_holders *holders, uint64_t start_ns)
{
	holders->in_window = true;
	holders->window_start_ns = start_ns;
}

const GPtrArray *wset_holders_changed(const struct wset_holders *holders)
{
	return holders->changed;
}

void wset_holders_close_window(struct wset_holders *holders)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	for (unsigned int i = 0; i < holders->changed->len; i++) {
		struct wset_holder *holder = holders->changed->pdata[i];

		holder->changed = false;
		g_array_set_size(holder->tenancies, 0);
		if (holder->end_ns != UINT64_MAX)
			g_array_append_val(pids, holder->pid);
	}
	g_ptr_array_set_size(holders->changed, 0);
	holders->in_window = false;
	for (unsigned int i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		struct wset_holder *holder = latest(holders, pid);

		if (holder && holder->end_ns == UINT64_MAX) {
			holder_free(holder->previous);
			holder->previous = NULL;
		} else {
			g_hash_table_remove(holders->by_pid,
					    GINT_TO_POINTER(pid));
		}
	}
}
