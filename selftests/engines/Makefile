# SPDX-License-Identifier: GPL-2.0
# The engines that need no module. The native tests run wsetctl as nobody.

NATIVE_TESTS := hints.sh proc.sh choice.sh
SERVICE_TESTS := against_module.sh
PROGRAMS := bits
TEST_FILES := lib.sh ../bench/hints/work.sql
TEST_INCLUDES := ../producers/lib.sh

include ../rules.mk

SUBJECTS := subject-plain subject-rebuilt subject-static
WSET = $(shell PKG_CONFIG_PATH=$(TOP)/user pkg-config --cflags --libs wset)
FLAGS_plain = $(TOP)/user/runtime/tick.o
FLAGS_rebuilt = $(WSET)
FLAGS_static = $(WSET) -static

all: $(SUBJECTS)
EXTRA_CLEAN += $(SUBJECTS)

$(SUBJECTS): subject-%: subject.c $(TOP)/user/gcc/wset.so \
		$(TOP)/user/runtime/libwset.a
	@echo '  CC      $(HERE)/$@'
	@$(CC) -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -I$(TOP)/include -pthread \
		-Wl,-z,now -o $@ $< $(FLAGS_$*)

.PHONY: bench
bench: bits subject-plain
	@./bits
	@./bench-engines
	@$(MAKE) -s -C ../bench/hints cost ONLY=engine
