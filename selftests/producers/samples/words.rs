// SPDX-License-Identifier: GPL-2.0
//! Maps, strings and sorting: counts the words of its input, as words.cc does.
use std::collections::BTreeMap;
use std::io::Read;

fn main() -> std::io::Result<()> {
    let mut text: String = String::new();
    let mut places: BTreeMap<String, Vec<usize>> = BTreeMap::new();

    std::io::stdin().read_to_string(&mut text)?;
    for (position, word) in text.split_whitespace().enumerate() {
        places.entry(word.to_string()).or_default().push(position);
    }
    let mut counts: Vec<usize> = places.values().map(Vec::len).collect();
    counts.sort();
    println!("{} words, one of them {:?} times", counts.len(), counts.last());
    Ok(())
}
