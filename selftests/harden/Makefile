# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := abi policy malformed privilege limits identity dumps \
	unload stalls disturbance harm
LONG_TESTS := lasting
CHECKING_TESTS := faults load_faults

include ../rules.mk

SUPPORT := $(patsubst %.c,$(OUT)%.o,$(wildcard support/*.c))
EXTRA_CLEAN += support/*.o support/*.d

$(BINARIES): $(SUPPORT)

-include $(wildcard $(SUPPORT:.o=.d))
