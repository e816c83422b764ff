//! Values that are borrowed, moved or assigned in awkward ways before a call.
//!
//! Whether the call loops is left open. It has to compile, and to drop as the original does.

use crate::prelude::*;

pub struct Reads<'a>(pub &'a Tracked);

impl Drop for Reads<'_> {
    fn drop(&mut self) {
        log(Event::Dropped(self.0.0 + 500));
    }
}

pub struct Writes<'a>(pub &'a mut u32);

impl Drop for Writes<'_> {
    fn drop(&mut self) {
        *self.0 += 1;
        log(Event::Dropped(*self.0 + 600));
    }
}

pub struct Holder {
    pub first: Option<Tracked>,
    pub own: Tracked,
    pub last: Option<Tracked>,
}

fn holder(n: u32) -> Holder {
    let some = |id| Some(Tracked::new(id));
    Holder { first: some(n), own: Tracked::new(n + 100), last: some(n + 200) }
}

#[repr(C, packed)]
pub struct Packed(u8, Option<Box<Tracked>>, Tracked);

fn opaque(n: u32) -> impl Sized {
    Tracked::new(n)
}

fn reads(value: &Tracked) -> Reads<'_> {
    Reads(value)
}

fn store<'a>(slot: &Cell<Option<Reads<'a>>>, value: &'a Tracked) {
    slot.set(Some(Reads(value)));
}

