//! The library gives as values just what the command line writes to files.

use std::io::Cursor;
use std::num::NonZeroU64;

use cellarium::competition::{Atlas, Genome, Phylogeny, Tournament, champion};
use cellarium::{Backend, Error, Options, Rect, Registry, Scenario, Simulation, Size, Sweep, Table, Values, verify};

use crate::support::{BACKENDS, Folder, models, scenario};

fn csv(table: &Table) -> String {
    let mut bytes = Vec::new();
    table.write_csv(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn the_registry_lists_the_models_and_parameters_that_the_command_does() {
    let listed = models();
    assert_eq!(Registry::built_in().models().count(), listed.len());
    for (about, listed) in Registry::built_in().models().zip(listed) {
        let names = listed["parameters"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
        assert!(listed["name"] == about.name && names.eq(about.parameters.iter().map(|it| it.name)));
    }
}

#[test]
fn arrays_pixels_and_snapshots_are_those_of_the_files() {
    for about in Registry::built_in().models() {
        let folder = Folder::new();
        let flags = "--size 45x23 --seed 1 --ticks 12 --export arrays --png p.png --save w.cells";
        folder.run(&format!("run {} {flags}", about.name)).succeeded();
        for backend in BACKENDS {
            let mut world = Simulation::new(&scenario(about.name, 45, 23, ""), &backend.into()).unwrap();
            world.advance(12).unwrap();
            for field in about.fields {
                let array = world.array(field.name, Rect::new(0, 0, 45, 23)).unwrap();
                let file = folder.read(&format!("arrays/{}.npy", field.name));
                let file = npyz::NpyFile::new(&file[..]).unwrap();
                assert!(file.shape().iter().map(|side| *side as usize).eq(array.shape.iter().copied()));
                let values = match field.bytes {
                    1 => Values::U8(file.into_vec().unwrap()),
                    2 => Values::U16(file.into_vec().unwrap()),
                    _ => Values::U32(file.into_vec().unwrap()),
                };
                assert!(array.values == values, "{} of {world:?}", field.name);
            }
            let picture = world.picture(None).unwrap();
            assert!((picture.width(), picture.height(), picture.rgb) == folder.picture("p.png"), "{world:?}");

            let mut bytes = Vec::new();
            world.write_snapshot(&mut bytes).unwrap();
            assert!(bytes == folder.read("w.cells"), "{world:?}");
            let mut copy = Simulation::read_snapshot(Cursor::new(bytes), &backend.into()).unwrap();
            copy.advance(3).and_then(|()| world.advance(3)).unwrap();
            assert_eq!((copy.tick(), copy.digest().unwrap()), (15, world.digest().unwrap()));
        }
    }
}

#[test]
fn the_champion_the_atlas_and_the_tree_are_those_of_the_files() {
    let folder = Folder::new();
    let outputs = "--champion c.json --atlas a.csv --phylogeny t.csv --phylogeny-every 7 --phylogeny-sample 50";
    folder.run(&format!("run --size 40x30 --seed 1 --ticks 60 {outputs}")).succeeded();
    for backend in BACKENDS {
        let mut world = Simulation::new(&scenario("competition", 40, 30, ""), &backend.into()).unwrap();
        let mut tree = Phylogeny::begin(&mut world, NonZeroU64::new(7).unwrap()).unwrap();
        tree.advance(&mut world, 60, |_| true).unwrap();
        assert_eq!(champion(&mut world).unwrap().to_json(), folder.text("c.json"));
        assert_eq!(csv(&Atlas::of(&mut world).unwrap().table()), folder.text("a.csv"));
        assert_eq!(csv(&tree.into_table(&mut world, 50).unwrap()), folder.text("t.csv"));
    }
}

#[test]
fn a_sweep_and_a_tournament_give_the_tables_of_the_files() {
    let folder = Folder::new();
    let sweep = "size = 24\nseed = 5\nticks = 50\nevery = 20\nreplicates = 2\n[vary]\nvictory = ['standard', 'costly']";
    folder.write("s.toml", sweep);
    folder.run("sweep s.toml --out swept").succeeded();
    let results = Sweep::from_toml(sweep).unwrap().run(&Options::default(), |_| true).unwrap();
    assert_eq!(csv(&results), folder.text("swept/results.csv"));
    assert!(results.column("tick").unwrap().take(4).map(|tick| tick.number().unwrap()).eq([0.0, 20.0, 40.0, 50.0]));

    let genomes = [("a", 1), ("b", 2)].map(|(name, seed)| {
        folder.run(&format!("run --size 24 --seed {seed} --ticks 0 --champion {name}.json")).succeeded();
        (name.to_owned(), Genome::load(folder.path(&format!("{name}.json"))).unwrap())
    });
    folder.run("tournament a.json b.json --out played --size 24 --ticks 40 --seeds 3 --seed 9").succeeded();
    let mut tournament = Tournament::new(genomes).unwrap();
    tournament.scenario = tournament.scenario.with_size(Size::new(24, 24).unwrap()).with_seed(9);
    tournament.ticks = 40;
    tournament.seeds = 3;
    let standings = tournament.play(&Options::default(), |_| true).unwrap();
    assert_eq!(csv(&standings.table()), folder.text("played/tournament.csv"));
}

#[test]
fn a_verification_has_a_row_for_every_tick() {
    let found = verify(&scenario("foragers", 30, 20, ""), &Backend::Gpu.into(), 5, |_| true).unwrap();
    let last = Folder::new().digest("run foragers --size 30x20 --seed 1 --ticks 5");
    assert_eq!((found.difference, found.table.rows().len()), (None, 6));
    assert!(csv(&found.table).ends_with(&format!("5,{last},{last}\n")));
}

#[test]
fn every_long_call_can_be_cancelled_and_a_world_stays_whole() {
    const AGES: u64 = 1 << 40;
    let small = scenario("competition", 16, 16, "");
    let options = Options::from(Backend::Cpu);
    let mut world = Simulation::new(&small, &options).unwrap();
    let mut tournament = Tournament::new([("a".to_owned(), champion(&mut world).unwrap())]).unwrap();
    tournament.ticks = AGES;
    let mut tree = Phylogeny::begin(&mut world, NonZeroU64::MIN).unwrap();
    let sweep = Sweep::from_toml(&format!("size = 16\nticks = {AGES}\nevery = {AGES}")).unwrap();
    let outcomes = [
        tree.advance(&mut world, AGES, |progress| progress.done < 3),
        world.advance_watched(AGES, |progress| progress.done < 3),
        verify(&small, &options, AGES, |progress| progress.done < 3).map(drop),
        sweep.run(&options, |_| false).map(drop),
        tournament.play(&options, |_| false).map(drop),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Cancelled))), "{outcomes:?}");
    let mut unbroken = Simulation::new(&small, &options).unwrap();
    unbroken.advance(world.tick()).unwrap();
    assert!(world.tick() >= 6 && world.digest().unwrap() == unbroken.digest().unwrap());
}

