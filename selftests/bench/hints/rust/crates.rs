// SPDX-License-Identifier: GPL-2.0
//! deflate|json|regex FILE: works on that text with the crate that its own name says.
use serde_json::{json, Value};
use std::collections::BTreeMap;

fn deflate(text: &str) -> usize {
    let packed: Vec<u8> = miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 9);

    packed.len() + miniz_oxide::inflate::decompress_to_vec(&packed).unwrap().len()
}

fn round_trip(text: &str) -> usize {
    let lines: Vec<Value> = text
        .lines()
        .map(|line| json!({ "length": line.len(), "words": line.split(' ').collect::<Vec<&str>>() }))
        .collect();
    let encoded: String = Value::Array(lines).to_string();
    let decoded: Value = serde_json::from_str(&encoded).unwrap();

    serde_json::to_string_pretty(&decoded).unwrap().len()
}

fn count_calls(text: &str) -> usize {
    let mut calls: BTreeMap<&str, usize> = BTreeMap::new();

    for call in regex::Regex::new(r"([A-Za-z_][A-Za-z_0-9]*) ?\(([^()]*)").unwrap().captures_iter(text) {
        *calls.entry(call.get(1).unwrap().as_str()).or_default() += call[2].len();
    }
    calls.values().sum()
}

fn main() -> std::io::Result<()> {
    let words: Vec<String> = std::env::args().collect();
    let text: String = std::fs::read_to_string(&words[1])?;
    let work: fn(&str) -> usize = match words[0].rsplit('/').next() {
        Some("deflate") => deflate,
        Some("json") => round_trip,
        _ => count_calls,
    };

    println!("{}", work(&text));
    Ok(())
}
