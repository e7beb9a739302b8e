/* SPDX-License-Identifier: GPL-2.0 */
/* Answers scrapes, on a thread of its own. */
#ifndef WSET_SERVE_HTTP_H
#define WSET_SERVE_HTTP_H

#include <stdbool.h>

/* Says where it listens; or complains and returns false. */
bool http_start(const char *host, unsigned int port);
void http_stop(void);

#endif /* WSET_SERVE_HTTP_H */
