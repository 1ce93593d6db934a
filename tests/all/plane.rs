//! Life on the endless plane.

use cellarium::{Backend, Edges, Error, Options, Rect, Scenario, Simulation, Site, Size, Values, life};
use proptest::prelude::*;
use serde_json::json;

use crate::life::{Shape, living, rule};
use crate::support::{Folder, Outcome, cases, npy, scenario};

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!";
const MIDDLE: i64 = 1 << 30;

fn glider_at(x: i64, y: i64) -> String {
    format!("#CXRLE Pos={x},{y}\n{GLIDER}")
}

fn started(pattern: &str, options: &Options) -> Simulation {
    Simulation::new(&Scenario::new("life").unwrap().with("pattern", pattern).unwrap(), options).unwrap()
}

/// The living cells, counted from the middle of the world.
fn from_middle(world: &mut Simulation) -> Shape {
    let middle = world.scenario().size().middle();
    living(world).into_iter().map(|(x, y)| (x - i64::from(middle.x), y - i64::from(middle.y))).collect()
}

#[test]
fn a_pattern_has_one_history_however_its_run_is_cut() {
    let folder = Folder::new();
    let whole = folder.json("run life --set pattern=r-pentomino --ticks 1103 --stats whole.csv --every 100");
    assert_eq!([&whole["population"], &whole["edges"]], [&json!(116), &json!("plane")]);
    assert_eq!([&whole["corner"], &whole["width"], &whole["height"]], [&json!([-241, -259]), &json!(501), &json!(525)]);

    folder
        .run("run life --set pattern=r-pentomino --ticks 100 --save r.cells --png r.png --pattern-out r.rle")
        .succeeded();
    for source in
        ["r.cells", "r.png", "r.rle", "r.cells --backend reference", "#source=life&pattern=r-pentomino&until=9"]
    {
        assert_eq!(folder.digest(&format!("run {source} --until 1103")), whole["digest"], "{source}");
    }
    for end in [300, 1103] {
        let flags = "--stats parts.csv --every 100 --save parts.cells --resume";
        folder.run(&format!("run life --set pattern=r-pentomino --until {end} {flags}")).succeeded();
    }
    assert_eq!(folder.text("parts.csv"), folder.text("whole.csv"));
    assert_eq!(folder.rows("whole.csv")[1]["density"], "");

    folder.write("sweep.toml", "source = 'r.cells'\nticks = 1003\nevery = 2000");
    folder.run("sweep sweep.toml --out sweep").succeeded();
    assert_eq!(folder.rows("sweep/results.csv").last().unwrap()["population"], "116");
}

#[test]
fn a_pattern_keeps_its_position_and_the_digest_is_of_positions_alone() {
    let folder = Folder::new();
    for (x, y) in [(5000, 5000), (-999_999_999, 900_000_031), (-MIDDLE + 1, MIDDLE - 105)] {
        folder.write("in.rle", glider_at(x, y));
        let travelled = folder.digest("run in.rle --ticks 400 --pattern-out out.rle");
        let place = format!("#CXRLE Pos={},{} Gen=400\nx = 3, y = 3, rule = B3/S23\n", x + 100, y + 100);
        assert_eq!(folder.text("out.rle"), place + "bo$2bo$3o!\n");
        folder.write("there.rle", glider_at(x + 100, y + 100));
        assert_eq!(folder.digest("run there.rle --ticks 0 --set rule=B36/S23"), travelled);
        assert_ne!(folder.digest("run in.rle --ticks 0"), travelled);
    }
    folder.write("far.rle", glider_at(MIDDLE, 0));
    folder.run("run far.rle").failed_with(2, &["the pattern", "reaches outside the plane", "1,073,741,824"]);
}

