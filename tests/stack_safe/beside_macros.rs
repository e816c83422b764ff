//! Another attribute macro on a marked type does what it does on the plain one.

use oracle::shouting;
use serde::Serialize;

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[shouting]
    #[derive(Serialize)]
    #[serde(tag = "t", content = "c")]
    #[derive(Clone)]
    pub enum Before {
        End,
        Step(Box<Before>),
    }

    #[modcons::stack_safe]
    #[derive(Serialize)]
    #[shouting]
    #[derive(Default)]
    pub enum After {
        #[default]
        End,
        Step(Box<After>),
    }

    pub fn written() -> String {
        let values = (Before::Step(Box::new(Before::End)).clone(), After::Step(Box::default()));
        serde_json::to_string(&values).unwrap()
    }
}

#[test]
fn before_and_after_the_derives() {
    assert!(cases::plain::written().contains("STEP"));
    assert_eq!(cases::marked::written(), cases::plain::written());
}
