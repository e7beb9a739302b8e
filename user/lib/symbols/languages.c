// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/languages.h"

#include <string.h>

/* These are in recordings. */
static const char *const objects[WSET_LANGUAGES] = {
	[WSET_LANGUAGE_NONE] = WSET_GENERATED_OBJECT,
	[WSET_LANGUAGE_PYTHON] = "[python]",
	[WSET_LANGUAGE_JAVASCRIPT] = "[javascript]",
	[WSET_LANGUAGE_JAVA] = "[java]",
};

/* Whether @name is @stem, perhaps with a version or ".so" after it. */
static bool has_stem(const char *name, const char *stem)
{
	return g_str_has_prefix(name, stem) &&
	       (!name[strlen(stem)] || name[strlen(stem)] == '.');
}

enum wset_language wset_language_run_by(const char *path)
{
	const char *name = wset_base_name(path);

	if (has_stem(name, "python3") || has_stem(name, "libpython3"))
		return WSET_LANGUAGE_PYTHON;
	if (has_stem(name, "node") || has_stem(name, "nodejs") ||
	    has_stem(name, "libnode"))
		return WSET_LANGUAGE_JAVASCRIPT;
	if (has_stem(name, "java") || has_stem(name, "libjvm") ||
	    has_stem(name, "libjli"))
		return WSET_LANGUAGE_JAVA;
	return WSET_LANGUAGE_NONE;
}

enum wset_language wset_language_of(const struct wset_frame *frame)
{
	for (int i = WSET_LANGUAGE_NONE + 1; i < WSET_LANGUAGES; i++)
		if (!strcmp(frame->object, objects[i]))
			return i;
	return WSET_LANGUAGE_NONE;
}

/* "py::FUNCTION:FILE" */
static bool parse_python(char *name, struct wset_frame *frame)
{
	char *colon;

	if (!g_str_has_prefix(name, "py::"))
		return false;
	frame->function = name + strlen("py::");
	colon = strchr(frame->function, ':');
	if (colon) {
		*colon = '\0';
		frame->file = colon + 1;
	}
	return true;
}

/* Removes ":NUMBER" from the end of @text, and returns the number, or 0. */
static uint32_t cut_number(char *text)
{
	char *colon = strrchr(text, ':');
	guint64 number = 0;

	if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT32_MAX,
						&number, NULL))
		*colon = '\0';
	return number;
}

/* "JS:", a mark of the compiler's tier, then "FUNCTION FILE:LINE:COLUMN". */
static bool parse_javascript(char *name, struct wset_frame *frame)
{
	static const char *const kinds[] = {
		"JS:",	 "LazyCompile:", "Function:",
		"Eval:", "Script:",	 "InterpretedFunction:",
	};
	bool known = false;
	char *blank;

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		known |= g_str_has_prefix(name, kinds[i]);
	if (!known)
		return false;
	name = strchr(name, ':') + 1;
	name += strspn(name, "~^+*'");
	/* Both may have blanks, as "get size" has. */
	blank = strstr(name, " /")	       ?:
			strstr(name, " file:") ?:
						 strrchr(name, ' ');
	if (blank) {
		*blank = '\0';
		cut_number(blank + 1);
		frame->line = cut_number(blank + 1);
		frame->file = blank + 1;
	}
	frame->function = *name ? name : "(anonymous)";
	return true;
}

/* "TYPE CLASS.METHOD(TYPES)" */
static bool parse_java(char *name, struct wset_frame *frame)
{
	const char *blank = strchr(name, ' ');
	const char *dot = blank ? blank + 1 + strcspn(blank + 1, ". (") : "";

	if (*dot != '.' || !strchr(dot, '(') || !g_str_has_suffix(name, ")"))
		return false;
	frame->function = blank + 1;
	return true;
}

struct wset_frame wset_language_parse(char *name)
{
	struct wset_frame frame = { .function = name, .file = "" };
	enum wset_language language = WSET_LANGUAGE_NONE;

	if (parse_python(name, &frame))
		language = WSET_LANGUAGE_PYTHON;
	else if (parse_javascript(name, &frame))
		language = WSET_LANGUAGE_JAVASCRIPT;
	else if (parse_java(name, &frame))
		language = WSET_LANGUAGE_JAVA;
	frame.object = objects[language];
	return frame;
}
