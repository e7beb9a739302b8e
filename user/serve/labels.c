// SPDX-License-Identifier: GPL-2.0
#include "serve/labels.h"

#include <glib.h>
#include <inttypes.h>

#include "lib/levels/report.h"
#include "lib/util.h"

#define REPLACEMENT_CHARACTER 0xfffd

/* The format has three escapes, and so no way to spell other controls. */
static void append_quoted(GString *out, const char *bytes)
{
	g_autofree char *text = g_utf8_make_valid(bytes, -1);

	g_string_append_c(out, '"');
	for (const char *at = text; *at; at = g_utf8_next_char(at)) {
		gunichar letter = g_utf8_get_char(at);

		if (letter == '"' || letter == '\\' || letter == '\n')
			g_string_append_c(out, '\\');
		if (letter == '\n')
			letter = 'n';
		else if (g_unichar_iscntrl(letter))
			letter = REPLACEMENT_CHARACTER;
		g_string_append_unichar(out, letter);
	}
	g_string_append_c(out, '"');
}

static void append_known(GString *labels, const char *label, const char *value)
{
	if (!value)
		return;
	g_string_append_printf(labels, ",%s=", label);
	append_quoted(labels, value);
}

static void append_names(GString *labels, struct wset_names names)
{
	append_known(labels, "namespace", names.namespace);
	append_known(labels, "pod", names.pod);
	append_known(labels, "container", names.container);
	append_known(labels, "unit", names.unit);
	wset_names_free(&names);
}

char *labels_of_target(const struct wset_target *target,
		       const struct wset_node *node)
{
	GString *labels = g_string_new(NULL);

	if (*target->cgroup)
		g_string_assign(labels, "kind=\"cgroup\",cgroup=");
	else
		g_string_printf(labels, "kind=\"%s\",pid=\"%d\",comm=",
				target->is_group ? "tree" : "process",
				target->pid);
	append_quoted(labels, *target->cgroup ? target->cgroup : target->comm);
	if (*target->cgroup)
		append_names(labels, wset_node_names(node, target->cgroup));
	return g_string_free(labels, false);
}

char *labels_of_level(const char *target_labels,
		      const struct wset_target *target, unsigned int level)
{
	GString *labels = g_string_new(target_labels);

	g_string_append_printf(labels, ",level=\"%u\",window=", level);
	if (level == WSET_LEVEL_TOTAL)
		g_string_append(labels, "\"total\"");
	else if (target->period_ns == WSET_PERIOD_MANUAL)
		g_string_append_printf(labels, "\"%" PRIu64 "ticks\"",
				       wset_window_ticks(target, level));
	else
		g_string_append_printf(labels, "\"%.15gs\"",
				       wset_window_ns(target, level) /
					       NSEC_PER_SEC);
	return g_string_free(labels, false);
}
