# SPDX-License-Identifier: GPL-2.0
"""archive.py SECONDS: builds 32 MiB that it never reads, and loops over 8 MiB."""
import sys
import time


def load_archive() -> list[bytes]:
    archive = []
    for number in range(8192):
        archive.append(bytes([number % 251]) * 4040)
    return archive


def serve(seconds: float) -> None:
    hot = bytearray(8 << 20)
    end = time.monotonic() + seconds
    while True:
        for offset in range(0, len(hot), 4096):
            hot[offset] ^= 1
        if time.monotonic() >= end:
            return


def main() -> None:
    archive = load_archive()
    serve(float(sys.argv[1]))
    del archive


main()
