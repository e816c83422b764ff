//! JSON, TOML and templates.

use crate::prelude::*;

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Text(Tracked),
    Object(BTreeMap<u32, Value>),
}

/// Objects that are nested under the key 0.
fn document(rng: &mut Rng, depth: u32) -> Value {
    (0..depth).fold(Value::Text(tracked(rng)), |below, _| {
        let other = if rng.bool() { Value::Null } else { Value::Text(tracked(rng)) };
        Value::Object([(0, below), (rng.u32(1..3), other)].into())
    })
}

pub struct Template {
    name: u32,
    extends: Option<u32>,
}

#[twice]
mod cases {
    /// Calls in a `for`, on an entry of a map that it may just have made (json-patch).
    #[allow(deprecated)]
    #[tailrec_mod_constr]
    pub fn overlay(target: &mut Value, changes: &Value) {
        let Value::Object(changes) = changes else {
            *target = changes.clone();
            return;
        };
        if !matches!(target, Value::Object(_)) {
            *target = Value::Object(BTreeMap::new());
        }
        let Value::Object(fields) = target else { unreachable!() };
        for (key, change) in changes {
            if let Value::Null = change {
                fields.remove(key);
            } else {
                overlay(fields.entry(*key).or_insert(Value::Null), change);
            }
        }
    }

    /// The call is the guard of a `matches!`, in a closure, to the right of `&&` (json-patch).
    #[allow(deprecated)]
    #[tailrec_mod_constr]
    pub fn alike(a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Null, Value::Null) => true,
            (Value::Text(a), Value::Text(b)) => effect(a.0) == b.0,
            (Value::Object(a), Value::Object(b)) => {
                a.len() == b.len()
                    && a.iter().all(|(key, x)| matches!(b.get(key), Some(y) if alike(x, y)))
            }
            _ => false,
        }
    }

    /// Pushes and pops a path of references around the call, with a callback (`toml_edit`).
    #[allow(deprecated)]
    #[tailrec_mod_constr]
    pub fn each_text<'v, F>(
        value: &'v Value,
        path: &mut Vec<&'v u32>,
        visit: &mut F,
    ) -> Result<(), u32>
    where
        F: FnMut(&'v Tracked, &[&'v u32]) -> Result<(), u32>,
    {
        match value {
            Value::Null => {}
            Value::Text(text) => visit(text, path)?,
            Value::Object(fields) => {
                for (key, field) in fields {
                    path.push(key);
                    each_text(field, path, visit)?;
                    path.pop();
                }
            }
        }
        Ok(())
    }

    /// A tail call with an owned accumulator, on what a map lookup found (tera's inheritance).
    #[tailrec_mod_constr(strict)]
    pub fn ancestors(
        all: &BTreeMap<u32, Template>,
        first: &Template,
        current: &Template,
        mut found: Vec<Tracked>,
    ) -> Result<Vec<Tracked>, (u32, Vec<Tracked>)> {
        if !found.is_empty() && first.name == current.name {
            return Err((first.name, found));
        }
        match current.extends {
            Some(ref name) => match all.get(name) {
                Some(parent) => {
                    found.push(Tracked::new(parent.name));
                    ancestors(all, first, parent, found)
                }
                None => Err((*name, Vec::new())),
            },
            None => Ok(found),
        }
    }
}

#[test]
fn patching() {
    seeded!(recurses, cases, |rng, n| {
        let (mut target, changes) = (document(rng, n / 2), document(rng, n));
        overlay(&mut target, &changes);
        (target, changes)
    });
}

#[test]
fn comparing() {
    seeded!(recurses, cases, |rng, n| {
        let (a, b) = (document(&mut rng.clone(), n), document(rng, n));
        (alike(&a, &b), alike(&a, &document(rng, n.min(3))), a, b)
    });
}

#[test]
fn visiting() {
    seeded!(recurses, cases, |rng, n| {
        let value = document(rng, n);
        let outcome = each_text(&value, &mut Vec::new(), &mut |text, path| {
            if effect(text.0) < 20 && path.len() < 4 { Err(text.0) } else { Ok(()) }
        });
        (outcome, value)
    });
}

#[test]
fn inheritance() {
    seeded!(loops, cases, |rng, n| {
        let last = [None, Some(0), Some(u32::MAX)][rng.usize(..3)];
        let template =
            |name| Template { name, extends: if name < n { Some(name + 1) } else { last } };
        let all: BTreeMap<_, _> = (0..=n).map(|name| (name, template(name))).collect();
        ancestors(&all, &all[&0], &all[&0], Vec::new())
    });
}
