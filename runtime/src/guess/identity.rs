//! Whether a path names the function that it seems to name.

use core::any::type_name;

use super::{Otherwise, Pair, Ty};

const CLOSURE: &str = "::{{closure}}";

/// The types of two functions applied to one argument type. They are the same only for one function.
pub fn spelled<T, P, Q, F, G>(_written: F, _meant: G) -> Ty<Pair<F, G>>
where
    F: FnOnce(T) -> P,
    G: FnOnce(T) -> Q,
{
    Ty::NEW
}

macro_rules! signatures {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<F: FnOnce($first, $($rest),*) -> R, $first, $($rest,)* R> Ty<(F, ($first, $($rest,)*), R)> {
            /// Infers the function's generic arguments from this signature.
            pub fn settle(&self) {}
        }

        signatures!($($rest)*);
    };
}

signatures!(A B C D E G H I J K L M);

impl<T> Otherwise<T> {
    /// Does nothing, as the function has another signature.
    pub fn settle(&self) {}
}

/// Whether `closure` is written directly in the body of `function`.
///
/// An attribute on a function cannot see what encloses it. In an `impl`, `name` may be a free
/// function, and `Self::name` an inherent method that hides the trait's. No type names the current
/// function, so this compares the names that rustc prints; an optimised build folds it to a
/// constant. Names in a form that is not known here give `false`, and so an ordinary call.
#[inline(always)]
pub fn is_written_in<C, F>(_closure: C, _function: F) -> bool {
    let Some(enclosing) = type_name::<C>().strip_suffix(CLOSURE) else { return false };
    // The guard puts the body in a closure of its own.
    let enclosing = enclosing.strip_suffix(CLOSURE).unwrap_or(enclosing);
    let function = type_name::<F>();
    enclosing == function || function.starts_with('<') && is_distant_impl(enclosing, function)
}

/// Whether the item `Marker`, whose name is `__Here`, is declared directly in the body of `function`.
#[inline(always)]
pub fn is_declared_in<Marker, F>(_marker: Ty<Marker>, _function: F) -> bool {
    let Some(enclosing) = type_name::<Marker>().strip_suffix("::__Here") else { return false };
    let enclosing = enclosing.strip_suffix(CLOSURE).unwrap_or(enclosing);
    let generics = type_name::<F>().strip_prefix(enclosing);
    generics.is_some_and(|generics| generics.is_empty() || generics.starts_with('<'))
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
    use super::{Ty, is_declared_in, is_written_in};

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

    fn outer<T>() -> [bool; 2] {
        struct __Here;

        [
            is_declared_in(Ty::<__Here>::NEW, outer::<T>),
            is_declared_in(Ty::<__Here>::NEW, outer_too),
        ]
    }

    /// Its name starts with the other's.
    fn outer_too() {}

    impl Plain<u8> {
        fn outer_too() -> [bool; 2] {
            struct __Here;

            let here = Ty::<__Here>::NEW;
            [is_declared_in(here, Self::outer_too), is_declared_in(here, outer_too)]
        }
    }

    #[test]
    fn knows_the_function_that_declares_an_item() {
        assert_eq!(outer::<u8>(), [true, false]);
        assert_eq!(Plain::outer_too(), [true, false]);
        assert!(!is_declared_in(Ty::<Plain<u8>>::NEW, outer_too));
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
