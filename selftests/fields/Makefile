# SPDX-License-Identifier: GPL-2.0

NATIVE_TESTS := counts.sh advice.sh sizes.sh
SERVICE_TESTS := proof.sh
TEST_FILES := lib.sh
TEST_INCLUDES := ../producers/lib.sh

include ../rules.mk

# The guest has a compiler, but a slow one.
PARTICLES := particles-FIRST particles-REORDERED particles-SPLIT
WSET = $(shell PKG_CONFIG_PATH=$(TOP)/user pkg-config --cflags --libs wset)

all: $(PARTICLES)
TEST_FILES += $(PARTICLES)
EXTRA_CLEAN += $(PARTICLES)

$(PARTICLES): particles-%: samples/particles.c $(TOP)/user/gcc/wset.so \
		$(TOP)/user/runtime/libwset.a
	@echo '  CC      $(HERE)/$@'
	@$(CC) -O2 -Wall -Wextra -Werror -D$* -o $@ $< $(WSET) -fplugin-arg-wset-fields

.PHONY: bench
bench:
	@$(MAKE) -s -C ../bench/hints cost ONLY=fields
	@$(MAKE) -s -C ../bench/hints cost ONLY=threads