#[test]
fn a_pattern_that_is_mostly_gaps_goes_through_every_file_but_an_array() {
    let folder = Folder::new();
    let body = "2o1999999990b2o$2o1999999990b2o2000000000$1000000000b3o!";
    folder.write("wide.rle", format!("x = 1999999994, y = 2000000002\n{body}"));
    let flags = "--ticks 1000 --save w.cells --png w.png --video w.gif --every 500 --pattern-out out.rle";
    let written = folder.json(&format!("run wide.rle {flags}"));
    assert!(written["population"] == 11 && folder.text("out.rle").ends_with(&format!("{body}\n")));
    for source in ["w.cells", "w.png", "out.rle"] {
        assert_eq!(folder.digest(&format!("run {source} --ticks 0")), written["digest"], "{source}");
    }
    let (.., pixels) = folder.picture("w.png");
    assert!(pixels.chunks(3).filter(|pixel| pixel[0] > 100).count() >= 3, "each of the three shows");
    folder.run("run w.cells --ticks 2 --export arrays --save later.cells").failed_with(2, &["4,294,967,296 sites"]);
    assert_eq!(folder.json("run later.cells --ticks 0")["tick"], 1002);
}

#[test]
fn at_the_end_of_the_coordinates_a_run_stops_with_all_its_files_whole() {
    let folder = Folder::new();
    folder.write("near.rle", glider_at(MIDDLE - 30, 0));
    // Room runs out in the middle of a call, before the last tick of one, and straight after a row.
    for (backend, end, every) in [("cpu", 5000, 25), ("reference", 5000, 25), ("cpu", 108, 25), ("cpu", 5000, 107)] {
        let name = |run: &str| format!("{backend}-{end}-{every}-{run}");
        let run = |run: &str, end: u64| {
            let files = format!("--save {0}.cells --stats {0}.csv", name(run));
            folder.run(&format!("run near.rle --seed 1 --backend {backend} --until {end} --every {every} {files}"))
        };
        run("stopped", end).failed_with(2, &["stopped at tick 107", "stopped.cells holds", "the end of the plane"]);
        run("asked", 107).succeeded();
        for ending in ["cells", "csv"] {
            let [stopped, asked] = ["stopped", "asked"].map(|run| folder.read(&format!("{}.{ending}", name(run))));
            assert!(stopped == asked, "{}", name(ending));
        }
    }
    let mut world = started(&glider_at(MIDDLE - 30, 0), &Backend::Cpu.into());
    assert!(matches!(world.advance(5000), Err(Error::TooLarge(_))) && world.tick() == 107);
    let extent = world.extent();
    let kill = |cells: &mut cellarium::Cells| cells.rect().sites().try_for_each(|it| life::set_alive(cells, it, false));
    world.edit(extent, kill).and_then(|()| world.advance(9)).unwrap();
}

#[test]
fn arrays_and_pictures_cover_the_pattern_and_say_where() {
    let folder = Folder::new();
    folder.write("g.rle", glider_at(-70, 5000));
    let said = folder.run("run g.rle --ticks 400 --every 100 --export arrays --png g.png --video g.gif").succeeded();
    assert!(folder.read("arrays/alive.npy").ends_with(&[0, 1, 0, 0, 0, 1, 1, 1, 1]));
    assert!(folder.read("arrays/corner.npy").ends_with(&[30i64, 5100].map(i64::to_le_bytes).concat()));
    assert!(String::from_utf8_lossy(&folder.read("g.png")).contains("7x7 sites at (28, 5098)"));
    for words in ["g.png shows 7x7 sites at (28, 5098)", "From tick 0, g.gif shows", "within 3x3 sites at (30, 5100)"] {
        assert!(said.stderr.contains(words), "{}", said.stderr);
    }
    assert!(said.stderr.matches("g.gif shows").count() > 1, "the glider leaves the first view");

    let later = folder.digest("run g.rle --ticks 500");
    folder.run("run g.rle --ticks 400 --export all.npz").succeeded();
    for arrays in ["arrays", "all.npz"] {
        assert_eq!(folder.digest(&format!("run life --import {arrays} --ticks 100 --png imported.png")), later);
        assert_eq!(folder.digest("run imported.png --ticks 0"), later);
    }
    folder.run("run life --import arrays --edges torus").failed_with(2, &["remove `corner`"]);
    folder.write("arrays/corner.npy", npy("<i8", false, "1,", &[0; 8]));
    folder.run("run life --import arrays").failed_with(2, &["corner.npy", "(2,)"]);

    let bounded = folder.digest("run life --size 9 --ticks 0 --export arrays");
    assert_eq!(folder.digest("run life --import arrays --ticks 0"), bounded, "the old corner is set aside");
    let empty = folder.digest("run life --set pattern=o! --ticks 1 --export arrays --png none.png");
    assert_eq!(folder.digest("run life --import arrays --ticks 0"), empty);
}

