//! Each kind of cycle is reported until it is marked.

use std::collections::BTreeSet;
use std::{env, fs};

use crate::project::{Project, modcons, names};

fn manifest() -> String {
    let serde = "serde = { version = '1', features = ['derive'] }\nserde_json = '1'";
    format!("[features]\nmarked = []\n[dependencies]\n{}{serde}\n", modcons("features = ['serde']"))
}

fn is_reported_until_marked(name: &str, source: &str) {
    let listed = source.lines().filter_map(|line| line.trim().strip_prefix("//~ "));
    let project = Project::new(name, &manifest(), source);
    assert_eq!(project.reported("--lib"), listed.map(str::to_owned).collect());
    assert_eq!(project.reported("--lib --features marked"), BTreeSet::new());
    assert_eq!(project.read("src/lib.rs"), source);
}

#[test]
fn functions() {
    is_reported_until_marked("functions", include_str!("fixtures/functions.rs"));
}

#[test]
fn types() {
    is_reported_until_marked("types", include_str!("fixtures/types.rs"));
}

#[test]
fn objects() {
    is_reported_until_marked("objects", include_str!("fixtures/objects.rs"));
}

fn with_a_derive(name: &str, source: &str) -> Project {
    let project = Project::new(name, &(manifest() + "walk = { path = 'walk' }"), source);
    project.package("walk", "walk", "[lib]\nproc-macro = true", include_str!("fixtures/walk.rs"));
    project
}

#[test]
fn a_mark_that_misses_has_advice_of_its_own() {
    let outcome = with_a_derive("mistakes", include_str!("fixtures/mistakes.rs")).check("--lib -q");
    let expected = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/check/fixtures/mistakes.stderr");
    if env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
        fs::write(expected, &outcome.stderr).unwrap();
    }
    assert_eq!(outcome.stderr, fs::read_to_string(expected).unwrap());
    assert_eq!(outcome.status, Some(1));
}

#[test]
fn following_that_advice_ends_the_reports() {
    let project = with_a_derive("cures", include_str!("fixtures/cures.rs"));
    assert_eq!(project.reported("--lib"), BTreeSet::new());
}

#[test]
fn a_guard_that_cannot_grow_the_stack_is_none() {
    let manifest = modcons("default-features = false, features = ['stack-safe']");
    let source = "#[modcons::stack_safe] pub fn up(n: u64) -> u64 { if n == 0 { 0 } else { 1 + up(n - 1) } }";
    let project = Project::new("idle", &format!("[dependencies]\n{manifest}"), source);
    project.check("").expect(1, &["`fixture::up` can overflow", "needs modcons's `std` feature"]);
}

#[test]
fn a_cycle_through_two_crates_is_the_users() {
    let source = "pub struct Up(pub u64);
        impl other::Step for Up {
            fn step(&self) -> u64 { if self.0 == 0 { 0 } else { other::after(&Up(self.0 - 1)) } }
        }
        pub fn inside() -> u64 { other::alone(3) }";
    let project = Project::new("two", "[dependencies]\nother = { path = 'other' }", source);
    let other = "pub trait Step { fn step(&self) -> u64; }
        pub fn after(step: &dyn Step) -> u64 { step.step() + 1 }
        pub fn alone(n: u64) -> u64 { if n == 0 { 0 } else { 1 + alone(n - 1) } }";
    project.package("other", "other", "", other);
    assert_eq!(project.reported(""), names(["<fixture::Up as Step>::step"]));
}
