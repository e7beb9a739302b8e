# SPDX-License-Identifier: GPL-2.0
# The page's parts are built into wsetctl. CHART_JS is Chart.js 3, as one file.

CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js

# The others use the first two as they load, and main.js starts them.
PAGE_FIRST := cli/html/page/elements.js cli/html/page/format.js
PAGE_SCRIPTS := $(PAGE_FIRST) $(filter-out $(PAGE_FIRST) %/main.js, \
	$(sort $(wildcard cli/html/page/*.js))) cli/html/page/main.js
PAGE_SCRIPT := $(O)/cli/html/page-script.js

$(O)/cli/html/html.o: WSET_CFLAGS += -Wa,-I$(dir $(CHART_JS)) -Wa,-I$(dir $(PAGE_SCRIPT))
$(O)/cli/html/html.o: $(CHART_JS) $(PAGE_SCRIPT) cli/html/page/page.css

$(PAGE_SCRIPT): $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	cat $^ >$@

$(CHART_JS):
	$(if $(wildcard $@),,$(error $@ is missing: run "make deps", or set CHART_JS))
