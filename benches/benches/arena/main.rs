//! `map` in an arena, beside no attribute, and beside OCaml if `OCAMLOPT` names its compiler.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use bumpalo::Bump;
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use modcons_benches::list::Item;
use modcons_benches::{LARGE_STACK, SIZES, on_thread};

/// Two words, and the empty list needs no cell, as in OCaml.
#[derive(PartialEq)]
pub struct Node<'a>(u64, Option<&'a Node<'a>>);

macro_rules! contenders {
    ($($name:ident: $(#[$attribute:meta])?,)*) => {$(
        $(#[$attribute])?
        fn $name<'a>(list: Option<&Node>, arena: &'a Bump) -> Option<&'a Node<'a>> {
            let Node(x, rest) = list?;
            Some(arena.alloc(Node(x.next(), $name(*rest, arena))))
        }
    )*};
}

contenders! {
    original: ,
    with_modcons: #[modcons::tailrec_mod_constr(strict)],
}

fn compile_ocaml() -> Option<PathBuf> {
    let (compiler, folder) = (env::var_os("OCAMLOPT")?, Path::new(env!("CARGO_TARGET_TMPDIR")));
    fs::write(folder.join("map.ml"), include_str!("map.ml")).unwrap();
    let arguments = ["-O3", "-I", "+unix", "unix.cmxa", "map.ml", "-o", "map"];
    assert!(Command::new(compiler).args(arguments).current_dir(folder).status().unwrap().success());
    Some(folder.join("map"))
}

fn time_ocaml(program: &Path, size: u64, rounds: u64) -> Duration {
    let output = Command::new(program).args([size, rounds].map(|n| n.to_string())).output();
    Duration::from_secs_f64(String::from_utf8(output.unwrap().stdout).unwrap().parse().unwrap())
}

fn arena(_: &mut Criterion) {
    let ocaml = compile_ocaml();
    on_thread(LARGE_STACK, |criterion| {
        let mut group = criterion.benchmark_group("arena");
        for size in SIZES {
            let (source, mut arena) = (Bump::new(), Bump::new());
            let list = (0..size).fold(None, |rest, x| Some(&*source.alloc(Node(x, rest))));
            assert!(with_modcons(list, &arena) == original(list, &arena));
            // Emptying the arena is timed, as OCaml's collector is.
            group.bench_function(BenchmarkId::new("modcons", size), |bencher| {
                bencher.iter(|| {
                    black_box(with_modcons(black_box(list), &arena));
                    arena.reset();
                });
            });
            group.bench_function(BenchmarkId::new("original", size), |bencher| {
                bencher.iter(|| {
                    black_box(original(black_box(list), &arena));
                    arena.reset();
                });
            });
            if let Some(program) = &ocaml {
                group.bench_function(BenchmarkId::new("ocaml", size), |bencher| {
                    bencher.iter_custom(|rounds| time_ocaml(program, size, rounds));
                });
            }
        }
    });
}

criterion_group!(benches, arena);
criterion_main!(benches);
