//! Turning a shader for one world into one for many.
//!
//! The worlds' workgroups are stacked from north to south. Each finds its world's instance, which has the seed, the
//! tick and the slot. A buffer becomes an array with an element for each world, and `rules[i]` becomes
//! `rules[slot].own[i]`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use naga::{ArraySize, Expression, Module, TypeInner};

use super::kernel::Kernel;
use super::schedule::Rounds;
use super::storage::{BufferSizes, Storage};
use crate::Result;
use crate::model::Shader;
use crate::model::shader::{Declarations, MOMENT, shared_struct, wgsl};
use crate::world::Stream;

pub const INSTANCES: &str = "batch_instances";
/// This many instances fill the largest uniform buffer that every device has.
pub const MOST_INSTANCES: usize = 2048;

shared_struct! {
    /// One world's part in a dispatch.
    pub struct Instance {
        seed: [u32; 2],
        first_tick: [u32; 2],
        slot: u32,
        unused: u32,
        also_unused: [u32; 2],
    }
}

impl Instance {
    pub fn new(slot: u32, rounds: Rounds) -> Self {
        let [seed, first_tick] = [rounds.seed, rounds.first_tick].map(|it| [it as u32, (it >> 32) as u32]);
        Self { seed, first_tick, slot, unused: 0, also_unused: [0; 2] }
    }
}

/// Kernels by their entry point, their source for one world, its rows of workgroups, and the argument buffers.
pub type Compiled = RefCell<HashMap<(&'static str, String, u32, BufferSizes), Arc<Kernel>>>;

/// The worlds of one dispatch.
pub struct Stack<'a> {
    pub slots: &'a [u32],
    /// The buffers that go by slot, and those that go by instance.
    pub sizes: &'a BufferSizes,
    pub arguments: &'a BufferSizes,
    pub compiled: &'a Compiled,
}

impl Stack<'_> {
    /// The bytes of these slots, in a buffer that has `room` for each.
    pub fn stretches(slots: &[u32], room: u64) -> impl Iterator<Item = Range<u64>> {
        let runs = slots.chunk_by(|slot, next| slot + 1 == *next);
        runs.map(move |run| u64::from(run[0]) * room..(u64::from(run[0]) + run.len() as u64) * room)
    }

    /// The batched kernel of a pass that has `rows` of workgroups in each world.
    pub fn kernel(&self, storage: &Storage, shader: Shader, rows: u32) -> Result<Arc<Kernel>> {
        let key = (shader.name, shader.source(Some(storage.grid)), rows, self.arguments.clone());
        if let Some(kernel) = self.compiled.borrow().get(&key) {
            return Ok(Arc::clone(kernel));
        }
        let inboxes: Vec<_> = storage.layout.inboxes().collect();
        let stacking = Stacking {
            sizes: self.sizes,
            arguments: self.arguments,
            inboxes: &inboxes,
            streams: &storage.streams,
            rows,
        };
        let source =
            stacking.of(&key.1).ok_or_else(|| storage.gpu.failure(&format!("cannot batch {}", shader.name)))?;
        let kernel = storage.gpu.kernel(shader.name, source)?;
        self.compiled.borrow_mut().insert(key, Arc::clone(&kernel));
        Ok(kernel)
    }
}

pub struct Stacking<'a> {
    pub sizes: &'a BufferSizes,
    pub arguments: &'a BufferSizes,
    /// A world of one band never reads these. As uniforms, they leave the storage bindings to its constants.
    pub inboxes: &'a [&'static str],
    pub streams: &'a [Stream],
    pub rows: u32,
}

/// What replaces a part of the source.
type Edit = (Range<usize>, String);

