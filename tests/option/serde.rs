//! Reading and writing the format of `Option`.

use modcons::InlineOption;
use serde::{Deserialize, Serialize};
use serde_test::{Token, assert_tokens};

use crate::Thrice;
use crate::support::scaled;

#[test]
fn each_level_is_a_token() {
    use InlineOption as O;

    assert_tokens(&Thrice::<u8>::NONE, &[Token::None]);
    assert_tokens(&Thrice::<u8>::some(O::NONE), &[Token::Some, Token::None]);
    assert_tokens(&Thrice::<u8>::some(O::some(O::NONE)), &[Token::Some, Token::Some, Token::None]);
    for value in (0..=u16::MAX - 3).step_by(scaled(1, 5_000)) {
        let tokens = [Token::Some, Token::Some, Token::Some, Token::U16(value)];
        assert_tokens(&O::some(O::some(O::some(value))), &tokens);
    }
}

#[test]
fn a_reserved_value_is_an_error() {
    let error = serde_json::from_str::<InlineOption<u8>>("255").unwrap_err();
    assert!(error.to_string().contains("stands for `InlineOption::NONE`"));
    let stored = ["252", "253", "254"].map(|text| serde_json::from_str::<Thrice<u8>>(text).is_ok());
    assert_eq!(stored, [true, false, false]);
}

#[test]
fn a_missing_field_is_none() {
    #[derive(Debug, Deserialize, Serialize)]
    struct Person<'a> {
        #[serde(borrow)]
        name: InlineOption<&'a str>,
        #[serde(skip_serializing_if = "InlineOption::is_none")]
        age: InlineOption<u8>,
        partner: InlineOption<Box<Self>>,
    }

    let person: Person = serde_json::from_str(r#"{"name":"Ada","partner":{"age":3}}"#).unwrap();
    let written = r#"{"name":"Ada","partner":{"name":null,"age":3,"partner":null}}"#;
    assert_eq!(serde_json::to_string(&person).unwrap(), written);
}
