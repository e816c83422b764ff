// The expansion of `map` in `tests/strict/tailrec.rs`. `compiler/expand.rs` checks all but the comments.

pub fn map<A, B>(list: List<A>, f: &impl Fn(A) -> B) -> List<B> {
    use ::renamed::__private::tailrec::{self as __rt, methods::*};
    // The loads add up the copies of values below. If those are large, this makes room for them.
    __rt::with_room!(((__load0, __load1), (__load2, __load3)), {
        // The guard: the body runs on another stack if this one is nearly full.
        ::renamed::__private::enter!(Call, small, [(__arg0, __Arg0, list), (__arg1, __Arg1, f)], move |list, f| -> List<B> {
            // Variables such as these two hold no data. Each stands for a type that rustc infers.
            __rt::signature!(__returns0, __parameters0, (list, f,), __load0, 24);
            // What `map` means outside the body, where no item of the user's can hide it.
            let (__own0, __is_own0) = __rt::own!(map, __parameters0, __returns0);
            // `__chain` owns the levels that are linked so far, and takes them apart on a panic.
            // `__loops0` is the verdict that the site loops, and `()` says that there is no other call.
            __rt::build!(Plain, OneShape, __returns0, __loops0, (), (list, f,), |__chain, __arguments| loop {
                // The cell that `*rest` leaves empty, until the round fills it again or ends.
                __rt::undecided!(__spare21);
                // The next arguments wait outside the round, so rustc checks that they borrow nothing from it.
                let (__jump, mut __witness0);
                '__round: {
                    let list = __arguments.0;
                    let f = __arguments.1;
                    // A round that returns ends the loop, and its value fills the last hole.
                    __rt::return_from!({
                        match list {
                            Nil => Nil,
                            Cons(x, rest) => {
                                // The fields before the call get names, so that the site can take them.
                                __rt::applied!(__returns0, Cons, __type1_0, __type1_1);
                                let (mut __operand1_0, mut __operand1_1);
                                match (
                                    __operand1_0 = __type1_0.of(f(x)),
                                    __operand1_1 = __type1_1.of((__rt::maker!(Box::new, [Box], __load1, 4)).make(
                                        {
                                            // The site starts here.
                                            let (__callee, __result) = (map, __rt::Ty::NEW);
                                            __rt::applied!(__result, __callee, __argument0, __argument1);
                                            // Nothing in `decide!` runs. Its type is the verdict: here, that this is std's `Box::new`.
                                            let (__type2_0, __gate2) = (__result, __rt::decide!(__rt::is_pointer!(__type1_1, __result, (Box::new, Box))));
                                            // The arguments are evaluated once, in a real call, with its coercions and borrows.
                                            match (__rt::packer!(__argument0, __argument1))(__rt::unbox!(rest, true, &mut __spare21, __load2, 4), f) {
                                                __packed => {
                                                    // An unoptimised frame holds at most so many values of these types for this site.
                                                    __rt::load!(__load3 = 16 * [__argument0, __argument1] + 4 * [__returns0, __result] + 7 * [__type1_0, __type1_1, __type2_0]);
                                                    // The call has this function's types, and its callee is this function.
                                                    let __same = __rt::decide!(__rt::same_call!([__argument0, __argument1], __result, __type2_0, __parameters0, __returns0, __returns0).and(__rt::Same(__rt::ty!(__callee), __rt::ty!(__own0)).__answer()));
                                                    // What is left of `list` and of `rest` does nothing that can be seen when it drops.
                                                    let __fate27_0 = __rt::decide!(__rt::is_harmless!(__rt::ty!(list)).or(__rt::drops_only_fields!(__rt::ty!(list))));
                                                    let __fate27_3 = __rt::decide!(__rt::is_harmless!(__rt::ty!(rest)).or(__rt::IsBox(__rt::ty!(rest)).__answer()));
                                                    // All this is constant, so one branch is compiled away.
                                                    if __rt::all_hold!(__loops0 = [((__same, __gate2), (__fate27_0, __fate27_3))]) && __is_own0 {
                                                        let __next = __same.convert_to(__parameters0, (__packed.0, __packed.1));
                                                        let __cell2 = __gate2.heap_cell(__type1_1, &mut __spare21);
                                                        // SAFETY: the pointer leads to an unfilled cell. Its node is never dropped, and the path enters that cell.
                                                        let __level = __rt::Unfinished::new(Cons(__operand1_0, __type1_1.of(unsafe { __rt::Unfilled::pointer(&__cell2) })));
                                                        // The way to the new hole, and the finished field to drop if that is never filled.
                                                        let __path = __rt::field!(__returns0, Cons(__at0, __at1), __at1, __rt::part(0, __at0), __cell2.enter(__rt::END));
                                                        // SAFETY: the path was made for this node, and `__same` proves the type of its hole.
                                                        unsafe { __rt::Builder::link(&__chain, 0usize, __level, __path) };
                                                        __jump = __rt::witnessed!(__witness0, __next);
                                                        break '__round;
                                                    } else {
                                                        // The ordinary call. rustc checks its lifetimes even where it never runs.
                                                        __result.of(__callee(__packed.0, __packed.1))
                                                    }
                                                }
                                            }
                                        },
                                        &mut __spare21,
                                    )),
                                ) {
                                    _ => Cons(__operand1_0, __operand1_1),
                                }
                            }
                        }
                    });
                }
                __witness0 = __rt::WriteTailcallFalseBeforeThisCall::NEW;
                // SAFETY: `__same` proves the types, and the ordinary call proves the lifetimes.
                __arguments = unsafe { __rt::relive(__jump, __rt::Ty::NEW) };
            })
        })
    })
}
