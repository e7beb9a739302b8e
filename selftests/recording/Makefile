# SPDX-License-Identifier: GPL-2.0
# Recordings: the format, record and report.
#
# make bench                    report's time and memory, at 1 and 10 times a size,
#                               of 10 times the processes, and of a thinned day;
#                               the page's, and how soon it opens
# make run-fuzz [SECONDS=60]    libFuzzer, on the reader and every section

NATIVE_TESTS := container spaces meaning record report long_runs fuzz_seeded \
	files huge naming rescan streams.sh
TEST_GEN_PROGS := live
TEST_PROGS := names.sh split_huge.sh
TEST_GEN_FILES := actor sparse
TEST_INCLUDES := ../attribution/lib.sh ../producers/lib.sh
PROGRAMS := bench_scale
SECONDS ?= 60

include ../rules.mk

# The actor and the fixture stay here, also for a variant's tests.
CPPFLAGS += -DSOURCE_DIR='"$(CURDIR)"'
ifneq ($(VARIANT),)
all: $(OUT)actor
$(OUT)actor:
	@mkdir -p $(@D) && ln -sf $(CURDIR)/actor $@
endif

LIBWSETCLI := $(PRODUCTS)/user/libwsetcli.a
FUZZ := $(TOP)/build/fuzz
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all

$(filter-out $(OUT)spaces $(OUT)actor $(OUT)sparse,$(BINARIES)): $(OUT)support.o \
	$(OUT)invoke.o
$(OUT)naming $(OUT)rescan: $(LIBWSETCLI)
$(OUT)rescan: private LDFLAGS += -Wl,--wrap=mappings_add
$(OUT)fuzz_seeded: $(OUT)fuzz_target.o $(LIBWSETCLI)

REQUESTS := track untrack target levels samples members ranges
$(OUT)long_runs $(OUT)bench_scale: $(OUT)stand_in.o $(LIBWSETCLI)
$(OUT)long_runs $(OUT)bench_scale: private LDFLAGS += \
	$(REQUESTS:%=-Wl,--wrap=wset_client_%)

$(OUT)invoke.o: ../cli/invoke.c
	$(compile)

$(LIBWSETCLI): $(LIBWSETCTL)
	@$(MAKE) -s -C $(TOP)/user cli $(VARIANT_ARGUMENTS)

.PHONY: bench run-fuzz

bench: $(OUT)bench_scale $(LIBWSETCLI)
	./$(OUT)bench_scale

$(FUZZ)/fuzz: fuzz_target.c FORCE
	$(MAKE) -s -C $(TOP)/user O=$(FUZZ) CC=clang CFLAGS='$(FUZZ_FLAGS)' \
		$(FUZZ)/libwsetcli.a $(FUZZ)/libwsetctl.a
	clang $(CPPFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $< \
		$(FUZZ)/libwsetcli.a $(FUZZ)/libwsetctl.a $(LDLIBS)

run-fuzz: $(FUZZ)/fuzz $(OUT)fuzz_seeded
	mkdir -p $(FUZZ)/corpus
	WSET_CORPUS=$(FUZZ)/corpus ./$(OUT)fuzz_seeded
	cd $(FUZZ) && G_SLICE=always-malloc ./fuzz -max_total_time=$(SECONDS) \
		-timeout=20 -close_fd_mask=2 -print_final_stats=1 corpus
