# SPDX-License-Identifier: GPL-2.0

TESTS := stress

include ../rules.mk

PARTS := $(filter-out stress.c,$(wildcard *.c ../harden/support/*.c))

$(OUT)stress: $(PARTS:%.c=$(OUT)%.o)

-include $(wildcard $(OUT)../harden/support/*.d)
