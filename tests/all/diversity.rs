//! The tables of diversity, genes and zones, against the cells themselves.

use std::collections::{BTreeMap, HashMap, HashSet};

use cellarium::competition::Cell;
use cellarium::{Backend, Simulation};

use crate::support::{BACKENDS, Folder, living, scenario};

const SETTINGS: &str = "density=0.3 mutation=0.01 terrain=gradient,zones=3 zone2.death=1";
const FILES: [&str; 3] = ["diversity.csv", "genes.csv", "zones.csv"];

type Row = HashMap<String, String>;

#[track_caller]
fn assert_figures(row: &Row, expected: &[(&str, f64)]) {
    for (name, figure) in expected {
        assert!((row[*name].parse::<f64>().unwrap() - figure).abs() < 1e-6, "{name} is not {figure} in {row:?}");
    }
}

fn mean_over_pairs(cells: &[Cell], difference: impl Fn(&Cell, &Cell) -> usize) -> f64 {
    let pairs = Vec::from_iter((0..cells.len()).flat_map(|a| (0..a).map(move |b| (a, b))));
    pairs.iter().map(|(a, b)| difference(&cells[*a], &cells[*b])).sum::<usize>() as f64 / pairs.len() as f64
}

#[track_caller]
fn assert_diversity(row: &Row, cells: &[Cell]) {
    let mut shares = BTreeMap::<u32, f64>::new();
    cells.iter().for_each(|cell| *shares.entry(cell.founder()).or_default() += 1.0 / cells.len() as f64);
    let differences = |a: &Cell, b: &Cell| a.rules().iter().zip(b.rules()).filter(|(a, b)| a != b).count();
    let expected = [
        ("population", cells.len() as f64),
        ("founders", shares.len() as f64),
        ("shannon", -shares.values().map(|share| share * share.ln()).sum::<f64>()),
        ("simpson", mean_over_pairs(cells, |a, b| usize::from(a.founder() != b.founder()))),
        ("genomes", HashSet::<_>::from_iter(cells.iter().map(Cell::rules)).len() as f64),
        ("differences", mean_over_pairs(cells, differences)),
    ];
    assert_figures(row, &expected);
}

#[test]
fn each_figure_is_what_a_count_of_every_cell_and_every_pair_gives() {
    let flags = SETTINGS.split(' ').map(|setting| format!(" --set {setting}")).collect::<String>();
    let outputs = "--diversity diversity.csv --genes genes.csv --zones zones.csv --stats s.csv";
    let [folder, others @ ..] = BACKENDS.map(|backend| {
        let folder = Folder::new();
        let run = format!("run --size 24x20 --seed 1 --ticks 30 --every 30 --backend {backend} --band-rows 7");
        folder.run(&format!("{run}{flags} {outputs}")).succeeded();
        folder
    });
    assert!(others.iter().all(|other| FILES.iter().all(|name| other.text(name) == folder.text(name))));
    let mut world = Simulation::new(&scenario("competition", 24, 20, SETTINGS), &Backend::Cpu.into()).unwrap();
    world.advance(30).unwrap();
    let placed = living(&mut world);
    let cells = Vec::from_iter(placed.iter().map(|(_, cell)| *cell));
    assert_diversity(&folder.rows("diversity.csv")[1], &cells);

    for (gene, row) in folder.rows("genes.csv")[256..].iter().enumerate().step_by(51) {
        let thresholds = Vec::from_iter(cells.iter().map(|cell| f64::from(cell.rules()[gene].threshold())));
        let mean = thresholds.iter().sum::<f64>() / cells.len() as f64;
        let variance = thresholds.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / cells.len() as f64;
        let mut alleles = BTreeMap::<u16, i32>::new();
        cells.iter().for_each(|cell| *alleles.entry(cell.rules()[gene].bits()).or_default() -= 1);
        let expected = [
            ("gene", gene as f64),
            ("mean", mean),
            ("sd", variance.sqrt()),
            ("min", thresholds.iter().copied().fold(f64::MAX, f64::min)),
            ("max", thresholds.iter().copied().fold(0.0, f64::max)),
            ("commonest", f64::from(alleles.iter().min_by_key(|(_, fewer)| **fewer).unwrap().0 >> 6)),
            ("alleles", alleles.len() as f64),
            ("heterozygosity", mean_over_pairs(&cells, |a, b| usize::from(a.rules()[gene] != b.rules()[gene]))),
        ];
        assert_figures(row, &expected);
    }

    let zones = &folder.rows("zones.csv")[3..];
    for zone in [0, 2] {
        let within = placed.iter().filter(|((x, _), _)| x / 8 == zone as u32).map(|(_, cell)| *cell);
        assert_diversity(&zones[zone], &Vec::from_iter(within));
        assert_figures(&zones[zone], &[("tick", 30.0), ("zone", zone as f64 + 1.0), ("sites", 160.0)]);
    }
    for name in ["mean_energy", "mean_generation", "mean_threshold"] {
        let total = |row: &Row| row[name].parse::<f64>().unwrap_or(0.0) * row["population"].parse::<f64>().unwrap();
        assert_figures(&folder.rows("s.csv")[1], &[(name, zones.iter().map(total).sum::<f64>() / cells.len() as f64)]);
    }
}

#[test]
fn a_world_with_no_cells_has_rows_with_no_means_and_a_sweep_joins_them() {
    let folder = Folder::new();
    folder.write("s.toml", "size = 8\nticks = 1\noutputs = ['diversity', 'genes', 'zones']\nvary.density = [0, 1]");
    folder.run("sweep s.toml --out s").succeeded();
    let first = |name: &str| {
        folder.text(&format!("s/{name}")).lines().nth(1).unwrap().splitn(4, ',').last().unwrap().to_owned()
    };
    assert_eq!(FILES.map(first), ["0,0,0,,,0,", "0,0,,,,,,0,", "0,0,64,0,0,,,0,,,,"]);
    assert_eq!(FILES.map(|name| folder.rows(&format!("s/{name}")).len()), [4, 4 * 256, 4]);
}

#[test]
fn individuals_with_no_genes_have_only_a_diversity_of_founders() {
    let folder = Folder::new();
    folder.write("w.wgsl", include_str!("../../models/walkers.wgsl"));
    folder.run("run w.wgsl --size 8 --seed 1 --ticks 0 --diversity d.csv").succeeded();
    let row = &folder.rows("d.csv")[0];
    assert_eq!([&row["founders"], &row["simpson"], &row["differences"]], [&row["population"], "1.000000", ""]);
    folder.run("run w.wgsl --size 8 --genes g.csv").failed_with(2, &["has no genes"]);
    folder.run("run w.wgsl --size 8 --zones z.csv").failed_with(2, &["--zones does not go with"]);
}
