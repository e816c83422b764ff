//! Runs plain recursive list functions over ten million elements, on a 64 KiB stack.

mod list;

use std::thread;
use std::time::Instant;

use list::{Tree, append, filter, filter_map, fold, init, insert, map, map2, merge, take_while};
use modcons::tailrec_mod_constr;

const LENGTH: usize = 10_000_000;

fn timed<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!("{name:<12}{:>8.1} ms", start.elapsed().as_secs_f64() * 1e3);
    result
}

fn run() {
    let numbers = timed("init", || init(0, LENGTH, |i| i as u64));
    let tripled = timed("map", || map(numbers, |x| x * 3));
    let small = timed("take_while", || take_while(&tripled, |&x| x < 3_000_000));
    let sums = timed("map2", || map2(&tripled, &small, |x, y| x + y));
    let even = timed("filter", || filter(tripled, |x| x % 2 == 0));
    let merged = timed("merge", || merge(even, sums));
    let all = timed("append", || append(merged, small));
    let halves = timed("filter_map", || filter_map(all, |x| (x % 2 == 0).then_some(x / 2)));
    let (count, last_digits) = timed("fold", || {
        fold(halves, (0, Tree::Leaf), |(count, digits), x| (count + 1, insert(digits, x % 10)))
    });
    let Tree::Node(_, first_digit, _) = last_digits else { return };
    println!("{count} elements are left, and the first ends in {first_digit}");
}

fn main() {
    println!("{LENGTH} elements on a 64 KiB stack");
    thread::Builder::new().stack_size(64 << 10).spawn(run).unwrap().join().unwrap();
}
