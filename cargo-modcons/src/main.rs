//! `cargo modcons check`: finds the recursion that can still overflow the stack.
//!
//! | Step | Module |
//! |---|---|
//! | Have rustc write each crate as LLVM IR | `compile`, `wrapper` |
//! | Read the calls in it, and the items in the user's source | `ir`, `source` |
//! | Join the calls into one graph, less what a guard covers | `graph` |
//! | Find the item that each function on a cycle belongs to | `marks`, `allow` |
//! | Choose the items to mark | `fewest` |
//! | Say so | `report` |
//!
//! A *mark* is a change to one item of the user's that guards it, most often `#[stack_safe]`.

mod allow;
mod compile;
mod fewest;
mod graph;
mod ir;
mod marks;
mod name;
mod options;
mod place;
mod report;
mod source;
mod wrapper;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use rayon::prelude::*;

use self::allow::Allowed;
use self::graph::Graph;
use self::marks::Marks;
use self::options::{Cargo, Command, Options};
use self::report::Printer;
use self::source::Source;

/// syn recurses on the user's code, and rustc gives itself this much for the same job.
const STACK_SIZE: usize = 16 << 20;

fn main() -> ExitCode {
    let outcome = if wrapper::is_called_by_cargo() {
        wrapper::run()
    } else {
        let Cargo::Modcons(Command::Check(options)) = Cargo::parse();
        check(&options)
    };
    outcome.unwrap_or_else(|error| {
        report::failure(&error);
        ExitCode::from(2)
    })
}

fn check(options: &Options) -> Result<ExitCode> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global()?;
    let metadata = compile::metadata(options)?;
    let packages = compile::selected(options, &metadata)?;
    let allowed = Allowed::read(&metadata, &packages)?;
    let units = compile::build(options, &metadata, &packages)?;

    report::progress(options, "Reading", &format!("the calls of {} crates", units.len()));
    let (modules, source) = rayon::join(
        || units.par_iter().map(ir::read).collect::<Result<Vec<_>>>(),
        || Source::read(&units),
    );
    let (modules, source) = (modules?, source?);
    let mut graph = Graph::link(&modules, &source);

    let marks = Marks::find(&graph, &source);
    let unmatched = allowed.remove_from(&mut graph, &marks);
    let findings = fewest::choose(&graph, &marks);

    let printer = Printer::new(options, &metadata, &source);
    for finding in &findings {
        printer.print(&report::cycle(finding, &graph, &marks, &source, options))?;
    }
    for entry in unmatched {
        printer.print(&report::unmatched(entry))?;
    }
    for remark in report::unseen(&graph, &source, options) {
        printer.print(&remark)?;
    }
    if modules.iter().any(|module| !module.places_methods) {
        printer.print(&report::old_compiler())?;
    }
    report::conclusion(options, findings.len());
    Ok(ExitCode::from(u8::from(!findings.is_empty())))
}