impl Stacking<'_> {
    pub fn of(&self, source: &str) -> Option<String> {
        let module = naga::front::wgsl::parse_str(source).ok()?;
        let (mut edits, mut added) = (Vec::<Edit>::new(), self.declarations());
        for (handle, global) in module.global_variables.iter().filter(|(_, global)| global.binding.is_some()) {
            let name = global.name.as_deref()?;
            let named = module.global_variables.get_span(handle).to_range()?;
            let start = source[..source[..named.end].rfind(&format!(" {name}:"))?].rfind("var<")?;
            let declaration = start..start + source[start..].find(';')?;
            let (space, kind) = source[declaration.clone()].split_once(&format!(" {name}: "))?;
            let room_in = |sizes: &BufferSizes| sizes.iter().find(|(known, _)| *known == name).map(|(_, room)| *room);
            let each = room_in(self.arguments).map(|room| (room, "batch_instance"));
            if let Some((room, index)) = each.or(room_in(self.sizes).map(|room| (room, "batch_slot"))) {
                let kind = sized(&module, source, (global.ty, kind), room, &mut edits)?;
                let _ = writeln!(added, "struct Each_{name} {{ @size({room}) own: {kind} }}");
                edits
                    .push((declaration, format!("{} {name}: array<Each_{name}>", space.replace("uniform", "storage"))));
                let functions = module.functions.iter().map(|(_, it)| it).chain([&module.entry_points[0].function]);
                for expressions in functions.map(|function| &function.expressions) {
                    for (used, _) in expressions.iter().filter(|(_, it)| **it == Expression::GlobalVariable(handle)) {
                        edits.push((expressions.get_span(used).to_range()?, format!("{name}[{index}].own")));
                    }
                }
            } else if let Some(inbox) = self.inboxes.iter().position(|known| *known == name) {
                let unread = format!("@binding({}) var<uniform> {name}: {}, 1>", 200 + inbox, kind.strip_suffix('>')?);
                edits.push((source[..start].rfind("@binding(")?..declaration.end, unread));
            } else if name == "tick" {
                edits.push((declaration, "var<uniform> batch_tick: Tick".to_owned()));
            }
        }
        let entry = source.rfind(&format!("fn {}(", module.entry_points[0].name))?;
        let body = entry + source[entry..].find('{')? + 1;
        edits.push((body..body, " batch_take_instance(group);".to_owned()));

        edits.sort_by_key(|(range, _)| range.start);
        edits.dedup();
        let mut stacked = source.to_owned();
        edits.into_iter().rev().for_each(|(range, text)| stacked.replace_range(range, &text));
        Some(stacked + &added + wgsl!("common/instance"))
    }

    fn declarations(&self) -> String {
        let constants = vec![("BATCH_INSTANCES", MOST_INSTANCES as u32), ("BATCH_ROWS", self.rows)];
        let mut source = Declarations { constants, structs: vec![Instance::shared()] }.wgsl()
            + "fn batch_make_keys(seed: vec2u, number: vec2u) {\n";
        let _ = writeln!(source, "    tick.keys[{MOMENT}] = vec4u(seed, number);");
        // Written out, so that a compiler keeps only the keys that are used.
        for (element, pair) in self.streams.chunks(2).enumerate() {
            let [first, second] =
                [pair[0], pair[pair.len() - 1]].map(|it| format!("batch_key(seed, number, {}u)", it.0));
            let _ = writeln!(source, "    tick.keys[{element}] = vec4u({first}, {second});");
        }
        source + "}\n"
    }
}

/// Gives a type's last, unsized array the length that fills `room`, and returns the type's name. A struct is changed
/// where it is defined.
fn sized(
    module: &Module,
    source: &str,
    (handle, written): (naga::Handle<naga::Type>, &str),
    room: u64,
    edits: &mut Vec<Edit>,
) -> Option<String> {
    let length = |handle: naga::Handle<naga::Type>, offset: u32| match module.types[handle].inner {
        TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => {
            Some((room - u64::from(offset)) / u64::from(stride))
        }
        _ => None,
    };
    if let Some(length) = length(handle, 0) {
        return Some(format!("{}, {length}>", written.strip_suffix('>')?));
    }
    if let TypeInner::Struct { members, .. } = &module.types[handle].inner
        && let Some(length) = members.last().and_then(|last| length(last.ty, last.offset))
    {
        let start = source.find(&format!("struct {written} {{"))?;
        let end = source[..start + source[start..].find('}')?].rfind('>')?;
        edits.push((end..end, format!(", {length}")));
    }
    Some(written.to_owned())
}
