// SPDX-License-Identifier: GPL-2.0

// archive SECONDS: builds 32 MiB that it never reads, and loops over 8 MiB.
package main

import (
	"os"
	"time"
)

var archive, hot []byte

func load_archive() {
	archive = make([]byte, 32<<20)
	for offset := 0; offset < len(archive); offset += 4096 {
		archive[offset] = 1
	}
}

func serve(duration time.Duration) {
	hot = make([]byte, 8<<20)
	for end, more := time.Now().Add(duration), true; more; more = time.Now().Before(end) {
		for offset := 0; offset < len(hot); offset += 4096 {
			hot[offset]++
		}
	}
}

func main() {
	duration, _ := time.ParseDuration(os.Args[1] + "s")
	load_archive()
	serve(duration)
}
