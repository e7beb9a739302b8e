// SPDX-License-Identifier: GPL-2.0
#include "cli/pids.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/parse.h"

/* The kernel's ceiling for pid_max. */
#define PID_LIMIT (4 << 20)
#define SEPARATORS ", \t\r\n"

struct pid_list {
	pid_t *pids;
	size_t count;
	bool *seen; /* by PID; only the pages that are used become real */
};

static bool add_pid(struct pid_list *list, const char *text)
{
	uint64_t pid;

	switch (parse_integer(text, 1, PID_LIMIT, &pid)) {
	case PARSE_OK:
		if (!list->seen[pid])
			list->pids[list->count++] = (pid_t)pid;
		list->seen[pid] = true;
		return true;
	case PARSE_OUT_OF_RANGE:
		complain(
			"no such process: PID %.64s is out of range (1 to %d); look it up with ps or pgrep",
			text, PID_LIMIT);
		return false;
	default:
		complain(
			"'%.64s' is not a PID; give a number, as ps or pgrep prints it",
			text);
		return false;
	}
}

static bool add_word(struct pid_list *list, const char *word)
{
	char *copy = or_out_of_memory(strdup(word)), *rest;
	char *text = strtok_r(copy, SEPARATORS, &rest);
	/* An empty "$(pgrep x)" is refused, lest it come to mean all targets. */
	bool good = add_pid(list, text ? text : word);

	while (good && (text = strtok_r(NULL, SEPARATORS, &rest)))
		good = add_pid(list, text);
	free(copy);
	return good;
}

bool pids_parse(char *const *words, pid_t **pids, size_t *count)
{
	struct pid_list list = { 0 };
	size_t letters = 1;
	bool good = true;

	for (size_t i = 0; words[i]; i++)
		letters += strlen(words[i]);
	list.pids = or_out_of_memory(calloc(letters, sizeof(*list.pids)));
	list.seen = or_out_of_memory(calloc(PID_LIMIT + 1, sizeof(*list.seen)));
	for (size_t i = 0; good && words[i]; i++)
		good = add_word(&list, words[i]);
	free(list.seen);
	*pids = list.pids;
	*count = list.count;
	return good;
}

bool pids_resolve(struct wset_client *client, const struct request *request,
		  struct wset_target **targets, size_t *count)
{
	bool good = true;
	int err;

	if (!request->pid_count) {
		err = wset_client_targets(client, targets, count);
		if (err)
			explain(client, err, 0);
		return !err;
	}
	*count = request->pid_count;
	*targets = or_out_of_memory(calloc(*count, sizeof(**targets)));
	for (size_t i = 0; i < *count; i++) {
		err = wset_client_target(client, WSET_BY_PID(request->pids[i]),
					 *targets + i);
		if (!err)
			continue;
		explain(client, err, request->pids[i]);
		good = false;
		/* Any other error would only be repeated. */
		if (err != -ENOENT)
			break;
	}
	if (!good)
		free(*targets);
	return good;
}
