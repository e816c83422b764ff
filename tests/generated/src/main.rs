//! Writes random functions and enums, compiles each with and without the attributes of modcons, and
//! compares what the two copies do.

mod choice;
mod enums;
mod functions;
mod program;

use std::process::ExitCode;

use fastrand::Rng;
use harness::Counts;

use self::program::{Outcome, Toolchain};

const USAGE: &str = "usage: cargo run -p generated -- SEED FUNCTIONS ENUMS [--sanitize]";

/// Writes a case, and counts the functions or enums in it.
type Generator = fn(&mut Rng) -> (String, usize);

/// What is generated, and how many go into one program.
const KINDS: [(&str, Generator, usize); 2] =
    [("functions", functions::case, 200), ("enums", enums::case, 50)];

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Outcome {
    let mut arguments: Vec<_> = std::env::args().skip(1).collect();
    let has_sanitizer = arguments.pop_if(|last| last == "--sanitize").is_some();
    let numbers: Result<Vec<usize>, _> =
        arguments.iter().map(|argument| argument.parse()).collect();
    let Ok(&[seed, functions, enums]) = numbers.as_deref() else { return Err(USAGE.into()) };

    let (toolchain, mut counts) = (Toolchain::build(has_sanitizer)?, Counts::default());
    for ((kind, generate, batch_size), wanted) in KINDS.into_iter().zip([functions, enums]) {
        let (mut rng, mut written) = (Rng::with_seed(seed as u64), 0);
        for batch in 0..wanted.div_ceil(batch_size) {
            let mut cases = Vec::new();
            while written < wanted.min((batch + 1) * batch_size) {
                let (source, count) = generate(&mut rng.fork());
                cases.push((format!("case{written}"), source));
                written += count;
            }
            // The two drop the temporaries of tails and of `if let` at different times.
            let edition = ["2021", "2024"][(seed + batch) % 2];
            toolchain.run(&format!("{kind}-{seed}-{batch}"), edition, &cases, &mut counts)?;
            eprintln!("{written} {kind} agree");
        }
        counts.add(kind, written as u64);
    }
    counts.0.iter().for_each(|(name, count)| println!("{count:>10} {name}"));
    Ok(())
}
