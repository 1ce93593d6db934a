//! The buffers and the steps.

use super::shaders::Entry;
use crate::model::file::compile::Compiled;
use crate::model::individuals::Labels;
use crate::model::individuals::cell_event::KILLING;
use crate::model::individuals::mutation::Spared;
use crate::model::individuals::passes::{GENES_IN_A_PART, Passes};
use crate::model::lattice::records;
use crate::model::shader::{Declarations, Generator, TALLIES};
use crate::model::{BandBuffer, Clearing, Groups, Layout, Named, Program, Shader, Step};
use crate::world::Size;

/// For a buffer that shaders bind, and that this file has no use for.
const UNUSED_BYTES: u64 = 16;

struct Steps<'a> {
    compiled: &'a Compiled,
    generator: &'static dyn Generator,
    size: Size,
}

impl Steps<'_> {
    /// For a shader that is not only a model file's.
    fn shared(&self, name: &'static str, files: &'static [&'static str]) -> Shader {
        Shader { name, declarations: Declarations::default, files, generated: Some((self.generator, 0)) }
    }

    fn shader(&self, entry: Entry, part: usize) -> Shader {
        Shader { generated: Some((self.generator, part)), ..self.shared(entry.name(), &[]) }
    }

    /// A pass that runs a kernel on each site.
    fn on_strips(&self, entry: Entry, part: usize) -> Step {
        let rows = self.compiled.strip_rows(entry, part);
        Step::Pass(self.shader(entry, part), Groups::Strips { across: self.size.width(), rows })
    }

    fn on(&self, entry: Entry, groups: Groups) -> Step {
        Step::Pass(self.shader(entry, 0), groups)
    }

    fn passes_of_individuals(&self) -> Option<Passes> {
        self.compiled.needs.has_individuals.then(|| Passes(self.shared("", &[])))
    }

    fn start(&self) -> Vec<Step> {
        let individuals = self.passes_of_individuals();
        let mut steps = Vec::from_iter(individuals.map(Passes::free_all));
        if self.compiled.start.is_some() {
            steps.push(self.on_strips(Entry::Start, 0));
            steps.extend(individuals.map(|_| self.on(Entry::RaiseFirst, Groups::Tiles)));
            steps.push(Step::Exchange("sites"));
        }
        steps
    }

    /// What brings each site its arrivals, in order.
    fn delivery(&self) -> Vec<Step> {
        let (compiled, mut steps) = (self.compiled, vec![self.on(Entry::PostHalo, Groups::Seams)]);
        if compiled.needs.has_individuals {
            steps.extend([self.on(Entry::Stage, Groups::Seams), Step::Exchange("labels")]);
            steps.extend((compiled.layout().genes != 0).then_some(Step::Exchange("genes")));
        }
        steps.push(self.on(Entry::Rank, Groups::Tiles));
        steps.extend(compiled.reads_wins().then_some(Step::Exchange("inboxes")));
        steps
    }

    fn tick(&self) -> Vec<Step> {
        let (compiled, mut steps) = (self.compiled, vec![self.on_strips(Entry::Tick, 0)]);
        if compiled.passes.len() > 1 {
            steps.push(Step::Exchange("halfway"));
            if compiled.needs.has_post {
                steps.extend(self.delivery());
            }
            steps.push(self.on_strips(Entry::Settle, 0));
        }
        // No band may change its pool in place until it knows that no other has faulted.
        let in_place = compiled.needs.has_individuals && compiled.breeds_in_place();
        let sharing_faults = compiled.ticks_can_fault().then_some(Step::Sum("stopped"));
        if in_place {
            steps.extend(sharing_faults.into_iter().chain([self.on(Entry::Bequeath, Groups::Tiles)]));
        }
        if compiled.needs.has_individuals {
            steps.extend([Entry::Copy, Entry::Raise].map(|entry| self.on(entry, Groups::Tiles)));
        }
        steps.push(Step::Exchange("next"));
        steps.extend(sharing_faults.filter(|_| !in_place));
        steps
    }

    fn buffers(&self) -> Vec<BandBuffer> {
        let (compiled, needs) = (self.compiled, self.compiled.needs);
        let row = |words: u32| 4 * u64::from(words) * u64::from(self.size.width());
        let mut buffers =
            ["sites", "next"].map(|name| BandBuffer::with_halo(name, row(compiled.site_words()))).to_vec();
        buffers.extend(
            (compiled.passes.len() > 1).then(|| BandBuffer::with_halo("halfway", row(compiled.halfway_words()))),
        );
        if compiled.can_fault() {
            buffers.extend([BandBuffer::rows("faults", 4, 8), BandBuffer::small("stopped", 16)]);
        }
        if needs.has_post {
            // All that a band and its halo can send may come to it.
            let order = BandBuffer::rows("order", row(needs.sends), u64::from(2 * compiled.halo()) * row(needs.sends));
            buffers.extend([BandBuffer::rows("heads", row(1), 4), BandBuffer::with_halo("inboxes", row(2))]);
            buffers.push(if compiled.orders_arrivals() { order } else { BandBuffer::small("order", UNUSED_BYTES) });
        }
        if needs.has_individuals {
            let pool = |name, words: usize| BandBuffer::pool(name, row(words as u32), compiled.slots_per_site());
            let genes = pool("genes", 4 * compiled.layout().genes.div_ceil(GENES_IN_A_PART));
            let free = BandBuffer::rows("free", row(1), 4);
            buffers.extend([
                pool("labels", size_of::<Labels>() / 4),
                if needs.genes != 0 { genes } else { BandBuffer::small("genes", UNUSED_BYTES) },
                if compiled.breeds_in_place() { free } else { BandBuffer::small("free", UNUSED_BYTES) },
            ]);
        }
        buffers
    }
}

