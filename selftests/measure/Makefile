# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := known_answers real_program mappings unmapping lifecycle \
	timer interfaces idle sampling budget hints live cache split five_levels \
	needs_hardware

include ../rules.mk
