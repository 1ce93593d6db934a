//! What cannot be seen through the public interface: the pools, and the brushes.

use super::*;
use crate::engine::{Backend, Options, Stroke};
use crate::world::Rect;

/// Runs crowded, empty and edited stretches under each victory rule, and audits the pools all the way.
fn audit<E: Engine>(place: &Place, build: impl Fn(&Setup<'_>) -> E, slots_by_band: impl Fn(&E) -> Vec<Vec<u32>>) {
    for (edges, band_rows) in [(Edges::Torus, 100), (Edges::Torus, 5), (Edges::Walls, 9)] {
        let mut scenario = Scenario::new(NAME).unwrap().with_size(Size::fixed(37, 21)).with_edges(edges);
        scenario =
            scenario.with("density", 1).unwrap().with("threshold_min", 1).unwrap().with("threshold_max", 6).unwrap();
        let (grid, parameters, band_rows) = (scenario.grid, &scenario.parameters, Some(band_rows));
        let mut engine =
            build(&Setup { grid, seed: 5, parameters, place, band_rows, portable: false, populate: true, warn: &drop });
        let check = |engine: &E| {
            let bands = slots_by_band(engine);
            assert_eq!(bands.iter().map(Vec::len).sum::<usize>(), 37 * 21, "slots were lost or doubled");
            for mut slots in bands {
                slots.sort_unstable();
                assert!(slots.iter().copied().eq(0..slots.len() as u32), "a slot is held twice");
            }
        };
        let (patch, mut records) = (Rect::new(3, 2, 20, 15), vec![0; 300 * size_of::<Cell>()]);
        engine.read(patch, &mut records).unwrap();
        for (round, victory) in (0..12).zip(["standard", "costly", "conquest"].into_iter().cycle()) {
            engine.set_parameters(&scenario.clone().with("victory", victory).unwrap().parameters).unwrap();
            engine.advance(round * 80..(round + 1) * 80, None).unwrap();
            assert!(engine.census().unwrap()[0] > 0);
            check(&engine);
            if round % 5 == 4 {
                engine.clear().unwrap();
                check(&engine);
            }
            engine.write(patch, &records).unwrap();
            check(&engine);
        }
    }
}

#[test]
fn no_slot_leaks_or_is_held_twice_on_the_gpu() {
    let gpu = crate::gpu::tests::gpu();
    audit(&Place::Gpu(gpu.clone()), |setup| gpu::GpuEngine::new(&gpu, setup).unwrap(), gpu::GpuEngine::slots_by_band);
}

#[test]
fn no_slot_leaks_or_is_held_twice_on_the_cpu() {
    let build = |setup: &Setup<'_>| host::HostEngine::new(cpu::Cpu::new(setup).unwrap(), setup);
    audit(&Place::Cpu(None), build, |engine| engine.world.slots_by_band());
}

#[test]
fn brushes_add_new_founders_erase_and_clone() {
    let scenario = Scenario::new(NAME).unwrap().with_size(Size::fixed(40, 30)).with_seed(1).with("density", 0).unwrap();
    let mut world = Simulation::new(&scenario, &Options::from(Backend::Cpu)).unwrap();
    let (from, to) = (Site::new(5, 5), Site::new(30, 20));
    let counts = |world: &mut Simulation| {
        ["population", "founders"].map(|name| world.statistics().unwrap().count(name).unwrap())
    };

    world.apply(&Stroke { brush: 0, from, to, width: 9, sample: None }).unwrap();
    let [population, founders] = counts(&mut world);
    assert!(population > 10 && founders == population && world.history.added == population);
    let sample = world.sample(to).unwrap();
    assert!(bytemuck::pod_read_unaligned::<Cell>(&sample).founder() > 40 * 30);

    world.apply(&Stroke { brush: 1, from, to, width: 9, sample: None }).unwrap();
    assert_eq!(counts(&mut world), [0, 0]);
    world.apply(&Stroke { brush: 2, from: to, to, width: 3, sample: Some(sample) }).unwrap();
    assert_eq!(counts(&mut world), [9, 1]);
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
    use crate::run::phylogeny::Phylogeny;
    for (victory, every, ticks) in [("standard", 1, 40), ("costly", 7, 150), ("conquest", 25, 100)] {
        let scenario =
            Scenario::new(NAME).unwrap().with_size(Size::fixed(21, 17)).with_seed(6).with("victory", victory).unwrap();
        let (grid, parameters, place) = (scenario.grid, &scenario.parameters, &Place::Reference);
        let setup =
            Setup { grid, seed: 6, parameters, place, band_rows: None, portable: false, populate: true, warn: &drop };
        let mut recorded = host::HostEngine::new(reference::Reference::new(&setup), &setup);
        recorded.advance(0..ticks, None).unwrap();
        let leaves: Vec<Site> = grid.size.rect().sites().filter(|site| recorded.world.look(*site).is_some()).collect();
        let expected = tree_from_births(&recorded.world.origins, grid.size, every as usize, &leaves);
        assert!(expected.len() > leaves.len() + 20);

        for backend in [Backend::Reference, Backend::Cpu, Backend::Gpu] {
            let mut world =
                Simulation::new(&scenario, &Options { backend, band_rows: Some(4), ..Options::default() }).unwrap();
            let mut tree = Phylogeny::begin(&mut world).unwrap();
            while world.tick() < ticks {
                world.advance(every.min(ticks - world.tick())).and_then(|()| tree.record(&mut world)).unwrap();
            }
            let nodes = tree.sampled(&mut world, u64::MAX).unwrap();
            let found: Vec<_> = nodes
                .iter()
                .map(|node| (node.tick, (node.parent != u32::MAX).then_some(node.parent as usize)))
                .collect();
            assert_eq!(found, expected, "{victory} on {backend}");
        }
    }
}
