//! Compile times: a clean build, and expansion as the input grows.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::cargo;
use crate::results::Results;

const EMPTY_ATTRIBUTE: &str = "
    #[proc_macro_attribute]
    pub fn tailrec_mod_constr(_: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
        quote::ToTokens::into_token_stream(syn::parse_macro_input!(item as syn::Item)).into()
    }";

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn arms(count: usize) -> String {
    let arms = repeated(count, |at| format!("{} => Cons({at}, Box::new(go(n - 1))),", at + 1));
    format!("pub enum List {{ Nil, Cons(u32, Box<List>) }} use List::*;
        #[modcons::tailrec_mod_constr] pub fn go(n: u32) -> List {{ match n {{ {arms} _ => Nil }} }}")
}

fn functions(count: usize) -> String {
    let functions = repeated(count, |at| {
        format!(
            "#[modcons::tailrec_mod_constr] pub fn f{at}(n: u32) -> u32 {{ if n == 0 {{ {at} }} else {{ f{}(n - 1) }} }}",
            (at + 1) % count
        )
    });
    format!("#[modcons::tailrec_mod_constr] pub mod group {{ {functions} }}")
}

fn variants(count: usize) -> String {
    let variants = repeated(count, |at| format!("V{at}(Box<[u8; {at}]>),"));
    format!(
        "#[modcons::inline_union] #[derive(Clone, Debug, PartialEq)] pub enum Many {{ {variants} }}"
    )
}

fn package(folder: PathBuf, name: &str, rest: &str, source: &str) -> Result<PathBuf> {
    fs::create_dir_all(folder.join("src"))?;
    fs::write(
        folder.join("Cargo.toml"),
        format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n{rest}"),
    )?;
    fs::write(folder.join("src/lib.rs"), source)?;
    Ok(folder)
}

/// A crate of its own with this source, that knows `library` as `modcons`.
fn user(folder: PathBuf, library: &Path, source: &str) -> Result<PathBuf> {
    package(
        folder,
        "user",
        &format!("[workspace]\n[dependencies]\nmodcons = {{ path = {library:?} }}"),
        source,
    )
}

/// Runs cargo there, and gives what it printed.
fn run(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = cargo()
        .args(arguments)
        .current_dir(folder)
        .env("RUSTC_BOOTSTRAP", "user")
        .env_remove("CARGO_TARGET_DIR")
        .output()?;
    let text = String::from_utf8(output.stderr)?;
    ensure!(output.status.success(), "{text}");
    Ok(text)
}

/// The least of three.
fn best(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..3).try_fold(f64::MAX, |best, _| Ok(best.min(measure()?)))
}

pub fn measure(project: &Path, stored: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let needs = "[lib]\nproc-macro = true\n[dependencies]\nquote = \"1\"\nsyn = { version = \"3\", features = [\"full\"] }";
    let empty = package(scratch.path().join("empty"), "modcons", needs, EMPTY_ATTRIBUTE)?;
    let runtime = project.join("runtime").canonicalize()?;
    for (contender, library) in [("empty_attribute", &empty), ("modcons", &runtime)] {
        let folder = user(scratch.path().join(contender), library, &arms(1))?;
        run(&folder, &["fetch"])?;
        let seconds = best(|| {
            run(&folder, &["clean"])?;
            let start = Instant::now();
            run(&folder, &["build"])?;
            Ok(start.elapsed().as_secs_f64())
        })?;
        eprintln!("clean build, {contender}: {seconds:.2} s");
        Results::write(stored, ["clean_build", contender, "1"], seconds * 1e9)?;
    }

    let inputs = [
        ("arms", arms as fn(_) -> _, 200),
        ("functions", functions, 20),
        ("variants", variants, 100),
    ];
    for (name, source, small) in inputs {
        for (contender, count) in [("small", small), ("large", 10 * small)] {
            let seconds = best(|| {
                let folder = user(scratch.path().join("modcons"), &runtime, &source(count))?;
                expansion_seconds(&folder)
            })?;
            eprintln!("expansion of {count} {name}: {seconds:.3} s");
            let id = [&format!("expansion_{name}"), contender, &(10 * small).to_string()];
            Results::write(stored, id, seconds * 1e9 / count as f64)?;
        }
    }
    Ok(())
}

fn expansion_seconds(folder: &Path) -> Result<f64> {
    let passes = run(folder, &["rustc", "--", "-Ztime-passes", "-Zno-analysis"])?;
    let line = passes
        .lines()
        .find(|line| line.ends_with("macro_expand_crate"))
        .context("rustc did not time the expansion")?;
    Ok(line.trim_start_matches("time:").split(';').next().unwrap_or_default().trim().parse()?)
}
