//! Statements that use a variable, and leave it whole, moved, partly moved or perhaps moved.

use super::parameters::{DESTRUCTURINGS, binder};
use super::types::{LINK, NOISY_LINK, fill};
use super::writer::{Position, Variable, Writer};
use crate::choice::Choose;

// In these templates `$` is the variable, `#name` a new name, `#site` the last arguments of a function
// of the harness, and `#new` another value of the variable's type.

/// The variable is whole afterwards.
const READS: &[&str] = &[
    "peek(&$, #site);",
    "$.looked_at(#site);",
    "let _ = $;",
    "let #name = &$; peek(#name, #site);",
    "let ref #name = $; peek(#name, #site);",
    "match $ { ref #name => peek(#name, #site) };",
    "let #name = || peek(&$, #site); #name();",
    "watch(&$, #site);",
    "assert!(peek(&$, #site) != 0);",
    "assert_ne!($.looked_at(#site), 0, \"{:?}\", $);",
    "let #name = format!(\"{:.0?}\", $.looked_at(#site));",
    "let #name = matches!($, _);",
    "same!(peek(&$, #site));",
];

/// So too, if it is mutable.
const CHANGES: &[&str] = &[
    "$ = #new;",
    "$.touched(#site);",
    "drop($); $ = #new;",
    "if either(#site) { $.used_up(#site); $ = #new; }",
    "let #name = ::std::mem::replace(&mut $, #new);",
    "let mut #name = || $ = #new; #name();",
    "let #name; (#name, $) = ($, #new);",
];

/// The variable cannot be moved afterwards: it is gone, may be gone, or is borrowed.
const ENDS: &[&str] = &[
    "drop($);",
    "$;",
    "$.used_up(#site);",
    "let _ = ($,);",
    "{ let #name = $; note(#site); }",
    "if either(#site) { drop($); }",
    "if either(#site) { $.used_up(#site); }",
    "let #name = either(#site) && $.used_up(#site) != 0;",
    "for _ in 0..2 { if either(#site) { drop($); break; } }",
    "let #name = if either(#site) { Some($) } else { None };",
    "match $ { #name if either(#site) => drop(#name), _ => {} }",
    "let #name = (guard(#site), $); drop(#name.0);",
    "let #name = watch(&$, #site);",
    "let #name = $.watched(#site);",
    "let #name = vec![$];",
    "let #name = ::std::pin::pin!($);",
    "assert!($.used_up(#site) != 0);",
    "assert!(either(#site) || $.used_up(#site) != 0);",
    "same!(drop($));",
];

/// So too, for a whole variable. A closure would take all of a box for one field.
const CAPTURES: &[&str] = &[
    "let #name = move || peek(&$, #site); #name();",
    "let #name = || drop($);",
    "let #name = || $.used_up(#site); if either(#site) { #name(); }",
    "(move || peek(&$, #site))();",
    "either(#site).then(|| drop($));",
    "let #name = format!(\"{$:?}\");",
];

impl Writer<'_> {
    pub fn peek(&mut self, place: &str) -> String {
        self.harness("peek").replace('(', &format!("(&{place}, "))
    }

    fn filled(&mut self, templates: &[&str], variable: &Variable) -> String {
        let is_allowed = |template: &&&str| self.has_honest_macros() || !template.contains("!(");
        let templates: Vec<_> = templates.iter().filter(is_allowed).collect();
        let new = self.harness(&format!("given::<{}>", variable.ty));
        let mut statement = self.rng.pick(&templates).replace("#name", &self.name());
        while statement.contains("#site") {
            statement = statement.replacen("#site", &self.site(), 1);
        }
        statement.replace("#new", &new).replace('$', &variable.place)
    }

    pub fn usage(&mut self, position: &mut Position) -> Option<String> {
        let index = self.rng.choice(0..position.variables.len())?;
        let variable = position.variables[index].clone();
        // `node.next.take()` is no place, and can only be named.
        let is_place = !variable.place.contains('(');
        let is_whole = !variable.place.contains('.');
        let kind = self.rng.u8(..12);
        match kind {
            0..5 if variable.is_mutable && self.rng.bool() => return Some(self.change(&variable)),
            0..4 if is_place => return Some(self.filled(READS, &variable)),
            _ => position.variables.remove(index),
        };
        Some(match kind {
            4..7 if is_place => self.filled(ENDS, &variable),
            7 if is_whole => self.filled(CAPTURES, &variable),
            8 if is_whole => self.shadowing(&variable, position),
            _ => self.renaming(variable, position),
        })
    }

    fn change(&mut self, variable: &Variable) -> String {
        let has_value = ["Node", "Box<Node>", "Box<Noisy>"].contains(&variable.ty);
        let of_field = &["$.value = guard(#site);", "drop($.next.take());"];
        let templates = if has_value && self.rng.bool() { of_field } else { CHANGES };
        self.filled(templates, variable)
    }

    /// Declares another variable of the same name. The first is still alive, unless it is moved.
    fn shadowing(&mut self, variable: &Variable, position: &mut Position) -> String {
        let (ty, template) = self.rng.pick(&[
            ("Tracked", "let $ = guard(#site);"),
            ("u32", "let $ = peek(&$, #site);"),
            (variable.ty, "let $ = $;"),
            (variable.ty, "let $ = noted($, #site);"),
        ]);
        position.variables.extend((ty != "u32").then(|| Variable::new(&variable.place, ty)));
        self.filled(&[template], variable)
    }

    /// Gives a variable another name, or its parts names of their own.
    fn renaming(&mut self, variable: Variable, position: &mut Position) -> String {
        let (Variable { place, ty, is_mutable }, name) = (variable, self.name());
        let variables = &mut position.variables;
        let (inside, value) = match ty {
            "Box<Node>" => ("Node", format!("*{place}")),
            "Box<Tree>" => ("Tree", format!("*{place}")),
            _ => (ty, place.clone()),
        };
        let ways: Vec<_> = DESTRUCTURINGS.iter().filter(|(whole, ..)| *whole == inside).collect();
        match (inside, self.rng.u8(..3)) {
            ("Node", 0 | 1) => {
                for (field, ty) in [("value", "Tracked"), ("next", LINK), ("side", "Tree")] {
                    variables.push(Variable { place: format!("{place}.{field}"), ty, is_mutable });
                }
                String::new()
            }
            ("Box<Noisy>", _) => {
                variables.push(Variable::new(&format!("{name}.next.take()"), NOISY_LINK));
                format!("let mut {name} = {place};")
            }
            _ if !ways.is_empty() => {
                let (_, pattern, parts) = self.rng.pick(&ways);
                let binders = parts.iter().map(|ty| {
                    let name = self.name();
                    binder(self.rng, name, ty, variables)
                });
                format!("let {} = {value};", fill(pattern, &binders.collect::<Vec<_>>()))
            }
            (_, 0) => format!("let {} = {place};", binder(self.rng, name, ty, variables)),
            _ => format!("let {} = {value};", binder(self.rng, name, inside, variables)),
        }
    }
}
