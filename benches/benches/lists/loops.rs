//! The same functions, written by hand as loops.

/// Keeps a `&mut` to the end of the result, and allocates each cell as the recursion does.
pub mod safe_loop {
    use modcons_benches::list::List::{self, Cons, Nil};
    use modcons_benches::list::{Item, push};

    pub fn map<A, B>(mut list: List<A>, f: impl Fn(A) -> B) -> List<B> {
        let mut head = Nil;
        let mut end = &mut head;
        while let Cons(x, rest) = list {
            list = *{ rest };
            end = push(end, f(x));
        }
        head
    }

    pub fn filter<T>(mut list: List<T>, keep: impl Fn(&T) -> bool) -> List<T> {
        let mut head = Nil;
        let mut end = &mut head;
        while let Cons(x, rest) = list {
            list = *{ rest };
            if keep(&x) {
                end = push(end, x);
            }
        }
        head
    }

    pub fn merge<T: Item>(left: List<T>, right: List<T>) -> List<T> {
        let (mut head, mut lists) = (Nil, (left, right));
        let mut end = &mut head;
        *end = loop {
            let least;
            (least, lists) = match lists {
                (Nil, rest) | (rest, Nil) => break rest,
                (Cons(x, xs), Cons(y, ys)) if x.key() <= y.key() => (x, (*xs, Cons(y, ys))),
                (left, Cons(y, ys)) => (y, (left, *ys)),
            };
            end = push(end, least);
        };
        head
    }

    pub fn map_ref<A, B>(list: &List<A>, f: impl Fn(&A) -> B) -> List<B> {
        map_onto(list, f, Nil)
    }

    pub fn append_ref<T: Clone>(front: &List<T>, back: List<T>) -> List<T> {
        map_onto(front, T::clone, back)
    }

    fn map_onto<A, B>(mut list: &List<A>, f: impl Fn(&A) -> B, back: List<B>) -> List<B> {
        let mut head = Nil;
        let mut end = &mut head;
        while let Cons(x, rest) = list {
            (end, list) = (push(end, f(x)), rest);
        }
        *end = back;
        head
    }
}

/// Safe code that moves the cells it was given. It cannot change the type of the elements.
pub mod in_place {
    use std::mem;

    use modcons_benches::list::Item;
    use modcons_benches::list::List::{self, Cons, Nil};

    pub fn filter<T>(mut list: List<T>, keep: impl Fn(&T) -> bool) -> List<T> {
        let mut at = &mut list;
        while let Cons(x, rest) = at {
            if keep(x) {
                let Cons(_, rest) = at else { unreachable!() };
                at = rest;
            } else {
                *at = mem::replace(rest, Nil);
            }
        }
        list
    }

    pub fn merge<T: Item>(mut left: List<T>, mut right: List<T>) -> List<T> {
        let mut at = &mut left;
        while let (Cons(x, _), Cons(y, _)) = (&*at, &right) {
            if x.key() > y.key() {
                mem::swap(at, &mut right);
            }
            let Cons(_, rest) = at else { unreachable!() };
            at = rest;
        }
        if let Nil = at {
            *at = right;
        }
        left
    }
}

/// Fills holes through raw pointers. It leaks if `f` panics.
pub mod unsafe_loop {
    use std::mem::MaybeUninit;

    use modcons_benches::list::List::{self, Cons, Nil};

    pub fn map<A, B>(mut list: List<A>, f: impl Fn(A) -> B) -> List<B> {
        const { assert!(size_of::<List<A>>() == size_of::<List<B>>()) };
        const { assert!(align_of::<List<A>>() == align_of::<List<B>>()) };
        let mut head = MaybeUninit::uninit();
        let mut hole: *mut List<B> = head.as_mut_ptr();
        // SAFETY: each cell is read once and written once, and has the layout of both lists.
        unsafe {
            while let Cons(x, rest) = list {
                let (y, cell) = (f(x), Box::into_raw(rest));
                list = cell.read();
                hole.write(Cons(y, Box::from_raw(cell.cast())));
                hole = cell.cast();
            }
            hole.write(Nil);
            head.assume_init()
        }
    }

    pub fn map_ref<A, B>(list: &List<A>, f: impl Fn(&A) -> B) -> List<B> {
        map_onto(list, f, Nil)
    }

    pub fn append_ref<T: Clone>(front: &List<T>, back: List<T>) -> List<T> {
        map_onto(front, T::clone, back)
    }

    fn map_onto<A, B>(mut list: &List<A>, f: impl Fn(&A) -> B, back: List<B>) -> List<B> {
        let mut head = MaybeUninit::uninit();
        let mut hole: *mut List<B> = head.as_mut_ptr();
        // SAFETY: each cell is written once, before the list is returned.
        unsafe {
            while let Cons(x, rest) = list {
                let (y, cell) = (f(x), Box::into_raw(Box::<List<B>>::new_uninit()).cast());
                hole.write(Cons(y, Box::from_raw(cell)));
                (hole, list) = (cell, rest);
            }
            hole.write(back);
            head.assume_init()
        }
    }
}

/// Accumulates the result backwards, and then reverses it.
pub mod reversed {
    use modcons_benches::list::List::{self, Cons, Nil};

    pub fn map_ref<A, B>(list: &List<A>, f: impl Fn(&A) -> B) -> List<B> {
        map_onto(list, f, Nil)
    }

    pub fn append_ref<T: Clone>(front: &List<T>, back: List<T>) -> List<T> {
        map_onto(front, T::clone, back)
    }

    fn map_onto<A, B>(mut list: &List<A>, f: impl Fn(&A) -> B, mut back: List<B>) -> List<B> {
        let mut backwards = Nil;
        while let Cons(x, rest) = list {
            (backwards, list) = (Cons(f(x), Box::new(backwards)), rest);
        }
        while let Cons(y, rest) = backwards {
            backwards = *{ rest };
            back = Cons(y, Box::new(back));
        }
        back
    }
}
