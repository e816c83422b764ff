//! Compiles cases as one program and runs them, and finds the ones that are at fault.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::diagnostics::{self, ByCase, Diagnostic};
use crate::enums::matches;
use crate::hostile::Vocabulary;
use crate::options::Options;
use crate::report::{Failure, Report};
use crate::text;
use crate::toolchain::{Outcome, Toolchain};
use crate::types::Types;

/// Added to the name of a case each time that it is cured.
pub const CURED: &str = "_cured";

/// A module with a function `compare`. Under `cfg(plain)` it has no attributes of modcons.
pub struct Case {
    pub name: String,
    pub source: String,
    /// What it was written from, if it may get an error or a warning that offers a cure.
    types: Option<Types>,
}

impl Case {
    pub fn new(name: String, items: &str) -> Self {
        Self {
            name,
            source: text::indented(&format!("use harness::prelude::*;\n{items}")),
            types: None,
        }
    }

    pub fn of_types(name: String, types: Types, vocabulary: &Vocabulary) -> Self {
        let case = Self::new(name, &types.source(vocabulary));
        Self { types: Some(types), ..case }
    }
}

pub struct Batch<'a> {
    toolchain: &'a Toolchain,
    folder: PathBuf,
    edition: &'static str,
}

/// Cases that do not compile, each with its errors.
type Refused = Vec<(Case, Vec<Diagnostic>)>;

impl<'a> Batch<'a> {
    pub fn new(toolchain: &'a Toolchain, name: &str, edition: &'static str) -> Outcome<Self> {
        let folder = toolchain.directory.join(name);
        fs::create_dir_all(&folder)?;
        Ok(Self { toolchain, folder, edition })
    }

    fn file(&self, module: &str) -> PathBuf {
        self.folder.join(format!("{module}.rs"))
    }

    /// Writes the program, and gives the command that compiles it.
    fn write(&self, cases: &[Case], is_plain: bool) -> Outcome<Command> {
        let (mut modules, mut list) = (String::new(), String::new());
        for Case { name, source, .. } in cases {
            fs::write(self.file(name), source)?;
            modules += &format!("mod {name};\n");
            list += &format!("(\"{name}\", {name}::compare),\n");
        }
        let main = format!("fn main() -> std::process::ExitCode {{ harness::run(&[\n{list}]) }}\n");
        fs::write(self.file("main"), modules + &main)?;
        let mut rustc = self.toolchain.rustc();
        rustc.current_dir(&self.folder).args(["main.rs", "--edition", self.edition]);
        rustc.args(is_plain.then_some("--cfg=plain"));
        Ok(rustc)
    }