#[test]
fn bad_input_is_an_input_error_with_its_file_and_line() {
    let folder = Folder::new();
    let clash = "size = 9\n[parameters]\nthreshold_min = 9\nthreshold_max = 3\n";
    folder.write("s.toml", clash);
    let cpu = Options::from(Backend::Cpu);
    let mut life = Simulation::new(&scenario("life", 8, 8, ""), &cpu).unwrap();
    let refusals = [
        (Scenario::from_toml("size = 9\n[parameters]\nmutation = 7").map(drop), "line 3: mutation"),
        (Simulation::new(&Scenario::from_toml(clash).unwrap(), &cpu).map(drop), "line 3"),
        (Simulation::open(folder.path("s.toml"), &cpu).map(drop), "s.toml: line 3"),
        (Simulation::new(&scenario("competition", 8, 8, "threshold_min=99"), &cpu).map(drop), "threshold_min"),
        (Scenario::new("life").unwrap().with("rule", "B9").map(drop), "rule"),
        (Sweep::from_toml("ticks = 5\n[vary]\nmutation = [0, 7]").map(drop), "mutation"),
        (Genome::from_json("{").map(drop), "line 1"),
        (Simulation::read_snapshot(Cursor::new(b"hello, what is this?"), &cpu).map(drop), "snapshot"),
        (life.array("energy", Rect::new(0, 0, 1, 1)).map(drop), "unknown field"),
        (life.picture(Some("sepia")).map(drop), "unknown color"),
        (champion(&mut life).map(drop), "life"),
        (Atlas::of(&mut life).map(drop), "life"),
        (Phylogeny::begin(&mut life, NonZeroU64::MIN).map(drop), "life"),
    ];
    for (outcome, words) in refusals {
        assert!(
            matches!(&outcome, Err(Error::Input(message)) if message.to_string().contains(words)),
            "{words}: {outcome:?}"
        );
    }
}
