//! The speed targets, and the table that sets the measurements beside them.

use std::fmt::Write;
use std::ops::RangeInclusive;

use crate::results::Results;

/// A comparison. Its ratio is the time of the fastest of `peers`, divided by that of each of `ours`.
struct Row {
    work: &'static str,
    groups: &'static [&'static str],
    ours: &'static [&'static str],
    peers: &'static [&'static str],
    sizes: RangeInclusive<u64>,
    /// The least ratio that meets the target, if there is one.
    target: Option<f64>,
}

const ALL: RangeInclusive<u64> = 0..=u64::MAX;
const MILLION: RangeInclusive<u64> = 1_000_000..=1_000_001;

const fn from(size: u64) -> RangeInclusive<u64> {
    size..=u64::MAX
}

const fn times(ratio: f64) -> Option<f64> {
    Some(ratio)
}

const fn within(percent: f64) -> Option<f64> {
    Some(100.0 / (100.0 + percent))
}

macro_rules! tables {
    ($($title:literal { $($work:literal: $($group:literal)+ $(as $($ours:literal)+)?, $($peer:literal)+, $sizes:expr, $target:expr;)* })*) => {
        &[$(($title, &[$(Row {
            work: $work,
            groups: &[$($group),+],
            ours: tables!(@ours $($($ours)+)?),
            peers: &[$($peer),+],
            sizes: $sizes,
            target: $target,
        }),*])),*]
    };
    (@ours) => { &["modcons"] };
    (@ours $($ours:literal)+) => { &[$($ours),+] };
}

