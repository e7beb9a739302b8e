# SPDX-License-Identifier: GPL-2.0
#
# make                           builds every selftest
# make install INSTALL_PATH=DIR  the module's tests, for DIR/run_kselftest.sh
# make run                       runs them here: as root, with the module loaded
#
# SUITE=checking or SUITE=service adds the tests that rules.mk describes, and
# ONLY='measure harden/abi' keeps only those directories and programs.

# The known answers come first: if they fail, the rest says little. Those that
# run Valgrind come last: an emulator is slow to reuse pages that held code.
# The release is built only for its test, as newer compilers reject it.
DIRS := unit guest measure groups harden stress recording heap attribution \
	curve fields diff html $(if $(filter service,$(SUITE)),released) fleet \
	monitor guide producers engines cli

MAKEFLAGS += --no-print-directory

# The tree is laid out like the checkout, with wset/ in the place of selftests/.
TREE := $(abspath $(INSTALL_PATH))
KSELFTEST = $(shell ../scripts/kernel-source tools)/tools/testing/selftests
TOOLS := wsetctl serve/wset-serve gcc/wset.so preload/libwset-preload.so \
	flush/libwset-flush.so \
	valgrind/wset-amd64-linux valgrind/launcher \
	valgrind/vgpreload_core-amd64-linux.so

.PHONY: all emit_tests install run clean

# One directory after another, as each brings the shared libraries up to date.
all:
	@$(MAKE) -s -C ../user
	@for dir in $(DIRS); do $(MAKE) -s -C $$dir || exit; done

emit_tests:
	@for dir in $(DIRS); do \
		$(MAKE) -s -C $$dir emit_tests COLLECTION=wset/$$dir || exit; \
	done

ifeq ($(MAKECMDGOALS):$(TREE),install:)
$(error say where to: make install INSTALL_PATH=DIR)
endif

install: all
	@mkdir -p $(TREE)/user
	@rsync -a $(addprefix $(KSELFTEST)/,run_kselftest.sh kselftest) $(TREE)
	@cd ../user && rsync -aR $(TOOLS) $(TREE)/user
	@$(MAKE) -s emit_tests >$(TREE)/kselftest-list.txt
	@for dir in $$(cut -d : -f 1 $(TREE)/kselftest-list.txt | uniq); do \
		$(MAKE) -s -C $${dir#wset/} install INSTALL_PATH=$(TREE)/$$dir \
			SRC_PATH=$(CURDIR) OBJ_PATH=$(TREE)/wset || exit; \
	done

run:
	@../scripts/test here

clean:
	@for dir in $(dir $(wildcard */Makefile */*/Makefile)); do \
		$(MAKE) -s -C $$dir clean || exit; \
	done