#[test]
fn the_library_finds_the_cells_by_their_extent() {
    let mut world = started(&glider_at(-1, -33), &Backend::Auto.into());
    let (middle, extent) = (Size::PLANE.middle(), world.extent());
    assert_eq!((world.scenario().edges(), extent), (Edges::Plane, Rect::new(middle.x - 1, middle.y - 33, 3, 3)));
    assert_eq!(world.array("alive", extent).unwrap().values, Values::U8(vec![0, 1, 0, 0, 0, 1, 1, 1, 1]));
    assert!(world.picture(None).unwrap().sites().contains(Site::new(extent.x, extent.y)));
    assert!(world.array("alive", Size::PLANE.rect()).is_err() && world.edit(Size::PLANE.rect(), |_| Ok(())).is_err());
}

#[test]
fn the_plane_is_for_the_host_and_for_life() {
    let folder = Folder::new();
    let asked = folder.run("run life --set pattern=glider --ticks 9 --backend gpu").succeeded().stderr;
    assert!(asked.contains("warning: the endless plane runs on the CPU"), "{asked}");
    assert!(asked.contains(&folder.digest("run life --set pattern=glider --ticks 9")));
    assert_eq!(folder.json("verify life --set pattern=gosper-gun")["matches"], true);
    assert!(folder.json("bench life --set pattern=glider --ticks 9 --warmup 0")["sites_per_second"].is_null());
    for command in ["run foragers", "bench", "tournament threshold:6 threshold:9 --out games"] {
        folder.run(&format!("{command} --edges plane")).failed_with(2, &["cannot run on the endless plane"]);
    }

    folder.write("mixed.toml", "source = 'life'\nticks = 8\nreplicates = 3\n[vary]\npattern = ['glider', 'soup']");
    for backend in ["cpu", "gpu"] {
        folder.run(&format!("sweep mixed.toml --out {backend} --backend {backend}")).succeeded();
    }
    assert_eq!(folder.text("cpu/results.csv"), folder.text("gpu/results.csv"));
}

#[test]
fn a_size_bounds_a_pattern_and_is_what_a_soup_fills() {
    let soup = scenario("life", 77, 40, "density=0.4");
    let [mut bounded, mut endless] =
        [soup.clone(), soup.with_edges(Edges::Plane)].map(|it| Simulation::new(&it, &Backend::Cpu.into()).unwrap());
    assert_eq!(from_middle(&mut endless), from_middle(&mut bounded));
    let spelt = Scenario::from_toml(&endless.scenario().to_toml()).unwrap();
    assert_eq!(Simulation::new(&spelt, &Backend::Cpu.into()).unwrap().digest().unwrap(), endless.digest().unwrap());

    let folder = Folder::new();
    folder.write("spelt.toml", started("glider", &Backend::Cpu.into()).scenario().to_toml());
    folder.write("torus.rle", "x = 1, y = 1, rule = B3/S23:T9,9\no!");
    folder.run("run life --edges plane --size 20 --ticks 0 --save soup.cells").succeeded();
    for (source, edges) in [
        ("spelt.toml", "plane"),
        ("spelt.toml --size 9", "torus"),
        ("life --set pattern=glider --edges walls", "plane"),
        ("life --set pattern=glider --edges walls --size 9", "walls"),
        ("torus.rle --edges plane", "plane"),
    ] {
        assert_eq!(folder.json(&format!("run {source} --ticks 0"))["edges"], edges, "{source}");
    }
    folder.run("run soup.cells --size 30").failed_with(2, &["size is fixed"]);
}

