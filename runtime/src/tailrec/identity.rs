//! Whether a function that a call names is the one that the call is written in.
//!
//! An attribute on a function cannot see what encloses it, and no type names the current function.
//! So generated code has rustc compare the callee with `name` or `Self::name`. Either is the current
//! function, unless it is of another kind: a free function beside a method, or an inherent method
//! that hides a trait's. The names that rustc prints tell those kinds apart, and an optimised build
//! folds that to a constant. A name in a form that is not known here gives an ordinary call.

use core::any::type_name;
use core::future::Future;

use super::awaits::Awaited;
use crate::verdict::question::questions;
use crate::verdict::{Ty, type_of};

/// The types of two functions applied to one argument type, for asking whether they are one.
pub fn spelled<T, P, Q, F, G>(written: F, meant: G) -> crate::verdict::question::Same<F, G>
where
    F: FnOnce(T) -> P,
    G: FnOnce(T) -> Q,
{
    crate::verdict::question::Same(type_of(&written), type_of(&meant))
}

macro_rules! signatures {
    ($([$($A:ident)*])*) => {
        questions! {
            /// Infers the generic arguments of a function from its parameters and its return type,
            /// if it can have those.
            Signature<F, Args, R> else () {
                $(for[F: FnOnce($($A),*) -> R, $($A,)* R] F, ($($A,)*), R => Ty<F>;)*
                $(for[F: FnOnce($($A),*) -> R, $($A,)* R: Future] F, Awaited<($($A,)*)>, R::Output => Ty<F>;)*
            }
        }
    };
}

signatures! {
    [] [A] [A B] [A B C] [A B C D] [A B C D E] [A B C D E G] [A B C D E G H] [A B C D E G H I]
    [A B C D E G H I J] [A B C D E G H I J K] [A B C D E G H I J K L] [A B C D E G H I J K L M]
}

/// The printed name of the function whose body holds the closure that is printed so.
#[cfg_attr(not(debug_assertions), inline(always))]
fn enclosing(closure: &str) -> &str {
    #[inline(always)]
    fn outside(name: &str) -> &str {
        name.strip_suffix("::{{closure}}").unwrap_or(name)
    }

    // The guard and the loop each put the body in a closure, and a round may be an `async` block.
    outside(outside(outside(outside(outside(outside(closure))))))
}

/// Whether `function` is printed as the one that `closure` is written in.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_written_in<C, F>(_closure: C, _function: F) -> bool {
    // Without type parameters, an unoptimised build has one copy of this.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compare(closure: &str, function: &str) -> bool {
        let enclosing = enclosing(closure);
        enclosing == function || function.starts_with('<') && is_distant_impl(enclosing, function)
    }

    compare(type_name::<C>(), type_name::<F>())
}

/// Whether `function` is a trait's, and `Item` is declared in an impl for a type parameter or a trait
/// object. There `Self::name` finds a method of the bound first, which may be printed as the impl's is.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn may_be_hidden<Item, F>(_function: F) -> bool {
    #[inline(always)]
    fn is_open(ty: &str) -> bool {
        ty.starts_with("_ ")
            || ty.starts_with("_>")
            || ty.starts_with("dyn ")
            || ty.starts_with("(dyn ")
    }

    type_name::<F>().starts_with('<')
        && match type_name::<Item>().strip_prefix('<') {
            Some(qualified) => is_open(qualified),
            None => type_name::<Item>().split(" for ").any(is_open),
        }
}

/// Whether `closure` is written in an inherent impl of the type that `module` defines as `owner`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_in_inherent_impl<C>(_closure: C, module: &str, owner: &str) -> bool {
    let rest =
        enclosing(type_name::<C>()).strip_prefix(module).and_then(|rest| rest.strip_prefix("::"));
    rest.and_then(|rest| rest.strip_prefix(owner)).is_some_and(|rest| rest.starts_with([':', '<']))
}

/// Whether no other method with this receiver is printed as `function` is.
///
/// That holds of an inherent one, and of one of std's traits. Two versions of any other crate print
/// their traits alike, so such a trait counts only if it is called `vouched`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_named_uniquely<F>(_function: F, vouched: Option<&str>) -> bool {
    let Some(qualified) = type_name::<F>().strip_prefix('<') else { return true };
    let mut depth = 0_usize;
    let is_outside_brackets = |&(at, mark): &(usize, char)| {
        let closes = mark == '>' && !qualified[..at].ends_with('-');
        depth = (depth + usize::from(mark == '<')).saturating_sub(usize::from(closes));
        depth == 0 && qualified[at..].starts_with(" as ")
    };
    qualified.char_indices().find(is_outside_brackets).is_some_and(|(at, _)| {
        let path = qualified[at + " as ".len()..].split(['<', '>']).next().unwrap_or_default();
        let (first, last) = (path.split("::").next(), path.rsplit("::").next());
        matches!(first, Some("core" | "alloc" | "std")) || vouched.is_some() && last == vouched
    })
}

