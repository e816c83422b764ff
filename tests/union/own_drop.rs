//! A `Drop` of the user's runs when it does on the plain enum. `ui/own_drop.rs` has what would skip it.

use modcons::Deep;

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union(size = 4)]
    #[derive(Clone, Debug, Deserialize)]
    pub enum Ticket {
        Seat(u8, bool),
        Standing,
    }

    impl Drop for Ticket {
        fn drop(&mut self) {
            effect(format!("{self:?}").len() as u32);
        }
    }

    #[inline_union(size = 32)]
    #[derive(Clone)]
    pub enum Label {
        Text(String),
        Blank,
    }

    impl Drop for Label {
        fn drop(&mut self) {
            effect(0);
        }
    }

    #[inline_union(size = 16)]
    #[derive(Clone)]
    pub enum Chain {
        End,
        Link(u8, Deep<Box<Chain>>),
        Around(Box<Deep<Chain>>),
        #[boxed]
        Cell(Deep<Box<Chain>>),
    }

    impl Drop for Chain {
        fn drop(&mut self) {
            effect(1);
        }
    }

    pub fn chain(length: usize) -> Chain {
        (0..length).fold(Chain::End, |rest, at| match at % 3 {
            0 => Chain::Link(0, Deep::new(Box::new(rest))),
            1 => Chain::Around(Box::new(Deep::new(rest))),
            _ => Chain::Cell(Deep::new(Box::new(rest))),
        })
    }

    #[derive(Clone, Copy, Pack)]
    pub struct Id(u8);

    /// It owns nothing, whatever its references lead to.
    #[inline_union]
    pub enum Key {
        Id(#[pack] Id),
        Same(&'static Key),
        Of(Option<&'static Ticket>),
    }

    impl Drop for Key {
        fn drop(&mut self) {
            effect(2);
        }
    }

    pub fn run() {
        drop((Key::Id(Id(1)), Key::Of(None)));
        let mut ticket = Ticket::Seat(1, true);
        let copy = ticket.clone();
        ticket = Ticket::Standing;
        let _read: Ticket = serde_json::from_str(r#"{"Seat":[100,false]}"#).unwrap();
        drop((Label::Text("a".into()).clone(), ticket, copy, Label::Blank));
    }
}

#[test]
fn runs_once_for_each_value() {
    assert_eq!(logged(|| assert_no_leak(cases::marked::run)), logged(cases::plain::run));
}

#[test]
fn runs_for_each_node_under_a_deep() {
    let marked = logged(|| drop(cases::marked::chain(7).clone()));
    assert_eq!(marked, logged(|| drop(cases::plain::chain(7).clone())));
    on_stack(128, || drop(cases::marked::chain(scaled(50_000, 12))));
}
