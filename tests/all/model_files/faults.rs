//! Faults of a run, which are the same on every backend and lose nothing.

use cellarium::{Backend, Simulation};

use super::{engines, scenario, words, world};
use crate::support::{BACKENDS, Folder};

/// From tick 5 on, `bad` is true at some sites, of which the first in row order is (7, 9).
pub fn faulting(function: &str, code: &str) -> String {
    let in_function = |name: &str| if name == function { code } else { "" };
    let bad =
        "let bad = now() >= 5 && here().y >= 9 && here().x == 7 + (here().y - 9) * 5 % 8 - i32(here().y > 9) * 7;";
    format!(
        "struct Cell {{ age: u32 }}\nconst THREE = array(1u, 2, 3);\n\
         fn tick(me: Cell) -> Cell {{ {bad} var x = 0u;\n{}\nreturn Cell(me.age + 1 + x * u32(bad)); }}\n\
         fn settle(me: Cell) -> Cell {{ {bad} var x = 0u;\n{}\nreturn Cell(me.age + x * u32(bad)); }}\n\
         fn measure(me: Cell) -> Cell {{ {bad} var x = 0u;\n{}\nreturn Cell(me.age + x * u32(bad)); }}\n\
         fn color(me: Cell) -> vec3f {{ {bad} var x = 0u;\n{}\nreturn vec3(f32(x)); }}\n",
        in_function("tick"),
        in_function("settle"),
        in_function("measure"),
        in_function("color"),
    )
}

const INDEX: &str = "x = THREE[select(0, -1, bad)];";

#[test]
fn each_kind_of_fault_is_the_same_everywhere_and_leaves_the_last_good_world() {
    for (function, code, place, cause) in [
        ("tick", INDEX, "line 4, column 5", "this index is out of range: it must be from 0 to 2"),
        ("settle", "x = at(2 * i32(bad), 0).age;", "line 7, column 5", "this offset is beyond `REACH`, which is 1"),
        ("tick", "while bad { x++; }", "line 4, column 1", "loops have gone round more than 60,000 times"),
    ] {
        for options in engines() {
            let mut world = Simulation::new(&scenario(&faulting(function, code), 12, 14), &options).unwrap();
            for ticks in [40, 1] {
                let fault = world.advance(ticks).unwrap_err().to_string();
                let expected = format!("m.wgsl: {place}: at tick 5, site (7, 9), {cause}");
                assert!(fault.starts_with(&expected) && fault.contains(code), "{fault} with {options:?}");
                assert_eq!((world.tick(), words(&mut world, "age")), (5, vec![5; 12 * 14]), "{options:?}");
            }
        }
    }
}

#[test]
fn the_limits_of_a_call_are_exact() {
    let rounds = |count: u32| format!("for (var k = 0u; k < select(0u, {count}, bad); k++) {{ x ^= k; }}");
    let words = |count: u32| format!("for (var k = 0u; k < select(0u, {count}, bad); k++) {{ x ^= random_below(2); }}");
    for (within, beyond, cause) in [
        (rounds(60_000), rounds(60_001), "60,000 times"),
        (words(8192), words(8193), "8,192 random words"),
        ("x = draw(32, 4095 * u32(bad)).x;".to_owned(), "x = draw(32, 4096 * u32(bad)).x;".to_owned(), "below 4,096"),
        ("x = draw(255 * u32(bad), 0).x;".to_owned(), "x = draw(256 * u32(bad), 0).x;".to_owned(), "above 255"),
        ("x = around(7 * u32(bad)).age;".to_owned(), "x = around(8 * u32(bad)).age;".to_owned(), "from 0 to 7"),
    ] {
        for backend in BACKENDS {
            world(&faulting("tick", &within), 10, backend).advance(6).unwrap();
            let fault = world(&faulting("tick", &beyond), 10, backend).advance(6).unwrap_err().to_string();
            assert!(fault.contains("at tick 5, site (7, 9)") && fault.contains(cause), "{fault} on {backend}");
        }
    }
}

#[test]
fn a_fault_in_tick_comes_before_one_in_settle_at_an_earlier_site() {
    let text =
        faulting("tick", INDEX).replace("return Cell(me.age + x", "x = THREE[now() / 5 * 3]; return Cell(me.age + x");
    for options in engines() {
        let fault = Simulation::new(&scenario(&text, 12, 14), &options).unwrap().advance(9).unwrap_err().to_string();
        assert!(fault.contains("line 4, column 5: at tick 5, site (7, 9)"), "{fault} with {options:?}");
    }
}

