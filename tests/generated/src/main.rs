//! Writes random functions and enums, compiles each with and without the attributes of modcons, and
//! compares what the two copies do.

mod batch;
mod choice;
mod enums;
mod functions;
mod hostile;
mod options;
mod report;
mod text;
mod toolchain;

use std::process::ExitCode;

use fastrand::Rng;

use self::batch::{Batch, Case};
use self::hostile::Vocabulary;
use self::options::Options;
use self::report::Report;
use self::toolchain::{Outcome, Toolchain};

struct Kind {
    name: &'static str,
    /// Writes a case, and counts the functions or enums in it.
    generate: fn(&mut Rng, &Vocabulary) -> (String, usize),
    /// How many go into one program.
    batch_size: usize,
    /// Whether a compile error is as good as the same answer.
    may_be_refused: bool,
}

const KINDS: [Kind; 3] = [
    Kind { name: "function", generate: functions::case, batch_size: 100, may_be_refused: false },
    Kind { name: "lying", generate: functions::lying_case, batch_size: 20, may_be_refused: true },
    Kind { name: "enum", generate: enums::case, batch_size: 25, may_be_refused: false },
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
    let (toolchain, mut report) = (Toolchain::build(options.has_sanitizer)?, Report::default());
    let amounts = [options.functions, options.functions / 10, options.enums];
    for (stream, (kind, wanted)) in (0..).zip(KINDS.iter().zip(amounts)) {
        if wanted > 0 && options.only.as_ref().is_none_or(|only| only.starts_with(kind.name)) {
            let rng = Rng::with_seed(options.seed ^ stream << 60);
            kind.check(rng, wanted, &options, &toolchain, &mut report)?;
        }
    }
    report.conclude(&options)
}

impl Kind {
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
                let (source, count) = (self.generate)(&mut rng.fork(), &vocabulary);
                cases.push(Case::new(format!("{}{written}", self.name), &source));
                written += count;
            }
            cases.retain(|case| options.only.as_ref().is_none_or(|only| *only == case.name));
            // The two drop the temporaries of tails and of `if let` at different times.
            let edition = if number % 2 == 0 { "2021" } else { "2024" };
            number += 1;
            let Some(first) = cases.first() else { continue };
            let name = format!("{}-{}", options.seed, first.name);
            Batch::new(toolchain, &name, edition)?.check(
                cases,
                self.may_be_refused,
                options,
                report,
            )?;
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
        let sample = (0..self.batch_size / 2).map(|number| {
            let source = (self.generate)(&mut rng.fork(), &Vocabulary::default()).0;
            Case::new(format!("v{number}"), &source)
        });
        let sample: Vec<_> = sample.collect();
        Ok(Vocabulary::harvest(&Batch::new(toolchain, "sample", "2024")?.expand(&sample)?))
    }
}
