//! Runs the benchmarks, and prints each speed target beside its measured ratios.
//!
//! With no arguments it runs them all. With names it runs those, and keeps earlier results for the rest.

mod builds;
mod results;
mod targets;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail, ensure};

use results::Results;

/// The criterion benchmarks, and then the one of compile times.
const NAMES: [&str; 14] = [
    "lists",
    "spellings",
    "arena",
    "trees",
    "tail",
    "guard",
    "guard_data",
    "guard_async",
    "union",
    "persistent",
    "option",
    "universal",
    "fork",
    "builds",
];

fn cargo() -> Command {
    Command::new(env!("CARGO"))
}

fn run(name: &str, project: &Path, folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    if name == "builds" {
        return builds::measure(project, folder);
    }
    let mut bench = cargo();
    bench.args([
        "bench",
        "--quiet",
        "--package",
        "modcons-benches",
        "--bench",
        name,
        "--",
        "--noplot",
        "--quiet",
    ]);
    bench.args([
        "--warm-up-time",
        "0.05",
        "--measurement-time",
        "0.2",
        "--sample-size",
        "10",
        "--nresamples",
        "1001",
    ]);
    // Its line for each measurement is the progress.
    bench.env("CRITERION_HOME", folder).current_dir(project).stdout(std::io::stderr());
    ensure!(bench.status()?.success(), "the benchmark `{name}` failed");
    Ok(())
}

fn main() -> Result<()> {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (stored, chosen) = (project.join("target/report"), env::args().skip(1).collect::<Vec<_>>());
    if let Some(unknown) = chosen.iter().find(|name| !NAMES.contains(&name.as_str())) {
        bail!("there is no benchmark `{unknown}`; choose from {}", NAMES.join(", "));
    }
    let names: Vec<_> = NAMES
        .into_iter()
        .filter(|name| chosen.is_empty() || chosen.iter().any(|own| own == name))
        .collect();
    for (done, name) in names.iter().enumerate() {
        eprintln!("[{}/{}] {name}", done + 1, names.len());
        run(name, &project, &stored.join(name))?;
    }
    let results = Results::read(&stored)?;
    print!("{}", targets::tables(&results));
    Ok(())
}
