//! The tools of evolution, in model files.

use cellarium::evolution::{self, ChampionKind, Individual, Tournament};
use cellarium::{Backend, Scenario, Simulation};

use super::{BREEDING, BUSY, COMPETITION, folder_with_files, scenario, words};
use crate::batches::assert_same_in_batches;
use crate::shared::assert_same_files;
use crate::support::{BACKENDS, Folder, assert_rate};

const TREE: &str = "--phylogeny t.csv --phylogeny t.nwk --descent d.csv --muller m.svg --species k.csv \
    --diversity v.csv";
/// A world with individuals, with events and every output that it has.
pub const EVOLUTION: &str = "run breeders.toml --seed 7 --ticks 24 --every 4 --stats s.csv --png p.png --color founder \
    --save w.cells --export arrays --champion c.json --phylogeny t.csv --phylogeny-genomes --descent d.csv \
    --muller m.svg --species k.csv --diversity v.csv --genes g.csv";
const BREEDERS: &str =
    "model = 'breeding.wgsl'\nsize = '51x40'\nparameters = { genomes = 'a.json;b.json', shares = '3;1' }
    events = [
        { at = 6, kill = 0.5, rect = [3, 4, 30, 20] },
        { at = 9, release = 'a.json', density = 0.1 },
        { at = 13, release = 'b.json', density = 0.4, keep = 'trail', founders = 'each', rect = [7, 2, 40, 33] },
        { at = 17, every = 2, until = 19, release = 'b.json', density = 0.3, keep = ['mass', 'genes'] },
    ]";

fn breeder(mood: i32, gene: u16) -> Individual {
    let json = format!(
        r#"{{"kind": "cellarium individual", "version": 1, "cell": {{"mass": 0.1, "mood": {mood}, "trail": [1, 2]}},
        "genes": {:?}}}"#,
        [gene; 77]
    );
    Individual::from_json(&json).unwrap()
}

pub fn folder_with_breeders() -> Folder {
    let folder = folder_with_files();
    folder.write("breeders.toml", BREEDERS);
    [("a.json", 3), ("b.json", 0xC002)]
        .into_iter()
        .for_each(|(name, gene)| folder.write(name, breeder(-1, gene).to_json()));
    folder
}

#[test]
fn every_output_is_the_same_on_every_engine_and_on_several_devices() {
    let expected = folder_with_breeders();
    expected.run(&format!("{EVOLUTION} --backend reference")).succeeded();
    for engine in ["--backend cpu --band-rows 3", "--backend gpu --band-rows 3", "--device 0,0,0"] {
        let found = folder_with_breeders();
        found.run(&format!("{EVOLUTION} {engine}")).succeeded();
        assert_same_files(&found, &expected);
    }
    let (species, statistics) = (expected.rows("k.csv"), expected.rows("s.csv"));
    let at = |tick: &str| {
        Vec::from_iter(
            species
                .iter()
                .filter(|row| row["tick"] == tick)
                .map(|row| (&*row["species"], row["cells"].parse::<usize>().unwrap())),
        )
    };
    let [("a", a), ("b", b)] = at("0")[..] else { panic!("{species:?}") };
    assert_rate(a, a + b, 0.75);
    assert_eq!(at("24").iter().map(|(_, cells)| cells).sum::<usize>().to_string(), statistics[6]["population"]);
    assert_eq!(at("12")[0].0, "wild");
    assert!(expected.text("t.csv").contains("individual:mass=0.1,mood=-1,trail=1 2,"));

    std::fs::remove_file(expected.path("breeding.wgsl")).unwrap();
    let later = ["w.cells --backend gpu", "p.png"].map(|source| expected.digest(&format!("run {source} --until 30")));
    assert_eq!(later[0], later[1]);
    expected.run("run c.json --size 9 --ticks 0 --species first.csv").succeeded();
    assert_eq!(expected.rows("first.csv")[0]["species"], "c");
}

