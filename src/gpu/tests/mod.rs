//! Tests of the shared GPU plumbing.

mod compilers;
mod shaders;

use super::shader::wgsl;
use super::*;
use crate::engine::{Options, Place, Rung, Trial};
use crate::world::hash::tests::KNOWN_ANSWERS;
use crate::world::{Edges, Grid, Size, View};
use crate::{Error, Scenario, Simulation, models};

/// The device that tests share. With no adapter, they fail.
pub fn gpu() -> Gpu {
    Options::default().shared_gpu().unwrap()
}

/// A device for a test to break.
fn own_gpu() -> Gpu {
    Gpu::open(Adapters::find().choose(None).unwrap(), true).unwrap()
}

const TINY: Grid = Grid { size: Size::fixed(3, 3), edges: Edges::Torus };

fn probe(files: &'static [&'static str]) -> Shader {
    Shader::of_no_model("probe", files)
}

fn bare_world() -> DeviceWorld {
    DeviceWorld::new(&gpu(), TINY, 0, Layout { halo: 0, columns: 3, planes: Vec::new() }, None).unwrap()
}

#[test]
fn the_shaders_threefry_gives_the_known_answers() {
    let shader = probe(&["@group(0) @binding(0) var<storage, read_write> cases: array<array<vec2u, 3>>;
        @compute @workgroup_size(3) fn probe(@builtin(local_invocation_index) n: u32) {
            cases[n][2] = threefry(cases[n][0], cases[n][1]);
        }"]);
    let mut cases = KNOWN_ANSWERS.map(|[key, counter, _]| [key, counter, [0, 0]]);
    let world = bare_world();
    let buffer = world.gpu.upload("cases", bytemuck::bytes_of(&cases)).unwrap();
    world.run(&shader, &[("cases", &buffer)]).unwrap();
    world.gpu.download(world.gpu.encoder(), &buffer, bytemuck::bytes_of_mut(&mut cases)).unwrap();
    assert_eq!(cases, KNOWN_ANSWERS);
}

#[test]
fn tallies_carry_past_32_bits_within_a_workgroup_and_between_bands() {
    let shader = probe(&[
        wgsl!("common/tally"),
        "@compute @workgroup_size(THREADS) fn probe(@builtin(local_invocation_index) thread: u32) {
            open_tally(thread);
            tally(1u, 0xFFFFFFFFu - thread);
            close_tally(thread);
        }",
    ]);
    let world = DeviceWorld::new(&gpu(), TINY, 0, Layout { halo: 0, columns: 3, planes: Vec::new() }, Some(1)).unwrap();
    let expected = 3 * (0..256).map(|thread| u64::from(u32::MAX) - thread).sum::<u64>();
    assert_eq!(world.run(&shader, &[]).unwrap()[..3], [0, expected, 0]);
}

#[test]
fn work_that_the_device_did_not_count_is_an_error() {
    let world = bare_world();
    let steps = world
        .pass(
            &probe(&[
                wgsl!("common/tally"),
                "@compute @workgroup_size(1) fn probe() { atomicSub(&totals[2u * (TALLIES - 1u)], 1u); }",
            ]),
            &[],
            |_| [1, 1],
        )
        .unwrap();
    let error = Stepper::new(steps).advance(&world, 0..5, None).unwrap_err();
    assert!(error.to_string().contains("dropped some of its work"), "{error}");
}

#[test]
fn cutting_every_pass_into_slivers_changes_nothing() {
    let mut sliced = gpu();
    sliced.batch_groups = 2..=3;
    for model in models::ALL {
        let trial = &model.about().trials[0];
        let scenario = trial.scenario(*model, Rung::ALL[1]).unwrap();
        let options = Options { band_rows: Some(scenario.size().height() * 2 / 3), ..Options::default() };
        let [found, expected] = [Place::Gpu(sliced.clone()), Place::Cpu(None)].map(|place| {
            let mut world = Simulation::build(&scenario, &options, place, None).unwrap();
            let part = crate::Rect::new(5, 100, 150, 90);
            let earlier = world.read_chunk(part).unwrap();
            world.advance(Trial::TICKS / 4).and_then(|()| world.write_chunk(&earlier)).unwrap();
            world.advance(5).unwrap();
            let (view, shading) = (View::covering(scenario.size().rect(), 3, 3), world.shading(0).unwrap());
            let picture = world.paint(view, &shading).unwrap().into_host().unwrap();
            (world.digest().unwrap(), world.statistics().unwrap(), world.read_chunk(part).unwrap().bytes, picture)
        });
        assert!(found == expected, "{model:?}");
    }
}

#[test]
fn a_transfer_longer_than_all_the_staging_buffers_arrives_whole() {
    let (gpu, words) = (gpu(), (0..1_300_003).collect::<Vec<u32>>());
    let buffer = gpu.upload("words", bytemuck::cast_slice(&words)).unwrap();
    let mut back = vec![0u32; words.len()];
    gpu.download(gpu.encoder(), &buffer, bytemuck::cast_slice_mut(&mut back)).unwrap();
    assert!(back == words);
}

#[test]
fn a_spare_is_lent_again_only_once_it_is_back_and_if_it_is_large_enough() {
    let spares = Spares::new(&gpu());
    let held = spares.lend("a", 100).unwrap();
    let returned = wgpu::Buffer::clone(&spares.lend("a", 100).unwrap());
    assert_ne!(*held, returned);
    assert_ne!(*spares.lend("b", 100).unwrap(), returned);
    assert_eq!(*spares.lend("a", 120).unwrap(), returned);
    assert!(spares.lend("a", 1000).unwrap().size() >= 1000);
}

#[test]
fn a_lost_device_gives_errors_and_no_panic() {
    let gpu = own_gpu();
    let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(16, 16));
    let build = || Simulation::build(&scenario, &Options::default(), Place::Gpu(gpu.clone()), None);
    let mut world = build().unwrap();
    world.advance(3).unwrap();
    gpu.device.destroy();
    let rect = scenario.size().rect();
    let outcomes = [
        world.advance(3),
        world.statistics().map(drop),
        world.digest().map(drop),
        world.read(rect, |_| Ok(())),
        world.set("mutation", 0.5),
        world.clear(),
        build().map(drop),
    ];
    for outcome in outcomes {
        assert!(matches!(&outcome, Err(Error::Device(message)) if message.contains("was lost")), "{outcome:?}");
    }
    assert_eq!(world.tick(), 3);
}

#[test]
fn a_refused_allocation_leaves_the_device_usable() {
    let gpu = own_gpu();
    assert!(matches!(gpu.storage("a buffer", 1 << 40), Err(Error::TooLarge(_))));
    assert!(gpu.buffer("a buffer", 1 << 40, wgpu::BufferUsages::STORAGE).is_err());
    let (buffer, mut back) = (gpu.upload("a buffer", &[1, 2, 3, 4]).unwrap(), [0; 4]);
    gpu.download(gpu.encoder(), &buffer, &mut back).unwrap();
    assert_eq!(back, [1, 2, 3, 4]);
}
