//! A `Drop` of the user's runs when it does on the plain enum. `ui/own_drop.rs` has what would skip it.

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

    pub fn run() {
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
