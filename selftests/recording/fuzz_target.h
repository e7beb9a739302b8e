/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An input is a recording; or, since mutation seldom gets past a checksum, two
 * bytes that choose the level and the options, and then plain blocks: a type, a
 * size and that many bytes, which are packed into a recording first.
 */
#ifndef SELFTESTS_RECORDING_FUZZ_TARGET_H
#define SELFTESTS_RECORDING_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

#define FUZZ_CHOICE_BYTES 2

enum fuzz_outcome {
	FUZZ_NOT_LOADED,
	FUZZ_SECTION_REFUSED,
	FUZZ_REPORTED,
	FUZZ_OUTCOMES,
};

/* Aborts if the output is not text, or not JSON. */
enum fuzz_outcome fuzz_report(const uint8_t *data, size_t size);

#endif /* SELFTESTS_RECORDING_FUZZ_TARGET_H */
