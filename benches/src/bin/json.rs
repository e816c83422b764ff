//! Parses, clones and drops one JSON document once, to show its heap and for callgrind to count.

use std::process::ExitCode;

use modcons_benches::json::{documents, packed, plain};

/// The bytes that `malloc` has handed out, with its own headers.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn heap() -> Option<usize> {
    // SAFETY: it only reads the allocator's counters.
    let counters = unsafe { libc::mallinfo2() };
    Some(counters.uordblks + counters.hblkhd)
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn heap() -> Option<usize> {
    None
}

fn run<V>(text: &str, parse: fn(&str) -> V, copy: fn(&V) -> V, discard: fn(V)) {
    let (before, value) = (heap(), parse(text));
    if let Some((before, after)) = before.zip(heap()) {
        println!("{} bytes of heap for {} of text", after - before, text.len());
    }
    let _copy = copy(&value);
    discard(value);
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().collect();
    let document = documents::all()
        .into_iter()
        .find(|(name, _)| arguments.get(1).is_some_and(|given| given == name));
    match (document, arguments.get(2).map(String::as_str)) {
        (Some((_, text)), Some("union")) => {
            run(&text, packed::parse, packed::copy, packed::discard)
        }
        (Some((_, text)), Some("plain")) => run(&text, plain::parse, plain::copy, plain::discard),
        _ => {
            eprintln!("usage: json posts|catalogue|map union|plain");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
