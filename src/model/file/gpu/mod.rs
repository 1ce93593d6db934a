//! A model file on a GPU: the buffers and the transfers of a lattice, with a generated shader for each routine.

mod strips;
mod writer;

use std::borrow::Cow;
use std::collections::BTreeSet;

use self::strips::Strip;
use super::compile::Compiled;
use super::ir::Operator;
use super::kernel::{Instruction, Kernel};
use crate::model::lattice::records;
use crate::model::shader::{Declarations, Generator, MOMENT, TALLIES, wgsl};
use crate::model::{BandBuffer, Clearing, Groups, Layout, Named, Program, Shader, Step, Stream};
use crate::world::Size;

/// The entry points of the passes that write cells.
const START: &str = "start";
const PASSES: [&str; 2] = ["tick_cells", "settle"];
const CENSUS: &str = "census";
const RANGE: &str = "find_range";
const PAINT: &str = "paint";

/// The files of a shader that runs a kernel: for one that cannot fault, and for one that can.
macro_rules! files {
    ($($path:literal),*) => {
        [
            &[wgsl!("file/arithmetic"), wgsl!("file/site"), wgsl!("file/no_faults"), $(wgsl!($path)),*],
            &[wgsl!("file/arithmetic"), wgsl!("file/site"), wgsl!("file/faults"), $(wgsl!($path)),*],
        ]
    };
}
const ADVANCE_FILES: [&[&str]; 2] = files!("file/advance");
const GATHER_FILES: [&[&str]; 2] = files!("common/tally", "file/gather");
const PAINT_FILES: [&[&str]; 2] = files!("common/paint", "file/shade");

impl Compiled {
    /// The streams whose keys the host works out. A shader does that itself for any other.
    pub fn streams(&self) -> Vec<Stream> {
        let stream = |instruction: &Instruction| match instruction {
            Instruction::Let(_, value) if matches!(value.operator, Operator::Draw(_)) => value.operands[0].literal(),
            _ => None,
        };
        let all = BTreeSet::from_iter(self.kernels().flat_map(|kernel| &kernel.code).filter_map(stream));
        all.into_iter().filter_map(|stream| stream.try_into().ok().map(Stream)).rev().take(2 * MOMENT).collect()
    }

    /// The kernel of an entry point, with the buffers that it reads and writes. `part` is a colour mode, or which of
    /// the census's passes it is, each of which has room for only so many sums.
    fn kernel_of(&self, entry: &str, part: usize) -> Option<(Cow<'_, Kernel>, &'static str, Option<&'static str>)> {
        let after_tick = if self.passes.len() > 1 { "halfway" } else { "next" };
        Some(match entry {
            START => (Cow::Borrowed(&self.start.as_ref()?.kernel), "next", Some("sites")),
            CENSUS => {
                let outputs = self.census.kernel.outputs.chunks(TALLIES).nth(part)?.to_vec();
                (Cow::Owned(Kernel { outputs, ..self.census.kernel.clone() }.pruned()), "sites", None)
            }
            RANGE => (Cow::Borrowed(&self.modes[part].field.as_ref()?.1.kernel), "sites", None),
            PAINT => (Cow::Borrowed(&self.modes[part].paint.kernel), "sites", None),
            _ if entry == PASSES[0] => (Cow::Borrowed(&self.passes[0].kernel), "sites", Some(after_tick)),
            _ if entry == PASSES[1] => (Cow::Borrowed(&self.passes.get(1)?.kernel), "halfway", Some("next")),
            _ => return None,
        })
    }

