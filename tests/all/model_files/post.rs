//! Sends, arrivals and wins.

use cellarium::model::{Key, Stream};
use cellarium::{Backend, Edges, Simulation, Site};

use super::{engines, refusal, scenario, words, world};
use crate::support::{BACKENDS, assert_rate, banded};

/// Each site sends its number to the middle, with a priority from 0 to 2, and notes a checksum of what has come.
fn all_to_one(reach: u32) -> String {
    format!(
        "const REACH = {reach}; const SENDS = 2; struct Cell {{ sum: u32, count: u32, wins: u32 }}
        fn tick(me: Cell) -> Cell {{
            let way = size() / 2 - here();
            let number = u32(here().y * size().x + here().x);
            for (var k = 0u; k < 2; k++) {{ send(way.x, way.y, number % 3, Cell(2 * number + k + 1, 0, 0)); }}
            return me;
        }}
        fn settle(me: Cell) -> Cell {{
            var sum = 0u;
            for (var i = 0u; i <= arrivals(); i++) {{ sum = sum * 31 + arrival(i).sum; }}
            return Cell(sum, arrivals(), u32(won(0)) + 2 * u32(won(1)) + 4 * u32(won(2) || won(33)));
        }}"
    )
}

#[test]
fn arrivals_come_by_priority_and_then_by_lot_and_only_the_first_has_won() {
    let side = 15;
    let lots = Key::new(1, 0, Stream(131));
    let mut sends = Vec::from_iter((0..side * side).flat_map(|number| [(number, 0), (number, 1)]));
    sends.sort_by_key(|&(number, k)| {
        std::cmp::Reverse((number % 3, lots.draw(Site::new(number % side, number / side), k)[0]))
    });
    let sum = sends
        .iter()
        .map(|(number, k)| 2 * number + k + 1)
        .chain([0])
        .fold(0u32, |sum, sent| sum.wrapping_mul(31).wrapping_add(sent));
    let only = |at: u32, value: u32| Vec::from_iter((0..side * side).map(|site| if site == at { value } else { 0 }));
    for options in engines() {
        let mut world = Simulation::new(&scenario(&all_to_one(7), side, side), &options).unwrap();
        world.advance(1).unwrap();
        let middle = side * side / 2;
        assert_eq!(words(&mut world, "count"), only(middle, 2 * side * side), "{options:?}");
        assert_eq!(words(&mut world, "sum"), only(middle, sum), "{options:?}");
        assert_eq!(words(&mut world, "wins"), only(sends[0].0, 1 << sends[0].1), "{options:?}");
    }
}

#[test]
fn a_crowd_of_thousands_is_ordered_or_else_the_driver_is_blamed() {
    let digest = |backend: Backend| {
        let mut world = Simulation::new(&scenario(&all_to_one(32), 65, 65), &banded(backend, 20)).unwrap();
        world.advance(1).map(|()| world.digest().unwrap()).map_err(|fault| fault.to_string())
    };
    let [reference, cpu, gpu] = BACKENDS.map(digest);
    assert!(reference.is_ok() && cpu == reference);
    assert!(gpu == reference || gpu.as_ref().is_err_and(|said| said.contains("too soon")), "{gpu:?}");
}

#[test]
fn ties_are_fair_to_every_direction() {
    let text = "struct Cell { from_way: u32 }
        const SENDS = 8;
        fn tick(me: Cell) -> Cell {
            for (var d = 0u; d < 8; d++) { send(offset(d).x, offset(d).y, 7, Cell(d)); }
            return me;
        }
        fn settle(me: Cell) -> Cell { return arrival(0); }";
    let mut world = world(text, 200, Backend::Cpu);
    world.advance(1).unwrap();
    let ways = words(&mut world, "from_way");
    (0..8).for_each(|way| assert_rate(ways.iter().filter(|it| **it == way).count(), ways.len(), 0.125));
}

