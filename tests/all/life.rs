//! Life: its rules, its built-in patterns and its files.

use std::collections::BTreeSet;

use cellarium::{Backend, Error, Scenario, Simulation, life};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::parity::{assert_backends_agree, manner, world};
use crate::support::{BACKENDS, Folder, Outcome, cases, data, scenario};

pub type Shape = BTreeSet<(i64, i64)>;

pub fn living(world: &mut Simulation) -> Shape {
    let mut found = Shape::new();
    let outcome = world.read(world.scenario().size().rect(), |cells| {
        found.extend(
            cells
                .rect()
                .sites()
                .filter(|site| life::is_alive(cells, *site).unwrap())
                .map(|site| (site.x.into(), site.y.into())),
        );
        Ok(())
    });
    outcome.map(|()| found).unwrap()
}

fn moved(shape: &Shape, dx: i64, dy: i64) -> Shape {
    shape.iter().map(|(x, y)| (x + dx, y + dy)).collect()
}

/// The first `count` generations of a built-in pattern, on which all backends must agree.
fn generations(pattern: &str, count: usize) -> Vec<Shape> {
    let histories = BACKENDS.map(|backend| {
        let mut world =
            Simulation::new(&scenario("life", 130, 110, &format!("pattern={pattern}")), &backend.into()).unwrap();
        (0..count).map(|_| (living(&mut world), world.advance(1).unwrap()).0).collect::<Vec<_>>()
    });
    assert!(histories[1] == histories[0] && histories[2] == histories[0]);
    histories[0].clone()
}

fn period(shapes: &[Shape]) -> Option<usize> {
    (1..shapes.len()).find(|later| shapes[*later] == shapes[0])
}

#[test]
fn the_spaceships_travel() {
    let (glider, spaceship) = (generations("glider", 5), generations("lightweight-spaceship", 5));
    assert_eq!((glider[4].clone(), spaceship[4].clone()), (moved(&glider[0], 1, 1), moved(&spaceship[0], 2, 0)));
}

#[test]
fn the_oscillators_have_their_periods() {
    assert_eq!([period(&generations("tumbler", 20)), period(&generations("pentadecathlon", 20))], [Some(14), Some(15)]);
}

#[test]
fn the_exploders_settle() {
    let (small, large) = (generations("small-exploder", 18), generations("exploder", 50));
    assert_eq!((small[0].len(), small[16].len(), period(&small[16..])), (7, 24, Some(1)));
    assert_eq!((large[0].len(), period(&large[40..])), (12, Some(3)));
    assert_eq!(large[40..43].iter().map(Shape::len).collect::<BTreeSet<_>>(), [48, 56, 72].into(), "a pulsar");
}

#[test]
fn the_gun_fires_a_glider_every_30_generations() {
    let gun = generations("gosper-gun", 91);
    assert_eq!([0, 30, 60, 90].map(|at| gun[at].len()), [36, 41, 46, 51]);
    assert!(gun[90].is_superset(&gun[0]));
}

#[test]
fn every_sample_file_gives_its_expected_row() {
    let (table, folder) = (std::fs::read_to_string(data("life/expected.tsv")).unwrap(), Folder::new());
    assert_eq!(table.lines().count(), 35);
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let run =
            |flags: &str| Outcome::of(folder.command(&format!("run --json {flags}")).arg(data("life").join(row[0])));
        if row[2] == "error" {
            let cause = match row[0] {
                "torus-too-small.rle" => "line 1: the pattern is 24x15, which is larger than its 10x10 world",
                "generations.rle" => "line 1: the rule `345/2/4` is a Generations rule",
                "state-too-high.rle" => "line 2: a cell has state 2",
                "macrocell-forward.mc" => "line 4: it refers to node 7",
                "empty.rle" => "line 1: the file is empty",
                _ => "line 1: `<html>` does not start",
            };
            run("").failed_with(2, &[row[0], cause]);
            continue;
        }
        for (flags, population) in
            [("--ticks 0", row[2]), ("--ticks 100", row[3]), ("--ticks 100 --backend gpu", row[3])]
        {
            let report: serde_json::Value = serde_json::from_str(&run(flags).succeeded().stdout).unwrap();
            assert_eq!(report["population"].to_string(), population, "{} {flags}", row[0]);
            assert!(row[0] != "cxrle.rle" || report["tick"] == if flags == "--ticks 0" { 40 } else { 140 });
        }
    }
}

fn opened(text: &str) -> Result<Simulation, Error> {
    let folder = Folder::new();
    folder.write("pattern", text);
    Simulation::open(folder.path("pattern"), &Backend::Cpu.into())
}

#[test]
fn a_pattern_goes_where_golly_puts_it() {
    let cell_of = |text: &str| living(&mut opened(text).unwrap()).into_iter().collect::<Vec<_>>();
    assert_eq!(cell_of("x = 5, y = 4, rule = B3/S23:T21,10\n$bo!"), [(10 - 2 + 1, 5 - 2 + 1)]);
    assert_eq!(cell_of("#CXRLE Pos=-10,3\nx = 1, y = 1, rule = B3/S23:P21,10\no!"), [(0, 8)]);
    assert!(
        opened("#CXRLE Pos=-11,3\nx = 1, y = 1, rule = B3/S23:P21,10\no!")
            .unwrap_err()
            .to_string()
            .contains("reaches outside")
    );
}