/// An impl that is beside neither its type nor its trait prints as `module::<impl Trait for Type>`,
/// where a path to its method prints as `<Type as Trait>`.
fn is_distant_impl(enclosing: &str, function: &str) -> bool {
    let Some((_module, header)) = enclosing.split_once("<impl ") else { return false };
    function.match_indices(" as ").any(|(at, separator)| {
        let (self_type, rest) = (&function[1..at], &function[at + separator.len()..]);
        rest.match_indices(">::").any(|(at, _)| {
            let (trait_path, method) = rest.split_at(at);
            [trait_path, " for ", self_type, method]
                .into_iter()
                .try_fold(header, |left, piece| left.strip_prefix(piece))
                == Some("")
        })
    })
}

#[cfg(test)]
mod tests {
    use super::{is_in_inherent_impl, is_named_uniquely, is_written_in};

    struct Shadowed<T>(T);
    struct Plain<T>(T);

    trait Ask<U> {
        fn ask(&self) -> bool;
    }

    impl<T> Shadowed<T> {
        #[expect(clippy::unused_self)]
        fn ask(&self) -> bool {
            is_written_in(|| (), Self::ask)
        }
    }

    impl<T> Ask<u8> for Shadowed<T> {
        fn ask(&self) -> bool {
            is_written_in(|| (), Self::ask)
        }
    }

    impl<T> Ask<u8> for Plain<T> {
        fn ask(&self) -> bool {
            is_written_in(|| (), <Self as Ask<u8>>::ask)
        }
    }

    mod distant {
        use super::{Ask, Plain, is_written_in};

        impl<T> Ask<u16> for Plain<T> {
            fn ask(&self) -> bool {
                is_written_in(|| (), <Self as Ask<u16>>::ask)
                    && !is_written_in(|| (), <Self as Ask<u8>>::ask)
            }
        }
    }

    fn generic<T>() -> (bool, bool) {
        (is_written_in(|| (), generic::<T>), is_written_in(|| (), generic::<u8>))
    }

    impl Plain<u8> {
        fn is_method_of(module: &str, owner: &str) -> bool {
            is_in_inherent_impl(|| (), module, owner)
        }
    }

    #[test]
    fn knows_an_inherent_impl_by_its_module_and_type() {
        assert!(Plain::is_method_of(module_path!(), "Plain"));
        assert!(!Plain::is_method_of(module_path!(), "Pla"));
        assert!(!Plain::is_method_of("modcons", "Plain"));
        assert!(!is_in_inherent_impl(|| (), module_path!(), "Plain"));
    }

    #[test]
    fn trusts_the_names_of_stds_traits_alone() {
        assert!(is_named_uniquely(<Option<Plain<u8>> as Default>::default, None));
        assert!(is_named_uniquely(Shadowed::<u8>::ask, None));
        assert!(!is_named_uniquely(<Plain<u8> as Ask<u8>>::ask, None));
        assert!(!is_named_uniquely(<Plain<u8> as Ask<u8>>::ask, Some("sk")));
        assert!(is_named_uniquely(<Plain<u8> as Ask<u8>>::ask, Some("Ask")));
    }

    #[test]
    fn knows_the_impls_where_a_bound_comes_first() {
        trait Hidden {
            fn is_hidden(&self) -> bool;
        }

        macro_rules! implement {
            ($($header:tt)*) => {
                $($header)* {
                    fn is_hidden(&self) -> bool {
                        struct Here;
                        super::may_be_hidden::<Here, _>(Self::is_hidden)
                    }
                }
            };
        }

        implement!(impl<T: Copy> Hidden for T);
        implement!(impl<T> Hidden for Plain<T>);
        implement!(impl Hidden for dyn Ask<u8>);
        let object: &dyn Ask<u8> = &Plain(0);
        assert_eq!(
            [0.is_hidden(), Plain(0).is_hidden(), (*object).is_hidden()],
            [true, false, true]
        );
    }

    #[test]
    fn tells_instances_apart() {
        assert_eq!(generic::<u8>(), (true, true));
        assert_eq!(generic::<&str>(), (true, false));
    }

    #[test]
    fn tells_a_trait_method_from_the_inherent_one_that_hides_it() {
        assert!(Shadowed(1).ask());
        assert!(!Ask::ask(&Shadowed(1)));
    }

    #[test]
    fn knows_a_trait_impl_wherever_it_stands() {
        assert!(Ask::<u8>::ask(&Plain("")));
        assert!(Ask::<u16>::ask(&Plain("")));
    }
}