    /// What a shader has besides its files.
    pub fn generated(&self, entry: &str, part: usize) -> String {
        let found = self.kernel_of(entry, part);
        let strip = found.as_ref().filter(|_| entry != PAINT).map_or(Strip::ONE_SITE, |(kernel, ..)| Strip::of(kernel));
        let constants = vec![
            ("HALO", self.halo()),
            ("RECORD_WORDS", self.words() as u32),
            ("MOMENT", MOMENT as u32),
            ("PASS", (entry == PASSES[1]).into()),
            ("STRIP_ROWS", strip.rows),
        ];
        let mut source = Declarations { constants, structs: Vec::new() }.wgsl();
        let Some((kernel, read, written)) = found else { return source };
        source += &format!(
            "@group(0) @binding(0) var<storage, read> {read}: array<u32>;\n\
             fn word_of_world(index: u32) -> u32 {{ return {read}[index]; }}\n"
        );
        if [CENSUS, RANGE].contains(&entry) {
            // A loop would keep the sums out of registers, and lavapipe might cut it short.
            let (outputs, takes_greatest) = (kernel.outputs.len(), entry == RANGE);
            let calls = String::from_iter((0..outputs).map(|total| format!("hand_over({total}u);\n")));
            source += &format!(
                "const OUTPUTS = {outputs};\nconst TAKES_GREATEST = {takes_greatest};\n\
                 fn hand_over_all() {{\n{calls}}}\n"
            );
        }
        if let Some(written) = written {
            source += &format!(
                "@group(0) @binding(1) var<storage, read_write> {written}: array<u32>;\n\
                 fn write_word(index: u32, word: u32) {{ {written}[index] = word; }}\n"
            );
        }
        if entry != PAINT {
            source += &format!(
                "@compute @workgroup_size(THREADS)\n\
                 fn {entry}(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {{\n\
                 visit_strip(thread_in_pass(group, thread), thread);\n}}\n"
            );
            source += &strip.wgsl();
        }
        source + &writer::rule(&kernel, &strip, &self.streams())
    }

    pub fn program(
        &self,
        generator: &'static dyn Generator,
        modes: &[Named],
        size: Size,
        constants: &[u32],
    ) -> Program {
        let shader = |name, files, part| Shader {
            name,
            declarations: Declarations::default,
            files,
            generated: Some((generator, part)),
        };
        let pass = |name, files: [&'static [&'static str]; 2], can_fault: bool, part| {
            let rows = self.kernel_of(name, part).map_or(1, |(kernel, ..)| Strip::of(&kernel).rows);
            Step::Pass(shader(name, files[usize::from(can_fault)], part), Groups::Strips { across: size.width(), rows })
        };
        let (can_fault, ticks_can_fault) = (self.can_fault(), self.passes.iter().any(|it| it.kernel.can_fault()));
        let written = &["halfway", "next"][2 - self.passes.len()..];

        let row_bytes = u64::from(size.width()) * 4 * self.words() as u64;
        let mut buffers =
            Vec::from_iter(["sites"].iter().chain(written).map(|name| BandBuffer::with_halo(name, row_bytes)));
        buffers.extend(
            [BandBuffer::rows("faults", 4, 8), BandBuffer::small("stopped", 16)].into_iter().filter(|_| can_fault),
        );

        let of_pass = |(name, buffer): (_, &&'static str)| {
            [pass(name, ADVANCE_FILES, ticks_can_fault, 0), Step::Exchange(buffer)]
        };
        let mut tick = Vec::from_iter(PASSES.into_iter().zip(written).flat_map(of_pass));
        tick.extend(ticks_can_fault.then_some(Step::Sum("stopped")));
        let start = self.start.iter().map(|start| pass(START, ADVANCE_FILES, start.kernel.can_fault(), 0));
        let (census, modes) = (&self.census.kernel, self.modes.iter().zip(modes).enumerate());
        let fields = modes.clone().filter(|(_, (mode, _))| mode.field.is_some());
        Program {
            layout: Layout { halo: self.halo(), columns: size.width(), buffers },
            constants: vec![("constants", bytemuck::cast_slice(constants).to_vec())],
            start: start.flat_map(|start| [start, Step::Exchange("sites")]).collect(),
            clearing: Clearing::Steps(vec![Step::Zero("sites")]),
            strides: vec![tick],
            alternating: Some(["sites", "next"]),
            census: (0..census.outputs.len().div_ceil(TALLIES))
                .map(|part| pass(CENSUS, GATHER_FILES, census.can_fault(), part))
                .collect(),
            digest: shader("digest", records::DIGEST, 0),
            paint: modes
                .map(|(part, (mode, _))| shader(PAINT, PAINT_FILES[usize::from(mode.paint.kernel.can_fault())], part))
                .collect(),
            read: shader("gather", records::GATHER, 0),
            write: records::writing(shader("scatter", records::SCATTER, 0)),
            probes: fields
                .map(|(part, (_, named))| (named.name, vec![pass(RANGE, GATHER_FILES, false, part)]))
                .collect(),
            report: can_fault.then(|| shader("report", &[wgsl!("file/faults"), wgsl!("file/report")], 0)),
            cost: self.cost(),
        }
    }
}
