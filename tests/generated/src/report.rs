//! What a run found.

use std::path::PathBuf;

use harness::Counts;

use crate::batch::Case;
use crate::options::Options;
use crate::toolchain::Outcome;

/// How many failures are shown whole. The shortest are chosen, as they are the easiest to read.
const SHOWN: usize = 3;

/// Only a list of hostile names is wider.
const WIDTH: usize = 400;

pub struct Failure {
    pub case: Case,
    pub file: PathBuf,
    /// The first line sums it up.
    pub problem: String,
}

#[derive(Default)]
pub struct Report {
    pub counts: Counts,
    pub failures: Vec<Failure>,
}

impl Failure {
    fn shown(&self) -> String {
        let source = (1..).zip(self.case.source.lines());
        let source = source.map(|(number, line)| format!("{number:4} {line:.WIDTH$}\n"));
        let problem = self.problem.lines().map(|line| format!("{line:.WIDTH$}\n"));
        format!("==== {}\n{}", self.file.display(), source.chain(problem).collect::<String>())
    }
}

impl Report {
    pub fn conclude(mut self, options: &Options) -> Outcome {
        self.counts.0.iter().for_each(|(name, count)| println!("{count:>10} {name}"));
        self.failures.sort_by_key(|failure| failure.case.source.lines().count());
        let Some(shortest) = self.failures.first() else {
            return if self.counts.0.is_empty() {
                Err("no case was checked".into())
            } else {
                Ok(())
            };
        };
        self.failures.iter().take(SHOWN).for_each(|failure| println!("\n{}", failure.shown()));
        for Failure { case, problem, .. } in &self.failures {
            println!("{}: {:.200}", case.name, problem.lines().next().unwrap_or_default());
        }
        let command = options.command_for(&shortest.case.name);
        Err(format!("{} cases failed. To see one alone: {command}", self.failures.len()).into())
    }
}
