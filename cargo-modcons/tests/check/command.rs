//! Flags, settings, output and failures.

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use crate::project::{Project, names};

const LIST: &str = "#[derive(Clone)] pub struct List(pub Option<Box<List>>);\n";

fn recursive(name: &str) -> String {
    format!("pub fn {name}(n: u64) -> u64 {{ if n == 0 {{ 0 }} else {{ 1 + {name}(n - 1) }} }}\n")
}

fn allowing(list: &str) -> String {
    format!("[package.metadata.modcons]\nallow = {list}\n")
}

#[test]
fn a_crate_with_no_recursion_passes() {
    let project = Project::new("flat", "", "pub fn one() -> u8 { 1 }");
    project.check("").expect(0, &["Checking fixture", "found no recursion"]);
    assert_eq!(project.check("--quiet").stderr, "");
}

#[test]
fn a_crate_that_does_not_build_fails_with_its_error() {
    let project = Project::new("broken", "", "pub fn one() -> u8 { two() }");
    project.check("").expect(2, &["cannot find function `two`", "the build failed"]);
    project.write("Cargo.toml", "[package");
    project.check("").expect(2, &["Cargo.toml"]);
}

#[test]
fn what_does_not_exist_is_named() {
    let project = Project::new("unknown", "", &recursive("up"));
    for flag in ["--test", "--bin", "--package", "--features", "--target", "--message-format"] {
        project.check(&format!("{flag} missing")).expect(2, &["missing"]);
    }
    project.check("--manifest-path missing/Cargo.toml").expect(2, &["missing"]);
    project.check("--examples").expect(2, &["no target is selected"]);
}

#[test]
fn a_bad_allow_entry_fails() {
    let cases = [
        (allowing("'fixture::up'"), "a list of names"),
        (allowing("[3]"), "integer `3`"),
        (allowing("['']"), "an empty name"),
        ("[package.metadata.modcons]\nalow = []".to_owned(), "`alow`"),
    ];
    for (manifest, cause) in cases {
        let project = Project::new("bad-entry", &manifest, &recursive("up"));
        project.check("").expect(2, &["[package.metadata.modcons]", cause]);
    }
}

#[test]
fn allow_takes_the_names_that_reports_print() {
    let source = recursive("up") + &recursive("down") + LIST;
    let allowed = |list| Project::new("allow", &allowing(list), &source);
    assert_eq!(
        allowed("[]").reported(""),
        names(["fixture::List", "fixture::down", "fixture::up"])
    );
    assert_eq!(allowed("['fixture::up', 'fixture::List']").reported(""), names(["fixture::down"]));
    let only_drop = allowed("['fixture::up', 'fixture::down', '<fixture::List as Drop>']");
    only_drop.check("").expect(1, &["`fixture::List` can overflow the stack in `Clone`\n"]);
}

#[test]
fn an_allow_entry_that_matches_nothing_is_a_warning() {
    let project = Project::new("stale", &allowing("['fixture::up', 'up']"), &recursive("up"));
    let outcome = project.check("");
    outcome.expect(0, &["warning: `allow` lists `up`"]);
    assert!(!outcome.stderr.contains("`fixture::up`"));
}

#[test]
fn flags_choose_packages_features_and_targets() {
    let manifest = "[features]\ndefault = ['usual']\nusual = []\nextra = []
        [workspace]\nmembers = ['member']\n[workspace.metadata.modcons]\nallow = ['member::shallow']";
    let gated =
        |name| format!("#[cfg(feature = '{name}')] {}", recursive(name)).replace('\'', "\"");
    let project = Project::new("flags", manifest, &(gated("usual") + &gated("extra")));
    project.package("member", "member", "", &(recursive("up") + &recursive("shallow")));
    project.write("tests/suite.rs", &(recursive("helper") + "#[test] fn t() { helper(1); }"));
    assert_eq!(project.reported(""), names(["fixture::usual", "suite::helper"]));
    assert_eq!(project.reported("--lib --no-default-features"), names([]));
    assert_eq!(project.reported("--lib -F extra"), names(["fixture::extra", "fixture::usual"]));
    assert_eq!(project.reported("-p member"), names(["member::up"]));
    assert_eq!(project.reported("--lib --workspace"), names(["fixture::usual", "member::up"]));
    assert_eq!(project.reported("--workspace --exclude fixture"), names(["member::up"]));
}

#[test]
fn a_test_instantiates_a_generic_function() {
    let source = "pub fn nest<T>(n: u64, x: &T) { if n > 0 { nest(n - 1, x) } }";
    let project = Project::new("generic", "", source);
    project.check("").expect(0, &["1 generic function was not checked", "`nest` at src/lib.rs:1"]);
    project
        .write("tests/suite.rs", "#[test] fn t() { fixture::nest(1, &1); fixture::nest(1, &()) }");
    assert_eq!(project.reported(""), names(["fixture::nest"]));
}

#[test]
fn json_is_cargos_and_says_where_the_mark_goes() {
    let source = format!("mod é {{\n    {}}}\npub use é::up;", recursive("up"));
    let outcome = Project::new("json", "", &source).check("--message-format json");
    let [line] = &outcome.messages()[..] else { panic!("{}", outcome.stdout) };
    let cargo_metadata::Message::CompilerMessage(read) =
        serde_json::from_value(line.clone()).unwrap()
    else {
        panic!("{line}")
    };
    let Diagnostic { level, spans, children, .. } = read.message;
    assert_eq!(level, DiagnosticLevel::Error);
    assert_eq!((spans[0].file_name.as_str(), spans[0].line_start), ("src/lib.rs", 2));
    let fix = children.iter().flat_map(|child| &child.spans).next().unwrap();
    let mut fixed = source;
    fixed.insert_str(fix.byte_start as usize, fix.suggested_replacement.as_ref().unwrap());
    assert!(fixed.starts_with("mod é {\n    #[modcons::stack_safe]\n    pub fn up("), "{fixed}");
}
