//! The command line.

use clap::{Args, Parser, Subcommand, ValueEnum};

#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo", styles = clap_cargo::style::CLAP_STYLING)]
pub enum Cargo {
    /// Tools for code that uses modcons, or is about to
    #[command(subcommand, version)]
    Modcons(Command),
}

#[derive(Subcommand)]
pub enum Command {
    /// Find every recursion that can overflow the stack
    #[command(
        after_help = "Exits with 0 if there is none, 1 if there is some, and 2 if it could not check."
    )]
    Check(Options),
}

#[derive(Args)]
pub struct Options {
    /// How to print the reports
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: Format,
    /// Show every function on a cycle, and every item that could not be checked
    #[arg(short, long)]
    pub verbose: bool,
    /// Print no progress
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten, next_help_heading = "Package Selection")]
    pub workspace: clap_cargo::Workspace,
    #[command(
        flatten,
        next_help_heading = "Target Selection (by default the library, binaries, tests and examples)"
    )]
    pub targets: Targets,
    #[command(flatten, next_help_heading = "Feature Selection")]
    pub features: clap_cargo::Features,
    /// Check for this platform
    #[arg(long, value_name = "TRIPLE", help_heading = "Compilation Options")]
    pub target: Option<String>,
    /// Build in a folder `modcons` of this directory
    #[arg(long, value_name = "DIRECTORY", help_heading = "Compilation Options")]
    pub target_dir: Option<std::path::PathBuf>,
    /// Run this many compilers at once
    #[arg(short, long, value_name = "N", help_heading = "Compilation Options")]
    pub jobs: Option<String>,
    #[command(flatten, next_help_heading = "Manifest Options")]
    pub manifest: clap_cargo::Manifest,
    #[command(flatten)]
    pub network: Network,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// As rustc does, on standard error
    Human,
    /// As cargo does: one object to a line, on standard output
    Json,
}

#[derive(Args)]
#[expect(
    clippy::struct_excessive_bools,
    clippy::struct_field_names,
    reason = "they are cargo's flags"
)]
pub struct Targets {
    /// The library
    #[arg(long)]
    lib: bool,
    /// All binaries
    #[arg(long)]
    bins: bool,
    /// This binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// All tests
    #[arg(long)]
    tests: bool,
    /// This test
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// All examples
    #[arg(long)]
    examples: bool,
    /// This example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// All benchmarks
    #[arg(long)]
    benches: bool,
    /// This benchmark
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// Every target
    #[arg(long)]
    all_targets: bool,
}

#[derive(Args)]
pub struct Network {
    /// Leave `Cargo.lock` as it is
    #[arg(long)]
    locked: bool,
    /// Use no network
    #[arg(long)]
    offline: bool,
    /// Both `--locked` and `--offline`
    #[arg(long)]
    frozen: bool,
}

impl Options {
    /// The flags that cargo gets as they were given, less those for targets.
    pub fn for_cargo(&self) -> Vec<String> {
        let Self { workspace, features, network, .. } = self;
        let switches = switches([
            ("workspace", workspace.workspace || workspace.all),
            ("all-features", features.all_features),
            ("no-default-features", features.no_default_features),
            ("locked", network.locked),
            ("offline", network.offline),
            ("frozen", network.frozen),
            ("quiet", self.quiet),
        ]);
        let values = values([
            ("package", &workspace.package),
            ("exclude", &workspace.exclude),
            ("features", &features.features),
            ("target", self.target.as_slice()),
            ("jobs", self.jobs.as_slice()),
        ]);
        switches.chain(values).collect()
    }
}

impl Targets {
    /// Cargo's flags for the targets. It refuses `--lib` unless a package `has_library`.
    pub fn for_cargo(&self, has_library: bool) -> Vec<String> {
        let given: Vec<_> = switches([
            ("lib", self.lib),
            ("bins", self.bins),
            ("tests", self.tests),
            ("examples", self.examples),
            ("benches", self.benches),
            ("all-targets", self.all_targets),
        ])
        .chain(values([
            ("bin", &self.bin),
            ("test", &self.test),
            ("example", &self.example),
            ("bench", &self.bench),
        ]))
        .collect();
        if !given.is_empty() {
            return given;
        }
        switches([("lib", has_library), ("bins", true), ("tests", true), ("examples", true)])
            .collect()
    }
}

fn switches<const N: usize>(flags: [(&str, bool); N]) -> impl Iterator<Item = String> {
    flags.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| format!("--{flag}"))
}

fn values<const N: usize>(flags: [(&str, &[String]); N]) -> impl Iterator<Item = String> {
    flags
        .into_iter()
        .flat_map(|(flag, values)| values.iter().map(move |value| format!("--{flag}={value}")))
}