#[test]
fn what_would_expand_past_memory_is_refused_first() {
    let full: String = (4..=40).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    for (text, words) in [
        (format!("[M2]\n{}\n{full}", "*.*.*.*.$".repeat(8)), "too many"),
        ("x = 1, y = 1\no2147483647bo!".to_owned(), "line 2: the pattern is more than 2,147,483,648 cells across"),
        (format!("x = 1, y = 1\n{}!", "2000000000o99$".repeat(999)), "of memory"),
        ("x = 1, y = 1\no999999999999999999999$o!".to_owned(), "line 2: a run is longer"),
        ("#Life 1.06\n0 0\n-9000000000 5\n".to_owned(), "line 3: the pattern is more than"),
        ("x = 1, y = 1, rule = B03/S23\no!".to_owned(), "--size"),
    ] {
        let message = opened(&text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(opened(&format!("[M2]\n$\n{full}")).unwrap().statistics().unwrap().population(), 0);
}

#[test]
fn a_written_pattern_reads_back_as_the_same_world() {
    let folder = Folder::new();
    for flags in
        ["--size 77x35 --edges walls --set rule=B36/S23", "--set rule=B2/S34H:T70,9", "--size 9 --set density=0"]
    {
        let written = folder.json(&format!("run life {flags} --ticks 9 --pattern-out out.rle"));
        let read = folder.json("run out.rle --ticks 0");
        assert!(["digest", "tick", "edges", "width", "height"].iter().all(|key| read[key] == written[key]), "{flags}");
        assert!(folder.text("out.rle").lines().all(|line| line.len() <= 70));
    }
    folder.run("run --pattern-out out.rle").failed_with(2, &["--pattern-out does not go with the model competition"]);
}

#[test]
fn a_picture_of_a_pattern_replays_without_the_file() {
    let folder = Folder::new();
    folder.write("p.rle", std::fs::read(data("life/cxrle.rle")).unwrap());
    let shown = folder.digest("run p.rle --ticks 30 --png p.png");
    std::fs::remove_file(folder.path("p.rle")).unwrap();
    assert_eq!(folder.digest("run p.png --ticks 0"), shown);
}

#[test]
fn cells_past_the_first_2_to_the_32_live_like_any_others() {
    let glider = "#CXRLE Pos=32897,32897\nx = 3, y = 3\nbo$2bo$3o!";
    let scenario = scenario("life", 65_800, 65_800, "").with("pattern", glider).unwrap();
    let mut world = Simulation::new(&scenario, &Backend::Cpu.into()).unwrap();
    world.advance(12).unwrap();
    let mut corner = Vec::new();
    let outcome = world.read(cellarium::Rect::new(0, 0, 3, 3), |cells| {
        corner.extend(cells.rect().sites().map(|site| u8::from(life::is_alive(cells, site).unwrap())));
        Ok(())
    });
    assert_eq!((outcome.is_ok(), corner), (true, vec![0, 1, 0, 0, 0, 1, 1, 1, 1]), "it has come round both edges");
}

pub fn rule() -> impl Strategy<Value = String> {
    let digits = |mask: u32, most: u32| {
        (0..=most).filter(|count| mask >> count & 1 != 0).map(|count| count.to_string()).collect::<String>()
    };
    let counting = (0..512u32, 0..512u32, select(&[("", 8), ("", 8), ("", 8), ("V", 4), ("H", 6)][..])).prop_map(
        move |(birth, survival, (suffix, most))| {
            format!("B{}/S{}{suffix}", digits(birth, most), digits(survival, most))
        },
    );
    let base64: Vec<char> = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(['+', '/']).collect();
    let map =
        prop::collection::vec(select(base64), 86).prop_map(|letters| format!("MAP{}", String::from_iter(letters)));
    prop_oneof![2 => Just("B3/S23".to_owned()), 3 => counting, 1 => map]
}

proptest! {
    #![proptest_config(cases(96))]

    #[test]
    fn life_is_the_same_everywhere(
        scenario in world("life", (rule(), 0.05..0.7).prop_map(|(rule, density)| format!("rule={rule} density={density}"))),
        wider in select(&[1, 1, 2, 4, 7][..]),
        manner in manner(),
    ) {
        let size = cellarium::Size::new(scenario.size().width() * wider, scenario.size().height()).unwrap();
        assert_backends_agree(&scenario.with_size(size), &manner);
    }
}

proptest! {
    #![proptest_config(cases(600))]

    #[test]
    fn a_damaged_pattern_is_refused_or_read(file: Index, edits: Vec<(Index, Index)>) {
        let mut files: Vec<_> = data("life").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let mut letters: Vec<char> = String::from_utf8_lossy(&std::fs::read(file.get(&files)).unwrap()).chars().chain([' ']).collect();
        let typed: Vec<char> = "0123456789$!#=,:/-.*\n xyboAXpBSTPé".chars().collect();
        edits.iter().take(4).for_each(|(at, letter)| letters.insert(at.index(letters.len()), *letter.get(&typed)));
        match Scenario::new("life").unwrap().with("pattern", String::from_iter(letters)) {
            Ok(read) => prop_assert_eq!(Scenario::from_toml(&read.to_toml()).unwrap().parameter("pattern"), read.parameter("pattern")),
            Err(error) => prop_assert!(matches!(error, Error::Input(_))),
        }
    }
}

#[test]
fn a_far_position_is_kept_in_a_bounded_world_that_reaches_it() {
    let mut bounded = opened("#CXRLE Pos=-2000,0\nx = 1, y = 1, rule = B3/S23:T4000,4\no!").unwrap();
    assert_eq!(living(&mut bounded), [(0, 2)].into());
    let small = scenario("life", 9, 9, "").with("pattern", "#CXRLE Pos=5000,5000\nx = 1, y = 1\no!").unwrap();
    assert_eq!(living(&mut Simulation::new(&small, &Backend::Cpu.into()).unwrap()), [(4, 4)].into());
}
