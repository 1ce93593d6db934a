//! The example's model, which uses only what is public, gets all that the built-in ones do.

#[path = "../../examples/own_model/model.rs"]
mod model;

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use cellarium::{Edges, Error, Registry, Simulation, Site, Size};

use self::model::{Occupant, RockPaperScissors};
use crate::support::{Folder, Outcome, assert_rate, every_engine};

fn folder() -> Folder {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args("build --locked --example own_model --message-format json".split(' '));
        let said = Outcome::of(cargo.current_dir(env!("CARGO_MANIFEST_DIR"))).succeeded().stdout;
        let mut messages = said.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        messages.find_map(|message| message["executable"].as_str().map(PathBuf::from)).unwrap()
    });
    Folder::for_program(PROGRAM.clone())
}

#[test]
fn it_runs_verifies_resumes_and_sweeps_from_the_command_line() {
    let folder = folder();
    for edges in ["torus", "walls"] {
        folder.run(&format!("verify --size 67x35 --edges {edges} --ticks 40 --backend gpu --band-rows 9")).succeeded();
    }
    let whole = folder.digest("run --size 50 --seed 1 --ticks 30 --backend reference --stats t.csv --png p.png");
    assert!(folder.text("t.csv").starts_with("tick,population,rock,paper,scissors,kills,births\n"));
    folder.run("run --size 50 --seed 1 --ticks 12 --backend cpu --save w.cells").succeeded();
    assert_eq!(folder.digest("run w.cells --ticks 18 --backend gpu"), whole);
    assert_eq!(folder.digest("run p.png --ticks 0"), whole);

    folder.write("s.toml", "size = 20\nticks = 10\nevery = 10\nreplicates = 2\n[vary]\nmobility = [0, 1]");
    folder.run("sweep s.toml --out swept").succeeded();
    assert_eq!(folder.text("swept/results.csv").lines().count(), 1 + 2 * 2 * 2);

    folder.run("run --set mobilty=1").failed_with(2, &["mobility"]);
    assert!(!folder.run("run --help").succeeded().stdout.contains("--atlas"));
    Folder::new().run(&format!("run {}", folder.path("w.cells").display())).failed_with(2, &["unknown model", "rps"]);
}

#[cfg(all(feature = "viewer", target_os = "linux"))]
#[test]
fn its_window_shows_all_three_species() {
    let view = "view --size 60 --seed 1 --backend gpu --paused";
    let desktop = crate::window::Desktop::open_in(folder(), view, |command| command);
    desktop.wait_for_title("rps 60x60");
    let colors = [[230, 97, 80], [240, 220, 120], [70, 140, 220]];
    desktop.scene_when("three species", |pixels| colors.iter().all(|color| pixels.contains(color)));
}

#[test]
fn on_every_backend_paper_kills_rock_as_often_as_they_meet() {
    let registry = Registry::built_in().with::<RockPaperScissors>().unwrap();
    let size = Size::new(100, 100).unwrap();
    let scenario = registry.scenario("rps").unwrap().with_size(size).with_edges(Edges::Torus).with_seed(1);
    for options in every_engine() {
        let mut world = Simulation::new(&scenario.clone().with("mobility", 0).unwrap(), &options).unwrap();
        let mut fill = |occupant: fn(Site) -> u32| {
            world.edit(size.rect(), |cells| {
                cells
                    .rect()
                    .sites()
                    .try_for_each(|site| cells.set_record::<RockPaperScissors>(site, Occupant(occupant(site))))
            })
        };
        assert!(matches!(fill(|_| 4), Err(Error::Input(message)) if message.contains("is of no species")));
        fill(|site| 1 + (site.x + site.y) % 2).unwrap();
        world.advance(1).unwrap();
        let statistics = world.statistics().unwrap();
        let [rock, paper, kills] = ["rock", "paper", "kills"].map(|name| statistics.count(name).unwrap());
        assert_eq!((rock + kills, paper), (5000, 5000));
        assert_rate(kills as usize, 5000, 0.25);
    }
}

#[test]
fn a_name_cannot_be_taken_twice() {
    let refusal = Registry::of::<RockPaperScissors>().unwrap().with::<RockPaperScissors>().unwrap_err();
    assert!(refusal.to_string().contains("already a model"), "{refusal}");
}
