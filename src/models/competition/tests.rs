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
