# SPDX-License-Identifier: GPL-2.0
#
# make [all|lib|cli|clean] [O=DIR] [EXTRA_CFLAGS=...]
#
# O and EXTRA_CFLAGS build a variant of lib and cli, such as one with
# sanitizers, beside the plain one.

O ?= .
CFLAGS ?= -O2 -g

PACKAGES := libnl-genl-3.0 jansson
WSET_CFLAGS := -std=gnu11 -Wall -Wextra -Werror -D_GNU_SOURCE -I. -I../include \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
WSET_LIBS := $(shell pkg-config --libs $(PACKAGES))

LIB_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c))
CLI_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard cli/*.c))
PRODUCERS := $(patsubst %/Makefile,%,\
	$(wildcard runtime/Makefile gcc/Makefile valgrind/Makefile))

.PHONY: all lib cli clean $(PRODUCERS)

all: cli $(PRODUCERS)
lib: $(O)/libwsetctl.a
cli: $(O)/wsetctl

$(PRODUCERS):
	$(MAKE) -C $@

$(O)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(WSET_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(EXTRA_CFLAGS) -MMD -MP \
		-c -o $@ $<

$(O)/libwsetctl.a: $(LIB_OBJECTS)
$(O)/libwsetcli.a: $(filter-out %/main.o,$(CLI_OBJECTS))
$(O)/libwsetctl.a $(O)/libwsetcli.a:
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/wsetctl: $(O)/cli/main.o $(O)/libwsetcli.a $(O)/libwsetctl.a
	$(CC) $(CFLAGS) $(EXTRA_CFLAGS) $(LDFLAGS) -o $@ $^ $(WSET_LIBS)

clean:
	$(RM) $(O)/wsetctl $(O)/libwsetctl.a $(O)/libwsetcli.a \
		$(foreach dir,lib cli,$(addprefix $(O)/$(dir)/*.,o d gcda gcno))
	for dir in $(PRODUCERS); do $(MAKE) -C $$dir clean || exit; done

-include $(LIB_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
