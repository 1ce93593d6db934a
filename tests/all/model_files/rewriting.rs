//! Changing the text of a running world's model file.

use cellarium::{Backend, Scenario, Simulation, Size};

use super::{COMPETITION, engines, figure, scenario, words};
use crate::batches::assert_same_in_batches;
use crate::support::Folder;

const COUNTER: &str = "override step: u32 = 1;\noverride unused: f32 = 0.5;\nstruct Cell { count: u32, mark: i32 }
fn start() -> Cell { return Cell(1 + random_below(9), -here().x); }
fn tick(me: Cell) -> Cell { var next = me; next.count += step; return next; }";

fn counter() -> Simulation {
    let mut world = Simulation::new(&scenario(COUNTER, 10, 8), &Backend::Cpu.into()).unwrap();
    world.advance(3).map(|()| world).unwrap()
}

/// The game with a new field before its labels, and a rule that uses it.
fn aged_game() -> String {
    let text = COMPETITION.replace("energy: u32 }", "energy: u32, age: u32 }").replace("Cell(me.energy + 1)", "Aged");
    let text = text.replace("return Cell(", "return cell(").replace("let child = Cell(", "let child = cell(");
    text.replace("cell()", "Cell()").replace("Cell(1)", "Cell(1, 0)").replace("Aged", "Cell(me.energy + 2, 7)")
        + "fn cell(energy: u32) -> Cell { return Cell(energy, now()); }"
}

#[test]
fn fields_and_parameters_are_kept_by_name() {
    let mut world = counter();
    world.set("step", 5).and_then(|()| world.set("unused", 0.25)).unwrap();
    let before = ["count", "mark"].map(|field| words(&mut world, field));
    let text = COUNTER.replace("count: u32, mark", "count: u32, more: f32, mark").replace("(9), ", "(9), 1, ");
    world.rewrite(&text.replace("= 0.5", "= 0.75")).unwrap();
    assert_eq!(["count", "mark"].map(|field| words(&mut world, field)), before);
    assert_eq!((figure(&mut world, "more"), world.tick(), world.seed()), (0.0, 3, 1));
    let parameters = ["step", "unused"].map(|name| world.scenario().parameter(name).unwrap());
    assert_eq!(parameters, ["5", "0.75"], "only a changed default replaces the user's value");

    world.rewrite(&format!("/// @range(1, 2)\n{COUNTER}")).and_then(|()| world.advance(1)).unwrap();
    assert!(words(&mut world, "count").iter().zip(&before[0]).all(|(now, then)| *now == then + 1));
}

#[test]
fn a_change_that_fails_leaves_the_old_rule_running() {
    let (mut world, mut untouched) = (counter(), counter());
    for (from, to, words) in [
        ("+= step", "+= stpe", "line 5, column 58"),
        ("+= step", "+= array(1u, 2)[me.count]", "at tick"),
        ("mark: i32", "mark: i32, more: u32", "line 4"),
        ("count", "total", "the first field is no longer `count`"),
        ("mark", "sign", "the field `mark` has gone, and `sign` has come"),
        ("u32", "i32", "line"),
        ("override step", "//! @size(20)\noverride step", "the world is to be 20x20"),
        ("override step", "//! @multiple(4)\noverride step", "the world is to be 12x8"),
        ("override step", "//! @edges(walls)\noverride step", "edges walls"),
        (
            "fn tick",
            "fn settle(me: Cell) -> Cell { if arrivals() > 0 { inherit(); } return me; } fn tick",
            "individuals",
        ),
    ] {
        let said = world.rewrite(&COUNTER.replace(from, to)).unwrap_err().to_string();
        assert!(said.contains(words), "{said}");
        world.advance(1).and_then(|()| untouched.advance(1)).unwrap();
        assert_eq!(world.digest().unwrap(), untouched.digest().unwrap());
    }
    let retyped = COUNTER.replace("mark: i32", "mark: f32").replace("-here().x", "0");
    assert!(world.rewrite(&retyped).unwrap_err().to_string().contains("`mark` has another type"));
    assert_eq!(world.scenario_file().unwrap(), untouched.scenario_file().unwrap());

    let life = Scenario::new("life").unwrap().with_size(Size::new(8, 8).unwrap());
    let said = Simulation::new(&life, &Backend::Cpu.into()).unwrap().rewrite(COUNTER).unwrap_err().to_string();
    assert_eq!(said, "the rules of life are built in, and have no text to change");
}

#[test]
fn events_go_on_under_new_rules_that_they_still_fit() {
    let toml = format!("{}[[events]]\nat = 2\nset = {{ step = 100 }}", scenario(COUNTER, 4, 4).to_toml());
    let mut world = Simulation::new(&Scenario::from_toml(&toml).unwrap(), &Backend::Cpu.into()).unwrap();
    let said = world.rewrite(&COUNTER.replace("step", "pace")).unwrap_err().to_string();
    assert!(said.contains("the events no longer fit"), "{said}");
    let before = figure(&mut world, "count");
    world.rewrite(&COUNTER.replace("+= step", "+= 2 * step")).and_then(|()| world.advance(3)).unwrap();
    assert_eq!(figure(&mut world, "count") - before, 16.0 * 204.0);
}

#[test]
fn a_comment_changes_no_history_and_individuals_keep_their_labels_and_genes_on_every_engine() {
    let mut plain = Simulation::new(&scenario(COMPETITION, 20, 18), &Backend::Reference.into()).unwrap();
    plain.advance(20).unwrap();
    let digests = Vec::from_iter(engines().iter().map(|options| {
        let mut world = Simulation::new(&scenario(COMPETITION, 20, 18), options).unwrap();
        world.advance(10).and_then(|()| world.rewrite(&format!("{COMPETITION}// A comment."))).unwrap();
        world.advance(10).unwrap();
        assert_eq!(world.digest().unwrap(), plain.digest().unwrap());
        world.rewrite(&aged_game()).unwrap();
        for field in ["energy", "founder", "generation", "hue", "genes"] {
            assert_eq!(words(&mut world, field), words(&mut plain, field));
        }
        world.advance(10).and_then(|()| world.digest()).unwrap()
    }));
    assert!(digests.iter().all(|digest| *digest == digests[0]));
}

#[test]
fn a_snapshot_and_a_picture_carry_the_changes_to_every_command() {
    let folder = Folder::new();
    let mut world = Simulation::new(&scenario(COMPETITION, 20, 18), &Backend::Cpu.into()).unwrap();
    let text = format!("{}\noverride later = 1u;", aged_game());
    world.advance(10).and_then(|()| world.rewrite(&text)).and_then(|()| world.advance(5)).unwrap();
    world.set("later", 2).and_then(|()| world.save(folder.path("w.cells"))).unwrap();
    assert!(world.scenario_file().unwrap().starts_with("# At tick 10 the world was edited"));
    folder.run("run w.cells --ticks 5 --png w.png").succeeded();
    world.advance(8).unwrap();
    for flags in ["--backend reference", "--backend gpu", "--backend gpu --device 0,0", "--phylogeny tree.csv"] {
        assert_eq!(folder.digest(&format!("run w.png --ticks 3 {flags}")), world.digest().unwrap().to_string());
    }
    let sweep = "source = 'w.png'\nticks = 4\nevery = 2\nreplicates = 2\n[vary]\nmutation = [0, 0.5]";
    assert_same_in_batches(&folder, sweep, &[("", 4)]);
}
