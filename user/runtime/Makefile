# SPDX-License-Identifier: GPL-2.0
# libwset.a: the runtime that is linked into a program that carries hints.

include ../flags.mk

OBJECTS := $(patsubst %.c,%.o,$(wildcard *.c))
PKG_CONFIG_FILES := ../wset.pc ../wset-touch.pc

# start.c runs before a static program has its stack canary.
RUNTIME_CFLAGS := -std=gnu11 -D_GNU_SOURCE $(IN_TARGET_CFLAGS) -fPIC \
	-fvisibility=hidden -fno-plt -fno-stack-protector

all: libwset.a $(PKG_CONFIG_FILES)

# Their paths are absolute, and follow a checkout that has moved.
../%.pc: ../%.pc.in FORCE
	@sed 's|@TOP@|$(abspath ../..)|' $< >$@

%.o: %.c $(wildcard *.h) ../../include/wset.h ../../include/uapi/wset_hints.h
	$(CC) $(WARNINGS) -I../../include $(CPPFLAGS) $(CFLAGS) $(RUNTIME_CFLAGS) \
		-c -o $@ $<

# The .pc files name a symbol of each member, so that the library can come before
# the program's files in a link.
libwset.a: $(OBJECTS)
	$(LD) -r -o libwset.o $(filter-out relocations.o,$^)
	$(AR) rcs $@ libwset.o relocations.o

clean:
	$(RM) *.o libwset.a $(PKG_CONFIG_FILES)

.PHONY: all clean FORCE
