//! Tests of the shared GPU plumbing, and of every model's shaders.

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::shader::{Declarations, wgsl};
use super::*;
use crate::engine::{Options, Place};
use crate::render::Presenter;
use crate::world::hash::tests::KNOWN_ANSWERS;
use crate::world::{Edges, Grid, Size};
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

/// Every shader as the program assembles it, both general and specialised.
fn sources() -> Vec<(String, Declarations)> {
    let compute = models::ALL.iter().flat_map(|model| model.shaders()).chain([bandwidth::COPY]);
    let assembled =
        compute.flat_map(|it| [None, Some(TINY)].map(|fixed| (it.source(fixed), it.all_declarations(fixed))));
    assembled.chain([(Presenter::source(), Presenter::declarations())]).collect()
}

fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

#[test]
fn every_shader_file_is_part_of_a_shader_that_validates_with_no_optional_feature() {
    let sources = sources();
    for (source, _) in &sources {
        if let Err(error) = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&parse(source)) {
            panic!("{}", error.emit_to_string(source));
        }
    }
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
    let files: Vec<_> = folders.flat_map(|folder| folder.unwrap().path().read_dir().unwrap()).collect();
    assert!(!files.is_empty());
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(sources.iter().any(|(source, _)| source.contains(&text)), "{path:?} is in no shader");
    }
}

#[test]
fn shared_structs_are_laid_out_as_rust_lays_them_out() {
    for (source, declarations) in sources() {
        let module = parse(&source);
        for shared in declarations.structs {
            let (_, twin) = module.types.iter().find(|(_, it)| it.name.as_deref() == Some(shared.name)).unwrap();
            let naga::TypeInner::Struct { members, span } = &twin.inner else { panic!("{} is no struct", shared.name) };
            let in_wgsl: Vec<_> = members.iter().map(|it| (it.name.as_deref().unwrap(), it.offset as usize)).collect();
            let in_rust: Vec<_> = shared.members.iter().map(|it| (it.name, it.offset)).collect();
            assert_eq!((in_wgsl, *span as usize), (in_rust, shared.bytes), "{}", shared.name);
        }
    }
}

#[test]
fn shaders_keep_within_the_default_limits() {
    let limits = wgpu::Limits::default();
    for (source, _) in sources() {
        let module = parse(&source);
        let globals = || module.global_variables.iter().map(|(_, global)| global);
        let in_workgroup = globals().filter(|it| it.space == naga::AddressSpace::WorkGroup);
        let bytes: u32 =
            in_workgroup.map(|it| module.types[it.ty].inner.size(module.to_ctx()).next_multiple_of(16)).sum();
        let buffers = globals().filter(|it| matches!(it.space, naga::AddressSpace::Storage { .. })).count();
        let name = &module.entry_points[0].name;
        assert!(bytes <= limits.max_compute_workgroup_storage_size, "{name} has {bytes} bytes of workgroup memory");
        assert!(buffers as u32 <= limits.max_storage_buffers_per_shader_stage, "{name} has {buffers} buffers");
    }
}

fn probe(files: &'static [&'static str]) -> Shader {
    Shader { name: "probe", declarations: || Declarations { constants: vec![("HALO", 0)], structs: Vec::new() }, files }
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
    assert_eq!(world.tally(&shader, &[]).unwrap()[..3], [0, expected, 0]);
}

#[test]
fn work_that_the_device_did_not_count_is_an_error() {
    let world = bare_world();
    let steps = world.pass(&probe(&["@compute @workgroup_size(1) fn probe() {}"]), &[], |_| [1, 1]).unwrap();
    let error = Stepper::new(steps).advance(&world, 0..5, None).unwrap_err();
    assert!(error.to_string().contains("dropped some of its work"), "{error}");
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
