/* SPDX-License-Identifier: GPL-2.0 */
/* What the proc engine and its preloaded library agree on. */
#ifndef WSET_FLUSH_FLUSH_H
#define WSET_FLUSH_FLUSH_H

#define FLUSH_VARIABLE "WSET_FLUSH_FILE"
#define FLUSH_FILE_NAME "wset-flush"
/* To unmap over 33 pages, the kernel flushes all of an address space. */
#define FLUSH_FILE_SIZE (128 * 4096UL)

#endif /* WSET_FLUSH_FLUSH_H */