const TABLES: &[(&str, &[Row])] = tables! {
    "The loop" {
        "By-value `map`, `filter`, `merge`": "map/*" "filter/*" "merge/*", "original" "safe_loop" "recursive", 3..=3, times(2.0);
        "": "map/*" "filter/*" "merge/*", "original" "safe_loop" "recursive", 15..=50_000, times(5.0);
        "": "map/*" "filter/*" "merge/*", "original" "safe_loop" "recursive", MILLION, times(5.0);
        "": "map/*" "filter/*" "merge/*", "recursive", MILLION, times(50.0);
        "": "map/*", "unsafe_loop", from(15), within(5.0);
        "": "filter/*" "merge/*", "in_place", from(15), None;
        "": "map/*", "unrolled", from(15), None;
        "`filter` on strings, less one in eight": "keeping_string/8" "keeping_record/8", "original", ALL, times(2.0);
        "`filter` on strings, less half": "keeping_string/2", "original", ALL, times(2.0);
        "The same, on records that hold one": "keeping_record/2", "original", ALL, times(2.0);
        "Borrowing `map`, `append`": "map_ref/*" "append_ref/*", "original", 3..=15, times(1.0);
        "": "map_ref/*" "append_ref/*", "original", from(1_000), times(1.0);
        "": "map_ref/*" "append_ref/*", "unsafe_loop", ALL, within(5.0);
        "": "map_ref/*" "append_ref/*", "recursive", 3..=15, times(1.4);
        "": "map_ref/*" "append_ref/*", "recursive", 1_000..=50_000, times(1.4);
        "": "map_ref/*" "append_ref/*", "recursive", MILLION, times(4.0);
        "": "map_ref/*" "append_ref/*", "reversed", ALL, times(1.7);
        "Other spellings of `map`": "spelling" as "named" "failing" "method" "pair" "update" "closure" "deep", "plain", 1_000..=50_000, within(5.0);
        "Arena `map`": "arena", "original", from(1_000), times(2.0);
        "": "arena", "ocaml", 3..=1_000, times(2.0);
        "": "arena", "ocaml", from(50_000), times(10.0);
        "Tail call": "hash", "by_hand", ALL, within(5.0);
        "Mutual pair": "outside", "by_hand", ALL, within(5.0);
        "": "outside", "tailcall", ALL, times(2.0);
        "Async tail call": "async_tail", "async_recursion", ALL, times(5.0);
        "The same, waiting in each round": "async_tail_pausing", "async_recursion", ALL, times(5.0);
    }
    "Cell reuse" {
        "Red-black insertion": "red_black/*", "original", ALL, times(2.0);
        "": "red_black/*", "in_place", ALL, within(15.0);
        "The same, with the loop's attribute too": "red_black/*" as "looping", "original", ALL, times(2.0);
        "A bottom-up rewrite": "rewrite", "original", ALL, times(2.0);
        "Sorting with a leftist heap": "heap", "original", ALL, times(2.0);
        "Two compiler passes": "pass", "original", ALL, times(2.0);
        "A treap behind `Rc`, not tuned to": "treap", "original", ALL, times(2.0);
    }
    "The guard" {
        "Tree height, evaluation": "height" "eval", "original", ALL, within(15.0);
        "Tree sum": "sum", "original", ALL, within(15.0);
        "All three": "sum" "height" "eval", "recursive" "stacksafe" "decurse", ALL, times(3.0);
        "Small evaluators: boolean and lambda terms": "boolean" "lambda", "original", ALL, within(10.0);
        "": "boolean" "lambda", "recursive" "stacksafe" "decurse", ALL, times(3.0);
        "The same, under the loop's attribute": "boolean" "lambda" as "looped", "original", ALL, within(10.0);
        "A fold a million deep": "deep", "recursive" "stacksafe", MILLION, times(2.0);
        "At a segment's edge": "edge" as "edge", "away", ALL, times(1.0 / 3.0);
        "Other async recursion: a tree": "async_tree" "async_tree_pausing", "async_recursion", ALL, within(15.0);
        "The same, down a list": "async_list" "async_list_pausing" "async_list_cancelled", "async_recursion", ALL, within(15.0);
        "A recursive iterator": "iterator_*", "original", ALL, None;
        "Drop and derives, shallow": "tree_*" "rose_*" as "stack_safe" "Deep", "rustc", 3..=15, within(15.0);
        "": "tree_*" "rose_*" as "stack_safe" "Deep", "rustc", from(1_000), within(15.0);
        "`Clone`, `Debug`, drop of a marked list or a union": "list_clone" "list_debug" "list_drop" as "stack_safe" "union", "loop", ALL, within(25.0);
        "`Clone`, `Debug` of a marked list of `Deep`": "list_clone" "list_debug" as "both", "loop", ALL, within(25.0);
        "Its drop": "list_drop" as "both", "loop", ALL, within(25.0);
        "`==`, `cmp`, `Hash` of all three": "list_eq" "list_cmp" "list_hash" as "stack_safe" "both" "union", "loop", ALL, times(0.5);
        "All of these under `Deep` alone": "list_*" as "Deep", "loop", ALL, times(0.5);
    }
    "Unions" {
        "Scans past the cache": "union/scan_*", "plain", from(32_000_000), times(2.0);
        "Scans in the cache": "union/scan_*", "plain", 0..=1_000, None;
        "Interpreter": "union/interpret_*" as "modcons" "spilling", "plain", ALL, within(10.0);
        "": "union/interpret_*" as "modcons" "spilling", "by_hand", ALL, within(5.0);
        "Reading pointers": "union/pointers", "enum_ptr", ALL, times(1.0);
        "One-word list: build, map, walk, drop": "union/list_*", "boxes", 3..=15, times(1.0);
        "": "union/list_*", "boxes", from(1_000), times(1.0);
        "A match on a pair, under `#[as_written]`": "union/pair_*", "plain", ALL, times(1.0);
        "JSON: parse, clone, drop": "union/json_*", "plain", ALL, times(1.0);
    }
    "Shared cells" {
        "Insertion into a map, with one version": "persistent/map_alone", "rpds", ALL, times(2.0);
        "": "persistent/map_alone", "im", ALL, times(2.0);
        "The same, with every version kept": "persistent/map_kept", "rpds", ALL, times(2.0);
        "": "persistent/map_kept", "im", ALL, times(2.0);
        "Pushing to a list, with one version": "persistent/list_alone", "rpds", ALL, times(2.0);
        "": "persistent/list_alone", "im", ALL, times(2.0);
        "The same, with every version kept": "persistent/list_kept", "rpds" "im", ALL, times(2.0);
        "Walking a list that was built after long random use": "persistent/walk_*", "fresh", ALL, times(0.5);
    }
    "`InlineOption`" {
        "Scans past the cache": "sum_u*" "sum_f64" "count_u*" "equal_u*", "option", from(16_000_000), times(1.9);
        "Scans, 1,000 to a million": "sum_u*" "sum_f64" "count_u*" "equal_u*", "option", 1_000..=1_000_000, times(1.9);
        "Building in bulk": "build_u*" "extend_u*" "import_u*", "option", from(1_000), times(1.9);
        "Building, where each `some` checks": "build_checked_u*", "option", from(1_000), times(1.9);
        "All of these": "sum_u*" "count_u*" "equal_u*" "build_*" "extend_u*" "import_u*", "nonmax", from(1_000), times(1.0);
    }
    "`Universal` and `fork`" {
        "Inject and project, 1 or 2 words": "round_trip", "box", 1..=2, times(10.0);
        "": "round_trip", "smallbox", 1..=2, times(2.0);
        "The same through a `Vec`": "queue_of_1" "queue_of_2", "box", from(15), times(10.0);
        "": "queue_of_1" "queue_of_2", "smallbox", from(15), times(2.0);
        "Fibonacci, one thread": "fibonacci_on_1", "sequential", from(24), within(25.0);
        "Tree sum, quicksort, one thread": "sum_on_1" "quicksort_on_1", "sequential", from(50_000), within(25.0);
        "": "sum_on_1" "quicksort_on_1", "sequential", 3..=1_000, within(25.0);
        "All three, one thread": "*_on_1", "rayon", ALL, times(2.0);
        "": "*_on_1", "chili", ALL, times(2.0);
        "Fibonacci, two cores": "fibonacci_on_2", "sequential", from(35), times(1.7);
        "Tree sum, quicksort, two cores": "sum_on_2" "quicksort_on_2", "sequential", from(1_000_000), times(1.7);
    }
    "Compiling" {
        "Clean build with only `stack-safe`": "clean_build" as "stack_safe", "empty_attribute", ALL, within(75.0);
        "With the default features": "clean_build", "empty_attribute", ALL, None;
        "Expanding ten times the input, for each part": "expansion_*" as "large", "small", ALL, within(20.0);
    }
};

