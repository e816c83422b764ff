//! By value, by `&` and by `&mut`: the types of bindings, what moves, and what is written back.

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union]
    #[derive(Clone, Debug, PartialEq)]
    pub enum Value {
        Nil,
        Int(i32),
        Pair(u8, bool),
        Big(#[spill] i64),
        Text(String),
        List(Vec<Value>),
        Shared(Rc<String>),
        Own(Box<Tracked>),
        Maybe(Option<Rc<u8>>),
        Word(&'static str),
        #[boxed]
        Named {
            id: u32,
            value: Box<Value>,
        },
    }

    #[stack_safe]
    #[derive(Clone, Debug, PartialEq)]
    pub enum Tree<K> {
        Leaf,
        Node(Box<Tree<K>>, K, Box<Tree<K>>),
    }

    pub fn samples() -> Vec<Value> {
        vec![
            Value::Nil,
            Value::Int(0),
            Value::Int(9),
            Value::Pair(3, true),
            Value::Big(i64::MAX - 9),
            Value::Text("text".into()),
            Value::List(vec![Value::Int(1), Value::Text("inner".into())]),
            Value::Shared(Rc::new("shared".into())),
            Value::Own(Box::new(Tracked::new(1))),
            Value::Maybe(Some(Rc::new(4))),
            Value::Maybe(None),
            Value::Word("word"),
            named(),
        ]
    }

    #[as_written(Value)]
    fn named() -> Value {
        Value::Named { value: Box::new(Value::Text("named".into())), id: 5 }
    }

    #[as_written(Value)]
    impl Value {
        fn text(&self) -> Option<&str> {
            match self {
                Self::Text(text) => Some(text),
                Self::Shared(text) => Some(text),
                Self::Word(word) => Some(word),
                Self::Named { value, .. } => value.text(),
                _ => None,
            }
        }

        fn old_style(&self) -> (i64, Option<&str>) {
            match *self {
                Self::Int(n) => (n.into(), None),
                Self::Pair(ref n, flag) => (i64::from(*n) + i64::from(flag), None),
                Self::Big(n) => (n, None),
                Self::Text(ref text) => (0, Some(text)),
                Self::Named { id, ref value } => (id.into(), value.text()),
                _ => (-1, None),
            }
        }

        fn bump(&mut self) {
            match self {
                Self::Nil => *self = Self::Int(1),
                Self::Int(n) => {
                    let n: &mut i32 = n;
                    *n += 1;
                    if *n > 9 {
                        *self = Self::Text(n.to_string());
                    }
                }
                Self::Pair(n, flag) => (*n, *flag) = (*n + 1, !*flag),
                Self::Big(n) => *n += 1,
                Self::Text(text) => {
                    let text: &mut String = text;
                    text.push('!');
                    effect(1);
                    effect(self.text().unwrap().len() as u32);
                }
                Self::List(items) => items.iter_mut().for_each(Self::bump),
                Self::Shared(text) => Rc::make_mut(text).push('?'),
                Self::Own(own) => *own = Box::new(Tracked::new(2)),
                Self::Maybe(maybe) => *maybe = maybe.take().xor(Some(Rc::new(0))),
                Self::Word(word) => *word = &word[1..],
                Self::Named { id, value } => {
                    *id += 1;
                    value.bump();
                }
            }
        }

        fn innermost(mut self: &mut Self) -> &mut Self {
            while let Self::Named { value, .. } = self {
                self = value;
            }
            self
        }

        fn into_text(self) -> Result<String, Self> {
            match self {
                Self::Text(text) => Ok(text),
                Self::Named { value, id: 5 } => value.into_text(),
                Self::Int(n) if n > 0 => Ok(format!("{n} {self:?}")),
                _ => Err(self),
            }
        }

        fn extended(mut self) -> Self {
            match self {
                Self::List(ref mut items) => {
                    items.push(Self::Nil);
                    self
                }
                Self::Pair(ref mut n, flag) => {
                    *n += u8::from(flag);
                    return self;
                }
                other => other,
            }
        }
    }

    pub fn shared_bindings_outlive_their_arm() -> String {
        format!(
            "{:?}",
            samples().iter().map(|own| (own.text(), own.old_style())).collect::<Vec<_>>()
        )
    }

    #[as_written(Value)]
    pub fn shared_bindings_have_the_plain_types() -> Vec<i64> {
        let each = |value: &Value| match value {
            Value::Int(n) => {
                let n: &i32 = n;
                i64::from(*n)
            }
            &Value::Pair(n, true) => i64::from(n),
            Value::List(items) => items.len() as i64,
            Value::Own(own) => own.id().into(),
            Value::Maybe(Some(n)) => i64::from(**n),
            Value::Named { id, .. } => {
                let id: &u32 = id;
                i64::from(*id)
            }
            _ => -1,
        };
        samples().iter().map(each).collect()
    }

    pub fn changes_are_written_back() -> Vec<Value> {
        let mut all = samples();
        all.iter_mut().for_each(Value::bump);
        all.iter_mut().for_each(|own| own.innermost().bump());
        all.into_iter().map(Value::extended).collect()
    }

    #[as_written(Value)]
    pub fn changes_outlast_a_panic() -> Value {
        struct Shown(Value);
        impl Drop for Shown {
            fn drop(&mut self) {
                log(Event::Effect(self.0.text().unwrap().len() as u32));
            }
        }
        let mut shown = Shown(Value::Text("a".into()));
        if let Value::Text(text) = &mut shown.0 {
            text.push('b');
            effect(0);
            text.push('c');
        }
        shown.0.clone()
    }

    pub fn a_catch_all_has_the_value_itself() -> Vec<Result<String, Value>> {
        samples().into_iter().map(Value::into_text).collect()
    }

    #[as_written(Value)]
    pub fn copies_move_nothing() -> Vec<String> {
        let mut seen = Vec::new();
        for value in samples() {
            let borrowed = &value;
            if let Value::Named { id, .. } = value {
                seen.push(format!("{id} {borrowed:?}"));
            }
            let is_small = || matches!(value, Value::Int(n) if n < 5);
            let copied = || if let Value::Pair(n, _) = value { n } else { 0 };
            seen.push(format!("{} {} {value:?}", is_small(), copied()));
        }
        let all = samples();
        for at in 0..all.len() {
            if let Value::Big(n) = all[at] {
                seen.push(n.to_string());
            }
        }
        seen
    }

    #[as_written(Value)]
    pub fn a_reference_is_reborrowed() -> Vec<Value> {
        let mut all = samples();
        for value in &mut all {
            if let Value::Int(n) = value {
                *n += 1;
            }
            let mut twice = || {
                if let Value::Int(n) = value {
                    *n *= 2;
                }
            };
            twice();
            let Value::Text(text) = value else { continue };
            text.push('.');
            value.bump();
        }
        all
    }

    #[as_written(Value)]
    pub fn an_entry_can_be_added_when_it_is_missing() -> BTreeMap<u8, Value> {
        let mut map = BTreeMap::from([(1, Value::Int(1)), (2, Value::Nil)]);
        for key in 0..3 {
            match map.get_mut(&key) {
                Some(Value::Int(n)) => *n += 1,
                _ => drop(map.insert(key, Value::Int(7))),
            }
            let Some(Value::Int(n)) = map.get_mut(&(key + 1)) else {
                map.insert(9, Value::Nil);
                continue;
            };
            *n += 10;
            map.insert(8, Value::Nil);
        }
        map
    }

    #[as_written(Tree)]
    impl<K: Ord> Tree<K> {
        fn insert(self, key: K) -> Self {
            match self {
                Self::Leaf => Self::Node(Box::new(Self::Leaf), key, Box::new(Self::Leaf)),
                Self::Node(left, own, right) if key < own => {
                    Self::Node(Box::new(left.insert(key)), own, right)
                }
                Self::Node(left, own, right) => Self::Node(left, own, Box::new(right.insert(key))),
            }
        }

        fn least(&mut self) -> Option<&mut K> {
            let Self::Node(left, key, _) = self else { return None };
            Some(left.least().unwrap_or(key))
        }

        fn root(&self) -> Option<K>
        where
            K: Copy,
        {
            if let Self::Node(_, key, _) = *self { Some(key) } else { None }
        }
    }

    pub fn a_marked_type_has_all_three_modes() -> (Tree<Tracked>, Option<u8>) {
        let mut tree = [3, 1, 4, 2].map(Tracked::new).into_iter().fold(Tree::Leaf, Tree::insert);
        *tree.least().unwrap() = Tracked::new(0);
        (tree, Tree::Leaf.insert(6).root())
    }
}

compare! {
    shared_bindings_outlive_their_arm,
    shared_bindings_have_the_plain_types,
    changes_are_written_back,
    changes_outlast_a_panic,
    a_catch_all_has_the_value_itself,
    copies_move_nothing,
    a_reference_is_reborrowed,
    an_entry_can_be_added_when_it_is_missing,
    a_marked_type_has_all_three_modes,
}
