//! Each method and conversion gives what `Option`'s gives.

use modcons::{CopySentinel, InlineOption, Sentinel};

use crate::{Twice, panic_of};

/// Evaluates each expression with `a` and `b` as `InlineOption`s and as `Option`s, for every pair
/// of the inputs. The results, and what is left in `a`, must print alike.
macro_rules! assert_alike {
    ($inputs:expr, |$a:ident, $b:ident| $($work:expr),* $(,)?) => {
        for (first, second) in $inputs.into_iter().flat_map(|a| $inputs.map(|b| (a.clone(), b))) {$(
            let ours = assert_alike!(@run $a $b $work, inline(first.clone()), inline(second.clone()));
            let theirs = assert_alike!(@run $a $b $work, first.clone(), second.clone());
            assert_eq!(ours, theirs, "{} on {first:?} and {second:?}", stringify!($work));
        )*}
    };
    (@run $a:ident $b:ident $work:expr, $first:expr, $second:expr) => {{
        #[allow(unused_assignments, unused_mut, unused_variables)]
        let (mut $a, $b) = ($first, $second);
        #[allow(clippy::into_iter_on_ref, clippy::map_flatten, reason = "these are under test")]
        let result = format!("{:?}", $work);
        (result, format!("{:?}", $a))
    }};
}

fn inline<T: Sentinel>(option: Option<T>) -> InlineOption<T> {
    option.into()
}

const NUMBERS: [Option<i32>; 4] = [None, Some(0), Some(-1), Some(6)];

#[test]
fn reading() {
    assert_alike! { NUMBERS, |a, b|
        (a.is_some(), a.is_none(), a.is_some_and(|x| x > 0), a.is_none_or(|x| x > 0)),
        (a.as_ref(), a.as_slice(), a.iter().len(), a.iter().next(), a.into_iter().next_back()),
        ((&a).into_iter().next(), Option::<&i32>::from(&a)),
        (a.unwrap_or(9), a.unwrap_or_else(|| b.unwrap_or(8)), a.unwrap_or_default()),
        a.is_some().then(|| (a.unwrap(), a.expect("some"))),
        (a.map(f64::from), a.map_or(9, i32::abs), a.map_or_else(|| 9, i32::abs)),
        (a.ok_or("absent"), a.ok_or_else(|| b.is_some())),
        {
            let mut seen = Vec::new();
            (a.inspect(|&x| seen.push(x)), seen)
        },
    }
}

#[test]
fn combining() {
    assert_alike! { NUMBERS, |a, b|
        (a.and(b), a.and_then(|x| b.map(|y| x - y)), a.filter(|&x| x != 0), a.zip(b)),
        (a.or(b), a.or_else(|| b.map(i32::abs)), a.xor(b), a.max(b), a.min(b)),
        a.map(|_| b).flatten(),
        [a, b].into_iter().collect::<Option<Vec<i32>>>(),
        { a = [a, b].into_iter().sum(); a },
        { a = [a, b].into_iter().product(); a },
        { a = Default::default(); a.or(b) },
    }
}

#[test]
fn changing() {
    assert_alike! { NUMBERS, |a, b|
        a.take(),
        a.replace(3),
        a.take_if(|x| { *x += 1; *x > 0 }),
        a.clone_from(&b),
    }
}

#[test]
fn borrowing_mutably() {
    assert_alike! { [None, Some('a'), Some(char::MAX)], |a, b|
        a.as_mut().map(|x| std::mem::replace(x, 'z')),
        a.as_mut_slice().fill('z'),
        a.iter_mut().for_each(|x| *x = 'z'),
        (&mut a).into_iter().for_each(|x| *x = 'z'),
        Option::<&mut char>::from(&mut a),
        std::mem::replace(a.insert('y'), 'z'),
        std::mem::replace(a.get_or_insert('y'), 'z'),
        a.get_or_insert_with(|| b.unwrap_or('y')),
        a.get_or_insert_default(),
    }
    assert_alike! { [None, Some(Box::<str>::from("")), Some("word".into())], |a, b|
        a.as_deref(),
        a.as_deref_mut().map(str::make_ascii_uppercase),
        a.clone_from(&b),
        a.take_if(|word| word.is_empty()),
    }
}

#[test]
fn through_references() {
    assert_alike!([None, Some(&1_u8)], |a, b| a.copied(), a.cloned());
    assert_eq!(InlineOption::some(&mut 1_u8).copied(), InlineOption::some(1));
    assert_eq!(InlineOption::some(&mut Box::new(1)).cloned().as_deref(), Some(&1));
}

#[test]
fn map_shortens_a_lifetime() {
    fn or<'a>(fixed: InlineOption<&'static str>, other: &'a str) -> InlineOption<&'a str> {
        fixed.map(|text| text).or(other.into())
    }
    assert_eq!(or(InlineOption::NONE, &String::from("a")).unwrap(), "a");
}

#[test]
fn update_changes_only_a_value() {
    let mut count = InlineOption::some(1_u8);
    assert_eq!(count.update(|x| std::mem::replace(x, 2)), Some(1));
    assert_eq!(count.take().into_option(), Some(2));
    assert_eq!(count.update(|x| *x = 3), None);
    assert!(count.is_none());
}

#[test]
fn an_inner_option_of_bool_can_be_written() {
    let mut answer = Twice::some(InlineOption::some(true));
    *answer.as_mut().unwrap() = InlineOption::NONE;
    assert_eq!(format!("{answer:?}"), "Some(None)");
}

#[test]
fn unwrapping_none_panics() {
    assert_eq!(panic_of(|| InlineOption::<u8>::NONE.expect("no age")), "no age");
    assert!(panic_of(|| InlineOption::<u8>::NONE.unwrap()).contains("unwrap()"));
}

#[test]
fn generic_code_needs_one_bound() {
    fn nest<T: Sentinel>(value: T) -> Twice<T> {
        InlineOption::some(InlineOption::some(value))
    }
    fn send<T: Sentinel + Send + 'static>(option: Twice<T>) -> T {
        std::thread::spawn(|| option.flatten().unwrap()).join().unwrap()
    }
    fn both<T: CopySentinel>(option: InlineOption<T>) -> [InlineOption<T>; 2] {
        [option, option]
    }
    assert_eq!(*send(nest(Box::new(1))), 1);
    assert_eq!(both(nest("a")), [nest("a"); 2]);
}
