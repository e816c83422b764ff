//! Takes variables apart: `match`, `if let` and `let else`, on one of them or on a tuple.

use super::parameters::binder;
use super::types::{LINK, NOISY_LINK, Ty, fill};
use super::writer::{Code, Goal, Position, Variable, Writer};
use crate::choice::Choose;

/// The type that is matched, the scrutinee, the pattern, and the types that it binds.
const PATTERNS: &[(Ty, &str, &str, &[Ty])] = &[
    ("Tree", "$", "Tree::Cons($, $)", &["Tracked", "Box<Tree>"]),
    ("Tree", "$", "Tree::Cons($, $)", &["Tracked", "Box<Tree>"]),
    ("Tree", "$", "Tree::Cons(.., $)", &["Box<Tree>"]),
    ("Tree", "$", "Tree::Cons(..)", &[]),
    ("Tree", "$", "Tree::Cons($, $) | Tree::Snoc(#1, #0)", &["Tracked", "Box<Tree>"]),
    ("Tree", "$", "Tree::Cons($, $) | Tree::Fork(#1, #0, _)", &["Tracked", "Box<Tree>"]),
    ("Tree", "$", "Tree::Fork(#1, $, ..) | Tree::Cons(#0, $)", &["Tracked", "Box<Tree>"]),
    ("Tree", "$", "Tree::Fork($, $, $)", &["Box<Tree>", "Tracked", "Box<Tree>"]),
    ("Tree", "$", "Tree::Named { rest: $, first: $, .. }", &["Box<Tree>", "Tracked"]),
    ("Tree", "$", "Tree::Shared($, $)", &["Tracked", "Rc<Tree>"]),
    ("Tree", "$", "Tree::Deep($, $)", &["Tracked", "Deep<Box<Tree>>"]),
    ("Tree", "&$", "Tree::Cons($, $)", &["&Tracked", "&Box<Tree>"]),
    ("&Tree", "$", "Tree::Cons($, $)", &["&Tracked", "&Box<Tree>"]),
    (LINK, "$", "Some($)", &["Box<Node>"]),
    (LINK, "$", "Some($)", &["Box<Node>"]),
    ("Node", "$", "Node { next: Some($), value: $, .. }", &["Box<Node>", "Tracked"]),
    (NOISY_LINK, "$", "Some($)", &["Box<Noisy>"]),
    ("(Tracked, Tree)", "$", "($, Tree::Cons($, $))", &["Tracked", "Tracked", "Box<Tree>"]),
    ("Word", "$.unpack()", "WordOwned::Cons($, $)", &["Tracked", "Word"]),
    ("Word", "$.unpack()", "WordOwned::Fork($, $, $)", &["Word", "Tracked", "Word"]),
];

#[derive(Default)]
struct Test {
    scrutinee: String,
    pattern: String,
    bound: Vec<Variable>,
    /// Whether a value that does not match is still where it was.
    is_in_place: bool,
}

impl Writer<'_> {
    fn test(&mut self, position: &mut Position) -> Option<Test> {
        let mut patterns = PATTERNS.to_vec();
        self.rng.shuffle(&mut patterns);
        // With consent, nothing that is passed on may borrow from this round.
        patterns.retain(|(_, scrutinee, ..)| {
            *scrutinee != "&$" || self.rng.one_in(2) && !position.may_consent
        });
        let ((ty, scrutinee, pattern, fields), value) =
            patterns.into_iter().find_map(|row| Some((row, self.take(row.0, position)?)))?;
        if scrutinee == "&$" && value.contains('(') {
            let scrutinee = format!("&{value}");
            return Some(Test {
                scrutinee,
                pattern: "Tree::Cons(..)".to_owned(),
                ..Test::default()
            });
        }
        let (mut bound, is_in_place) = (Vec::new(), scrutinee == "$" && !value.contains('('));
        let pattern = if scrutinee == "$" && self.rng.one_in(10) {
            let (name, wildcards) = (self.name(), vec!["_".to_owned(); fields.len()]);
            bound.push(Variable::new(&name, ty));
            format!("{name} @ ({})", fill(pattern, &wildcards))
        } else {
            let binders = fields.iter().map(|ty| {
                let name = self.name();
                binder(self.rng, name, ty, &mut bound)
            });
            fill(pattern, &binders.collect::<Vec<_>>())
        };
        Some(Test { scrutinee: fill(scrutinee, &[value]), pattern, bound, is_in_place })
    }

    /// Puts a second variable or a temporary beside the first.
    fn paired(&mut self, first: Test, position: &mut Position) -> Test {
        let second = if self.rng.one_in(3) { None } else { self.test(position) };
        let second = second.unwrap_or_else(|| Test {
            scrutinee: self.guard() + self.rng.pick(&["", ".id()"]),
            pattern: "_".to_owned(),
            ..Test::default()
        });
        let [left, right] = if self.rng.bool() { [first, second] } else { [second, first] };
        Test {
            scrutinee: format!("({}, {})", left.scrutinee, right.scrutinee),
            pattern: format!("({}, {})", left.pattern, right.pattern),
            bound: [left.bound, right.bound].concat(),
            is_in_place: false,
        }
    }

    /// Statements for before and after a match, which show whether a node has left its box.
    fn address_check(&mut self, test: &Test) -> Option<[String; 2]> {
        let [Variable { place, ty: "Box<Node>", .. }] = &test.bound[..] else { return None };
        if !test.is_in_place || !test.pattern.starts_with("Some") || self.rng.bool() {
            return None;
        }
        let address = self.name();
        Some([
            format!("let {address} = head_address(&{});\n", test.scrutinee),
            format!("is_still_at({address}, &{place}.value);\n"),
        ])
    }

    pub fn matched(&mut self, goal: Goal, mut position: Position) -> Code {
        let untouched = position.clone();
        let Some(mut test) = self.test(&mut position) else {
            return self.recursive(goal, position);
        };
        if self.rng.one_in(5) {
            test = self.paired(test, &mut position);
        }
        let [before, first] = self.address_check(&test).unwrap_or_default();
        let Test { scrutinee, pattern, bound, is_in_place } = test;
        let mut condition = format!("!{}", self.harness("rarely"));
        if let Some(variable) = self.rng.choice(&bound) {
            condition += &format!(" && {} != 0", self.peek(&variable.place));
        }
        let mut inside = position.clone();
        inside.variables.extend(bound);
        let main = self.recursive(goal, inside).after(&first);

        let form = self.rng.pick(&["let", "let", "if", "_", "_", "_other"]);
        let mut outside = if is_in_place && form != "_other" { untouched } else { position };
        if form == "let" {
            let exit = self.finished(outside.returns, &mut outside);
            let test = format!("let ({pattern}) = {scrutinee} else {{ return {exit} }};\n");
            return main.after(&test).after(&before);
        }
        let other = self.alternative(goal, &outside).0;
        let value = if form == "if" {
            format!("if let {pattern} = {scrutinee} {} else {}", main.block(), other.block())
        } else {
            // A guard borrows all of a box whose field is matched, and another field may be gone.
            let is_field = scrutinee.contains('.') && !scrutinee.ends_with(')');
            let has_guard = self.rng.one_in(4) && !is_field;
            let guard = if has_guard { format!(" if {condition}") } else { String::new() };
            let [main, other] = [main, other].map(Code::expression);
            format!("match {scrutinee} {{\n{pattern}{guard} => {main},\n{form} => {other},\n}}")
        };
        Code { statements: before, value }
    }
}
