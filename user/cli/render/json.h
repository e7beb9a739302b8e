/* SPDX-License-Identifier: GPL-2.0 */
/* The renderer for programs. docs/reference/json.md promises the keys. */
#ifndef WSET_CLI_RENDER_JSON_H
#define WSET_CLI_RENDER_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

#include "lib/levels/report.h"

/* An object that has "version". */
json_t *json_document_new(void);
/* Takes @document over. A failed write stays in ferror(@out). */
void json_document_print(FILE *out, json_t *document);

/* These take @value over, or exit for lack of memory. */
void json_push(json_t *array, json_t *value);
void json_put(json_t *object, const char *key, json_t *value);
void json_put_integer(json_t *object, const char *key, uint64_t value);

/* Any bytes: what is not UTF-8 becomes U+FFFD. NULL gives null. */
json_t *json_text(const char *text);
json_t *json_of_sentences(const GPtrArray *sentences);
/* 20 rather than 20.0, which some parsers refuse to read as an integer. */
json_t *json_number(double value);
/* A hexadecimal string, since many parsers round a number of 64 bits. */
json_t *json_address(uint64_t address);
/* An object with those two keys. */
json_t *json_span(uint64_t start_ns, uint64_t end_ns);
/* null unless @known. */
json_t *json_integer_if(bool known, uint64_t value);

/* The name of an enum wset_kind. */
json_t *json_kind(uint32_t kind);
/* @flags are those of its sample. */
json_t *json_figure(const struct wset_figure *figure, uint32_t flags);
/* Adds a sample's "live", "cache" and other parts, which may be null. */
void json_put_parts(json_t *object, const struct wset_sample *sample);
/* Those that @target has been tracked for. */
json_t *json_of_idle_ages(const struct wset_idle_ages *idle,
			  const struct wset_target *target);
/* An entry of "targets", without its levels. */
json_t *json_of_target(const struct wset_target *target);
/* One entry of "targets"; with @samples, each level has its "series". */
json_t *json_of_report(const struct wset_report *report, bool samples);

/* Each prints one whole document. The first takes @targets, an array, over. */
void json_print_reports(FILE *out, json_t *targets);
void json_print_series(FILE *out, const struct wset_report *report,
		       unsigned int level);
void json_print_list(FILE *out, const struct wset_target *targets, size_t count,
		     const struct wset_status *status);

#endif /* WSET_CLI_RENDER_JSON_H */
