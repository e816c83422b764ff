//! What a pattern or a move leaves of a value is kept, and dropped with its owner.

use std::ops::Deref;

use crate::prelude::*;

#[derive(Debug)]
pub enum Row {
    End,
    Cells(Tracked, Tracked, Box<Row>, Tracked),
}

fn row(length: u32) -> Row {
    (0..length).rfold(Row::End, |rest, n| {
        Row::Cells(Tracked(n), Tracked(n + 100), Box::new(rest), Tracked(n + 200))
    })
}

/// Its fields are not declared in the order of their names.
pub struct Record {
    pub second: Tracked,
    pub next: Option<Box<Record>>,
    pub first: Tracked,
}

fn records(length: u32) -> Option<Box<Record>> {
    (0..length).rfold(None, |next, n| {
        Some(Box::new(Record { first: Tracked(n), second: Tracked(n + 100), next }))
    })
}

/// Following it is an effect, and so is dropping it.
pub struct Handle<T>(pub T, pub Tracked);

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        effect(self.1.0);
        &self.0
    }
}

#[twice]
mod wildcards {
    #[tailrec_mod_constr(strict)]
    pub fn in_a_match(row: Row) -> List {
        let _younger = Tracked::new(50);
        match row {
            Row::End => Nil,
            Row::Cells(_, middle, rest, _) => Cons(middle, Box::new(in_a_match(*rest))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn in_a_let(row: Row) -> u32 {
        let _between = Tracked::new(50);
        let Row::Cells(_, _named, rest, _) = row else { return 0 };
        in_a_let(*rest)
    }

    #[tailrec_mod_constr(strict)]
    pub fn in_an_if_let(row: Row) -> List {
        if let Row::Cells(first, _, rest, _) = row {
            let _younger = Tracked::new(50);
            Cons(first, Box::new(in_an_if_let(*rest)))
        } else {
            Nil
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn in_a_parameter((_, named, _): (Tracked, Tracked, Tracked), _: Tracked, n: u32) -> List {
        if n == 0 {
            return Nil;
        }
        let three = (Tracked::new(n), Tracked::new(n + 100), Tracked::new(n + 200));
        Cons(named, Box::new(in_a_parameter(three, Tracked::new(n + 300), n - 1)))
    }

    #[tailrec_mod_constr(strict)]
    pub fn with_guards(row: Row) -> List {
        match row {
            Row::Cells(first, _, rest, _) if effect(first.0) % 3 == 0 => {
                Cons(first, Box::new(with_guards(*rest)))
            }
            Row::Cells(_, _, rest, last) if effect(last.0) % 3 == 0 => {
                Cons(last, Box::new(with_guards(*rest)))
            }
            Row::Cells(_, _, rest, _) => with_guards(*rest),
            Row::End => Nil,
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn in_a_tuple(left: List, right: List) -> List {
        match (left, right) {
            (Cons(_, left), Cons(x, right)) => Cons(x, Box::new(in_a_tuple(*left, *right))),
            _ => Nil,
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn in_a_box(row: Box<Row>) -> List {
        let _younger = Tracked::new(50);
        match *row {
            Row::End => Nil,
            Row::Cells(_, middle, rest, _) if effect(middle.0) % 2 == 0 => {
                Cons(middle, Box::new(in_a_box(rest)))
            }
            Row::Cells(_, _, rest, _) => in_a_box(rest),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn behind_a_deref(handle: Handle<(u32, Tracked)>) -> List<u32> {
        match *handle {
            (0, _) => Nil,
            (n, _) if effect(n) % 2 == 0 => {
                behind_a_deref(Handle((n - 1, Tracked::new(n)), Tracked::new(n + 100)))
            }
            (n, _) => {
                let next = Handle((n - 1, Tracked::new(n)), Tracked::new(n + 100));
                Cons(n, Box::new(behind_a_deref(next)))
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn one_named_field(link: Option<Box<Record>>) -> List {
        let Some(record) = link else { return Nil };
        let Record { first, second: _, next } = *record;
        Cons(first, Box::new(one_named_field(next)))
    }

    #[tailrec_mod_constr]
    pub fn two_named_fields(link: Option<Box<Record>>) -> u32 {
        let Some(record) = link else { return 0 };
        let Record { first: _, second: _, next } = *record;
        two_named_fields(next)
    }

    #[tailrec_mod_constr]
    pub fn under_two_dots(row: Row) -> List {
        match row {
            Row::End => Nil,
            Row::Cells(.., rest, last) => Cons(last, Box::new(under_two_dots(*rest))),
        }
    }
}

#[test]
fn wildcards_in_each_kind_of_pattern() {
    keeps!(wildcards, |n| in_a_match(row(n)));
    keeps!(wildcards, |n| in_a_let(row(n)));
    keeps!(wildcards, |n| in_an_if_let(row(n)));
    keeps!(wildcards, |n| in_a_parameter((Tracked(50), Tracked(51), Tracked(52)), Tracked(53), n));
}

#[test]
fn a_guard_that_fails_takes_nothing() {
    keeps!(wildcards, |n| with_guards(row(n)));
}

#[test]
fn a_scrutinee_that_is_a_tuple() {
    keeps!(wildcards, |n| in_a_tuple(list(n), List::of((100..n + 102).map(Tracked))));
}

#[test]
fn a_scrutinee_behind_a_pointer() {
    keeps!(wildcards, |n| in_a_box(Box::new(row(n))));
    keeps!(wildcards, |n| behind_a_deref(Handle((n, Tracked(50)), Tracked(51))));
}

#[test]
fn named_fields_drop_in_the_order_of_their_declaration() {
    keeps!(wildcards, |n| one_named_field(records(n)));
    // Only the type knows which of two is dropped first.
    recurses!(wildcards, |n| two_named_fields(records(n)));
}

#[test]
fn what_two_dots_leave_keeps_the_call_ordinary() {
    recurses!(wildcards, |n| under_two_dots(row(n)));
}

#[twice]
mod fields {
    #[tailrec_mod_constr(strict)]
    pub fn from_a_box(link: Option<Box<Record>>, sum: u32) -> u32 {
        match link {
            None => sum,
            Some(record) => from_a_box(record.next, sum ^ record.first.0),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn from_a_value(record: Record) -> List<u32> {
        let id = effect(record.first.0);
        match record.next {
            None => Nil,
            Some(next) => Cons(id, Box::new(from_a_value(*next))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn from_a_nested_field(pair: (Tracked, Record)) -> u32 {
        let next = pair.1.next;
        let Some(next) = next else { return 0 };
        from_a_nested_field((Tracked::new(50), *next))
    }

    /// One branch takes the box apart to reuse it, and the other keeps it.
    #[tailrec_mod_constr(strict)]
    pub fn opened_or_kept(link: Link) -> Link {
        let node = link?;
        if effect(node.value.0) % 3 > 0 {
            return opened_or_kept(node.next);
        }
        Some(Box::new(Node { value: node.value, next: opened_or_kept(node.next) }))
    }

    /// The new node may take the cell of the old one, whose value is still alive.
    #[tailrec_mod_constr(strict)]
    pub fn opened_and_kept(link: Link) -> Link {
        let node = link?;
        let value = Tracked::new(node.value.0 + 100);
        Some(Box::new(Node { value, next: opened_and_kept(node.next) }))
    }

    pub struct Cursor(pub Tracked, pub Option<Box<Cursor>>);

    impl Cursor {
        pub fn of(length: u32) -> Self {
            (0..length).fold(Self(Tracked(50), None), |rest, n| Self(Tracked(n), Some(rest.into())))
        }

        #[tailrec_mod_constr(strict)]
        pub fn last(self) -> Tracked {
            match self.1 {
                None => self.0,
                Some(next) => next.last(),
            }
        }
    }
}

#[test]
fn a_value_that_lacks_an_option_field() {
    keeps!(fields, |n| from_a_box(records(n), 0));
    keeps!(fields, |n| from_a_value(*records(n + 1).unwrap()));
    keeps!(fields, |n| from_a_nested_field((Tracked(51), *records(n + 1).unwrap())));
}

#[test]
fn a_receiver_that_lacks_an_option_field() {
    keeps!(fields, |n| Cursor::of(n).last());
}

#[test]
fn a_box_that_is_opened() {
    keeps!(fields, |n| opened_or_kept(nodes(0..n)));
    keeps!(fields, |n| opened_and_kept(nodes(0..n)));
}
