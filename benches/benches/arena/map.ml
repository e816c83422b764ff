(* Maps a list of [size] integers [rounds] times, and prints the seconds that this took. *)

let[@tail_mod_cons] rec map = function
  | [] -> []
  | x :: rest ->
      let y = (x * 3) lxor 1 in
      y :: map rest

let () =
  let size = int_of_string Sys.argv.(1) and rounds = int_of_string Sys.argv.(2) in
  let list = List.init size Fun.id in
  Gc.compact ();
  let start = Unix.gettimeofday () in
  for _ = 1 to rounds do
    ignore (Sys.opaque_identity (map (Sys.opaque_identity list)))
  done;
  Printf.printf "%.9f" (Unix.gettimeofday () -. start)
