/* SPDX-License-Identifier: GPL-2.0 */
/* The file that a program maps, so that the proc engine can flush its TLBs. */
#ifndef WSET_CHANNEL_FLUSH_H
#define WSET_CHANNEL_FLUSH_H

/* To unmap over 33 pages, the kernel flushes all of an address space. */
#define FLUSH_FILE_SIZE (128 * 4096UL)

#endif /* WSET_CHANNEL_FLUSH_H */
