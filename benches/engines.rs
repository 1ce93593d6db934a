//! A tick of each model on each backend, and saving and loading. `cellarium bench` explains a figure; these are for
//! noticing when one moves.

#![expect(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]

use cellarium::{Backend, Scenario, Simulation, Size};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

const TICKS: u64 = 8;

/// `cargo test` runs each benchmark once, and then needs only a small world.
fn warmed_up(model: &str, side: u32, backend: Backend) -> Simulation {
    let is_timed = std::env::args().any(|argument| argument == "--bench");
    let side = if is_timed { side } else { 32 };
    let scenario = Scenario::new(model).unwrap().with_size(Size::new(side, side).unwrap()).with_seed(1);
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
                let world = world.get_or_insert_with(|| warmed_up(model, side, backend));
                bencher.iter(|| world.advance(TICKS).unwrap());
            });
        }
    }
}

fn snapshots(criterion: &mut Criterion) {
    let (mut group, folder) = (criterion.benchmark_group("snapshot"), tempfile::tempdir().unwrap());
    let path = folder.path().join("world.cells");
    for side in [512, 1620] {
        group.sample_size(10).throughput(Throughput::Elements(u64::from(side * side)));
        let mut world = None;
        group.bench_function(BenchmarkId::new("save and load", side), |bencher| {
            let world = world.get_or_insert_with(|| warmed_up("competition", side, Backend::Auto));
            bencher.iter(|| world.save(&path).and_then(|()| Simulation::open(&path, &Backend::Auto.into())).unwrap());
        });
    }
}

criterion_group!(benches, ticks, snapshots);
criterion_main!(benches);
