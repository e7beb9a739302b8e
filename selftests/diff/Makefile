# SPDX-License-Identifier: GPL-2.0
# Comparing recordings with wsetctl, or $WSETCTL; and wset_tick().

NATIVE_TESTS := verdicts compare gate screen tick_call counts.sh unprivileged.sh
TEST_GEN_PROGS := ticks
TEST_GEN_FILES := ticker
PROGRAMS := phased

include ../rules.mk

$(OUT)compare $(OUT)gate $(OUT)screen $(OUT)ticks: $(OUT)invoke.o
$(OUT)compare $(OUT)gate $(OUT)screen: $(OUT)forge.o
$(OUT)tick_call $(OUT)ticker: $(OUT)tick.o

$(OUT)invoke.o: ../cli/invoke.c
	$(compile)

$(OUT)tick.o: $(TOP)/user/runtime/tick.c
	$(compile)

EXTRA_CLEAN += phased-rebuilt
phased-rebuilt: phased.c $(TOP)/user/gcc/wset.so $(TOP)/user/runtime/libwset.a
	@$(CC) -O2 -o $@ $< $$(PKG_CONFIG_PATH=$(TOP)/user pkg-config --cflags --libs wset)

# make bench [CASES=...]: the gate, natively.
# make bench-verdicts [SECONDS_EACH=...] [REPEATS=...]: the verdicts, in a guest.
SECONDS_EACH ?= 160
REPEATS ?= 5
RUNS := $(TOP)/build/bench-diff

.PHONY: bench bench-verdicts
bench: phased-rebuilt
	$(RM) -r $(RUNS)/gate
	./bench-gate $(RUNS)/gate $(CASES)

bench-verdicts:
	$(MAKE) -C $(TOP)/user cli
	../guest/run -w -t $$((2 * $(SECONDS_EACH) + 90)) \
		'$(CURDIR)/bench-verdicts record $(RUNS) $(SECONDS_EACH)'
	./bench-verdicts judge $(RUNS) $(REPEATS)
