//! Pattern files as people really have them.

use cellarium::{Backend, Scenario, Simulation, Size};
use proptest::prelude::*;

use crate::life::{Shape, living};
use crate::support::{Folder, Outcome, cases, data};

fn run(name: &str, flags: &str) -> (serde_json::Value, String) {
    let mut command = Folder::new().command(&format!("run {name} --json --backend cpu {flags}"));
    let said = Outcome::of(command.current_dir(data("patterns"))).succeeded();
    (serde_json::from_str(&said.stdout).unwrap(), said.stderr)
}

/// Counted from its own corner.
fn shape(text: &str) -> Shape {
    let scenario = Scenario::new("life").unwrap().with("pattern", text).unwrap();
    let mut world = Simulation::new(&scenario.with_size(Size::new(200, 200).unwrap()), &Backend::Cpu.into()).unwrap();
    from_corner(living(&mut world))
}

fn from_corner(cells: Shape) -> Shape {
    let [west, north] = [cells.iter().map(|it| it.0).min(), cells.iter().map(|it| it.1).min()];
    cells.iter().map(|(x, y)| (x - west.unwrap(), y - north.unwrap())).collect()
}

#[test]
fn each_kind_runs_as_in_golly_or_is_refused() {
    let table = std::fs::read_to_string(data("patterns/expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), 10);
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        if row[0] == "boundary-1.rle" {
            let refusal = Simulation::open(data("patterns").join(row[0]), &Backend::Cpu.into()).unwrap_err();
            assert!(refusal.to_string().contains("state 6"), "{refusal}");
            continue;
        }
        let (report, said) = run(row[0], "--ticks 30");
        assert!(report["population"] == row[2].parse::<u64>().unwrap() && !said.contains("warning"), "{row:?}");
    }
}

#[test]
fn a_rule_that_fills_empty_space_is_refused_on_an_endless_plane_however_it_comes() {
    let folder = Folder::new();
    folder.run("run life --set pattern=glider --ticks 4 --save w.cells").succeeded();
    for source in ["life --set pattern=glider", "w.cells"] {
        for how in ["--set rule=B03/S23", "--event at=5,set={rule='B03/S23'}"] {
            folder.run(&format!("run {source} --ticks 9 {how}")).failed_with(2, &["endless plane"]);
        }
    }
    let filling = "run life --size 9 --set rule=B03/S238";
    folder.run(filling).succeeded();
    folder.run(&format!("{filling} --stats s.csv --pattern-out p.rle")).failed_with(2, &["its inverse"]);
    assert_eq!(folder.names(), ["w.cells"]);
}

#[test]
fn edges_that_are_shifted_by_zero_are_not_shifted() {
    let with = |rule| Scenario::new("life").unwrap().with("rule", rule).map(|it| it.size().to_string());
    assert_eq!(["B3/S23:T20+0,30", "B3/S23:T20,30-0"].map(|rule| with(rule).unwrap()), ["20x30"; 2]);
    assert!(with("B3/S23:T20+1,30").is_err());
}

#[test]
fn a_scenario_is_one_whatever_its_comments_say() {
    assert_eq!(run("life-comment.toml", "--ticks 0").0["width"], 8);
    for comment in ["#Life 1.06", "#MCell", "#Life 1.05"] {
        let folder = Folder::new();
        folder.write("s.toml", format!("{comment} is where this came from\nsize = 9"));
        assert_eq!(folder.json("run s.toml --ticks 0")["width"], 9);
    }
}

#[test]
fn a_file_that_is_plainly_cut_short_is_refused_and_any_missing_end_is_named() {
    let refusal = Simulation::open(data("patterns/cut-short.rle"), &Backend::Cpu.into()).unwrap_err().to_string();
    assert!(refusal.contains("cut-short.rle: it is cut short: it ends with no `!`, after 4 of its 9"), "{refusal}");
    for source in ["../life/no-bang.rle", "life --set pattern=bo$2bo$3o"] {
        assert!(run(source, "--ticks 0").1.contains("ends with no `!`"), "{source}");
    }
    let (folder, whole) = (Folder::new(), "x = 12, y = 3\n11bo$2bo$3o7b2o!");
    for length in 14..whole.len() {
        folder.write("p.rle", &whole[..length]);
        let world = Simulation::open(folder.path("p.rle"), &Backend::Cpu.into());
        assert_eq!(world.is_ok(), ["3o", "7b", "2o"].iter().any(|end| whole[..length].ends_with(end)), "{length}");
        assert!(
            world.map_or_else(|it| it.to_string(), |it| it.warnings()[0].clone()).contains("cut short"),
            "{length}"
        );
    }
}

#[test]
fn every_way_of_pasting_a_glider_gives_a_glider() {
    let glider = shape("glider");
    for text in [
        " *\n  *\n***",
        "    O\n     O\n   OOO\n",
        "  .O.\n  ..O\n  OOO",
        ".O.\n    ..O\n    OOO",
        ". O .\n. . O\nO O O",
        "3k2h@!\n.O\n2.O\n3O",
        "[CODE]x = 3, y = 3\nbo$2bo$3o![/CODE] Is it new?",
        "```rle\nx = 3, y = 3\nbo$2bo$3o!\n```",
        "```\n.O\n..O\nOOO\n```",
        "Code: Select all\n\nx = 3, y = 3, rule = Life\nbo$2bo$3o!",
        "x = 3, y = 3 bo$2bo$3o!",
        "x = 3, y = 3, rule = B3 / S23 b o$2bo$ 3o!",
        "x = 3, y = 3, rule = B3/S23Super:T0 .pA$2.M$CAE!",
    ] {
        assert_eq!(shape(text), glider, "{text}");
    }
    for (text, words) in [
        ("x = 3, y = 3, rule = B3/S23bo$2bo$3o!", "Put a line end"),
        (".O.\n. O\nOO O.", "both dots and spaces"),
        ("x = 1, y = 1, rule = B3/S23History\nG!", "a History rule has only 7"),
    ] {
        let refusal = Scenario::new("life").unwrap().with("pattern", text).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

proptest! {
    #![proptest_config(cases(20))]

    #[test]
    fn cells_in_any_order_come_out_as_they_went_in(cells in prop::collection::vec((-90..90i64, -90..90i64), 1..6000)) {
        let listed: String = cells.iter().map(|(x, y)| format!("{x} {y}\n")).collect();
        prop_assert_eq!(shape(&format!("#Life 1.06\n{listed}")), from_corner(cells.into_iter().collect()));
    }
}

#[test]
fn a_pattern_that_is_placed_in_several_pieces_is_whole() {
    // Five runs in each of 1,000 rows, in a world whose pieces have 512 rows.
    let scenario = Scenario::new("life").unwrap().with("pattern", "obobobo65000b2o$".repeat(1000) + "!").unwrap();
    let mut world =
        Simulation::new(&scenario.with_size(Size::new(65_536, 1000).unwrap()), &Backend::Cpu.into()).unwrap();
    assert_eq!(world.statistics().unwrap().population(), 6000);
}
