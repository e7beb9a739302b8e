# SPDX-License-Identifier: GPL-2.0
#
# make        builds every selftest
# make run    runs them here: as root, with the module loaded

# The known answers come first: if they fail, the rest says little. Those that
# run Valgrind come last: an emulator is slow to reuse pages that held code.
DIRS := $(patsubst %/Makefile,%,$(wildcard $(addsuffix /Makefile,unit measure \
	groups harden stress recording heap attribution fields diff html fleet \
	monitor producers cli)))

.PHONY: all directories run clean

# One directory after another, as each brings the shared libraries up to date.
all:
	@for dir in $(DIRS); do $(MAKE) -s -C $$dir || exit; done

directories:
	@echo $(DIRS)

list-%:
	@for dir in $(DIRS); do $(MAKE) -s -C $$dir $@ || exit; done

run: all
	@../scripts/test here

clean:
	@for dir in $(dir $(wildcard */Makefile */*/Makefile)); do \
		$(MAKE) -s -C $$dir clean || exit; \
	done
