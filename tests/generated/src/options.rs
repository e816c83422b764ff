//! The command line.

use crate::batch::CURED;
use crate::toolchain::Outcome;

const USAGE: &str = "\
usage: cargo run -p generated -- SEED FUNCTIONS ENUMS [TYPES [MATCHES]] [OPTIONS]

A tenth as many functions again use macros that lie. Those may be refused.
A recursive type that gets an error or a warning is cured as that says, and checked again.
MATCHES counts functions under `#[as_written]`. One that is refused as the manual says is left out.

--only CASE   Check one case, such as function17, lying3, enum5, type2 or match10, and keep its program
--plain       Turn the attributes off, to check that each case compiles and is deterministic
--tame        Leave out the hostile names. The cases are otherwise the same
--optimize    Build the cases with optimisation
--sanitize    Build with the address sanitizer";

#[derive(Default)]
pub struct Options {
    pub seed: u64,
    pub functions: usize,
    pub enums: usize,
    pub types: usize,
    pub matches: usize,
    pub only: Option<String>,
    pub is_plain: bool,
    pub is_tame: bool,
    pub is_optimized: bool,
    pub has_sanitizer: bool,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Outcome<Self> {
        let (mut options, mut numbers) = (Self::default(), Vec::new());
        while let Some(argument) = arguments.next() {
            match &*argument {
                "--only" => options.only = Some(arguments.next().ok_or(USAGE)?),
                "--plain" => options.is_plain = true,
                "--tame" => options.is_tame = true,
                "--optimize" => options.is_optimized = true,
                "--sanitize" => options.has_sanitizer = true,
                number => numbers.push(number.parse().map_err(|_| USAGE)?),
            }
        }
        let (seed, functions, enums, types, matches) = match numbers[..] {
            [seed, functions, enums] => (seed, functions, enums, 0, 0),
            [seed, functions, enums, types] => (seed, functions, enums, types, 0),
            [seed, functions, enums, types, matches] => (seed, functions, enums, types, matches),
            _ => return Err(USAGE.into()),
        };
        Ok(Self { seed: seed as u64, functions, enums, types, matches, ..options })
    }

    /// The command that checks `case` alone.
    pub fn command_for(&self, case: &str) -> String {
        let Self { seed, functions, enums, types, matches, .. } = self;
        let case = case.trim_end_matches(CURED);
        let flags = [
            (self.is_plain, " --plain"),
            (self.is_tame, " --tame"),
            (self.is_optimized, " --optimize"),
            (self.has_sanitizer, " --sanitize"),
        ];
        let flags: String =
            flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| *flag).collect();
        let numbers = format!("{seed} {functions} {enums} {types} {matches}");
        format!("cargo run -p generated -- {numbers}{flags} --only {case}")
    }
}
