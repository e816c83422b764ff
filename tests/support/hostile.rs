//! Items that collide with what an expansion might mention.

/// A trait for every type, whose methods take the receiver in one way and panic.
macro_rules! capturing_trait {
    ($name:ident, $($receiver:tt)*) => {
        capturing_trait! { @ $name ($($receiver)*)
            alternate answer as_ptr ask builder cast convert copy debug_struct debug_tuple descend
            drop_in_place empty_into enter field field_at fill finish finish_bits found guard
            hand_back handle has_spilled head is_packed jump keep leave lend lent link map map_err
            needs_drop optional packed_field plan pull push put put_bits rank read_unaligned receive
            reference retain round shape shared size success tag take target target_mut try_pack
            unpacked write_str
        }
    };
    (@ $name:ident $receiver:tt $($method:ident)*) => {
        trait $name: ::core::marker::Sized {
            const ALIGN: ::core::primitive::u8 = 0;
            $(fn $method $receiver -> ! { ::core::panic!("captured") })*
        }
        impl<T> $name for T {}
    };
}

/// Values, types and macros with the names of variables and of the prelude's items.
macro_rules! colliding_items {
    () => {
        const field0: () = ();
        const draft: () = ();
        const number: () = ();
        const raw: () = ();
        const _after: () = ();
        static this: () = ();
        static spare: () = ();
        static bits: () = ();
        static heir: () = ();
        struct value;
        struct cell;
        struct next;
        struct copy;
        struct change;
        struct refusal;
        struct usize;
        struct isize;
        struct u128;
        struct Some;
        struct None;
        struct Ok;
        struct Err;
        struct Result;
        struct ManuallyDrop;
        trait Sized {}
        trait Drop {}
        trait From {}
        mod core {}
        mod std {}
        macro_rules! matches {
            () => {};
        }
        macro_rules! unreachable {
            () => {};
        }
    };
}

/// Three copies of `$items`, each beside the colliding items and one kind of capturing trait.
macro_rules! among_hostile_names {
    (@ $module:ident ($($receiver:tt)*) $($items:tt)*) => {
        #[allow(dead_code, nonstandard_style, unused_macros, clippy::wrong_self_convention)]
        pub mod $module {
            use super::*;

            capturing_trait!(Captures, $($receiver)*);
            colliding_items!();
            $($items)*
        }
    };
    ($($items:tt)*) => {
        among_hostile_names!(@ by_value (self) $($items)*);
        among_hostile_names!(@ by_reference (&self) $($items)*);
        among_hostile_names!(@ by_mutable_reference (&mut self) $($items)*);
    };
}
