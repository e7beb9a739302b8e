# SPDX-License-Identifier: GPL-2.0
# The refault curve, idle ages, the advice and stretches of a run, on recordings
# of imagined runs. All but the first run wsetctl, or $WSETCTL.

NATIVE_TESTS := accuracy rules idle advice stretches

include ../rules.mk

$(TEST_BINARIES): $(addprefix $(OUT),tape.o invoke.o watched.o sample_mask.o)
$(OUT)accuracy: $(OUT)lru.o

# The tape samples with the module's own code.
$(OUT)watched.o $(OUT)sample_mask.o: \
	private CPPFLAGS += -I$(TOP)/user/lib/engine/shim -I$(TOP)/kmod

$(OUT)sample_mask.o: $(TOP)/kmod/count/sample_mask.c
	$(compile)

$(OUT)invoke.o: ../cli/invoke.c
	$(compile)
