//! What cannot be seen through the public interface: the pools, and the brushes.

use super::*;
use crate::exec::gpu::GpuWorld;
use crate::exec::{Backend, Options};
use crate::experiment::evolution::phylogeny::Phylogeny;
use crate::model::{Counting, EventActions, EventContext, Sample, Species, Stroke};
use crate::sim::{Command, Simulation};
use crate::world::{Edges, Rect, Site};

enum Audited {
    Gpu(Box<GpuWorld>),
    Cpu(Box<host::HostEngine<cpu::Cpu>>),
}

impl Audited {
    fn executor(&mut self) -> &mut dyn Executor {
        match self {
            Self::Gpu(world) => &mut **world,
            Self::Cpu(engine) => &mut **engine,
        }
    }

    /// The slots that each band's cells hold, and then its free ones.
    fn slots_by_band(&self) -> Vec<Vec<u32>> {
        let world = match self {
            Self::Gpu(world) => world,
            Self::Cpu(engine) => return engine.world.slots_by_band(),
        };
        let [sites, slots, free] = ["sites", "slots", "free"].map(|name| world.buffers(name));
        let layout = &world.storage.layout;
        let of_band = |band: crate::world::Band| {
            let own = layout.halo * layout.columns..(layout.halo + band.rows) * layout.columns;
            let living = own.filter(|index| sites[band.index][*index as usize] & 0xFFFF != 0);
            let (count, free) = free[band.index].split_first().unwrap();
            living.map(|index| slots[band.index][index as usize]).chain(free[..*count as usize].to_vec()).collect()
        };
        world.storage.bands.iter().map(of_band).collect()
    }

    fn check(&self) {
        let bands = self.slots_by_band();
        assert_eq!(bands.iter().map(Vec::len).sum::<usize>(), 37 * 21, "slots were lost or doubled");
        for mut slots in bands {
            slots.sort_unstable();
            assert!(slots.iter().copied().eq(0..slots.len() as u32), "a slot is held twice");
        }
    }
}