#[test]
fn the_open_competition_has_the_built_in_games_trees_species_and_pictures() {
    let [game, file] = ["competition --set density=0.125", "open-competition.wgsl"].map(|model| {
        let folder = folder_with_files();
        let flags = "--size 40 --seed 3 --ticks 300 --every 20 --event at=100,kill=0.5 --backend cpu";
        folder.run(&format!("run {model} {flags} {TREE} --champion c.json --png p.png --color lineage")).succeeded();
        folder
    });
    for name in ["t.csv", "t.nwk", "d.csv", "m.svg", "k.csv", "v.csv"] {
        assert_eq!(file.text(name), game.text(name), "{name}");
    }
    assert_eq!(file.picture("p.png"), game.picture("p.png"));
    let rules = cellarium::competition::Genome::load(game.path("c.json")).unwrap().rules.map(|rule| rule.bits());
    assert_eq!(Individual::load(file.path("c.json")).unwrap().genes, rules);
}

#[test]
fn a_tree_carries_on_through_a_snapshot() {
    let [whole, resumed] = [&["24"][..], &["12", "24"]].map(|ends| {
        let folder = folder_with_files();
        for end in ends {
            let flags = format!("--until {end} --every 4 --save w.cells --resume --phylogeny-genomes {TREE}");
            folder.run(&format!("run breeding.wgsl --seed 2 --backend cpu {flags}")).succeeded();
        }
        ["t.csv", "d.csv", "m.svg", "k.csv"].map(|name| folder.text(name))
    });
    assert_eq!(resumed, whole);
}

#[test]
fn a_tournament_of_rulesets_comes_out_as_in_the_built_in_game() {
    let players = ["threshold:2", "threshold:9"].map(|name| {
        (
            name.to_owned(),
            Scenario::new("competition").unwrap().with("genomes", name).unwrap().parameter("genomes").unwrap(),
        )
    });
    let game = Scenario::new("competition").unwrap().with("density", 0.125).unwrap();
    let file = Scenario::from_wgsl("m.wgsl", COMPETITION).unwrap();
    let [game, file, batched] =
        [(&game, Backend::Cpu), (&file, Backend::Cpu), (&file, Backend::Gpu)].map(|(model, backend)| {
            let mut tournament =
                Tournament::of(model.clone().with_size("24".parse().unwrap()), players.clone()).unwrap();
            (tournament.ticks, tournament.seeds) = (60, 3);
            tournament.play(&backend.into(), |_| true).unwrap().table()
        });
    assert!(file == game && batched == game, "{file:?}\n{game:?}");
}

#[test]
fn a_tournament_takes_its_model_from_the_players_or_from_a_flag() {
    let folder = folder_with_breeders();
    let flags = "--size 12 --ticks 5 --seeds 2 --seed 1 --backend cpu";
    folder.run(&format!("tournament a.json b.json --out no {flags}")).failed_with(2, &["a.json", "model file"]);
    folder
        .run(&format!("tournament a.json --model walkers.wgsl --out no {flags}"))
        .failed_with(2, &["`mass`", "lacks"]);
    folder
        .run(&format!("tournament a.json --model brain.wgsl --out no {flags}"))
        .failed_with(2, &["brain.wgsl has none"]);
    let named = folder.json(&format!("tournament a.json b.json --model breeding.wgsl --out one {flags}"));
    folder.run("run breeding.wgsl --set genomes=a.json --ticks 0 --champion c.json").succeeded();
    let carried = folder.json(&format!("tournament c.json b.json --out other {flags}"));
    assert_eq!(carried["pairs"][1]["share"], named["pairs"][1]["share"]);
}

#[test]
fn sweeps_keep_trees_and_champions_in_batches_too() {
    let sweep = "source = 'breeding.wgsl'\nticks = 9\nevery = 3\nreplicates = 2\nsize = 20\n\
        outputs = ['species', 'phylogeny', 'consensus']\n[[events]]\nat = 4\nrelease = 'a.json'\nkill = 0.3\n\
        density = 0.2\n[vary]\nmutation = [0, 0.2]";
    assert_same_in_batches(&folder_with_breeders(), sweep, &[("", 4)]);
}

