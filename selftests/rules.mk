# SPDX-License-Identifier: GPL-2.0
#
# A directory of selftests sets some of these, then includes this file:
#
#   TESTS           print TAP, and need the module: run in every guest
#   CHECKING_TESTS  the same, but run on the checking kernel only
#   SERVICE_TESTS   the same, but run real programs and servers: on 6.12 only
#   NATIVE_TESTS    print TAP, and need no module: run on the host
#   PROGRAMS        are built, and not run: workloads, benchmarks
#
# NAME is built from NAME.c, or is a script (NAME.sh). After the include,
# "NAME: more.o" links more objects, "NAME: CFLAGS += ..." adds flags, and
# "all: FILE" with "CLEAN += FILE" adds a product that has its own rule.
#
# Programs are linked with selftests/common, user/lib and its libraries, and
# can include "kselftest_harness.h", "common/NAME.h", "lib/NAME.h" and include/.
#
# VARIANT=sanitize or VARIANT=coverage builds under build/VARIANT/, which
# $(OUT) then names.

TOP := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)
HERE := $(CURDIR:$(TOP)/%=%)

include $(TOP)/scripts/variants.mk
include $(TOP)/user/libraries.mk

PRODUCTS := $(TOP)$(if $(VARIANT),/build/$(VARIANT))
OUT := $(if $(VARIANT),$(PRODUCTS)/$(HERE)/)
LIBCOMMON := $(PRODUCTS)/selftests/common/libcommon.a
LIBWSETCTL := $(PRODUCTS)/user/libwsetctl.a

# Expanded on first use, so that "make clean" downloads nothing.
KERNEL_TOOLS = $(eval KERNEL_TOOLS := \
	$(shell $(TOP)/scripts/kernel-source tools))$(KERNEL_TOOLS)

CPPFLAGS += -D_GNU_SOURCE -I$(TOP)/include -I$(TOP)/user -I$(TOP)/selftests \
	-isystem $(KERNEL_TOOLS)/tools/testing/selftests \
	$(LIBRARY_CFLAGS)
CFLAGS += -std=gnu11 -O2 -g -Wall -Wextra -Werror -pthread $(VARIANT_FLAGS)
# Lazy binding would touch the linker's pages in the middle of a measurement.
LDFLAGS += -pthread -Wl,--as-needed,-z,now $(VARIANT_FLAGS)
LDLIBS += $(LIBRARY_LIBS)

BINARIES := $(addprefix $(OUT),$(filter-out %.sh, \
	$(TESTS) $(CHECKING_TESTS) $(SERVICE_TESTS) $(NATIVE_TESTS) \
	$(PROGRAMS)))
COMMON_OBJECTS := $(patsubst $(TOP)/%.c,$(PRODUCTS)/%.o, \
	$(wildcard $(TOP)/selftests/common/*.c))

define compile
@mkdir -p $(@D)
@echo '  CC      $(patsubst $(TOP)/%,%,$(abspath $@))'
@$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $(abspath $<)
endef

.DEFAULT_GOAL := all
.PHONY: all native clean FORCE
.SECONDARY: $(BINARIES:=.o)

all: $(BINARIES)
	@:

native: $(addprefix $(OUT),$(filter-out %.sh,$(NATIVE_TESTS)))
	@:

$(OUT)%.o: %.c
	$(compile)

$(COMMON_OBJECTS): $(PRODUCTS)/%.o: $(TOP)/%.c
	$(compile)

$(LIBCOMMON): $(COMMON_OBJECTS)
	@$(RM) $@
	@$(AR) rcs $@ $^

$(LIBWSETCTL): FORCE
	@$(MAKE) -s -C $(TOP)/user lib $(VARIANT_ARGUMENTS)

# The libraries go last in a link, whatever else a program depends on.
LIBRARIES ?= $(LIBCOMMON) $(LIBWSETCTL)

$(OUT)%: $(OUT)%.o $(LIBRARIES)
	@$(CC) $(LDFLAGS) -o $@ $(filter %.o,$^) \
		$(filter-out $(LIBRARIES),$(filter %.a,$^)) $(LIBRARIES) $(LDLIBS)

# Make's own rule would compile and link in one step, without the libraries.
%: %.c

# list-TESTS and the like print paths from the top of the tree.
list-%:
	@$(foreach test,$($*),echo $(if $(filter %.sh,$(test)),,$(if \
		$(VARIANT),build/$(VARIANT)/))$(HERE)/$(test);) :

clean:
	@$(RM) -r $(BINARIES) *.o *.d $(CLEAN) \
		$(LIBCOMMON) $(COMMON_OBJECTS) $(COMMON_OBJECTS:.o=.d)

-include $(wildcard $(OUT)*.d $(COMMON_OBJECTS:.o=.d))