#[test]
fn a_send_goes_round_a_small_torus_and_is_lost_beyond_a_wall() {
    let text = "struct Cell { sender: u32, has_won: bool }
        fn tick(me: Cell) -> Cell { send(7, -9, 0, Cell(u32(1 + here().y * 3 + here().x), false)); return me; }
        fn settle(me: Cell) -> Cell { return Cell(arrival(0).sender, won(0)); }";
    for options in engines().into_iter().chain([Backend::Cpu, Backend::Gpu].map(|backend| banded(backend, 1))) {
        for (edges, senders, wins) in
            [(Edges::Torus, [6, 4, 5, 9, 7, 8, 12, 10, 11, 3, 1, 2], [1; 12]), (Edges::Walls, [0; 12], [0; 12])]
        {
            let mut world = Simulation::new(&scenario(text, 3, 4).with_edges(edges), &options).unwrap();
            world.advance(2).unwrap();
            assert_eq!([words(&mut world, "sender"), words(&mut world, "has_won")], [senders, wins], "{options:?}");
        }
    }
}

#[test]
fn a_call_in_the_wrong_place_or_a_limit_out_of_range_is_refused() {
    let file = |tick: &str, rest: &str| {
        format!("struct Cell {{ a: u32 }}\nfn tick(me: Cell) -> Cell {{ {tick} return me; }}\n{rest}")
    };
    let settle = |code: &str| format!("fn settle(me: Cell) -> Cell {{ {code} return me; }}\n");
    let breeds = settle("inherit();") + "const GENES = 4;\n";
    for (text, words) in [
        (file("inherit();", ""), "line 2, column 29: `inherit` cannot be called from anywhere but `settle`"),
        (file("_ = arrivals();", ""), "`arrivals` cannot be called from anywhere but `settle`"),
        (
            file("", &settle("send(0, 0, 0, me);")),
            "line 3, column 31: `send` cannot be called from anywhere but `tick`",
        ),
        (file("send(0, 0, me);", ""), "send(dx: i32, dy: i32, priority: u32, cell: Cell)"),
        (file("send(2, 0, 0, me);", "const REACH = 1;"), "beyond `REACH`, which is 1"),
        (file("send(0, -33, 0, me);", ""), "an offset may be up to 32"),
        (file("", "const SENDS = 9;"), "`SENDS` must be a `const` from 1 to 8"),
        (file("", "override GENES = 9;"), "`GENES` must be a `const` from 0 to 1,024"),
        (file("_ = gene(0);", ""), "there are no genes"),
        (
            file("", &format!("{breeds}fn start() -> Cell {{ return Cell(gene(0)); }}")),
            "`gene` cannot be called from `start`",
        ),
        (
            file("", &format!("{breeds}fn founder_gene(i: u32) -> u32 {{ return random_below(2); }}")),
            "Use `draw` there",
        ),
        (file("", &format!("{breeds}fn mutate(g: u32, w: u32) -> u32 {{ return at(0, 0).a; }}")), "which see no cells"),
        (
            file("", &format!("{breeds}fn mutate(g: u32) -> u32 {{ return g; }}")),
            "`fn mutate(gene: u32, word: u32) -> u32`",
        ),
        (file("", &format!("{breeds}fn founder_genes(i: u32) -> u32 {{ return i; }}")), "did you mean `founder_gene`?"),
        (file("", &format!("{breeds}override Mutation = 0.1;")), "a parameter cannot be called `Mutation`"),
        (file("", "fn send() {}"), "`send` is a function that every model can call"),
    ] {
        let said = refusal(&text);
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn what_can_have_no_effect_gets_a_warning() {
    let text = "struct Cell { a: u32 }  fn tick(me: Cell) -> Cell { send(1, 0, 0, me); return me; }
        override kill = 0.5;  fn mutate(gene: u32, word: u32) -> u32 { return word; }";
    let world = Simulation::new(&scenario(text, 4, 4).with_event("at = 1, kill = 0.1").unwrap(), &Backend::Cpu.into());
    let said = world.unwrap().warnings().join("\n");
    for words in ["`send` does nothing", "`mutate` does nothing", "set = { kill ="] {
        assert!(said.contains(words), "{said}");
    }
    let folder = crate::support::Folder::new();
    folder.write("m.wgsl", text);
    assert!(folder.run("check m.wgsl").succeeded().stderr.contains("`send` does nothing"));
}