#[test]
fn a_champion_is_chosen_by_its_genes_and_then_by_its_fields() {
    let mut world =
        Simulation::new(&scenario(BREEDING, 5, 5).with("genomes", breeder(-1, 7)).unwrap(), &Backend::Cpu.into())
            .unwrap();
    let (rect, masses) = (world.extent(), words(&mut world, "mass"));
    let first = masses.iter().position(|mass| *mass != 0).unwrap();
    let moods = Vec::from_iter((0..25).map(|site| if site == first { 5 } else { -1 }));
    world.write_array("mood", rect, &cellarium::Values::I32(moods)).unwrap();
    for kind in [ChampionKind::Medoid, ChampionKind::Consensus] {
        let found = evolution::champion(&mut world, kind).unwrap();
        assert_eq!(found.to_string(), breeder(-1, 7).to_string());
        assert_eq!(found.model.unwrap().1, BREEDING);
    }
}

#[test]
fn any_file_can_be_killed_and_only_one_with_individuals_released() {
    let expected = Vec::from_iter((0..36).map(|site| u32::from(site % 6 < 2 || site / 6 > 2) * 3));
    let ageing = "struct Cell { flag: bool, age: u32 }
        fn tick(me: Cell) -> Cell { return Cell(false, at(1, 0).age * 0 + me.age + 1); }";
    for backend in BACKENDS {
        let scenario = scenario(ageing, 6, 6).with_event("at = 2, kill = 1, rect = [2, -1, 9, 4]").unwrap();
        let mut world = Simulation::new(&scenario, &backend.into()).unwrap();
        world.advance(3).unwrap();
        assert_eq!(words(&mut world, "age"), Vec::from_iter(expected.iter().map(|age| *age.max(&1))));
    }
    let said = scenario(BUSY, 6, 6).with_event("at = 1, release = 'rules:0040'").unwrap_err().to_string();
    assert!(said.contains("unknown key of an event `release`"), "{said}");
    folder_with_files().run("run brain.wgsl --muller m.svg").failed_with(2, &["--muller", "not individuals"]);
    folder_with_files().run("run walkers.wgsl --atlas a.csv").failed_with(2, &["--atlas does not go with"]);
}

#[test]
fn a_genome_that_does_not_fit_its_model_is_refused_with_the_cause() {
    let good = breeder(-1, 7).to_json();
    for (from, to, words) in [
        ("mood", "moods", "has a field `moods`, which this model's `Cell` lacks (did you mean `mood`?)"),
        ("\"mood\": -1, ", "", "has no field `mood`"),
        ("-1", "0.5", "`mood` is 0.5, which its type cannot hold"),
        ("0.1", "0", "`mass` is 0, so its site would be empty"),
        ("0.1", "1e39", "which its type cannot hold"),
        ("[1, 2]", "1", "`trail` has 1 numbers, and this model's has 2"),
        ("[7, ", "[", "has 76 genes, and this model has 77"),
        ("[7, ", "[65536, ", "from 0 to 65,535"),
        ("\"version\": 1", "\"version\": 2", "version 2"),
        ("individual", "genome", "its kind is"),
    ] {
        let folder = folder_with_files();
        folder.write("a.json", good.replacen(from, to, 1));
        for flag in ["--set genomes=a.json", "--event at=1,release='a.json'"] {
            folder.run(&format!("run breeding.wgsl {flag}")).failed_with(2, &[words]);
        }
    }
}

#[test]
fn a_file_and_a_spelling_keep_every_bit_of_a_cell() {
    let text = "struct Cell { a: u32, f: array<f32, 6>, i: i32, b: bool }
        fn start() -> Cell {
            let zero = f32(here().x - here().x);
            return Cell(0xFFFFFFFF, array(-zero, zero / zero, -1 / zero, 1e-45, 0.1, 3.4028235e38), -2147483648, true);
        }
        fn tick(me: Cell) -> Cell { return me; }
        fn settle(me: Cell) -> Cell { if now() == 9 { inherit(); } return me; }";
    let mut world = Simulation::new(&scenario(text, 3, 3), &Backend::Cpu.into()).unwrap();
    let found = evolution::champion(&mut world, ChampionKind::Sample).unwrap();
    let other =
        scenario(&text.replace("return Cell(0xFFFFFFFF", "return Cell(1, array<f32, 6>(), 0, false); //"), 3, 3);
    let mut again = Simulation::new(&other.with("genomes", found).unwrap(), &Backend::Cpu.into()).unwrap();
    for field in ["a", "f", "i", "b"] {
        assert_eq!(words(&mut again, field), words(&mut world, field), "{field}");
    }
}
