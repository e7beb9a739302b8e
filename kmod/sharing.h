/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SHARING_H
#define _WSET_SHARING_H

#include "space.h"

/*
 * A frame is a tag, a page frame's number and one of these, in one word. The tag
 * is a hash of what the page frame holds, so it changes when that is reused.
 */
enum wset_frame_kind {
	WSET_FRAME_PRIVATE, /* the frame is 0: the page counts by its address */
	WSET_FRAME_ANON,
	WSET_FRAME_FILE,
	WSET_FRAME_SHARED,
};

#define WSET_FRAME_SHIFT 2
#define WSET_FRAME_TAG_BITS 16
#define WSET_FRAME_TAG_SHIFT (BITS_PER_LONG - WSET_FRAME_TAG_BITS)

static inline unsigned long wset_frame_pfn(unsigned long frame)
{
	return (frame & (BIT(WSET_FRAME_TAG_SHIFT) - 1)) >> WSET_FRAME_SHIFT;
}

static inline enum wset_frame_kind wset_frame_kind(unsigned long frame)
{
	return frame & (BIT(WSET_FRAME_SHIFT) - 1);
}

/* For a node of a group's member, from its first page that can be shared. */
struct wset_sharing {
	/* As each page was last seen. Single words, so they need no lock. */
	unsigned long *frames;
	DECLARE_BITMAP(changed, WSET_NODE_PAGES); /* since the total had them */
	bool has_files; /* any frame has been of a file or of shared memory */
	/* In the group's total by address. The member's lock guards it. */
	struct wset_plane private;
};

static inline struct wset_sharing *wset_sharing_of(const struct wset_node *node)
{
	/* Pairs with get_sharing(). */
	return smp_load_acquire(&node->sharing);
}

/* What the caller knows of the pages that it has found. */
enum wset_sighting {
	WSET_SEEN_ANYWHERE,
	WSET_SEEN_ANONYMOUS, /* the table maps nothing else */
	WSET_SEEN_AFTER_FORK, /* a child may have had them, whatever they say now */
};

void wset_sharing_note_table(struct wset_space *space, unsigned long index,
			     pte_t *table, const struct wset_plane *pages,
			     enum wset_sighting sighting);
void wset_sharing_note_huge(struct wset_space *space, unsigned long index,
			    pmd_t pmd, enum wset_sighting sighting);
void wset_sharing_note_gigantic(struct wset_space *space, unsigned long index,
				pud_t pud, enum wset_sighting sighting);
void wset_sharing_free(struct wset_sharing *sharing);

#endif /* _WSET_SHARING_H */
