# SPDX-License-Identifier: GPL-2.0
# Symbols, and whose memory was touched. The scripts run wsetctl, or $WSETCTL.

NATIVE_TESTS := rules model resident own_code report.sh symbols.sh perf_maps.sh \
	languages.sh
TEST_PROGS := known.sh
SERVICE_TESTS := programs.sh
PROGRAMS := stories
TEST_FILES := lib.sh
TEST_INCLUDES := ../producers/lib.sh

include ../rules.mk

$(addprefix $(OUT),rules model resident own_code stories): $(OUT)script.o

# What is recorded is built the same in every variant: a sanitizer has its own
# malloc.
SAMPLES := paths-with-fp paths-without-fp
all: $(SAMPLES)
TEST_FILES += $(SAMPLES)
EXTRA_CLEAN += $(SAMPLES)

paths-with-fp: FRAMES := -fno-omit-frame-pointer
paths-without-fp: FRAMES := -fomit-frame-pointer
$(SAMPLES): samples/paths.c $(TOP)/user/runtime/tick.c
	@$(CC) -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -I$(TOP)/include \
		-I$(TOP)/user $(FRAMES) -pthread -o $@ $^

all: generator
EXTRA_CLEAN += generator

generator: samples/generator.c
	@$(CC) -O1 -g -Wall -Wextra -Werror -fno-builtin -o $@ $<

PYTHON_TREE := $(TOP)/build/python

all: $(PYTHON_TREE)/python3

$(PYTHON_TREE)/python3:
	@./fetch-python $(@D)

.PHONY: bench
bench: stories
	$(MAKE) -C $(TOP)/user cli
	./bench-scaling
