// SPDX-License-Identifier: GPL-2.0
/*
 * Which pages each window touched, kept until a recorder has read them.
 *
 * Nothing waits for the reader. A range that finds no room still takes its
 * serial number, so the reader sees what was lost, and where.
 */

#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "target/stream.h"

void wset_stream_init(struct wset_stream *stream, struct wset_account *account)
{
	*stream = (struct wset_stream){ .account = account };
	xa_init(&stream->ranges);
}

static size_t range_bytes(unsigned int line_words)
{
	return kmalloc_size_roundup(sizeof(struct wset_range) +
				    line_words * sizeof(u64));
}

static struct wset_range *create_range(struct wset_stream *stream,
				       const struct wset_label *label,
				       unsigned long index,
				       unsigned int line_words)
{
	size_t bytes = range_bytes(line_words);
	struct wset_range *range;

	if (!wset_quota_charge(stream->account, WSET_USE_SERIES, bytes))
		return NULL;
	range = kzalloc(bytes, WSET_GFP_NOWAIT);
	if (!range) {
		wset_quota_uncharge(stream->account, WSET_USE_SERIES, bytes);
		return NULL;
	}
	range->label = *label;
	get_pid(label->pid);
	range->address = index << PMD_SHIFT;
	range->line_words = line_words;
	return range;
}

static void free_range(struct wset_stream *stream, struct wset_range *range)
{
	if (!range)
		return;
	wset_quota_uncharge(stream->account, WSET_USE_SERIES,
			    range_bytes(range->line_words));
	put_pid(range->label.pid);
	wset_name_free(range->name, stream->account);
	kfree(range);
}

/* NULL is a range that was lost. */
static void append(struct wset_stream *stream, struct wset_range *range)
{
	bool kept;

	xa_lock(&stream->ranges);
	kept = range && !__xa_insert(&stream->ranges, stream->next_serial,
				     range, WSET_GFP_NOWAIT);
	/* Requests peek at both. */
	WRITE_ONCE(stream->lost, stream->lost + !kept);
	WRITE_ONCE(stream->next_serial, stream->next_serial + 1);
	xa_unlock(&stream->ranges);
	if (!kept)
		free_range(stream, range);
}

void wset_stream_lose(struct wset_stream *stream)
{
	append(stream, NULL);
}

static void copy_lines(u64 *lines, const struct wset_node *node,
		       const struct wset_plane *pages, unsigned int level)
{
	unsigned int w, slot;
	u64 rest;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		wset_for_each_bit(slot, rest, pages->words[w])
			*lines++ = wset_node_lines(node, level, w, slot);
}

/* Adds the @pages that @node has at @label's level, which is about to close. */
void wset_stream_add_window(struct wset_stream *stream,
			    const struct wset_label *label,
			    const struct wset_node *node,
			    const struct wset_plane *pages,
			    const struct wset_plane *repeats)
{
	struct wset_range *range;

	range = create_range(stream, label, node->index,
			     node->blocks ? wset_plane_weight(pages) : 0);
	if (range) {
		range->pages = *pages;
		range->repeats = *repeats;
		if (node->huge & BIT(label->level))
			range->label.flags |= WSET_RANGE_HUGE;
		if (node->blocks)
			copy_lines(range->lines, node, pages, label->level);
	}
	append(stream, range);
}

/* @repeats may be NULL. */
void wset_stream_add_pages(struct wset_stream *stream,
			   const struct wset_label *label, unsigned long index,
			   const struct wset_plane *pages,
			   const struct wset_plane *repeats)
{
	struct wset_range *range = create_range(stream, label, index, 0);

	if (range)
		range->pages = *pages;
	if (range && repeats)
		range->repeats = *repeats;
	append(stream, range);
}

/* Takes over @name. */
void wset_stream_add_name(struct wset_stream *stream,
			  struct wset_file_name *name, u64 time_ns)
{
	const struct wset_label label = {
		.file = name->file,
		.time_ns = time_ns,
		.flags = WSET_RANGE_NAME |
			 (name->deleted ? WSET_RANGE_DELETED : 0),
	};
	struct wset_range *range = create_range(stream, &label, 0, 0);

	if (range)
		range->name = name;
	else
		wset_name_free(name, stream->account);
	append(stream, range);
}

/*
 * Passes the ranges from *@next up to @end to @take, under the spinlock, until
 * it fails. *@next is then the one that it failed on.
 */
int wset_stream_read(struct wset_stream *stream, u64 *next, u64 end,
		     wset_range_fn *take, void *context)
{
	int err = 0;

	while (!err && *next < end) {
		unsigned long serial = *next;
		struct wset_range *range;

		xa_lock(&stream->ranges);
		range = xa_find(&stream->ranges, &serial, end - 1, XA_PRESENT);
		if (range)
			err = take(context, serial, range);
		xa_unlock(&stream->ranges);
		*next = range ? serial + !err : end;
	}
	return err;
}

/* Frees the ranges before serial @end. */
void wset_stream_forget(struct wset_stream *stream, u64 end)
{
	struct wset_range *range;
	unsigned long serial;

	if (!end)
		return;
	/* Another reader may be first, so only what we erase is ours to free. */
	xa_for_each_range(&stream->ranges, serial, range, 0, end - 1) {
		free_range(stream, xa_erase(&stream->ranges, serial));
		cond_resched();
	}
}

void wset_stream_destroy(struct wset_stream *stream)
{
	wset_stream_forget(stream, stream->next_serial);
	xa_destroy(&stream->ranges);
}
