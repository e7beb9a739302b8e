// SPDX-License-Identifier: GPL-2.0
#include "cli/record/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/netlink/client.h"

static _Noreturn void outlive_and_untrack(int lifeline, uint64_t id)
{
	struct wset_client *client;
	char byte;

	/* Out of reach of what kills the recorder by its group or its name. */
	setsid();
	prctl(PR_SET_NAME, "wset-janitor");
	dup2(lifeline, STDIN_FILENO);
	close_range(STDOUT_FILENO, UINT_MAX, 0);
	while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
		;
	if (!wset_client_open(&client))
		wset_client_untrack(client, WSET_BY_ID(id));
	_exit(EXIT_SUCCESS);
}

int janitor_start(struct janitor *janitor, uint64_t id)
{
	int ends[2], err;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	pid = fork();
	if (!pid)
		outlive_and_untrack(ends[0], id);
	err = pid < 0 ? -errno : 0;
	close(ends[0]);
	if (err)
		close(ends[1]);
	else
		*janitor = (struct janitor){ pid, ends[1] };
	return err;
}

void janitor_finish(struct janitor *janitor)
{
	if (!janitor->pid)
		return;
	close(janitor->lifeline);
	waitpid(janitor->pid, NULL, 0);
	janitor->pid = 0;
}
