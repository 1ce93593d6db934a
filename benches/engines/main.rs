//! A tick of each model on each backend, and saving and loading. `cellarium bench` explains a figure; these are for
//! noticing when one moves.

#![expect(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

mod hand_written;

use cellarium::{Backend, Scenario, Simulation, Size, Values};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use hand_written::HandWritten;

const TICKS: u64 = 8;

/// `cargo test` runs each benchmark once, and then needs only a small world.
fn square(side: u32) -> Size {
    let side = if std::env::args().any(|argument| argument == "--bench") { side } else { 32 };
    Size::new(side, side).unwrap()
}

fn warmed_up(scenario: Scenario, side: u32, backend: Backend) -> Simulation {
    let scenario = scenario.with_size(square(side)).with_seed(1);
    let mut world = Simulation::new(&scenario, &backend.into()).unwrap();
    world.advance(100).unwrap();
    world
}

fn ticks(criterion: &mut Criterion) {
    for (model, side) in [("competition", 256), ("life", 1024), ("factions", 512), ("booms", 512)] {
        let mut group = criterion.benchmark_group(model);
        group.sample_size(10).throughput(Throughput::Elements(TICKS * u64::from(side * side)));
        for backend in [Backend::Gpu, Backend::Cpu, Backend::Reference] {
            let mut world = None;
            group.bench_function(BenchmarkId::new(backend.to_string(), side), |bencher| {
                let world = world.get_or_insert_with(|| warmed_up(Scenario::new(model).unwrap(), side, backend));
                bencher.iter(|| world.advance(TICKS).unwrap());
            });
        }
    }
}

/// Each site's fields, one after the other.
fn words(world: &mut Simulation, fields: &[&str]) -> Vec<u32> {
    let array = |field: &&str| match world.array(field, world.scenario().size().rect()).unwrap().values {
        Values::F32(values) => bytemuck::cast_vec(values),
        Values::U32(values) => values,
        other => panic!("{other:?}"),
    };
    let arrays: Vec<Vec<u32>> = fields.iter().map(array).collect();
    (0..arrays[0].len()).flat_map(|site| arrays.iter().map(move |array| array[site])).collect()
}

/// Model files on a GPU, beside shaders that were written for the same rules and use the device's own floats.
fn model_files(criterion: &mut Criterion) {
    const SIDE: u32 = 2048;
    for (name, file, shader, fields) in [
        ("brain", include_str!("../../models/brain.wgsl"), include_str!("brain.wgsl"), &["state"][..]),
        ("gray-scott", include_str!("../../models/gray-scott.wgsl"), include_str!("gray-scott.wgsl"), &["v", "u"]),
    ] {
        let mut pair = std::cell::LazyCell::new(|| {
            let mut world = warmed_up(Scenario::from_wgsl(name, file).unwrap(), SIDE, Backend::Gpu);
            let by_hand = HandWritten::new(shader, square(SIDE).width(), &words(&mut world, fields));
            by_hand.advance(TICKS);
            world.advance(TICKS).unwrap();
            let is_near =
                |(a, b): (u32, u32)| a == b || name != "brain" && (f32::from_bits(a) - f32::from_bits(b)).abs() < 1e-4;
            assert!(by_hand.words().into_iter().zip(words(&mut world, fields)).all(is_near), "{name} has two rules");
            (world, by_hand)
        });
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).throughput(Throughput::Elements(TICKS * u64::from(SIDE * SIDE)));
        group.bench_function("model file", |bencher| {
            let (world, _) = &mut *pair;
            bencher.iter(|| world.advance(TICKS).unwrap());
        });
        group.bench_function("hand-written", |bencher| {
            let (_, by_hand) = &*pair;
            bencher.iter(|| by_hand.advance(TICKS));
        });
    }
}

fn snapshots(criterion: &mut Criterion) {
    let (mut group, folder) = (criterion.benchmark_group("snapshot"), tempfile::tempdir().unwrap());
    let path = folder.path().join("world.cells");
    for side in [512, 1620] {
        group.sample_size(10).throughput(Throughput::Elements(u64::from(side * side)));
        let mut world = None;
        group.bench_function(BenchmarkId::new("save and load", side), |bencher| {
            let world =
                world.get_or_insert_with(|| warmed_up(Scenario::new("competition").unwrap(), side, Backend::Auto));
            bencher.iter(|| world.save(&path).and_then(|()| Simulation::open(&path, &Backend::Auto.into())).unwrap());
        });
    }
}

criterion_group!(benches, ticks, model_files, snapshots);
criterion_main!(benches);
