# SPDX-License-Identifier: GPL-2.0

# On the checking kernel it is slow to get to each activity: "make stress" does.
ifneq ($(SUITE),checking)
TEST_GEN_PROGS := stress
endif

include ../rules.mk

PARTS := $(filter-out stress.c,$(wildcard *.c ../harden/support/*.c))

$(OUT)stress: $(PARTS:%.c=$(OUT)%.o)

-include $(wildcard $(OUT)../harden/support/*.d)
