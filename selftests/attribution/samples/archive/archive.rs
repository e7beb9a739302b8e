// SPDX-License-Identifier: GPL-2.0
//! archive SECONDS: builds 32 MiB that it never reads, and loops over 8 MiB.
use std::time::Instant;

fn load_archive() -> Vec<Vec<u8>> {
    let mut archive: Vec<Vec<u8>> = Vec::new();
    for number in 1..=32u8 {
        archive.push(vec![number; 1 << 20]);
    }
    archive
}

fn serve(seconds: f64) -> Vec<u8> {
    let mut hot: Vec<u8> = vec![1; 8 << 20];
    let start = Instant::now();
    loop {
        for byte in hot.iter_mut().step_by(4096) {
            *byte ^= 1;
        }
        if start.elapsed().as_secs_f64() >= seconds {
            return hot;
        }
    }
}

fn main() {
    let seconds: f64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let archive = load_archive();
    let hot = serve(seconds);
    println!("{:p} {:p}", archive.as_ptr(), hot.as_ptr());
}
