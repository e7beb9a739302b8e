# SPDX-License-Identifier: GPL-2.0
# The libraries of user/lib and user/cli, for whatever compiles or links them.

PACKAGES := libnl-genl-3.0 jansson glib-2.0 libzstd zlib liblzma libdw libelf \
	ncursesw
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,\
	$(filter -I%,$(shell pkg-config --cflags $(PACKAGES))))
LIBRARY_LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) \
	-liberty -lm