#[test]
fn a_world_goes_on_once_a_parameter_has_mended_its_fault() {
    let text = faulting("settle", "x = THREE[select(0, index, bad)] - 3;") + "override index = 3;";
    for options in engines() {
        let mut world = Simulation::new(&scenario(&text, 12, 14), &options).unwrap();
        assert!(world.advance(8).is_err());
        world.set("index", 2).and_then(|()| world.advance(4)).unwrap();
        assert_eq!((world.tick(), words(&mut world, "age")), (9, vec![9; 12 * 14]), "{options:?}");
    }
}

#[test]
fn faults_of_the_start_of_a_table_and_of_measure_name_their_places() {
    let start = "struct Cell { a: u32 }\nfn tick(me: Cell) -> Cell { return me; }\n\
        fn start() -> Cell { return Cell(vec2(1u)[here().x * here().y / 20]); }";
    let table = "struct Cell { a: u32 }\noverride last = 0u;\n/// @table(9)\n\
        fn t(i: u32) -> u32 { return vec2(1u)[i / 8 * last]; }\nfn tick(me: Cell) -> Cell { return Cell(t(8)); }";
    for options in engines() {
        let fault = Simulation::new(&scenario(start, 12, 14), &options).unwrap_err().to_string();
        assert!(fault.contains("line 3, column 34: at tick 0, site (10, 4)"), "{fault}");

        let mut world = Simulation::new(&scenario(table, 12, 14), &options).unwrap();
        assert!(world.set("last", 2).unwrap_err().to_string().contains("line 4, column 30: in entry 8 of a table"));
        assert_eq!((world.advance(1).ok(), world.scenario().parameter("last").unwrap()), (Some(()), "0".to_owned()));

        let mut world = Simulation::new(&scenario(&faulting("measure", INDEX), 12, 14), &options).unwrap();
        world.advance(6).unwrap();
        assert!(world.statistics().unwrap_err().to_string().contains("line 10, column 5: at tick 6, site (7, 9)"));
        world.advance(1).unwrap();
        assert_eq!(words(&mut world, "age"), [7; 12 * 14]);
    }
}

#[test]
fn a_run_that_faults_keeps_its_rows_and_saves_its_last_good_world() {
    let folder = Folder::new();
    folder.write("m.wgsl", faulting("tick", INDEX));
    for backend in ["cpu", "gpu"] {
        let run = format!(
            "run m.wgsl --size 12 --seed 1 --every 2 --stats {backend}.csv --save {backend}.cells --backend {backend}"
        );
        folder.run(&run).failed_with(2, &[&format!("tick 5, which {backend}.cells holds"), "site (7, 9)", INDEX]);
        assert_eq!(
            folder.text(&format!("{backend}.csv")),
            "tick,population,age\n0,0,0\n2,144,288\n4,144,576\n5,144,720\n"
        );
        assert_eq!(folder.json(&format!("run {backend}.cells --ticks 0"))["tick"], 5);
    }
    folder.write("s.toml", "source = 'm.wgsl'\nticks = 9\nreplicates = 2\n[vary]\nsize = [12, 6]");
    folder.run("sweep s.toml --out out --backend gpu").failed_with(1, &["at tick 5, site (7, 9)"]);
}

#[test]
fn a_fault_in_color_is_shown_and_stops_nothing() {
    let folder = Folder::new();
    folder.write("m.wgsl", faulting("color", "while bad { x++; }"));
    folder.run("run m.wgsl --size 12 --ticks 8 --png plain.png --color age").succeeded();
    for backend in BACKENDS {
        let run = format!("run m.wgsl --size 12 --ticks 8 --every 1 --video v.gif --png p.png --backend {backend}");
        let said = folder.run(&run).succeeded().stderr;
        assert_eq!(said.matches("line 13, column 1: at tick 5, site (7, 9)").count(), 1, "{said}");
        assert!(folder.picture("p.png") == folder.picture("plain.png"));
    }
}

#[test]
fn loops_that_a_driver_ends_too_soon_give_an_error_and_never_another_history() {
    let text = "struct Cell { a: u32 }
        fn count(rounds: u32) -> u32 { var x = 1u; for (var k = 0u; k < rounds; k++) { x = x * 3 + k; } return x; }
        fn tick(me: Cell) -> Cell {
            let odd = u32(here().x % 2);
            return Cell(count(50000 * odd) + count(50000 - 50000 * odd));
        }";
    let [mut on_cpu, mut on_gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| world(text, 4, backend));
    on_cpu.advance(1).unwrap();
    match on_gpu.advance(1) {
        Ok(()) => assert_eq!(on_gpu.digest().unwrap(), on_cpu.digest().unwrap()),
        Err(error) => assert!(error.to_string().contains("the driver ended") && on_gpu.tick() == 0, "{error}"),
    }
}
