/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_STREAM_H
#define _WSET_STREAM_H

#include <linux/pid.h>
#include <linux/xarray.h>

#include "cache/name.h"
#include "count/node.h"

/* Whose pages a range has, and of when. */
struct wset_label {
	struct pid *pid; /* NULL for a file */
	u64 file;
	u64 time_ns;
	u64 index;
	u32 execs;
	u16 level;
	u16 flags; /* enum wset_range_flag */
};

struct wset_range {
	struct wset_label label; /* holds a reference to its pid */
	unsigned long address;
	struct wset_file_name *name; /* or NULL */
	struct wset_plane pages;
	struct wset_plane repeats;
	unsigned int line_words; /* none, or one per page */
	u64 lines[];
};

/* The ranges that wait for a reader. */
struct wset_stream {
	struct xarray ranges; /* by serial; its spinlock guards the counts too */
	u64 next_serial;
	u64 lost;
	struct wset_account *account;
};

typedef int wset_range_fn(void *context, u64 serial,
			  const struct wset_range *range);

void wset_stream_init(struct wset_stream *stream, struct wset_account *account);
void wset_stream_add_window(struct wset_stream *stream,
			    const struct wset_label *label,
			    const struct wset_node *node,
			    const struct wset_plane *pages,
			    const struct wset_plane *repeats);
void wset_stream_add_pages(struct wset_stream *stream,
			   const struct wset_label *label, unsigned long index,
			   const struct wset_plane *pages,
			   const struct wset_plane *repeats);
void wset_stream_add_name(struct wset_stream *stream,
			  struct wset_file_name *name, u64 time_ns);
void wset_stream_lose(struct wset_stream *stream);
int wset_stream_read(struct wset_stream *stream, u64 *next, u64 end,
		     wset_range_fn *take, void *context);
void wset_stream_forget(struct wset_stream *stream, u64 end);
void wset_stream_destroy(struct wset_stream *stream);

#endif /* _WSET_STREAM_H */
