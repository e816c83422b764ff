//! Writes random functions, enums, recursive types and matches, compiles each with and without the
//! attributes of modcons, and compares what the two copies do.

mod batch;
mod choice;
mod diagnostics;
mod enums;
mod functions;
mod hostile;
mod options;
mod report;
mod text;
mod toolchain;
mod types;

use std::process::ExitCode;

use fastrand::Rng;

use self::batch::{Batch, Case};
use self::hostile::Vocabulary;
use self::options::Options;
use self::report::Report;
use self::toolchain::{Outcome, Toolchain};
use self::types::Types;

struct Kind {
    name: &'static str,
    generate: Generate,
    /// How many go into one program.
    batch_size: usize,
    /// How many cases the hostile names are taken from.
    sample_size: usize,
    /// Whether a compile error is as good as the same answer.
    may_be_refused: bool,
}

enum Generate {
    /// Writes a case, and counts the functions or enums in it.
    Source(fn(&mut Rng, &Vocabulary) -> (String, usize)),
    /// Recursive types, which the case keeps so that they can be cured.
    Types,
}

const KINDS: [Kind; 5] = [
    Kind {
        name: "function",
        generate: Generate::Source(functions::case),
        batch_size: 100,
        sample_size: 50,
        may_be_refused: false,
    },
    Kind {
        name: "lying",
        generate: Generate::Source(functions::lying_case),
        batch_size: 20,
        sample_size: 10,
        may_be_refused: true,
    },
    Kind {
        name: "enum",
        generate: Generate::Source(enums::case),
        batch_size: 25,
        sample_size: 12,
        may_be_refused: false,
    },
    Kind {
        name: "type",
        generate: Generate::Types,
        batch_size: 20,
        sample_size: 10,
        may_be_refused: false,
    },
    Kind {
        name: "match",
        generate: Generate::Source(enums::matches::case),
        batch_size: 30,
        sample_size: 2,
        may_be_refused: false,
    },
];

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
    let options = Options::parse(std::env::args().skip(1))?;
    let (toolchain, mut report) = (Toolchain::build(&options)?, Report::default());
    let amounts =
        [options.functions, options.functions / 10, options.enums, options.types, options.matches];
    for (stream, (kind, wanted)) in (0..).zip(KINDS.iter().zip(amounts)) {
        if wanted > 0 && options.only.as_ref().is_none_or(|only| only.starts_with(kind.name)) {
            let rng = Rng::with_seed(options.seed ^ stream << 60);
            kind.check(rng, wanted, &options, &toolchain, &mut report)?;
        }
    }
    report.conclude(&options)
}

impl Kind {
    fn case(&self, name: String, rng: &mut Rng, vocabulary: &Vocabulary) -> (Case, usize) {
        match self.generate {
            Generate::Source(generate) => {
                let (source, count) = generate(rng, vocabulary);
                (Case::new(name, &source), count)
            }
            Generate::Types => (Case::of_types(name, Types::random(rng), vocabulary), 1),
        }
    }

    fn check(
        &self,
        mut rng: Rng,
        wanted: usize,
        options: &Options,
        toolchain: &Toolchain,
        report: &mut Report,
    ) -> Outcome {
        let vocabulary =
            if options.is_tame { Vocabulary::default() } else { self.harvest(toolchain)? };
        let (mut written, mut number) = (0, options.seed);
        while written < wanted {
            let (mut cases, end) =
                (Vec::new(), wanted.min((written / self.batch_size + 1) * self.batch_size));
            while written < end {
                let name = format!("{}{written}", self.name);
                let (case, count) = self.case(name, &mut rng.fork(), &vocabulary);
                cases.push(case);
                written += count;
            }
            cases.retain(|case| options.only.as_ref().is_none_or(|only| *only == case.name));
            // The two drop the temporaries of tails and of `if let` at different times.
            let edition = if number % 2 == 0 { "2021" } else { "2024" };
            number += 1;
            if cases.is_empty() {
                continue;
            }
            while let Some(first) = cases.first() {
                let batch =
                    Batch::new(toolchain, &format!("{}-{}", options.seed, first.name), edition)?;
                cases = batch.check(cases, self.may_be_refused, &vocabulary, options, report)?;
            }
            eprintln!(
                "{} cases up to {written}: {} failures so far",
                self.name,
                report.failures.len()
            );
        }
        Ok(())
    }

    /// The names in the expansions of a fixed sample, so that they follow the macros as they change.
    fn harvest(&self, toolchain: &Toolchain) -> Outcome<Vocabulary> {
        let mut rng = Rng::with_seed(0);
        let sample = (0..self.sample_size).map(|number| {
            self.case(format!("v{number}"), &mut rng.fork(), &Vocabulary::default()).0
        });
        let sample: Vec<_> = sample.collect();
        Ok(Vocabulary::harvest(&Batch::new(toolchain, "sample", "2024")?.expand(&sample)?))
    }
}
