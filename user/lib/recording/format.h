/* SPDX-License-Identifier: GPL-2.0 */
/* The container of a recording, as docs/internals/format.md describes it. */
#ifndef WSET_LIB_RECORDING_FORMAT_H
#define WSET_LIB_RECORDING_FORMAT_H

#include <stdint.h>

#define WSET_FORMAT_MAGIC "\x89WSET\r\n\x1a"
#define WSET_FORMAT_VERSION 1

/* Unpacked. What may be larger goes into several blocks of one type. */
#define WSET_BLOCK_MAX_BYTES (64U << 20)
/* No block unpacks to more than this many times its stored size. */
#define WSET_BLOCK_MAX_RATIO 1024

/* These numbers are in files, and never change. */
enum wset_block_type {
	WSET_BLOCK_INFO = 1,
	WSET_BLOCK_PROCESSES = 2,
	WSET_BLOCK_MAPPINGS = 3,
	WSET_BLOCK_RANGES = 4,
	WSET_BLOCK_SAMPLES = 5,
	WSET_BLOCK_RSS = 6,
	WSET_BLOCK_MEMBERS = 7,
	WSET_BLOCK_TARGET = 8,
	WSET_BLOCK_GAPS = 9,
	WSET_BLOCK_END = 10,
	WSET_BLOCK_FILES = 11,
	WSET_BLOCK_FILE_RANGES = 12,
	WSET_BLOCK_SPLITS = 13,

	WSET_BLOCK_STACKS = 16,
	WSET_BLOCK_HEAP = 17,
	WSET_BLOCK_FAULTS = 18,

	WSET_BLOCK_SYMBOLS = 24,
	WSET_BLOCK_GLOBALS = 25,
	WSET_BLOCK_RENAMES = 26,
	WSET_BLOCK_INCOMPLETE = 27,

	WSET_BLOCK_FIELDS = 32,
	WSET_BLOCK_SIZES = 33,

	WSET_BLOCK_REFERENCED = 40,

	WSET_BLOCK_CGROUP = 48,

	WSET_BLOCK_TYPES = 64 /* a reader skips those from here on */
};

/* Both are little-endian, and end with the CRC-32 of their other bytes. */
struct wset_file_header {
	char magic[8];
	uint32_t version;
	uint32_t crc;
};

struct wset_block_header {
	uint32_t type;
	uint32_t stored_bytes, bytes;
	uint32_t stored_crc;
	uint32_t crc;
};

#endif /* WSET_LIB_RECORDING_FORMAT_H */
