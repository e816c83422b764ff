//! Compiles cases as one program and runs them, and finds the ones that are at fault.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::options::Options;
use crate::report::{Failure, Report};
use crate::text;
use crate::toolchain::{Outcome, Toolchain};

/// A module with a function `compare`. Under `cfg(plain)` it has no attributes of modcons.
pub struct Case {
    pub name: String,
    pub source: String,
}

impl Case {
    pub fn new(name: String, items: &str) -> Self {
        Self { name, source: text::indented(&format!("use harness::prelude::*;\n{items}")) }
    }
}

pub struct Batch<'a> {
    toolchain: &'a Toolchain,
    folder: PathBuf,
    edition: &'static str,
}

/// Cases that do not compile, each with its errors.
type Refused = Vec<(Case, String)>;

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
        for Case { name, source } in cases {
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
    /// rustc's later passes.
    fn compile(&self, cases: &mut Vec<Case>, is_plain: bool) -> Outcome<Refused> {
        let mut refused = Vec::new();
        while !cases.is_empty() {
            let output = self.write(cases, is_plain)?.output()?;
            if output.status.success() {
                break;
            }
            let printed = String::from_utf8(output.stderr)?;
            let mut errors = errors_by_case(&printed, cases);
            if errors.is_empty() {
                return Err(format!("{printed}{} does not compile", self.folder.display()).into());
            }
            for case in std::mem::take(cases) {
                match errors.remove(&case.name) {
                    Some(errors) => refused.push((case, errors.into_iter().take(3).collect())),
                    None => cases.push(case),
                }
            }
        }
        Ok(refused)
    }

    /// What is wrong with a case that compiled.
    fn run(&self, case: &Case, report: &mut Report) -> Outcome<Option<String>> {
        let mut program = Command::new(self.folder.join("main"));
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

    /// The files stay only if something fails, or if one case was asked for.
    pub fn check(
        self,
        mut cases: Vec<Case>,
        may_be_refused: bool,
        options: &Options,
        report: &mut Report,
    ) -> Outcome {
        let mut problems = Vec::new();
        let refused = self.compile(&mut cases, options.is_plain)?;
        for case in cases {
            problems.extend(self.run(&case, report)?.map(|problem| (case, problem)));
        }
        // An error says something about modcons only if the case compiles without it.
        let mut errors: BTreeMap<_, _> =
            refused.iter().map(|(case, errors)| (case.name.clone(), errors.clone())).collect();
        let mut refused = refused.into_iter().map(|(case, _)| case).collect();
        for (case, errors) in self.compile(&mut refused, true)? {
            problems.push((case, format!("the generator wrote invalid code: {errors}")));
        }
        for case in refused {
            if may_be_refused {
                report.counts.add("cases with a lying macro that were refused", 1);
            } else {
                let errors = errors.remove(&case.name).unwrap_or_default();
                problems.push((case, format!("it compiles only without the attributes: {errors}")));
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
        Ok(())
    }
}

/// rustc's errors for each case.
fn errors_by_case(printed: &str, cases: &[Case]) -> BTreeMap<String, Vec<String>> {
    let mut errors = BTreeMap::<_, Vec<_>>::new();
    for error in format!("\n{printed}").split("\nerror").skip(1) {
        if let Some(case) = case_at_fault(error, cases) {
            errors.entry(case.name.clone()).or_default().push(format!("error{error}\n"));
        }
    }
    errors
}

/// The first case in which an error has carets. Its other labels may point into any case.
fn case_at_fault<'a>(error: &str, cases: &'a [Case]) -> Option<&'a Case> {
    let mut shown = None;
    for line in error.lines().map(str::trim_start) {
        if let Some(place) = line.strip_prefix("--> ").or(line.strip_prefix("::: ")) {
            shown = cases
                .iter()
                .find(|case| place.starts_with(&format!("{}.rs:", case.name)))
                .or(shown);
        } else if shown.is_some() && line.starts_with('|') && line.contains('^') {
            break;
        }
    }
    shown
}
