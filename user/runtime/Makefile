# SPDX-License-Identifier: GPL-2.0
# libwset.a: the runtime that is linked into a program that carries hints.
# libwset-llvm.a: the same for Clang and rustc.

include ../flags.mk

OBJECTS := $(patsubst %.c,%.o,$(wildcard *.c))
PKG_CONFIG_FILES := ../wset.pc ../wset-touch.pc ../wset-llvm.pc

# Without a plugin, it is the linker that sends calls to the wrappers. It cannot
# tell the C library's functions from a program's own, so common words stay out.
COMMON_WORDS := getdelim getline index recv rindex send strsep
WRAPPED := $(filter-out $(COMMON_WORDS),$(sort \
	$(shell grep -ohP 'wset_hinted_\K\w+' wrap_*.c)))

# start.c runs before a static program has its stack canary.
RUNTIME_CFLAGS := -std=gnu11 -D_GNU_SOURCE $(IN_TARGET_CFLAGS) -fPIC \
	-fvisibility=hidden -fno-plt -fno-stack-protector

all: libwset.a libwset-llvm.a llvm.ldflags $(PKG_CONFIG_FILES)

# Their paths are absolute, and follow a checkout that has moved.
../%.pc: ../%.pc.in FORCE
	@sed 's|@TOP@|$(abspath ../..)|' $< >$@

%.o: %.c $(wildcard *.h ../channel/*.h) ../../include/wset.h ../../include/uapi/wset_hints.h
	$(GCC) $(WARNINGS) -I../../include $(CPPFLAGS) $(CFLAGS) $(RUNTIME_CFLAGS) \
		-c -o $@ $<

# The .pc files name a symbol of each member, so that the library can come before
# the program's files in a link.
libwset.a: $(OBJECTS)
	$(LD) -r -o libwset.o $(filter-out relocations.o memprof.o,$^)
	$(AR) rcs $@ libwset.o relocations.o

libwset-llvm.a: $(OBJECTS)
	$(LD) -r -o libwset-llvm.o $^
	@$(OBJCOPY) $(foreach name,$(WRAPPED),--redefine-sym $(name)=__real_$(name) \
		--redefine-sym wset_hinted_$(name)=__wrap_$(name)) libwset-llvm.o
	$(AR) rcs $@ libwset-llvm.o

llvm.ldflags: $(wildcard wrap_*.c)
	@printf '%s\n' --undefined=wset_runtime_start $(WRAPPED:%=--wrap=%) >$@

clean:
	$(RM) *.o *.a llvm.ldflags $(PKG_CONFIG_FILES)

.PHONY: all clean FORCE
