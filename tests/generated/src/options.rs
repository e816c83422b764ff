//! The command line.

use crate::toolchain::Outcome;

const USAGE: &str = "\
usage: cargo run -p generated -- SEED FUNCTIONS ENUMS [OPTIONS]

A tenth as many functions again use macros that lie. Those may be refused.

--only CASE   Check one case, such as function17, lying3 or enum5, and keep its program
--plain       Turn the attributes off, to check that each case compiles and is deterministic
--tame        Leave out the hostile names. The cases are otherwise the same
--sanitize    Build with the address sanitizer";

#[derive(Default)]
pub struct Options {
    pub seed: u64,
    pub functions: usize,
    pub enums: usize,
    pub only: Option<String>,
    pub is_plain: bool,
    pub is_tame: bool,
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
                "--sanitize" => options.has_sanitizer = true,
                number => numbers.push(number.parse().map_err(|_| USAGE)?),
            }
        }
        let [seed, functions, enums] = numbers[..] else { return Err(USAGE.into()) };
        Ok(Self { seed: seed as u64, functions, enums, ..options })
    }

    /// The command that checks `case` alone.
    pub fn command_for(&self, case: &str) -> String {
        let Self { seed, functions, enums, .. } = self;
        let flags = [
            (self.is_plain, " --plain"),
            (self.is_tame, " --tame"),
            (self.has_sanitizer, " --sanitize"),
        ];
        let flags: String =
            flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| *flag).collect();
        format!("cargo run -p generated -- {seed} {functions} {enums}{flags} --only {case}")
    }
}