impl Compiled {
    pub fn program(
        &self,
        generator: &'static dyn Generator,
        modes: &[Named],
        size: Size,
        (constants, spared): (&[u32], Option<&Spared>),
    ) -> Program {
        let steps = Steps { compiled: self, generator, size };
        let individuals = steps.passes_of_individuals();
        let mut constants = constants.to_vec();
        if individuals.is_some() {
            // `shaders/file/raise.wgsl` finds these after all others.
            let entry = |entry: usize| spared.and_then(|spared| spared.0.get(entry).copied()).unwrap_or(0);
            constants.extend((0..self.layout().genes.next_power_of_two()).map(entry).chain([spared.is_some().into()]));
        }
        let fields = self.modes.iter().zip(modes).enumerate().filter(|(_, (mode, _))| mode.field.is_some());
        let ranges = fields.map(|(part, (_, named))| (named.name, vec![steps.on_strips(Entry::Range, part)]));
        let killing = || vec![(KILLING, vec![steps.on(Entry::Kill, Groups::Tiles), Step::Exchange("sites")])];
        let probes = individuals.map_or_else(killing, |passes| passes.probes(self.layout()));
        Program {
            layout: Layout { halo: self.halo(), columns: size.width(), buffers: steps.buffers() },
            constants: vec![("constants", bytemuck::cast_slice(&constants).to_vec())],
            start: steps.start(),
            clearing: Clearing::Steps(
                [Step::Zero("sites")].into_iter().chain(individuals.map(Passes::free_all)).collect(),
            ),
            strides: vec![steps.tick()],
            alternating: Some(["sites", "next"]),
            census: (0..self.census.kernel.outputs.len().div_ceil(TALLIES))
                .map(|part| steps.on_strips(Entry::Census, part))
                .collect(),
            digest: individuals.map_or(steps.shared("digest", records::DIGEST), Passes::digest),
            paint: (0..self.modes.len()).map(|part| steps.shader(Entry::Paint, part)).collect(),
            read: individuals.map_or(steps.shared("gather", records::GATHER), Passes::read),
            write: individuals
                .map_or_else(|| records::writing(steps.shared("scatter", records::SCATTER)), Passes::write),
            probes: ranges.chain(probes).collect(),
            report: self.can_fault().then(|| steps.shader(Entry::Report, 0)),
            cost: self.cost(),
        }
    }
}
