//! One recursive source, under each attribute.

macro_rules! contenders {
    ($($module:ident: $(#[$attribute:meta])?,)*) => {$(
        pub mod $module {
            use modcons_benches::list::Item;
            use modcons_benches::list::List::{self, Cons, Nil};

            $(#[$attribute])?
            pub fn map<A, B>(list: List<A>, f: impl Fn(A) -> B) -> List<B> {
                match list {
                    Nil => Nil,
                    Cons(x, rest) => Cons(f(x), Box::new(map(*rest, f))),
                }
            }

            $(#[$attribute])?
            pub fn filter<T>(list: List<T>, keep: impl Fn(&T) -> bool) -> List<T> {
                match list {
                    Nil => Nil,
                    Cons(x, rest) if keep(&x) => Cons(x, Box::new(filter(*rest, keep))),
                    Cons(_, rest) => filter(*rest, keep),
                }
            }

            $(#[$attribute])?
            pub fn merge<T: Item>(left: List<T>, right: List<T>) -> List<T> {
                match (left, right) {
                    (Nil, rest) | (rest, Nil) => rest,
                    (Cons(x, xs), Cons(y, ys)) => {
                        if x.key() <= y.key() {
                            Cons(x, Box::new(merge(*xs, Cons(y, ys))))
                        } else {
                            Cons(y, Box::new(merge(Cons(x, xs), *ys)))
                        }
                    }
                }
            }

            $(#[$attribute])?
            pub fn map_ref<A, B>(list: &List<A>, f: impl Fn(&A) -> B) -> List<B> {
                match list {
                    Nil => Nil,
                    Cons(x, rest) => Cons(f(x), Box::new(map_ref(rest, f))),
                }
            }

            $(#[$attribute])?
            pub fn append_ref<T: Clone>(front: &List<T>, back: List<T>) -> List<T> {
                match front {
                    Nil => back,
                    Cons(x, rest) => Cons(x.clone(), Box::new(append_ref(rest, back))),
                }
            }
        }
    )*};
}

contenders! {
    original: ,
    modcons: #[::modcons::tailrec_mod_constr(strict)],
    recursive: #[::recursive::recursive],
}

/// Four cells in a round, as OCaml's library writes its `map`.
pub mod unrolled {
    use modcons_benches::list::List::{self, Cons, Nil};

    #[modcons::tailrec_mod_constr(strict)]
    pub fn map<A, B>(list: List<A>, f: impl Fn(A) -> B) -> List<B> {
        let Cons(a, rest) = list else { return Nil };
        let a = f(a);
        let Cons(b, rest) = *rest else { return Cons(a, Box::new(Nil)) };
        let b = f(b);
        let Cons(c, rest) = *rest else { return Cons(a, Box::new(Cons(b, Box::new(Nil)))) };
        let c = f(c);
        let Cons(d, rest) = *rest else {
            return Cons(a, Box::new(Cons(b, Box::new(Cons(c, Box::new(Nil))))));
        };
        Cons(a, Box::new(Cons(b, Box::new(Cons(c, Box::new(Cons(f(d), Box::new(map(*rest, f)))))))))
    }

    #[modcons::tailrec_mod_constr(strict)]
    pub fn map_ref<A, B>(list: &List<A>, f: impl Fn(&A) -> B) -> List<B> {
        let Cons(a, rest) = list else { return Nil };
        let a = f(a);
        let Cons(b, rest) = &**rest else { return Cons(a, Box::new(Nil)) };
        let b = f(b);
        let Cons(c, rest) = &**rest else { return Cons(a, Box::new(Cons(b, Box::new(Nil)))) };
        let c = f(c);
        let Cons(d, rest) = &**rest else {
            return Cons(a, Box::new(Cons(b, Box::new(Cons(c, Box::new(Nil))))));
        };
        let d = f(d);
        Cons(a, Box::new(Cons(b, Box::new(Cons(c, Box::new(Cons(d, Box::new(map_ref(rest, f)))))))))
    }
}
