# SPDX-License-Identifier: GPL-2.0
# Installs what has been built. docs/reference/install.md lists the files.

PREFIX ?= /usr/local
UNITDIR ?= $(PREFIX)/lib/systemd/system
PKGCONFIGDIR ?= $(PREFIX)/lib/pkgconfig
# modprobe does not look in /usr/local.
MODULEDIR ?= $(patsubst /usr/local,/usr,$(PREFIX:%/=%))/lib/modules

ifneq ($(words $(PREFIX)) $(patsubst /%,/,$(PREFIX)),1 /)
$(error PREFIX is '$(PREFIX)': give an absolute path without blanks)
endif

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../dkms.conf)
RELEASE := $(shell grep -saoP 'vermagic=\K\S+' ../wset.ko)

# A relative DESTDIR is meant from the top of the tree.
STAGE := $(if $(filter-out /%,$(firstword $(DESTDIR))),../)$(DESTDIR)
ROOT := $(STAGE)$(PREFIX)
SOURCE := $(ROOT)/src/wset-$(VERSION)
COPY := install -D -m 644

# What kbuild leaves, if it was run in the tree.
KBUILD_PRODUCTS := *.o .*.cmd .*.d

# These keep their places under user/, where wsetctl looks for them.
PROGRAMS := wsetctl serve/wset-serve valgrind/wset-amd64-linux
LIBRARIES := preload/*.so gcc/*.so gcc/*.specs runtime/*.a runtime/*.cfg \
	runtime/*.ldflags flush/*.so
LINKS := valgrind/launcher valgrind/vgpreload_*.so
built = $(patsubst ../user/%,%,$(wildcard $(addprefix ../user/,$(1))))

# depmod is for the running system: a package runs it when it is installed.
DEPMOD := $(if $(DESTDIR)$(filter-out /usr/lib/modules,$(MODULEDIR)),:,depmod)

.PHONY: install programs headers manuals monitoring source module uninstall

install: programs headers manuals monitoring source $(if $(RELEASE),module)

programs:
	for file in $(call built,$(PROGRAMS)); do \
		install -D ../user/$$file "$(ROOT)/lib/wset/$$file" || exit; \
	done
	for file in $(call built,$(LIBRARIES)); do \
		$(COPY) ../user/$$file "$(ROOT)/lib/wset/$$file" || exit; \
	done
	for file in $(call built,$(LINKS)); do \
		cp -Pf ../user/$$file "$(ROOT)/lib/wset/$$file" || exit; \
	done
	install -d "$(ROOT)/bin"
	ln -sf ../lib/wset/wsetctl "$(ROOT)/bin"

headers:
	$(COPY) -t "$(ROOT)/include" ../include/wset.h
	$(COPY) -t "$(ROOT)/include/wset" ../include/uapi/*.h
	for name in $(basename $(notdir $(wildcard ../user/*.pc.in))); do \
		sed -e '/^#/d' -e 's|^top=.*|prefix=$(PREFIX)|' \
			-e 's|$${top}/user|$${prefix}/lib/wset|g' \
			-e 's|$${top}|$${prefix}|g' ../user/$$name.in | \
		$(COPY) /dev/stdin "$(STAGE)$(PKGCONFIGDIR)/$$name" || exit; \
	done

manuals:
	./write-manuals ../user/wsetctl "$(ROOT)/share/man/man1"
	$(COPY) wsetctl.bash "$(ROOT)/share/bash-completion/completions/wsetctl"
	cd .. && find README.md docs -name '*.md' -o -name '*.png' | \
		xargs -I{} $(COPY) {} "$(ROOT)/share/doc/wset/{}"

monitoring:
	sed 's|@PREFIX@|$(PREFIX)|' wset-serve.service.in | \
		$(COPY) /dev/stdin "$(STAGE)$(UNITDIR)/wset-serve.service"
	$(COPY) -t "$(ROOT)/share/wset" wset.rules.yml

source:
	$(RM) -r "$(SOURCE)"
	install -d "$(SOURCE)"
	tar -C .. -c $(KBUILD_PRODUCTS:%=--exclude='%') --mode=u=rwX,go=rX \
		Kbuild dkms.conf include kmod | \
		tar -C "$(SOURCE)" -x --no-same-owner --same-permissions

module:
	$(COPY) -t "$(STAGE)$(MODULEDIR)/$(RELEASE)/extra" ../wset.ko
	$(DEPMOD) $(RELEASE)

uninstall:
	$(RM) -r $(foreach path,bin/wsetctl lib/wset include/wset.h include/wset \
			share/man/man1/wsetctl*.1 \
			share/bash-completion/completions/wsetctl share/doc/wset \
			share/wset src/wset-$(VERSION),"$(ROOT)"/$(path)) \
		"$(STAGE)$(PKGCONFIGDIR)"/wset*.pc \
		"$(STAGE)$(UNITDIR)/wset-serve.service"
	for module in "$(STAGE)$(MODULEDIR)"/*/extra/wset.ko; do \
		[ -f "$$module" ] || continue; \
		rm "$$module" && \
		$(DEPMOD) "$$(basename "$${module%/extra/*}")" || exit; \
	done
