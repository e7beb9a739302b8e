# SPDX-License-Identifier: GPL-2.0
# The released wsetctl, GCC plugin and runtime, built from git's history, on
# today's module.

RELEASE := 1389545
FROM_RELEASE := wsetctl sweep sweep-hinted

SERVICE_TESTS := compatible.sh
TEST_INCLUDES := ../producers/lib.sh
EXTRA_CLEAN := $(FROM_RELEASE)

include ../rules.mk

SOURCE := $(TOP)/build/released/$(RELEASE)
SWEEP = $(CC) -O2 -static -Wall -Wextra -Werror -D_GNU_SOURCE -o $@ $<

# Without the history these are not made, and the test skips.
ifneq ($(shell git rev-parse -q --verify '$(RELEASE)^{commit}' 2>/dev/null),)
all: $(FROM_RELEASE)
TEST_FILES += $(FROM_RELEASE)
endif

$(SOURCE)/built:
	@echo '  BUILD   the release, $(RELEASE)'
	@mkdir -p $(@D)
	@git -C $(TOP) archive $(RELEASE) include user | tar -x -C $(@D)
	@$(MAKE) -s -C $(@D)/user wsetctl gcc runtime
	@touch $@

wsetctl: $(SOURCE)/built
	@cp $(SOURCE)/user/wsetctl $@

sweep: sweep.c $(SOURCE)/built
	@$(SWEEP) -I$(SOURCE)/include -I$(SOURCE)/user $(SOURCE)/user/runtime/tick.c

sweep-hinted: sweep.c $(SOURCE)/built
	@$(SWEEP) $$(PKG_CONFIG_PATH=$(SOURCE)/user pkg-config --cflags --libs wset)
