/* SPDX-License-Identifier: GPL-2.0 */
/* The tool's shadow, and the hints that are stored from C. */
#ifndef WSET_VALGRIND_HINTS_H
#define WSET_VALGRIND_HINTS_H

#include "pub_tool_basics.h"

extern Addr hints_shadow;
/* The client is a rebuilt program, and has mapped its decoy shadow. */
extern Bool hints_have_decoy;

void hints_start(void);
void hints_store(Addr address, SizeT size);
void hints_note_mapping(Addr address, SizeT size);
void hints_print_total(void);

#endif /* WSET_VALGRIND_HINTS_H */
