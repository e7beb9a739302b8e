# SPDX-License-Identifier: GPL-2.0
# wsetctl top, serve and check, and what is installed. The native tests run the
# real programs, with fake_module.so in the module's place.

NATIVE_TESTS := check top.sh serve.sh prometheus.sh packaging.sh building.sh
TEST_GEN_PROGS := live
TEST_PROGS := containers.sh page_cache.sh
SERVICE_TESTS := services.sh
TEST_GEN_FILES := loop
TEST_FILES := lib.sh
TEST_INCLUDES := ../producers/lib.sh
PROGRAMS := bench_scrape

include ../rules.mk

PROMETHEUS := $(TOP)/build/prometheus

all: fake_module.so $(PROMETHEUS)/promtool
EXTRA_CLEAN += fake_module.so

fake_module.so: fake_module.c
	@$(CC) $(CPPFLAGS) $(filter-out $(VARIANT_FLAGS),$(CFLAGS)) -shared -fPIC \
		-o $@ $< $(LDLIBS)

$(PROMETHEUS)/promtool:
	@./fetch-prometheus $(@D)

$(OUT)check: $(PRODUCTS)/user/libwsetcli.a

$(PRODUCTS)/user/libwsetcli.a: $(LIBWSETCTL) FORCE
	@$(MAKE) -s -C $(TOP)/user cli $(VARIANT_ARGUMENTS)

.PHONY: bench
bench: bench_scrape
	@../guest/run -k 6.12 -w -t 600 ./bench_scrape $(TOP)/user/wsetctl
