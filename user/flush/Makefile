# SPDX-License-Identifier: GPL-2.0
# libwset-flush.so: what the proc engine loads into a command. It names no other
# library, so it suits any C library.

include ../flags.mk

all: libwset-flush.so

libwset-flush.so: flush.c $(wildcard ../channel/*.h)
	$(GCC) $(WARNINGS) -I.. $(CPPFLAGS) $(CFLAGS) -std=gnu11 \
		-D_GNU_SOURCE $(IN_TARGET_CFLAGS) -fPIC -fno-stack-protector \
		$(LDFLAGS) -shared -nostdlib -o $@ $<

clean:
	$(RM) libwset-flush.so

.PHONY: all clean
