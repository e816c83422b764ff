//! What the analysis makes of each recursive call, before any type is known.

use super::group::Group;
use super::obstacle::Reason::{self, *};
use super::obstacle::{MAX_ALIVE, MAX_LAYERS};
use super::options::Options;
use super::{loops, plans};
use crate::common::diagnostics::Errors;

type Outcome = Result<(), Reason>;

const LOOPS: Outcome = Ok(());

/// The outcome of each call, by member and then in the order of evaluation.
///
/// `#[marked]` is short for the attribute.
fn outcomes(item: &str) -> Vec<Outcome> {
    let item = syn::parse_str(&item.replace("#[marked]", "#[tailrec_mod_constr]")).unwrap();
    let group = Group::collect(item, &Options::default()).unwrap();
    let mut errors = Errors::default();
    let mut plans = plans(&group, &mut errors);
    loops::form(&mut plans, &group);
    errors.finish().unwrap();
    let calls = plans.into_iter().flat_map(|plan| plan.calls);
    calls.map(|call| call.outcome.map(drop)).collect()
}

#[track_caller]
fn check_items(rows: &[(&str, &[Outcome])]) {
    let wrong = rows.iter().filter_map(|&(item, expected)| {
        let actual = outcomes(item);
        (actual != expected).then(|| format!("{item}\n    gives {actual:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

/// Each row is the body of `go`.
#[track_caller]
fn check(rows: &[(&str, &[Outcome])]) {
    let item = |body| format!("fn go(n: u32, input: Input) -> Output {{ {body} }}");
    let items: Vec<_> = rows.iter().map(|(body, _)| item(body)).collect();
    let rows: Vec<_> = items.iter().zip(rows).map(|(item, row)| (&**item, row.1)).collect();
    check_items(&rows);
}

/// Each body has one call, with this outcome.
#[track_caller]
fn check_all(outcome: Outcome, bodies: &[&str]) {
    let expected = [outcome];
    check(&bodies.iter().map(|body| (*body, &expected[..])).collect::<Vec<_>>());
}

#[test]
fn tail_positions() {
    check_all(
        LOOPS,
        &[
            "go(n, input)",
            "(unsafe { { go(n, input) } })",
            "if n > 0 { return go(n, input); } End",
            "if n > 0 { go(n, input) } else { End }",
            "match n { 0 => End, _ if n > 9 => go(n, input), _ => End }",
            "let 0 = n else { return go(n, input) }; End",
            "loop { break go(n, input) }",
            "'found: { if n > 0 { break 'found go(n, input); } End }",
            "n == 0 || n > 1 && go(n, input)",
            "self::go(n, input)",
        ],
    );
    check_items(&[("fn go(n: u32) { if n > 0 { go(n - 1); } }", &[LOOPS])]);
}

#[test]
fn awaited_calls() {
    check_items(&[
        ("async fn go(n: u32) -> R { go(n).await }", &[LOOPS]),
        ("async fn go(n: u32) -> R { Ok(Box::pin(go(n)).await?) }", &[LOOPS]),
        ("async fn go(n: u32) -> R { go(n) }", &[Err(NotAwaitedLast)]),
        ("async fn go(n: u32) -> R { go(n).await.await }", &[Err(NotAwaitedLast)]),
        ("async fn go(n: u32) -> R { go(n).boxed_local().await }", &[Err(NotAwaitedLast)]),
        ("async fn go(n: u32) -> R { Some(Box::new(go(n).await)) }", &[Err(NotAwaitedLast)]),
        ("async fn go(n: u32) -> R { async { go(n).await }.await }", &[Err(InAsyncBlock)]),
    ]);
}

#[test]
fn constructors_and_pointers() {
    check_all(
        LOOPS,
        &[
            "More(n, Box::new(go(n, input)))",
            "More(n, Rc::new(go(n, input)))",
            "More(n, std::sync::Arc::new(go(n, input)))",
            "More(n, Deep::new(Box::new(go(n, input))))",
            "More(n, go(n, input).into())",
            "More(n, input.arena.alloc(go(n, input)))",
            "List::More(n, go(n, input))",
            "Node { n, next: Some(Box::new(go(n, input))) }",
            "Node { next: Box::new(go(n, input.next)), ..input }",
            "Pair(Box::new((n, go(n, input))))",
            "Pair(Box::new([End, go(n, input)]))",
            "More(n, Box::new(if n > 0 { go(n, input) } else { End }))",
        ],
    );
}

#[test]
fn failures_names_updates_and_closures() {
    check_all(
        LOOPS,
        &[
            "Ok(go(n, input)?)",
            "Ok(More(n, Box::new(go(n, input)?)))",
            "Some(More(n, Box::new(go(n, input)?)))",
            "let rest = go(n, input); More(n, Box::new(rest))",
            "let rest = go(n, input); let rest = Box::new(rest); More(n, rest)",
            "let mut node = input?; node.next = go(n, node.next.take()); Some(node)",
            "let mut node = input?; node.next = go(n, node.next); Some(node)",
            "input.map(|node| Box::new(Node { n, next: go(n, node.next) }))",
            "input.and_then(|node| go(n, node.next))",
        ],
    );
}

#[test]
fn a_call_that_is_not_on_the_way_to_the_result() {
    check(&[
        ("#[tailcall(false)] go(n, input)", &[Err(Refused)]),
        ("1 + go(n, input)", &[Err(ResultIsUsed)]),
        ("wrap(go(n, input))", &[Err(ResultIsUsed)]),
        ("go(n, input); End", &[Err(ResultIsUsed)]),
        ("go(go(n, input), End)", &[Err(ResultIsUsed), LOOPS]),
        ("later(|| go(n, input))", &[Err(InClosure)]),
        ("matches!(go(n, input), End)", &[Err(InMacro)]),
        ("unknown!(go(n, input))", &[Err(InMacro)]),
        ("apply(go, n)", &[Err(NotCalled)]),
        ("(n, go(n, input))", &[Err(NoPointer)]),
        ("Node { next: go(n, input) }", &[Err(NoPointer)]),
    ]);
}

#[test]
fn question_marks() {
    check(&[
        ("More(n, Box::new(go(n, input)?))", &[Err(StrayQuestionMark)]),
        ("Ok(Ok(More(n, Box::new(go(n, input)??))))", &[Err(StrayQuestionMark)]),
        (
            "if n > 0 { Some(A(Box::new(go(n, a)?))) } else { Some(B(Box::new(go(n, b)))) }",
            &[LOOPS, Err(MissingQuestionMark)],
        ),
        ("if n > 0 { Some(A(Box::new(go(n, input)?))) } else { go(n, input) }", &[LOOPS, LOOPS]),
    ]);
}

#[test]
fn several_calls_for_one_node() {
    check(&[
        ("Fork(Box::new(go(0, End)), Box::new(go(1, End)))", &[Err(LaterEffect), LOOPS]),
        (
            "Fork(Box::new(#[tailcall] go(0, End)), Box::new(go(1, End)))",
            &[LOOPS, Err(OtherCallChosen)],
        ),
        (
            "let a = go(0, End); let b = go(1, End); Fork(Box::new(a), Box::new(b))",
            &[Err(LaterEffect), LOOPS],
        ),
    ]);
}

#[test]
fn what_comes_after_the_call() {
    check(&[
        ("Snoc(Box::new(go(n, input)), n)", &[LOOPS]),
        ("Snoc(Box::new(go(n, input)), next())", &[Err(LaterEffect)]),
        ("Snoc(Box::new(#[tailcall] go(n, input)), next())", &[LOOPS]),
        ("let rest = go(n, input); next(); Link(Box::new(rest))", &[Err(LaterEffect)]),
        ("Snoc(Box::new({ let n = 1; go(n, input) }), n)", &[Err(Shadowed)]),
        (
            "Snoc(Box::new(if n > 0 { #[tailcall] go(n, input) } else { End }), unknown!())",
            &[Err(NotRepeatable)],
        ),
        (
            "let mut node = input?; node.next = go(n, node.next.into_parts()); Some(node)",
            &[Err(UnclearLink)],
        ),
        (
            "let (a, b) = input; A { next: Box::new(B { next: go(n, End), ..b }), ..a }",
            &[Err(UnclearOrder)],
        ),
        ("let pair = [input, End]; let [first, _] = pair; go(n, first)", &[Err(ArrayPattern)]),
    ]);
}

#[test]
fn what_is_alive_at_the_call() {
    check(&[
        ("let guard = lock(); go(n, input)", &[LOOPS]),
        ("go(n, &n)", &[Err(BorrowsLocal)]),
        ("unknown!(); go(n, input)", &[Err(UnknownMacro)]),
        ("unknown!(); #[tailcall] go(n, input)", &[LOOPS]),
        ("{ unknown!(); } go(n, input)", &[LOOPS]),
        ("println!(\"{n}\"); go(n, input)", &[LOOPS]),
        ("go(unknown!(), input)", &[Err(HiddenTemporary)]),
        ("#[tailcall] go(unknown!(), input)", &[LOOPS]),
        ("pair(lock(), return go(n, input))", &[Err(HiddenTemporary)]),
    ]);
}

#[test]
fn limits() {
    let nested = |depth| format!("{}go(n, input){}", "Box::new(".repeat(depth), ")".repeat(depth));
    let crowded = |count, call| format!("{}{call}", "let value = make();".repeat(count));
    let test = move || {
        check(&[
            (&nested(MAX_LAYERS), &[LOOPS]),
            (&nested(MAX_LAYERS + 1), &[Err(TooDeep)]),
            (&crowded(MAX_ALIVE / 2, "go(n, input)"), &[LOOPS]),
            (&crowded(MAX_ALIVE, "go(n, input)"), &[Err(TooManyValues)]),
            (&crowded(MAX_ALIVE, "#[tailcall] go(n, input)"), &[LOOPS]),
        ]);
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn which_function_is_called() {
    check_items(&[
        ("fn go<T>() { go::<T>() }", &[LOOPS]),
        ("fn go<T>() { go::<u8>() }", &[Err(OtherGenerics)]),
        ("fn go(n: u32) { crate::other::go(n) }", &[Err(Unconfirmed)]),
        ("fn go(n: u32) { #[tailcall] crate::own::go(n) }", &[LOOPS]),
        ("fn go(n: u32) { let go = other; go(n) }", &[]),
        ("fn go(n: u32) { fn go(_: u32) {} go(n) }", &[]),
    ]);
}

#[test]
fn receivers() {
    check_items(&[
        ("fn go(&self, n: u32) { self.go(n) }", &[LOOPS]),
        ("fn go(&self, n: u32) { Self::go(self, n) }", &[LOOPS]),
        ("fn go(&self, n: u32) { self.next.go(n) }", &[LOOPS]),
        ("fn go(mut self, n: u32) { self.go(self.advance()) }", &[Err(UnsteadyReceiver)]),
        ("fn go(&self, n: u32) { next!(self).go(n) }", &[Err(UnsteadyReceiver)]),
    ]);
}

#[test]
fn groups() {
    check_items(&[
        ("mod m { #[marked] fn a() { b() } #[marked] fn b() { a() } }", &[LOOPS, LOOPS]),
        (
            "impl T { #[marked] fn a(&self) { self.b() } #[marked] fn b(&self) { self.a() } }",
            &[LOOPS, LOOPS],
        ),
        (
            "fn a() { #[marked] fn b() { { #[marked] fn c() { a() } c() } } b() }",
            &[LOOPS, LOOPS, LOOPS],
        ),
        ("mod m { #[marked] fn a() { b() } fn b() { a() } }", &[Err(Unmarked(true))]),
        ("mod m { #[marked] fn a() -> u8 { b() + 1 } fn b() { a() } }", &[Err(Unmarked(false))]),
        ("mod m { #[marked] fn a() { b() } fn b() {} }", &[]),
        (
            "mod m { #[marked] fn a() { b() } #[marked] fn b() { b() } }",
            &[Err(NotRecursive), LOOPS],
        ),
        (
            "mod m { #[marked] fn a<T>() { b() } #[marked] fn b() { a::<u8>() } }",
            &[Err(SeparateLoop), Err(OtherGenerics)],
        ),
    ]);
}