impl Row {
    /// Each measured size, with its ratio.
    fn ratios(&self, results: &Results) -> Vec<(u64, f64)> {
        let mut ratios = Vec::new();
        for (size, times) in self.groups.iter().flat_map(|group| results.of(group)) {
            let Some(size) = size.parse().ok().filter(|size| self.sizes.contains(size)) else {
                continue;
            };
            let peer =
                self.peers.iter().filter_map(|peer| times.get(*peer).copied()).reduce(f64::min);
            let ours = self.ours.iter().filter_map(|ours| times.get(*ours));
            ratios.extend(ours.filter_map(|ours| Some((size, peer? / ours))));
        }
        ratios
    }

    fn line(&self, results: &Results) -> String {
        let (sizes, mut ratios): (Vec<_>, Vec<_>) = self.ratios(results).into_iter().unzip();
        ratios.sort_by(f64::total_cmp);
        let peers =
            self.peers.iter().map(|peer| format!("`{peer}`")).collect::<Vec<_>>().join(", ");
        let target = self.target.map_or("none".to_owned(), short);
        let (Some(least), Some(most)) = (sizes.iter().min(), sizes.iter().max()) else {
            return format!("| {} | {peers} | | {target} | not measured | |", self.work);
        };
        let span = |least: String, most: String| {
            if least == most { least } else { format!("{least} to {most}") }
        };
        let (sizes, measured) = (
            span(least.to_string(), most.to_string()),
            span(short(ratios[0]), short(ratios[ratios.len() - 1])),
        );
        let met =
            match self.target.map(|target| ratios.iter().filter(|&&ratio| ratio >= target).count())
            {
                None => String::new(),
                Some(count) if count == ratios.len() => "all".to_owned(),
                Some(count) => format!("**{count} of {}**", ratios.len()),
            };
        format!("| {} | {peers} | {sizes} | {target} | {measured} | {met} |", self.work)
    }
}

fn short(ratio: f64) -> String {
    let decimals = match ratio {
        ..2.0 => 2,
        ..20.0 => 1,
        _ => 0,
    };
    format!("{ratio:.decimals$}")
}

/// Markdown, with a table for each feature.
pub fn tables(results: &Results) -> String {
    let mut text = String::new();
    for (title, rows) in TABLES {
        let _ = writeln!(
            text,
            "## {title}\n\n| Work | Beside | Sizes | Target | Measured | Met |\n|---|---|--:|--:|--:|--:|"
        );
        text.extend(rows.iter().map(|row| row.line(results) + "\n"));
        text.push('\n');
    }
    text
}
