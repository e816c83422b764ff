//! A union as the field of another.

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union(size = 8)]
    #[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
    pub enum Number {
        Positive(#[spill] u64),
        Negative(#[spill] i64),
        Float(#[spill] f64),
    }

    pub fn number(rng: &mut Rng) -> Number {
        match rng.u8(..3) {
            0 => Number::Positive(bits(rng)),
            1 => Number::Negative(bits(rng) as i64),
            _ => Number::Float(float(rng)),
        }
    }

    /// It owns nothing but what the number does.
    #[inline_union(size = 8)]
    #[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
    pub enum Atom {
        Null,
        Number(#[pack] Number),
        Bool(bool),
    }

    #[inline_union(size = 8)]
    #[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
    pub enum Value {
        Atom(#[pack] Atom),
        #[boxed]
        List(Vec<Value>),
    }

    pub fn value(rng: &mut Rng) -> Value {
        match rng.u8(..6) {
            0 => Value::List((0..rng.u8(..4)).map(|_| value(rng)).collect()),
            1 => Value::Atom(Atom::Null),
            2 => Value::Atom(Atom::Bool(rng.bool())),
            _ => Value::Atom(Atom::Number(number(rng))),
        }
    }

    /// As large as the plain enum.
    #[inline_union(size = 16)]
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    pub enum Exact {
        Int(i64),
        Float(f64),
    }

    #[inline_union(size = 16)]
    #[derive(Clone, Debug, PartialEq, PartialOrd)]
    pub enum Wide {
        Exact(#[pack] Exact),
        Text(String),
        Pair(#[pack] Number, u8),
        Null,
    }

    pub fn wide(rng: &mut Rng) -> Wide {
        match rng.u8(..5) {
            0 => Wide::Exact(Exact::Int(bits(rng) as i64)),
            1 => Wide::Exact(Exact::Float(float(rng))),
            2 => Wide::Text(text(rng).into()),
            3 => Wide::Pair(number(rng), rng.u8(..)),
            _ => Wide::Null,
        }
    }

    #[inline_union(size = 2)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Operand {
        Register(u8),
        Slot(#[bits(12)] u16),
    }

    #[inline_union(size = 2)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Target {
        Operand(#[pack] Operand),
        Label(u8),
        Nowhere,
    }

    #[inline_union(size = 8)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Instruction {
        Add(#[pack] Target, #[pack] Operand, #[pack] Option<Operand>),
        Call(Box<Tracked>),
    }

    pub fn instruction(rng: &mut Rng) -> Instruction {
        let operand = |rng: &mut Rng| {
            [Operand::Register(rng.u8(..)), Operand::Slot(unsigned(rng, 12) as u16)][rng.usize(..2)]
        };
        let targets = [Target::Operand(operand(rng)), Target::Label(rng.u8(..)), Target::Nowhere];
        match targets.get(rng.usize(..4)) {
            Some(target) => Instruction::Add(*target, operand(rng), maybe(rng, operand)),
            None => Instruction::Call(Box::new(Tracked::new(rng.u32(..3)))),
        }
    }
}

use cases::marked::*;

#[test]
fn they_behave_as_in_the_plain_enum() {
    has_size!(Value, 8);
    has_size!(Wide, 16);
    has_size!(Target, 2);
    has_size!(Instruction, 8);
    agrees!(cases::value, prints, serialises, deserialises);
    agrees!(cases::wide, prints);
    agrees!(cases::instruction, prints, orders);
}

#[test]
fn one_that_is_not_copy_is_viewed_by_reference() {
    fn number(value: &mut Value) -> Option<&mut Number> {
        let ValueMut::Atom(atom) = value.view_mut() else { return None };
        if let AtomMut::Number(number) = atom.view_mut() { Some(number) } else { None }
    }

    assert_no_leak(|| {
        let mut value = Value::Atom(Atom::Number(Number::Positive(u64::MAX)));
        for new in [Number::Float(-0.5), Number::Negative(i64::MIN), Number::Positive(0)] {
            *number(&mut value).unwrap() = new.clone();
            assert_eq!(value.as_atom().and_then(Atom::as_number), Some(&new));
        }
    });
}

#[test]
fn one_that_is_copy_is_viewed_by_value() {
    let (mut wide, mut target) = (Wide::Exact(Exact::Int(1)), Target::Operand(Operand::Slot(1)));
    if let (WideMut::Exact(mut exact), TargetMut::Operand(mut operand)) =
        (wide.view_mut(), target.view_mut())
    {
        (*exact, *operand) = (Exact::Float(0.5), Operand::Register(2));
    }
    assert_eq!(
        (wide.as_exact(), target.as_operand()),
        (Some(Exact::Float(0.5)), Some(Operand::Register(2)))
    );
}

#[test]
fn integers_that_fill_their_word_leave_room_and_need_no_attribute() {
    #[inline_union]
    #[derive(Debug, PartialEq)]
    enum Int {
        Positive(#[spill] u64),
        Negative(#[spill] i64),
    }

    #[inline_union(size = 8)]
    enum Slot<'a> {
        Int(Int),
        Borrowed(&'a u32),
        Empty,
    }

    for shift in 0..64 {
        for int in [Int::Positive(u64::MAX >> shift), Int::Negative(i64::MIN >> shift)] {
            let text = format!("{int:?}");
            assert_eq!(format!("{:?}", Slot::Int(int).as_int().unwrap()), text);
        }
    }
    assert_eq!((Slot::Borrowed(&1).as_borrowed(), Slot::Empty.is_empty()), (Some(&1), true));
}

#[test]
fn two_that_hold_each_other_are_safe_at_any_depth() {
    #[inline_union]
    #[derive(Clone, PartialEq)]
    enum Inner {
        Leaf(u8),
        Link(Box<Outer>),
    }

    #[inline_union(size = 8)]
    #[derive(Clone, PartialEq)]
    enum Outer {
        Inner(#[pack] Inner),
        End,
    }

    on_stack(128, || {
        assert_no_leak(|| {
            let link = |deep, _| Outer::Inner(Inner::Link(Box::new(deep)));
            let deep = (0..scaled(50_000, 12)).fold(Outer::End, link);
            assert!(deep.clone() == deep);
        });
    });
}

#[test]
fn a_field_that_is_only_bits_gives_its_union_no_destructor() {
    #[derive(Clone, Copy, Pack)]
    struct Id(u8);

    #[inline_union(size = 2)]
    enum Key {
        Id(#[pack] Id),
        Absent,
    }

    #[inline_union]
    enum Named {
        Id(#[pack] Id),
        Key(&'static Key),
    }

    assert!(!std::mem::needs_drop::<Named>());
    assert!(!std::mem::needs_drop::<Key>() && std::mem::needs_drop::<Atom>());
    assert_eq!(Key::Id(Id(1)).as_id().map(|id| id.0), Some(1));
}
