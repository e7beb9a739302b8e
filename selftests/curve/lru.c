// SPDX-License-Identifier: GPL-2.0
#include "lru.h"

#include <glib.h>

struct frame {
	uint32_t older, newer;
	enum {
		ABSENT,
		RESIDENT,
		EVICTED
	} state;
};

static void unlink_frame(struct frame *frames, uint32_t page)
{
	frames[frames[page].older].newer = frames[page].newer;
	frames[frames[page].newer].older = frames[page].older;
}

uint64_t lru_refaults(const uint32_t *trace, size_t length, uint32_t pages,
		      uint32_t capacity)
{
	g_autofree struct frame *frames = g_new0(struct frame, pages + 1);
	struct frame *head = &frames[pages];
	uint64_t refaults = 0;
	uint32_t used = 0;

	head->older = head->newer = pages;
	for (size_t i = 0; i < length; i++) {
		uint32_t page = trace[i] & ~LRU_FREE;

		if (frames[page].state == RESIDENT) {
			unlink_frame(frames, page);
			used--;
		}
		if (trace[i] & LRU_FREE) {
			frames[page].state = ABSENT;
			continue;
		}
		refaults += frames[page].state == EVICTED;
		frames[page] = (struct frame){ head->older, pages, RESIDENT };
		frames[head->older].newer = page;
		head->older = page;
		if (++used > capacity) {
			frames[head->newer].state = EVICTED;
			unlink_frame(frames, head->newer);
			used--;
		}
	}
	return refaults;
}
