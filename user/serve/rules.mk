# SPDX-License-Identifier: GPL-2.0
# The exporter is a program of its own, since libmicrohttpd brings GnuTLS, which
# would slow every start of wsetctl.

SERVE_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard serve/*.c))

cli: $(O)/serve/wset-serve
clean: clean-serve

$(O)/serve/wset-serve: $(SERVE_OBJECTS) $(O)/libwsetcli.a $(O)/libwsetctl.a
	$(CC) $(CFLAGS) $(EXTRA_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS) \
		-lmicrohttpd

.PHONY: clean-serve
clean-serve:
	$(RM) $(O)/serve/wset-serve $(addprefix $(O)/serve/*.,o d gcda gcno)

-include $(SERVE_OBJECTS:.o=.d)
