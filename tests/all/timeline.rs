//! Every change to a world is on its timeline, so its picture rebuilds it.

use cellarium::competition::{Cell, Rule};
use cellarium::{Backend, Direction, Rect, Simulation, Site};
use proptest::prelude::*;

use crate::support::{Folder, cases, model_names, scenario};

/// The snapshot holds the cells, the scenario, the species and the timeline, so equal bytes mean an equal world.
fn snapshot(world: &mut Simulation) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.write_snapshot(&mut bytes).map(|()| bytes).unwrap()
}

#[test]
fn flags_on_a_snapshot_are_commands_that_its_picture_replays() {
    let folder = Folder::new();
    folder.run("run --size 40 --seed 1 --ticks 20 --save a.cells").succeeded();
    folder
        .run("run a.cells --set death=0.01 --set zone1.death=0.5 --set terrain=patches --ticks 5 --save b.cells")
        .succeeded();
    let event = ["--event", "at = 28, release = 'threshold:4', density = 0.2, set = { victory = 'costly' }"];
    let mut fork =
        folder.command("run b.cells --reseed 7 --set zone1.death=unset --ticks 9 --save c.cells --png c.png");
    let said = crate::support::Outcome::of(fork.args(event)).succeeded().stderr;
    assert!(!said.contains("warning"), "{said}");
    folder.run("run c.png --ticks 0 --backend gpu --save again.cells").succeeded();
    assert!(folder.read("again.cells") == folder.read("c.cells"));
}

#[test]
fn a_picture_of_imported_arrays_rebuilds_every_model() {
    let folder = Folder::new();
    for model in model_names() {
        folder.run(&format!("run {model} --size 40x30 --seed 1 --ticks 6 --export {model}")).succeeded();
        folder
            .run(&format!("run {model} --import {model} --seed 2 --ticks 6 --png w.png --save {model}.cells"))
            .succeeded();
        folder.run(&format!("run w.png --ticks 0 --save {model}-again.cells")).succeeded();
        assert!(folder.read(&format!("{model}-again.cells")) == folder.read(&format!("{model}.cells")), "{model}");
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn whatever_a_program_does_to_a_world_its_picture_rebuilds_it(
        steps in prop::collection::vec((0..6u8, 0..20u32, 0..14u32), 1..12)
    ) {
        let (folder, options) = (Folder::new(), Backend::Cpu.into());
        let mut world = Simulation::new(&scenario("competition", 24, 18, "density=0.4"), &options).unwrap();
        for (kind, x, y) in steps {
            let rules = [Rule::new(2 + x as u16, Direction::ALL[x as usize % 8], Direction::ALL[y as usize % 8]).unwrap(); 256];
            let cell = (kind == 0).then(|| Cell::new(3, &rules, 1 + y).unwrap());
            match kind {
                0 | 1 => world.edit(Rect::new(x, y, 4, 3), |cells| {
                    cells.rect().sites().try_for_each(|site| Cell::put(cells, site, cell.as_ref()))
                }),
                2 => world.set("death", f64::from(x) / 333.0),
                3 => world.reseed(u64::MAX - u64::from(y)),
                4 => Simulation::read_snapshot(std::io::Cursor::new(snapshot(&mut world)), &options).map(|it| world = it),
                _ => Ok(()),
            }
            .unwrap();
            world.advance(u64::from(y % 3)).unwrap();
        }
        world.save_png(folder.path("w.png"), None).unwrap();
        let mut rebuilt = Simulation::open(folder.path("w.png"), &options).unwrap();
        prop_assert!(world.warnings().is_empty() && snapshot(&mut rebuilt) == snapshot(&mut world));
    }
}

#[test]
fn edits_that_are_too_large_to_carry_are_told_of_when_the_picture_is_written() {
    let (folder, options) = (Folder::new(), Backend::Cpu.into());
    let mut world = Simulation::new(&scenario("competition", 150, 150, "density=0"), &options).unwrap();
    let mut other = Simulation::new(&scenario("competition", 150, 150, "density=1"), &options).unwrap();
    other
        .read(Rect::new(0, 0, 150, 150), |theirs| {
            world.edit(theirs.rect(), |ours| {
                ours.clone_from(theirs);
                Ok(())
            })
        })
        .unwrap();
    world.edit(Site::new(2, 2).into(), |cells| Cell::put(cells, Site::new(2, 2), None)).unwrap();
    world.save_png(folder.path("library.png"), None).and_then(|()| world.save(folder.path("w.cells"))).unwrap();
    assert!(
        world.warnings()[0].contains("library.png shows the world, but cannot rebuild it: its edits are too large")
    );

    let said = folder.run("run w.cells --ticks 2 --png p.png").succeeded().stderr;
    assert!(said.contains("warning: p.png shows the world, but cannot rebuild it"), "{said}");
    folder.run("run p.png").failed_with(2, &["p.png", "cannot be rebuilt", "Only a snapshot"]);
    folder.write("s.toml", "source = 'w.cells'\nticks = 1\noutputs = ['png']");
    assert!(folder.run("sweep s.toml --out swept").succeeded().stderr.contains("cannot rebuild"));
}
