# SPDX-License-Identifier: GPL-2.0
# The page's parts are built into wsetctl. CHART_JS is Chart.js 3, as one file.

CHART_JS ?= /usr/share/javascript/chart.js/chart.min.js

$(O)/cli/html/html.o: WSET_CFLAGS += -Wa,-I$(dir $(CHART_JS))
$(O)/cli/html/html.o: $(CHART_JS) $(wildcard cli/html/page/*)

$(CHART_JS):
	$(if $(wildcard $@),,$(error $@ is missing: run "make deps", or set CHART_JS))
