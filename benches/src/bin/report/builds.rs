//! Compile times: a clean build, a crate with many marked functions, and expansion as the input grows.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::cargo;
use crate::results::Results;

const EMPTY_ATTRIBUTE: &str = "
    #[proc_macro_attribute]
    pub fn stack_safe(_: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
        quote::ToTokens::into_token_stream(syn::parse_macro_input!(item as syn::Item)).into()
    }";

const GUARDED: &str =
    "#[modcons::stack_safe] pub fn up(n: u32) -> u32 { if n == 0 { 0 } else { 1 + up(n - 1) } }";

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

/// Functions that each have a loop of their own, if they have the attribute.
fn maps(attribute: &str) -> String {
    let maps = repeated(200, |at| {
        format!(
            "{attribute} pub fn map{at}(list: List) -> List {{
                match list {{ Nil => Nil, Cons(x, rest) => Cons(x ^ {at}, Box::new(map{at}(*rest))) }}
            }}"
        )
    });
    format!("pub enum List {{ Nil, Cons(u32, Box<List>) }} use List::*; {maps}")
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

/// A crate of its own with this source, and these keys for its dependency `modcons`.
fn user(folder: PathBuf, library: &str, source: &str) -> Result<PathBuf> {
    package(
        folder,
        "user",
        &format!("[workspace]\n[dependencies]\nmodcons = {{ {library} }}"),
        source,
    )
}

/// Runs cargo there, and gives what it printed.
fn run(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = cargo()
        .args(arguments)
        .current_dir(folder)
        .envs([("RUSTC_BOOTSTRAP", "user"), ("CARGO_INCREMENTAL", "0")])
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

/// The time of a command of cargo's, after another that cleans.
fn seconds(folder: &Path, clean: &[&str], command: &str) -> Result<f64> {
    run(folder, &[command])?;
    best(|| {
        run(folder, clean)?;
        let start = Instant::now();
        run(folder, &[command])?;
        Ok(start.elapsed().as_secs_f64())
    })
}

pub fn measure(project: &Path, stored: &Path) -> Result<()> {
    let record = |id: [&str; 3], seconds: f64| {
        eprintln!("{}: {seconds:.2} s", id.join(", "));
        Results::write(stored, id, seconds * 1e9)
    };
    let scratch = tempfile::tempdir()?;
    let needs = "[lib]\nproc-macro = true\n[dependencies]\nquote = \"1\"\nsyn = { version = \"3\", features = [\"full\"] }";
    let empty = package(scratch.path().join("empty"), "modcons", needs, EMPTY_ATTRIBUTE)?;
    let runtime = format!("path = {:?}", project.join("runtime").canonicalize()?);
    let only = |features| format!("{runtime}, default-features = false, features = [{features}]");
    let libraries = [
        ("empty_attribute", format!("path = {empty:?}"), GUARDED),
        ("no_part", only(""), ""),
        ("stack_safe", only("'std', 'stack-safe'"), GUARDED),
        ("modcons", runtime.clone(), GUARDED),
    ];
    for (contender, library, source) in libraries {
        let folder = user(scratch.path().join(contender), &library, source)?;
        record(["clean_build", contender, "1"], seconds(&folder, &["clean"], "build")?)?;
    }
    for (contender, attribute) in [("original", ""), ("modcons", "#[modcons::tailrec_mod_constr]")]
    {
        let folder = user(scratch.path().join("modcons"), &runtime, &maps(attribute))?;
        for command in ["check", "build"] {
            let seconds = seconds(&folder, &["clean", "--package", "user"], command)?;
            record([&format!("maps_{command}"), contender, "200"], seconds)?;
        }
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
