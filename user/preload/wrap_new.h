/* SPDX-License-Identifier: GPL-2.0 */
/* C++'s operators are wrapped only in a program that starts with some. */
#ifndef WSET_PRELOAD_WRAP_NEW_H
#define WSET_PRELOAD_WRAP_NEW_H

/* It must have run before any library is opened. Only the first call does anything. */
void operators_settle(void);

#endif /* WSET_PRELOAD_WRAP_NEW_H */