    /// The expanded source. Errors in it are left for `check` to find.
    pub fn expand(self, cases: &[Case]) -> Outcome<String> {
        let mut rustc = self.write(cases, false)?;
        let output = rustc.arg("-Zunpretty=expanded").env("RUSTC_BOOTSTRAP", "1").output()?;
        if output.stdout.is_empty() {
            let errors = String::from_utf8(output.stderr)?;
            return Err(format!("{errors}{} does not expand", self.folder.display()).into());
        }
        fs::remove_dir_all(&self.folder)?;
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Takes out the cases that have errors until the rest compile. One error may hide those of
    /// rustc's later passes. Also gives the warnings of the rest.
    fn compile(&self, cases: &mut Vec<Case>, is_plain: bool) -> Outcome<(Refused, ByCase)> {
        let mut refused = Vec::new();
        while !cases.is_empty() {
            let output = self.write(cases, is_plain)?.output()?;
            let printed = String::from_utf8(output.stderr)?;
            if output.status.success() {
                return Ok((refused, diagnostics::by_case(&printed, "warning", cases)));
            }
            let mut errors = diagnostics::by_case(&printed, "error", cases);
            if errors.is_empty() {
                return Err(format!("{printed}{} does not compile", self.folder.display()).into());
            }
            for case in std::mem::take(cases) {
                match errors.remove(&case.name) {
                    Some(errors) => match matches::without_refused(&case.source, &errors) {
                        Some(source) => cases.push(Case { source, ..case }),
                        None => refused.push((case, errors)),
                    },
                    None => cases.push(case),
                }
            }
        }
        Ok((refused, ByCase::new()))
    }

    /// What is wrong with a case that compiled.
    fn run(&self, case: &Case, is_warned: bool, report: &mut Report) -> Outcome<Option<String>> {
        let mut program = Command::new(self.folder.join("main"));
        program.envs(is_warned.then_some((harness::types::WARNED, "")));
        let output = program.arg(&case.name).env("RUST_BACKTRACE", "0").output()?;
        let [printed, errors] =
            [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        if !output.status.success() {
            let crash = format!("it ended with {}\n", output.status);
            return Ok(Some(
                if printed.is_empty() { crash } else { printed.into_owned() } + &errors,
            ));
        }
        for (name, count) in printed.lines().filter_map(|line| line.split_once('=')) {
            report.counts.add(name, count.parse()?);
        }
        report.counts.add("cases that agree", 1);
        Ok(None)
    }

    /// The files stay only if something fails, or if one case was asked for. Gives the cases that
    /// were cured, which are still to be checked.
    pub fn check(
        self,
        mut cases: Vec<Case>,
        may_be_refused: bool,
        vocabulary: &Vocabulary,
        options: &Options,
        report: &mut Report,
    ) -> Outcome<Vec<Case>> {
        let (mut problems, mut to_cure) = (Vec::new(), Vec::new());
        let (refused, mut warnings) = self.compile(&mut cases, options.is_plain)?;
        for case in cases {
            let mut warnings = warnings.remove(&case.name).unwrap_or_default();
            // A union also warns when it cannot be packed.
            warnings.retain(|warning| case.types.is_some() && warning.text.contains("leaf"));
            let warnings = (!warnings.is_empty()).then_some(warnings);
            match self.run(&case, warnings.is_some(), report)? {
                Some(problem) => problems.push((case, problem)),
                None => to_cure.extend(warnings.map(|warnings| (case, "a warning", warnings))),
            }
        }
        // An error says something about modcons only if the case compiles without it.
        let (mut refused, mut errors): (Vec<_>, ByCase) = refused
            .into_iter()
            .map(|(case, errors)| {
                let name = case.name.clone();
                (case, (name, errors))
            })
            .unzip();
        for (case, errors) in self.compile(&mut refused, true)?.0 {
            let errors = diagnostics::shown(&errors);
            problems.push((case, format!("the generator wrote invalid code: {errors}")));
        }
        for case in refused {
            let errors = errors.remove(&case.name).unwrap_or_default();
            if may_be_refused {
                report.counts.add("cases with a lying macro that were refused", 1);
            } else if case.types.is_some() {
                to_cure.push((case, "an error", errors));
            } else {
                let errors = diagnostics::shown(&errors);
                problems.push((case, format!("it compiles only without the attributes: {errors}")));
            }
        }
        let mut cured = Vec::new();
        for (case, level, diagnostics) in to_cure {
            report.counts.add(&format!("types that got {level}"), 1);
            match case.types.as_ref().ok_or("no types")?.cured(&diagnostics) {
                Ok((types, cures)) => {
                    cures
                        .iter()
                        .for_each(|cure| report.counts.add(&format!("cures by \"{cure}\""), 1));
                    cured.push(Case::of_types(case.name + CURED, types, vocabulary));
                }
                Err(problem) => problems.push((case, problem)),
            }
        }
        if options.only.is_some() {
            eprintln!("the program is in {}, in edition {}", self.folder.display(), self.edition);
        } else if problems.is_empty() {
            fs::remove_dir_all(&self.folder)?;
        }
        for (case, problem) in problems {
            report.failures.push(Failure { file: self.file(&case.name), case, problem });
        }
        Ok(cured)
    }
}
