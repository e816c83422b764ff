//! Random rings of types and of functions, with random marks, are run deep on a small stack.
//!
//! A ring is reported if and only if one of its runs overflows.

use std::fmt::Write;

use fastrand::Rng;

use crate::project::{Project, modcons, target};

const MAIN: &str = "
    use std::{cell::*, collections::*, rc::Rc, sync::*};
    const DEPTH: u64 = 10_000;
    fn main() {
        let number: usize = std::env::args().nth(1).unwrap().parse().unwrap();
        let thread = std::thread::Builder::new().stack_size(128 << 10);
        thread.spawn(RINGS[number]).unwrap().join().unwrap();
    }";

/// A field that holds `@`, its value from `x`, and whether it can be cloned and compared.
const LINKS: [(&str, &str, bool); 12] = [
    ("Box<@>", "Box::new(x)", true),
    ("Vec<@>", "vec![x]", true),
    ("Option<Box<(u8, @)>>", "Some(Box::new((0, x)))", true),
    ("Box<[@]>", "Box::new([x])", true),
    ("Rc<@>", "Rc::new(x)", true),
    ("Rc<RefCell<@>>", "Rc::new(RefCell::new(x))", true),
    ("BTreeMap<u8, @>", "BTreeMap::from([(0, x)])", true),
    ("HashMap<u8, @>", "HashMap::from([(0, x)])", true),
    ("VecDeque<@>", "VecDeque::from([x])", true),
    ("modcons::Deep<Box<@>>", "modcons::Deep::new(Box::new(x))", true),
    ("Arc<Mutex<@>>", "Arc::new(Mutex::new(x))", false),
    ("Box<dyn Held>", "Box::new(x)", false),
];

/// Above the derives, and below them.
const TYPE_MARKS: [(&str, &str); 7] = [
    ("", ""),
    ("", ""),
    ("", ""),
    ("#[modcons::stack_safe]", ""),
    ("#[modcons::stack_safe(no_drop)]", ""),
    ("", "#[modcons::stack_safe]"),
    ("#[modcons::inline_union]", ""),
];

/// Ways to call `@` with `n - 1`. `Own` gives each ring's pointers and objects a type of their own.
const CALLS: [&str; 8] = [
    "@(n - 1, own)",
    "(0..1).map(|_| @(n - 1, own)).sum::<u64>()",
    "Some(n - 1).map_or(0, |n| @(n, own))",
    "(&@ as &dyn Fn(u64, Own) -> u64)(n - 1, own)",
    "(Box::new(move || (@(n - 1, own), own)) as Box<dyn FnOnce() -> (u64, Own)>)().0",
    "{ struct S; impl Step for S { fn step(&self, n: u64) -> u64 { @(n, Own) } } (&S as &dyn Step).step(n - 1) }",
    "{ struct S(u64); impl std::fmt::Display for S { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { @(self.0, Own).fmt(f) } } format!(\"{}\", S(n - 1)).len() as u64 }",
    "{ struct S(u64); impl Drop for S { fn drop(&mut self) { @(self.0, Own); } } drop(S(n - 1)); 0 }",
];

const FUNCTION_MARKS: [&str; 6] =
    ["", "", "", "", "#[modcons::stack_safe]", "#[modcons::reuse_cells]"];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn types(random: &mut Rng) -> String {
    let links: Vec<_> = (0..random.usize(1..4)).map(|_| pick(random, &LINKS)).collect();
    let derives = links.iter().all(|link| link.2) && random.bool();
    let derive = if derives { "#[derive(Clone, Debug, PartialEq)]" } else { "#[derive()]" };
    let (mut source, mut round) = ("pub trait Held {}\n".to_owned(), String::new());
    for (at, (field, value, _)) in links.iter().enumerate() {
        let (above, below) = pick(random, &TYPE_MARKS);
        let field = field.replace('@', &format!("T{}", (at + 1) % links.len()));
        let definition =
            format!("{above} {derive} {below} pub enum T{at} {{ End, More({field}) }}");
        writeln!(source, "{definition}\nimpl Held for T{at} {{}}").unwrap();
        round = format!("let x = T{at}::More({value}); {round}");
    }
    let uses = if derives { "assert!(x == x.clone() && format!(\"{x:?}\") != \"\");" } else { "" };
    source
        + &format!(
            "pub fn run() {{ let x = (0..DEPTH).fold(T0::End, |x, _| {{ {round} x }}); {uses} }}"
        )
}

fn functions(random: &mut Rng) -> String {
    let count = random.usize(1..4);
    let mut source = "#[derive(Clone, Copy)] pub struct Own;
        trait Step { fn step(&self, n: u64) -> u64; }
        pub fn run() { f0(DEPTH, Own); }\n"
        .to_owned();
    for at in 0..count {
        let mark = pick(random, &FUNCTION_MARKS);
        let call = pick(random, &CALLS).replace('@', &format!("f{}", (at + 1) % count));
        let body = format!("if n == 0 {{ 0 }} else {{ 1 + {call} }}");
        writeln!(source, "{mark} fn f{at}(n: u64, own: Own) -> u64 {{ {body} }}").unwrap();
    }
    source
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn a_ring_is_reported_if_and_only_if_it_overflows() {
    let mut random = Rng::with_seed(setting("MODCONS_TEST_SEED", 1));
    let ring = |number| if number % 2 == 0 { types(&mut random) } else { functions(&mut random) };
    let rings: Vec<_> = (0..setting("MODCONS_TEST_RINGS", 80)).map(ring).collect();
    let (mut source, mut runs) = (format!("#![allow(warnings)]{MAIN}\n"), String::new());
    for (number, ring) in rings.iter().enumerate() {
        writeln!(source, "mod ring{number} {{ use super::*;\n{ring}\n}}").unwrap();
        write!(runs, "ring{number}::run, ").unwrap();
    }
    let manifest = format!("[dependencies]\n{}[profile.dev]\ndebug = false", modcons(""));
    let project = Project::new("rings", &manifest, "");
    project.write("src/bin/rings.rs", &format!("{source}static RINGS: &[fn()] = &[{runs}];"));
    project.run(env!("CARGO"), "build --bin rings").expect(0, &[]);

    let reported = project.reported("--bin rings");
    let mut overflows = 0;
    for (number, ring) in rings.iter().enumerate() {
        let run = project.run(target().join("debug/rings"), &number.to_string());
        let has_overflowed = run.stderr.contains("overflowed its stack");
        assert!(has_overflowed || run.status == Some(0), "{}\n{ring}", run.stderr);
        let is_reported = reported.iter().any(|name| name.contains(&format!("::ring{number}::")));
        assert_eq!(is_reported, has_overflowed, "reported, and overflowed:\n{ring}");
        overflows += usize::from(has_overflowed);
    }
    println!("{overflows} of {} rings overflow", rings.len());
    assert!((rings.len() / 5..rings.len() * 4 / 5).contains(&overflows));
}
