/* SPDX-License-Identifier: GPL-2.0 */
/* What a program tells the hints engine, besides hints, about a shared shadow. */
#ifndef WSET_CHANNEL_SHARED_SHADOW_H
#define WSET_CHANNEL_SHARED_SHADOW_H

#include "uapi/wset_hints.h"

/* A program that has this section asks for one. */
#define SHARING_SECTION ".note.wset.sharing"
#define SHARING_NOTABLE_READS (256 << 10)

/* Bytes of it that stand for the second page, which nobody maps. */
enum sharing_mark {
	SHARING_MARK_FORKED = 4096 >> WSET_HINTS_LINE_SHIFT,
	SHARING_MARK_EXEC, /* its next program will ask for a shadow too */
	SHARING_MARK_READS, /* it has read SHARING_NOTABLE_READS */
};

#endif /* WSET_CHANNEL_SHARED_SHADOW_H */
