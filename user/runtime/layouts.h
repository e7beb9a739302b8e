/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the plugin leaves in a program that counts fields.
 *
 * Each source file adds one table to the section LAYOUTS_SECTION: a header, and
 * then its structs, encoded as in a recording but without counts. A thread's
 * counters mirror that section: those of a table are at the table's own offset,
 * a struct field_counters for each of its fields in turn.
 */
#ifndef WSET_RUNTIME_LAYOUTS_H
#define WSET_RUNTIME_LAYOUTS_H

#include <stdint.h>

#define LAYOUTS_SECTION "wset_layouts"
#define LAYOUTS_ALIGN 16

/* Thread-local: how far the counters are from the section, or 0 as yet. */
#define LAYOUTS_DISTANCE "wset_fields_distance"
/* Sets that, and keeps every register but the flags. */
#define LAYOUTS_ATTACH "wset_fields_attach"

struct layouts_header {
	uint64_t size; /* of the whole table, which is padded to hold its counters */
	uint64_t structs;
};

struct field_counters {
	uint64_t count, address_taken;
};

/* These numbers are in files, and never change. */
enum layout_flag {
	LAYOUT_SYSTEM = 1 << 0, /* a system header declares it */
	LAYOUT_PACKED = 1 << 1,
	LAYOUT_INDEXED = 1 << 2, /* some code steps through an array of it */
};

enum layout_field_flag {
	FIELD_BITS = 1 << 0,
	FIELD_PLACED = 1 << 1, /* a base class, or a vtable pointer */
	FIELD_OPEN_ENDED = 1 << 2, /* a last array of one element or none */
};

#endif /* WSET_RUNTIME_LAYOUTS_H */
