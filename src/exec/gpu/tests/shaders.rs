//! What can be told of every shader by reading it.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Barrier, Block, BuiltIn, Statement};

use crate::exec::gpu::stacking::{Instance, Stacking};
use crate::exec::gpu::{bandwidth, commands, crossings, storage};
use crate::model::shader::Declarations;
use crate::model::{Model, Registry, Scenario, Shader, SizeTier, file};
use crate::render::Presenter;
use crate::world::{Edges, Grid, Size};

pub const LARGE: Grid = Grid { size: Size::fixed(11_520, 11_520), edges: Edges::Torus };
const SMALL: Grid = Grid { size: Size::fixed(128, 128), edges: Edges::Torus };

/// One of a model's shaders as a batch of 128² worlds runs it.
pub fn stacked(model: &'static dyn Model, shader: Shader) -> String {
    let scenario = model.about().trials[0].scenario(model, SizeTier::SMALLEST).unwrap();
    let program = model.program(SMALL.size, &scenario.parameters).unwrap();
    let arguments =
        [storage::TOTALS, "question", "records", "entries", "seen", "seen_high"].map(|name| (name, 1 << 13));
    let stacking = Stacking {
        sizes: &storage::Storage::sizes(&program, SMALL.size.height()),
        arguments: &arguments.into(),
        inboxes: &program.layout.inboxes().collect::<Vec<_>>(),
        streams: &model.about().streams.iter().map(|(_, stream)| *stream).collect::<Vec<_>>(),
        rows: 4,
    };
    stacking.of(&shader.source(Some(SMALL))).unwrap_or_else(|| panic!("{} cannot be stacked", shader.name))
}

/// Every shader as the program assembles it: general, specialised and stacked.
pub fn sources() -> Vec<(String, Declarations)> {
    let shaders = |model: &'static dyn Model| model.shaders().unwrap().into_iter().map(move |(it, _)| (model, it));
    let of_models: Vec<_> =
        Registry::models_for_tests().into_iter().chain(file::benchmarks().unwrap()).flat_map(shaders).collect();
    let instances = || Declarations { constants: Vec::new(), structs: vec![Instance::shared()] };
    let in_batches = of_models.iter().map(|(model, shader)| (stacked(*model, *shader), instances()));
    let of_no_model = [bandwidth::COPY, storage::RECEIPT, commands::SUM, crossings::PACK, crossings::UNPACK];
    let compute = of_models.iter().map(|(_, shader)| *shader).chain(of_no_model);
    let assembled =
        compute.flat_map(|it| [None, Some(LARGE)].map(|fixed| (it.source(fixed), it.all_declarations(fixed))));
    assembled.chain(in_batches).chain(Presenter::sources()).collect()
}

pub fn parse(source: &str) -> naga::Module {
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

/// The barriers that running `block` can reach, each with whether it takes a branch or a loop to get there.
fn barriers(module: &naga::Module, block: &Block, mut guarded: bool) -> Vec<(Barrier, bool)> {
    let mut found = Vec::new();
    for statement in block {
        let inner: Vec<&Block> = match statement {
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            _ => Vec::new(),
        };
        found.extend(inner.iter().flat_map(|block| barriers(module, block, true)));
        found.extend(match statement {
            Statement::Block(block) => barriers(module, block, guarded),
            Statement::Call { function, .. } => barriers(module, &module.functions[*function].body, guarded),
            Statement::ControlBarrier(kind) | Statement::MemoryBarrier(kind) => vec![(*kind, guarded)],
            Statement::WorkGroupUniformLoad { .. } => vec![(Barrier::WORK_GROUP, guarded)],
            _ => Vec::new(),
        });
        guarded |= inner.iter().any(|block| matches!(block.last(), Some(Statement::Return { .. })));
    }
    found
}

fn barriers_of(source: &str) -> Vec<(Barrier, bool)> {
    let module = parse(source);
    barriers(&module, &module.entry_points[0].function.body, false)
}

/// A storage barrier does not empty every device's caches, and FXC refuses a barrier that some threads might skip.
#[test]
fn barriers_are_only_for_workgroup_memory_and_are_never_in_a_branch() {
    let planted = "fn wait() { workgroupBarrier(); }
        @compute @workgroup_size(1) fn probe() { storageBarrier(); if true { wait(); } if true { return; } wait(); }";
    assert_eq!(
        barriers_of(planted),
        [(Barrier::STORAGE, false), (Barrier::WORK_GROUP, true), (Barrier::WORK_GROUP, true)]
    );
    for (source, _) in sources() {
        let name = &parse(&source).entry_points[0].name;
        assert!(barriers_of(&source).iter().all(|barrier| *barrier == (Barrier::WORK_GROUP, false)), "{name}");
    }
}

#[test]
fn no_shader_depends_on_how_its_pass_is_cut() {
    for entry in sources().iter().flat_map(|(source, _)| parse(source).entry_points) {
        let mut inputs = entry.function.arguments.iter().filter_map(|argument| argument.binding.clone());
        let of_the_dispatch = [BuiltIn::GlobalInvocationId, BuiltIn::NumWorkGroups].map(naga::Binding::BuiltIn);
        assert!(!inputs.any(|input| of_the_dispatch.contains(&input)), "{}", entry.name);
    }
}

#[test]
fn every_presets_ticks_have_the_shaders_of_a_trial_which_can_vouch_for_them() {
    for model in Registry::built_in().all() {
        let ticks_of = |it: Scenario| model.program(it.size(), &it.parameters).unwrap().shaders_of_ticks();
        let trials = model.about().trials.iter().map(|trial| trial.scenario(model, SizeTier::SMALLEST).unwrap());
        let tried: Vec<Shader> = trials.flat_map(ticks_of).collect();
        for preset in model.about().presets {
            let needed = ticks_of(Scenario::new(preset.name).unwrap());
            assert!(needed.iter().all(|shader| tried.contains(shader)), "{}", preset.name);
        }
    }
}
