# SPDX-License-Identifier: GPL-2.0
#
# make [all|lib|cli|clean] [O=DIR] [EXTRA_CFLAGS=...]
#
# O and EXTRA_CFLAGS build a variant of lib and cli, such as one with
# sanitizers, beside the plain one.

O ?= .

include flags.mk libraries.mk

INCLUDES := -I. -I../include $(LIBRARY_CFLAGS)
WSET_CFLAGS := -std=gnu11 -D_GNU_SOURCE

# The engines count with the module's own arithmetic.
COUNT_OBJECTS := $(patsubst %,$(O)/lib/engine/count-%.o, \
	figure levels retired sample_ext sample_mask series windows)
LIB_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c lib/*/*.c)) \
	$(COUNT_OBJECTS)
CLI_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard cli/*.c cli/*/*.c))
OBJECTS := $(LIB_OBJECTS) $(CLI_OBJECTS)
# What is built apart: the code that goes into targets, and other programs.
PARTS := $(patsubst %/Makefile,%,$(wildcard */Makefile))

.PHONY: all lib cli clean $(PARTS)

all: cli $(PARTS)
lib: $(O)/libwsetctl.a
cli: $(O)/wsetctl

$(PARTS):
	$(MAKE) -C $@

define compile
@mkdir -p $(@D)
$(CC) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(WSET_CFLAGS) \
	$(EXTRA_CFLAGS) -MMD -MP -c -o $@ $<
endef

$(O)/%.o: %.c
	$(compile)

$(O)/lib/engine/%.o: INCLUDES += -I../kmod -Ilib/engine/shim
$(COUNT_OBJECTS): WSET_CFLAGS += -mpopcnt
$(COUNT_OBJECTS): $(O)/lib/engine/count-%.o: ../kmod/count/%.c
	$(compile)

$(O)/libwsetctl.a: $(LIB_OBJECTS)
$(O)/libwsetcli.a: $(filter-out %/main.o,$(CLI_OBJECTS))
$(O)/libwsetctl.a $(O)/libwsetcli.a:
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/wsetctl: $(O)/cli/main.o $(O)/libwsetcli.a $(O)/libwsetctl.a
	$(CC) $(CFLAGS) $(EXTRA_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

clean:
	$(RM) $(O)/wsetctl $(O)/libwsetctl.a $(O)/libwsetcli.a $(PAGE_SCRIPT) \
		$(foreach suffix,o d gcda gcno,$(OBJECTS:.o=.$(suffix)))
	for dir in $(PARTS); do $(MAKE) -C $$dir clean || exit; done

-include cli/html/rules.mk serve/rules.mk $(OBJECTS:.o=.d)
