/* SPDX-License-Identifier: GPL-2.0 */
/* The facts that decide whether wset can run here. */
#ifndef WSET_CLI_CHECK_HOST_H
#define WSET_CLI_CHECK_HOST_H

#include <stdbool.h>
#include <sys/utsname.h>

#include "cli/paths.h"

struct host {
	const char *root; /* of its files */
	struct utsname kernel;
	bool xen_pv;
	bool admin; /* CAP_SYS_ADMIN, in whichever user namespace */
	bool user_namespace;
	bool cgroup2;

	/* 0, or a negative errno: that of wset_client_open(), then a request's. */
	int answer;
	bool loaded; /* as sysfs has it, whatever the answer */
	bool can_load_modules;
	bool installed; /* modprobe knows it */
	bool headers;
	struct path module_file; /* for this kernel, beside wsetctl; or "" */

	bool secure_boot, secure_boot_hidden, signatures_enforced;
	char lockdown[32]; /* the mode, or "" if it cannot be read */
};

/* Fills in what the files below @root say, given @host->kernel. */
void host_read_files(struct host *host, const char *root);
void host_examine(struct host *host);

#endif /* WSET_CLI_CHECK_HOST_H */
