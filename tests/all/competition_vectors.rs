//! Known answers from an independent implementation.

use cellarium::competition::Cell;
use cellarium::{Backend, Simulation};
use sha2::{Digest, Sha256};

use crate::support::{BACKENDS, banded, data, scenario};

/// The start of the SHA-256 of the energies and of the rules, each as little-endian u16 in row order.
fn hashes(world: &mut Simulation) -> [String; 2] {
    let (mut energies, mut rules) = (Sha256::new(), Sha256::new());
    let all = world.scenario().size().rect();
    let outcome = world.read(all, |cells| {
        for site in cells.rect().sites() {
            let cell = Cell::get(cells, site)?;
            energies.update(cell.map_or(0, |cell| cell.energy()).to_le_bytes());
            rules.update(
                cell.map_or([0; 256], |cell| cell.rules().map(|rule| rule.bits())).map(u16::to_le_bytes).as_flattened(),
            );
        }
        Ok(())
    });
    outcome.unwrap();
    [energies, rules].map(|hash| hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect())
}

#[test]
fn every_backend_gives_every_known_answer() {
    let table = std::fs::read_to_string(data("competition-vectors.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.len(), 9);
    for row in rows {
        let [width, height, seed, edges, victory, mutation, ticks, population, energy, energy_hash, rules_hash, other] =
            row[..]
        else {
            panic!("{row:?}");
        };
        let settings = format!("victory={victory} mutation={mutation} {other}");
        let scenario = scenario("competition", width.parse().unwrap(), height.parse().unwrap(), &settings)
            .with_seed(seed.parse().unwrap())
            .with_edges(edges.parse().unwrap());
        for options in BACKENDS.map(Into::into).into_iter().chain([banded(Backend::Gpu, 7), banded(Backend::Cpu, 7)]) {
            let mut world = Simulation::new(&scenario, &options).unwrap();
            world.advance(ticks.parse().unwrap()).unwrap();
            let statistics = world.statistics().unwrap();
            let sums = ["population", "total_energy"].map(|name| statistics.count(name).unwrap().to_string());
            assert_eq!(sums, [population, energy], "{row:?} with {options:?}");
            assert_eq!(hashes(&mut world), [energy_hash, rules_hash], "{row:?} with {options:?}");
        }
    }
}
