/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which pages a sampled window watched. Its ranges can hold others too, that
 * were touched at some other time. kmod/count/sample_mask.c draws the sample.
 */
#ifndef WSET_LIB_CURVE_SAMPLE_H
#define WSET_LIB_CURVE_SAMPLE_H

#include <stdint.h>

#define WSET_WORD_ORDER 6

/* Of the 64 pages from page 64 * @word on, those in the sample at @shift. */
uint64_t wset_sampled_pages(uint64_t seed, uint64_t word, unsigned int shift);

#endif /* WSET_LIB_CURVE_SAMPLE_H */