/// Runs crowded, empty and edited stretches under each victory rule, and audits the pools all the way.
fn audit(build: impl Fn(&Setup<'_>) -> Audited) {
    for (edges, band_rows) in [(Edges::Torus, 100), (Edges::Torus, 5), (Edges::Walls, 9)] {
        let mut scenario = Scenario::new(NAME).unwrap().with_size(Size::fixed(37, 21)).with_edges(edges);
        scenario =
            scenario.with("density", 1).unwrap().with("threshold_min", 1).unwrap().with("threshold_max", 6).unwrap();
        let mut world = build(&Setup::whole(&scenario, 5, Some(band_rows)));
        let patch = Rect::new(3, 2, 20, 15);
        let mut records = vec![0; 300 * size_of::<Cell>()];
        world.executor().read(patch, &mut records).unwrap();
        for (round, victory) in (0..12).zip(["standard", "costly", "conquest"].into_iter().cycle()) {
            let death = if round % 2 == 0 { 0.0 } else { 0.01 };
            let parameters =
                scenario.clone().with("victory", victory).unwrap().with("death", death).unwrap().parameters;
            world.executor().set_parameters(&parameters).unwrap();
            world.executor().advance(round * 80..(round + 1) * 80, Counting::LastTick, None).unwrap();
            assert!(world.executor().census().unwrap().totals[0] > 0);
            world.check();
            if round % 5 == 4 {
                world.executor().clear().unwrap();
                world.check();
            }
            world.executor().write(patch, &records).unwrap();
            world.check();
        }
        let rocky = scenario.clone().with("terrain", "maze,count=4").unwrap();
        let rocky = rocky.with_event("at = 0, kill = 0.5, release = 'threshold:2', density = 0.5").unwrap();
        let (added, species) = (&mut 0, &mut Species::default());
        let context = EventContext { event: &rocky.events[0], position: 0, scenario: &rocky, tick: 0, added, species };
        for action in Competition.adapt(rocky.size(), None, &rocky.parameters).chain(Competition.calls(context)) {
            world.executor().probe(&action, &mut [0; 8 * counts::event::COUNT]).unwrap();
            world.check();
        }
    }
}

#[test]
fn no_slot_leaks_or_is_held_twice_on_the_gpu() {
    let gpu = crate::exec::gpu::tests::gpu();
    audit(|setup| Audited::Gpu(Box::new(GpuWorld::new(&gpu, &Competition, setup).unwrap())));
}

#[test]
fn no_slot_leaks_or_is_held_twice_on_the_cpu() {
    audit(|setup| Audited::Cpu(Box::new(host::HostEngine::new(cpu::Cpu::new(setup).unwrap(), setup))));
}

#[test]
fn every_set_of_vector_instructions_agrees_with_the_reference() {
    let ecologies = [
        "",
        "victory = 'costly'\nmutation = 0.2",
        "victory = 'conquest'\nenergy = 65535\nmutation = 0.0001",
        "terrain = 'patches,zones=3'\ndeath = 0.01\ncrowding = 0.5\nzone1.victory = 'conquest'\nzone2.mutation = 0.1\n\
         zone3.victory = 'costly'\nzone3.division_cost = 2",
        "terrain = 'maze,count=4'\nneutral = 'threshold:2'",
    ];
    let shapes = [("torus", "67x41", 100), ("walls", "33x19", 4), ("torus", "3x5", 1)];
    for ((edges, size, band_rows), ecology) in shapes.into_iter().flat_map(|it| ecologies.map(|ecology| (it, ecology)))
    {
        let text =
            format!("edges = '{edges}'\nsize = '{size}'\n[parameters]\ndensity = 0.7\nthreshold_min = 1\n{ecology}");
        let scenario = Scenario::from_toml(&text).unwrap();
        let setup = Setup::whole(&scenario, 9, Some(band_rows));
        let history = |engine: &mut dyn Executor| {
            for action in Competition.adapt(scenario.size(), None, &scenario.parameters) {
                engine.probe(&action, &mut [0; 8 * counts::event::COUNT]).unwrap();
            }
            (0..20)
                .map(|n| {
                    (engine.advance(3 * n..3 * n + 3, Counting::LastTick, None).unwrap(), engine.digest().unwrap().0)
                })
                .collect::<Vec<_>>()
        };
        let expected = history(&mut host::HostEngine::new(reference::Reference::new(&setup), &setup));
        for vectors in crate::machine::Vectors::all() {
            let mut engine = host::HostEngine::new(cpu::Cpu::new(&setup).unwrap(), &setup);
            engine.world.vectors = vectors;
            assert_eq!(history(&mut engine), expected, "{vectors:?} on {text}");
        }
    }
}

#[test]
fn brushes_add_new_founders_erase_and_clone() {
    let scenario = Scenario::new(NAME).unwrap().with_size(Size::fixed(40, 30)).with_seed(1).with("density", 0).unwrap();
    let mut world = Simulation::new(&scenario, &Options::from(Backend::Cpu)).unwrap();
    let (from, to) = (Site::new(5, 5), Site::new(30, 20));
    let counts = |world: &mut Simulation| {
        ["population", "founders"].map(|name| world.statistics().unwrap().count(name).unwrap())
    };

    world.apply(Command::Stroke(Stroke { brush: 0, from, to, width: 9, sample: None })).unwrap();
    let [population, founders] = counts(&mut world);
    assert!(population > 10 && founders == population && world.history().added == population);
    let sample = world.sample(to).unwrap();
    assert!(bytemuck::pod_read_unaligned::<Cell>(&sample).founder() > 40 * 30);

    world.apply(Command::Stroke(Stroke { brush: 1, from, to, width: 9, sample: None })).unwrap();
    assert_eq!(counts(&mut world), [0, 0]);
    world.apply(Command::Stroke(Stroke { brush: 2, from: to, to, width: 3, sample: Some(sample.into()) })).unwrap();
    assert_eq!(counts(&mut world), [9, 1]);

    let file = Genome::new(genome::random_rules([2, 9], from, crate::world::Key([1, 2]))).to_json();
    let record = crate::model::CellFiles::read(&Competition, &file, "mine").unwrap().unwrap().record;
    let sample = Some(Sample { record, name: Some("mine".to_owned()) });
    world.apply(Command::Stroke(Stroke { brush: 2, from, to: from, width: 1, sample })).unwrap();
    assert_eq!(
        crate::competition::species(&mut world).unwrap(),
        [("wild", 0), ("painted", 9), ("mine", 1)].map(|(a, b)| (a.to_owned(), b))
    );
}

/// The tree that follows from where the reference saw every cell come from, tick by tick. A node is its tick and
/// its parent's number, and nodes are in order of tick and then of site.
fn tree_from_births(
    origins: &[Vec<Option<Site>>],
    size: Size,
    every: usize,
    leaves: &[Site],
) -> Vec<(u64, Option<usize>)> {
    use std::collections::{BTreeMap, BTreeSet};
    let line_of = |leaf: &Site| {
        let mut site = *leaf;
        let mut line = vec![(origins.len(), size.index(site))];
        for tick in (0..origins.len()).rev() {
            site = origins[tick][size.index(site)].unwrap();
            line.extend(tick.is_multiple_of(every).then_some((tick, size.index(site))));
        }
        line
    };
    let lines: Vec<Vec<(usize, usize)>> = leaves.iter().map(line_of).collect();
    let mut children: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    lines
        .iter()
        .flat_map(|line| line.windows(2))
        .for_each(|pair| _ = children.entry(pair[1]).or_default().insert(pair[0]));
    let mut parents = BTreeMap::new();
    for mut line in lines {
        line.retain(|node| node.0 == 0 || children.get(node).is_none_or(|children| children.len() > 1));
        parents.extend(line.iter().enumerate().map(|(position, node)| (*node, line.get(position + 1).copied())));
    }
    parents
        .iter()
        .map(|(node, parent)| (node.0 as u64, parents.keys().position(|other| Some(*other) == *parent)))
        .collect()
}

#[test]
fn the_family_tree_is_the_ancestry_that_the_reference_records_birth_by_birth() {
    use super::host::HostWorld;
    for (victory, every, ticks) in [("standard", 1u64, 40), ("costly", 7, 150), ("conquest", 25, 100)] {
        let scenario =
            Scenario::new(NAME).unwrap().with_size(Size::fixed(21, 17)).with_seed(6).with("victory", victory).unwrap();
        let grid = scenario.grid();
        let setup = Setup::whole(&scenario, 6, None);
        let mut recorded = host::HostEngine::new(reference::Reference::new(&setup), &setup);
        recorded.advance(0..ticks, Counting::LastTick, None).unwrap();
        let leaves: Vec<Site> = grid.size.rect().sites().filter(|site| recorded.world.look(*site).is_some()).collect();
        let expected = tree_from_births(&recorded.world.origins, grid.size, every as usize, &leaves);
        assert!(expected.len() > leaves.len() + 20);

        for backend in [Backend::Reference, Backend::Cpu, Backend::Gpu] {
            let mut world =
                Simulation::new(&scenario, &Options { backend, band_rows: Some(4), ..Options::default() }).unwrap();
            let mut tree = Phylogeny::begin(&mut world, every.try_into().unwrap()).unwrap();
            tree.advance(&mut world, ticks, |_| true).unwrap();
            let nodes = tree.sample(&mut world, u64::MAX).unwrap();
            let found: Vec<_> = nodes
                .iter()
                .map(|node| (node.tick, (node.parent != u32::MAX).then_some(node.parent as usize)))
                .collect();
            assert_eq!(found, expected, "{victory} on {backend}");
        }
    }
}

#[test]
fn only_a_world_past_the_old_limit_numbers_founders_past_two_to_the_thirtieth() {
    let (usual, large) = (Size::fixed(40_000, 25_000), Size::fixed(32_768, 32_768));
    let numbers = |size| [0, 1, 1 << 40].map(|added| labels::added_founder(size, added));
    assert_eq!(numbers(usual), [1_000_000_001, 1_000_000_002, (1 << 30) - 1]);
    assert_eq!(numbers(large), [(1 << 30) + 1, (1 << 30) + 2, (1 << 31) - 1]);

    let painted = labels::numbered_for;
    let outsider = (1 << 30) - 9;
    assert_eq!([painted(usual, outsider), painted(large, outsider), painted(large, 7)], [outsider, (1 << 31) - 9, 7]);
    Scenario::new("competition").unwrap().with_size(large).check().unwrap();
}