/// A function for each body, and a test that compares its two copies.
macro_rules! bodies {
    (|$go:ident, $n:ident| $($(#[$attribute:meta])* $name:ident $body:block)*) => {$(
        $(#[$attribute])*
        mod $name {
            use super::*;

            #[twice]
            #[allow(deprecated, reason = "perhaps no call loops")]
            mod cases {
                #[tailrec_mod_constr]
                pub fn $go($n: u32) -> List {
                    if $n == 0 {
                        return Nil;
                    }
                    $body
                }
            }

            #[test]
            fn agrees() {
                agrees!(cases, |n| $go(n));
            }
        }
    )*};
}

bodies! {
    |go, n|

    borrowed_through_a_function {
        let owner = Tracked::new(n);
        let _reader = reads(&owner);
        go(n - 1)
    }

    borrowed_through_a_cell {
        let owner = Tracked::new(n);
        let slot = Cell::new(None);
        let alias = &slot;
        store(alias, &owner);
        go(n - 1)
    }

    borrowed_by_an_assignment {
        let owner = Tracked::new(n);
        let mut pair = (None, n);
        pair.0 = Some(Reads(&owner));
        go(pair.1 - 1)
    }

    a_number_that_a_destructor_writes {
        let mut count = n;
        let _writer = Writes(&mut count);
        Cons(Tracked::new(n), Box::new(go(n - 1)))
    }

    #[rustversion::since(1.89)]
    a_borrow_of_a_temporary {
        let _reader = Reads(&Tracked::new(n));
        go(n - 1)
    }

    a_borrow_that_has_ended {
        let owner = Tracked::new(n);
        let reader = Reads(&owner);
        drop(reader);
        go(n - 1)
    }

    bound_by_reference {
        let pair = (Tracked::new(n), Tracked::new(n + 100));
        let (ref first, _) = pair;
        let _reader = Reads(first);
        go(n - 1)
    }

    moved_by_a_closure {
        let (older, younger) = (Tracked::new(n), Tracked::new(n + 100));
        let _closure = || drop(older);
        go(younger.0 - 101)
    }

    a_field_moved_by_a_closure {
        let whole = holder(n);
        let _between = Tracked::new(n + 300);
        let _closure = move || whole.first.is_some();
        go(n - 1)
    }

    moved_by_a_future {
        let value = Tracked::new(n);
        let _between = Tracked::new(n + 100);
        let _future = async { drop(value) };
        go(n - 1)
    }

    moved_by_a_macro {
        let value = Tracked::new(n);
        let _between = Tracked::new(n + 100);
        let _all = vec![value; 2];
        go(n - 1)
    }

    moved_by_an_operator {
        let (start, end) = (Tracked::new(n), Tracked::new(n + 100));
        let _between = Tracked::new(n + 200);
        let _range = start..end;
        go(n - 1)
    }

    moved_and_assigned_in_a_loop {
        let mut value = Tracked::new(n);
        for round in 0..2 {
            drop(value);
            value = Tracked::new(n + 100 + round);
        }
        go(n - 1)
    }

    assigned_in_one_branch {
        let _value;
        if n % 2 == 0 {
            _value = Tracked::new(n);
        }
        go(n - 1)
    }

    two_options_moved_out {
        let whole = holder(n);
        let _last = whole.last;
        let _first = whole.first;
        go(n - 1)
    }

    an_option_moved_out_in_one_branch {
        let whole = holder(n);
        if n % 2 == 0 {
            drop(whole.first);
        }
        go(n - 1)
    }

    an_option_emptied_by_a_pattern {
        let whole = holder(n);
        if let Some(first) = whole.first {
            return Cons(first, Box::new(go(n - 1)));
        }
        go(n - 1)
    }

    an_option_moved_out_and_put_back {
        let mut whole = holder(n);
        drop(whole.first);
        whole.first = Some(Tracked::new(n + 300));
        go(n - 1)
    }

    the_base_of_a_struct {
        let base = holder(n);
        let _new = Holder { own: Tracked::new(n + 300), ..base };
        go(n - 1)
    }

    a_box_that_is_emptied_and_refilled {
        let mut cell = Box::new(Tracked::new(n));
        let first = *cell;
        *cell = Tracked::new(n + 100);
        Cons(first, Box::new(go(n - 1)))
    }

    an_array_pattern {
        let all = [n, n + 100, n + 200].map(Tracked::new);
        let [_, middle, _] = all;
        Cons(middle, Box::new(go(n - 1)))
    }

    alternatives_that_bind_in_two_orders {
        let three = (n % 2, Tracked::new(n), Tracked::new(n + 100));
        match three {
            (0, _a, _b) | (_, _b, _a) => go(n - 1),
        }
    }

    alternatives_that_leave_different_parts {
        let three = (n % 2, Tracked::new(n), Tracked::new(n + 100));
        match three {
            (0, x, _) | (_, _, x) => Cons(x, Box::new(go(n - 1))),
        }
    }

    bindings_out_of_the_order_of_their_fields {
        let Holder { last: _last, own: _own, first: _first } = holder(n);
        go(n - 1)
    }

    a_binding_with_a_subpattern {
        let pair = (Some(Tracked::new(n)), Tracked::new(n + 100));
        let (_first @ Some(_), _) = pair else { return Nil };
        go(n - 1)
    }

    matched_twice {
        let three = (Tracked::new(n), Tracked::new(n + 100), Tracked::new(n + 200));
        let (_, _, _last) = three;
        let (_first, _, _) = three;
        go(n - 1)
    }

    nested_wildcards {
        let nest = (Some((Tracked::new(n), Tracked::new(n + 100))), Tracked::new(n + 200));
        let _between = Tracked::new(n + 300);
        match nest {
            (Some((_, x)), _) => Cons(x, Box::new(go(n - 1))),
            _ => Nil,
        }
    }

    in_a_while_let {
        let mut stack = vec![(Tracked::new(n), Tracked::new(n + 100))];
        while let Some((_, x)) = stack.pop() {
            if x.0 > 0 {
                return Cons(x, Box::new(go(n - 1)));
            }
        }
        Nil
    }

    declared_after_a_named_call {
        let _older = Tracked::new(n);
        let head = Tracked::new(n + 100);
        let rest = {
            let _inner = Tracked::new(n + 200);
            go(n - 1)
        };
        let rest = Box::new(rest);
        Cons(head, rest)
    }

    between_two_nodes {
        Cons(Tracked::new(n), Box::new({
            let _between = Tracked::new(n + 100);
            Cons(Tracked::new(n + 200), Box::new({
                let _inner = Tracked::new(n + 300);
                go(n - 1)
            }))
        }))
    }

    made_and_moved_by_an_argument {
        let (older, _younger) = (Tracked::new(n), Tracked::new(n + 100));
        go({
            let own = older;
            own.0 - 1
        })
    }

    a_unit_with_a_destructor {
        let _scope = crate::order::Scope;
        let _function = drop::<Tracked>;
        go(effect(n) - 1)
    }

    a_type_that_is_inferred_later {
        let mut all = Vec::new();
        if n % 2 == 0 {
            return go(n - 1);
        }
        all.push(Tracked::new(n));
        go(n - 1)
    }

    shadowed_in_an_inner_block {
        let _value = Tracked::new(n);
        {
            let (_value, n) = (Tracked::new(n + 100), n - 1);
            match Tracked::new(n + 200) {
                _value => go(n),
            }
        }
    }

    an_opaque_type {
        let _value = opaque(n);
        go(n - 1)
    }

    a_number_whose_type_is_open {
        let (_small, _pair) = (1, (2.0, Tracked::new(n)));
        go(n - 1)
    }

    a_variable_whose_type_comes_later {
        let value;
        if n % 2 == 0 {
            return go(n - 1);
        }
        value = Tracked::new(n);
        go(value.0 - 1)
    }

    a_default_whose_type_comes_later {
        let value = Default::default();
        if n % 2 == 0 {
            return go(n - 1);
        }
        let _all: Vec<Tracked> = value;
        go(n - 1)
    }

    an_iterator_with_a_closure {
        let all = vec![Tracked::new(n)];
        let _ids = all.iter().map(|own| own.0);
        go(n - 1)
    }

    an_owning_iterator_that_has_advanced {
        let mut all = vec![Tracked::new(n), Tracked::new(n + 100)].into_iter();
        let Some(first) = all.next() else { return Nil };
        Cons(first, Box::new(go(n - 1)))
    }

    a_closure_that_only_borrows {
        let owner = Tracked::new(n);
        let read = || owner.0;
        go(read() - 1)
    }

    a_closure_that_writes {
        let mut all = Vec::new();
        let mut add = |id| all.push(Tracked::new(id));
        add(n);
        go(n - 1)
    }

    a_packed_struct {
        let packed = Packed(0, Some(Box::new(Tracked::new(n))), Tracked::new(n + 100));
        let _link = packed.1;
        go(n - 1)
    }

    a_guard_of_a_local_cell {
        let cell = RefCell::new(Tracked::new(n));
        let _guard = cell.borrow_mut();
        go(n - 1)
    }

    a_box_in_a_box {
        let cell = Box::new(Box::new((Tracked::new(n), Tracked::new(n + 100))));
        // Or the optimiser would spare the original these boxes.
        std::hint::black_box(&cell);
        let (x, _) = **cell;
        Cons(x, Box::new(go(n - 1)))
    }

    a_guard_that_reads_the_scrutinee {
        let pair = (Tracked::new(n), Tracked::new(n + 100));
        match pair {
            (x, _) if pair.1.0 % 2 == 0 => Cons(x, Box::new(go(n - 1))),
            (_, x) => Cons(x, Box::new(go(n - 1))),
        }
    }

    a_part_that_is_read_after_a_pattern {
        let pair = (Tracked::new(n), Tracked::new(n + 100));
        let (x, _) = pair;
        Cons(x, Box::new(go(pair.1.0 - 101)))
    }

    a_part_that_is_borrowed_across_a_pattern {
        let pair = (Tracked::new(n), Tracked::new(n + 100));
        let second = &pair.1;
        let (x, _) = pair;
        Cons(x, Box::new(go(second.0 - 101)))
    }

    a_call_in_a_labelled_block {
        let _outer = Tracked::new(n);
        'found: {
            let _inner = Tracked::new(n + 100);
            if n % 2 == 0 {
                break 'found Cons(Tracked::new(n + 200), Box::new(go(n - 1)));
            }
            go(n - 1)
        }
    }

    a_call_in_a_let_else {
        let pair = (n % 2, Tracked::new(n), Tracked::new(n + 100));
        let (0, _x, _) = pair else { return go(n - 1) };
        go(n - 1)
    }

    a_value_that_is_swapped {
        let (mut older, mut younger) = (Tracked::new(n), Tracked::new(n + 100));
        std::mem::swap(&mut older, &mut younger);
        go(n - 1)
    }

    an_empty_option_that_a_loop_fills {
        let mut best = None;
        if let Some(Tracked(9)) = best {
            return Nil;
        }
        let None = best else { return Nil };
        for id in 0..2 {
            best.replace(Tracked::new(n + id));
        }
        go(n - 1)
    }

    a_field_that_is_assigned_after_a_pattern {
        let mut pair = (Tracked::new(n), Tracked::new(n + 100));
        let (_first, _second) = pair;
        pair.0 = Tracked::new(n + 200);
        go(n - 1)
    }

    a_variable_that_a_macro_fills_again {
        macro_rules! set {
            ($place:ident, $id:expr) => {
                $place = Tracked::new($id)
            };
        }
        #[allow(unused_assignments, unused_variables)]
        {
            let mut value = Tracked::new(n);
            drop(value);
            {
                set!(value, n + 100);
            }
            go(n - 1)
        }
    }

    an_option_whose_pattern_only_copies {
        let node = (Some((Tracked::new(n), Box::new(n))), 0);
        let Some((Tracked(_id), rest)) = node.0 else { return Nil };
        go(*rest - 1)
    }

    temporaries_that_a_let_extends_out_of_sight {
        let _pinned = (std::pin::pin!(Tracked::new(n)), 0);
        let _chosen = (if n > 1 { &Tracked::new(n + 100) } else { &Tracked::new(n + 200) }, 0);
        go(n - 1)
    }

    a_variable_with_a_capital {
        #[allow(non_snake_case, unused_variables)]
        let (Left, next) = (Tracked::new(n), n - 1);
        go(next)
    }

    a_constant_with_a_destructor {
        const ZERO: Tracked = Tracked(0);
        go(n - 1 - ZERO.0)
    }

    names_after_the_rest_of_an_array {
        let [_first, .., _third, _last] = [1, 2, 3, 4].map(|id| Tracked::new(n + 100 * id));
        go(n - 1)
    }

    a_borrow_that_a_method_stores {
        let (owners, mut readers) = (vec![Tracked::new(n)], Vec::new());
        for owner in owners.iter().rev() {
            readers.push(Reads(owner));
        }
        go(n - 1)
    }

    a_method_whose_type_comes_from_its_use {
        let ids = (0..n).map(Tracked::new);
        let all: Vec<_> = ids.collect();
        go(all.iter().map(|_| 1).sum::<u32>() - 1)
    }

    a_temporary_between_the_fields_of_a_tail {
        Cons(Tracked::new(n), Box::new(go(reads(&Tracked::new(n + 100)).0.0 - 101)))
    }

    a_receiver_that_is_a_temporary {
        Cons(Tracked::new(n), Box::new(go(effect(Tracked::new(n + 100).id()) - 101)))
    }
}