#[test]
fn a_pattern_that_is_given_as_a_parameter_brings_its_rule_and_its_bounds_unless_others_are_chosen() {
    let (folder, pattern) = (Folder::new(), "pattern=x = 3, y = 1, rule = B36/S23:P9,8\n3o!");
    let run = |before: &str| {
        let said = Outcome::of(folder.command(&format!("run life --json {before} --set")).arg(pattern)).succeeded();
        let report: serde_json::Value = serde_json::from_str(&said.stdout).unwrap();
        json!([report["parameters"]["rule"], report["width"], said.stderr.contains("is meant for the rule B36/S23")])
    };
    assert_eq!(run(""), json!(["B36/S23", 9, false]));
    assert_eq!(run("--set rule=B3/S23 --size 20"), json!(["B3/S23", 20, true]));
}

#[test]
fn threads_share_a_large_pattern_and_change_nothing() {
    let soup = scenario("life", 2300, 2100, "density=0.3").with_edges(Edges::Plane);
    let digests = [1, 3].map(|threads| {
        let mut options = Options::from(Backend::Cpu);
        options.threads = Some(threads);
        let mut world = Simulation::new(&soup, &options).unwrap();
        world.advance(20).and_then(|()| world.digest()).unwrap()
    });
    assert_eq!(digests[0], digests[1]);
}

/// What happens to a world between two looks at it.
#[derive(Clone, Debug)]
enum Change {
    Ticks(u64),
    Rule(String),
    /// A rectangle near the middle, and the seed of what it is filled with. With 0 it is emptied.
    Fill(Rect, u32),
}

/// Rules that keep empty space empty. Most are Conway's, under which tiles fall asleep.
fn plane_rule() -> impl Strategy<Value = String> {
    let keeps_space = rule().prop_filter("B0", |rule| {
        let scenario = scenario("life", 9, 9, &format!("density=0 rule={rule}")).with_edges(Edges::Plane);
        Simulation::new(&scenario, &Backend::Cpu.into()).is_ok()
    });
    prop_oneof![Just("B3/S23".to_owned()), Just("B3/S012345678".to_owned()), keeps_space]
}

fn change() -> impl Strategy<Value = Change> {
    let near = || Size::PLANE.middle().x - 40..Size::PLANE.middle().x + 36;
    let rect = (near(), near(), 1..14u32, 1..14u32).prop_map(|(x, y, width, height)| Rect::new(x, y, width, height));
    prop_oneof![
        4 => prop_oneof![1..4u64, 4..25u64].prop_map(Change::Ticks),
        1 => plane_rule().prop_map(Change::Rule),
        3 => (rect, 0..4u32).prop_map(|(rect, seed)| Change::Fill(rect, seed)),
    ]
}

fn carry_out(change: &Change, world: &mut Simulation) -> cellarium::Result<()> {
    match change {
        Change::Ticks(ticks) => world.advance(*ticks),
        Change::Rule(rule) => world.set("rule", rule),
        Change::Fill(rect, seed) => world.edit(*rect, |cells| {
            let is_alive = |site: Site| (site.x ^ site.y << 7).wrapping_mul(0x3C6E_F35F * seed) >> 29 > 3;
            cells.rect().sites().try_for_each(|site| life::set_alive(cells, site, is_alive(site)))
        }),
    }
}

proptest! {
    #![proptest_config(cases(80))]

    #[test]
    fn the_fast_engine_equals_the_reference_through_edits_and_changes_of_rule(
        first in plane_rule(),
        seed: u64,
        portable: bool,
        changes in prop::collection::vec(change(), 1..16),
    ) {
        let soup = scenario("life", 12, 12, &format!("density=0.4 rule={first}"));
        let start = soup.with_edges(Edges::Plane).with_seed(seed);
        let mut options = Options::from(Backend::Cpu);
        options.portable = portable;
        let mut worlds = [options, Backend::Reference.into()].map(|options| Simulation::new(&start, &options).unwrap());
        for change in changes.iter().chain([&Change::Ticks(3)]) {
            let [fast, plain] = worlds.each_mut().map(|world| {
                carry_out(change, world).unwrap();
                (world.digest().unwrap(), world.statistics().unwrap(), world.extent())
            });
            prop_assert_eq!(fast, plain, "after {:?}", change);
        }
    }
}
