//! What a world on the CPU holds.

use std::ops::Range;

use super::answers::BandAnswers;
use super::breeding::Changes;
use super::individuals::Individuals;
use super::machine::{Answers, Machine};
use super::mail::Mail;
use super::planes::{Run, Shape};
use super::post::{Post, Routes};
use super::program::Program;
use crate::Result;
use crate::machine::{Vectors, memory, tasks};
use crate::model::file::compile::Compiled;
use crate::model::file::engine::{Circumstances, FirstFault, Loaded};
use crate::model::file::kernel::Kernel;
use crate::model::individuals::pool::Pool;
use crate::model::individuals::skips::SkipTable;
use crate::model::{Fault, Seams, Setup};
use crate::world::{Band, Bands, Site, Size};

/// A band should stay in a core's own cache until its margins are filled.
const BAND_SITES: u32 = 1 << 16;
/// With fewer rows, too many senders' genes would have to go to the next band.
const FEWEST_ROWS_WITH_GENES: u32 = 64;
/// This keeps the numbers of a band's messages, and the addresses of its genes, within a word.
const MOST_SITES_WITH_POST: u32 = 1 << 20;

/// The kernels of a tick and of the census, with the present parameters.
pub struct Programs {
    pub passes: Vec<Program>,
    pub census: Program,
    /// `founder_gene` and `mutate`, for a file with individuals.
    pub genetics: Option<[Program; 2]>,
    pub skips: Option<SkipTable>,
}

impl Programs {
    pub fn new(Circumstances { file, constants, spared, .. }: &Circumstances, shape: Shape) -> Self {
        let program = |kernel| Program::new(kernel, constants, shape);
        Self {
            passes: file.compiled.passes.iter().map(|pass| program(&pass.kernel)).collect(),
            census: program(&file.compiled.census.kernel),
            genetics: file.compiled.genetics.as_ref().map(|genetics| genetics.kernels().map(program)),
            skips: spared.as_ref().map(SkipTable::new),
        }
    }
}

/// What a file with post keeps from one part of a tick to the next.
pub struct Traffic {
    /// For each band.
    pub bands: Vec<(Post, Changes)>,
    /// The messages that leave their bands, and word to their senders of those that have won.
    pub messages: Mail,
    pub replies: Mail,
    pub routes: Routes,
}

pub struct Cpu {
    pub(super) circumstances: Circumstances,
    pub(super) shape: Shape,
    pub(super) record_words: usize,
    pub(super) bands: Bands,
    pub(super) seams: Option<Seams>,
    pub(super) vectors: Vectors,
    /// The world, and then what each pass writes. A tick that faults leaves the first as it was.
    pub(super) worlds: Vec<Vec<u32>>,
    /// For each band, or empty for a file that has none.
    pub(super) individuals: Vec<Individuals>,
    pub(super) traffic: Option<Traffic>,
    pub(super) programs: Programs,
    pub(super) fault: FirstFault,
}

fn bands_of(compiled: &Compiled, setup: &Setup<'_>) -> Bands {
    let (size, needs) = (setup.grid.size, compiled.needs);
    let fewest_rows = if compiled.layout().genes != 0 { FEWEST_ROWS_WITH_GENES } else { 1 };
    let most_rows = if needs.has_post { MOST_SITES_WITH_POST / size.width() } else { u32::MAX };
    match setup.band_rows {
        Some(rows) => Bands::with_rows(setup.partition, rows.min(most_rows)),
        None => Bands::for_threads(size, setup.partition, (BAND_SITES / size.width()).max(fewest_rows).min(most_rows)),
    }
}

impl Cpu {
    /// With every send made.
    pub fn most_bytes(compiled: &Compiled, size: Size) -> u64 {
        let (margins, needs, words) = (2 * u64::from(compiled.halo()), compiled.needs, compiled.words());
        let plane = (u64::from(size.width()) + margins) * (u64::from(size.height()) + margins);
        let of_post = if needs.has_post { 1 + needs.sends as usize * Post::message_bytes(words) } else { 0 };
        let of_slots = compiled.slots_per_site() as usize * Pool::slot_bytes(compiled.layout().genes);
        let of_individuals = if needs.has_individuals { 4 + Changes::MOST_BYTES + of_slots } else { 0 };
        4 * plane * (words * (1 + compiled.passes.len())) as u64 + size.area() * (of_post + of_individuals) as u64
    }

    pub(super) fn empty(file: Loaded, setup: &Setup<'_>) -> Result<Self> {
        let circumstances = Circumstances::new(file, setup)?;
        let (compiled, needs) = (&circumstances.file.compiled, circumstances.file.compiled.needs);
        let (margin, words, bands) = (compiled.halo() as usize, compiled.words(), bands_of(compiled, setup));
        let shape = Shape { grid: setup.grid, partition: setup.partition, margin, words };
        let with_individuals = bands.iter().filter(|_| needs.has_individuals);
        Ok(Self {
            shape,
            record_words: compiled.record_words(),
            bands,
            seams: setup.seams.clone(),
            vectors: Vectors::new(setup.portable),
            worlds: (0..=compiled.passes.len())
                .map(|_| memory::zeroed(words * shape.plane()))
                .collect::<Result<_>>()?,
            individuals: with_individuals.map(|band| Individuals::new(compiled, shape, band)).collect::<Result<_>>()?,
            traffic: needs.has_post.then(|| Traffic {
                bands: bands.iter().map(|band| (Post::new(shape, band, needs), Changes::default())).collect(),
                messages: Mail::new(bands, Post::words_in_mail(words, needs)),
                replies: Mail::new(bands, 1),
                routes: Routes::new(needs),
            }),
            programs: Programs::new(&circumstances, shape),
            fault: FirstFault::default(),
            circumstances,
        })
    }

    pub(super) fn bytes(&self) -> u64 {
        let of_traffic = |Traffic { bands, messages, replies, .. }: &Traffic| {
            bands.iter().map(|(post, changes)| post.bytes() + changes.bytes()).sum::<usize>()
                + messages.bytes()
                + replies.bytes()
        };
        let of_worlds = self.worlds.iter().map(|world| size_of_val(&world[..]));
        of_worlds
            .chain(self.individuals.iter().map(Individuals::bytes))
            .chain(self.traffic.iter().map(of_traffic))
            .sum::<usize>() as u64
    }

    pub(super) fn program(&self, kernel: &Kernel) -> Program {
        Program::new(kernel, &self.circumstances.constants, self.shape)
    }

    /// All but those about the post.
    pub(super) fn answers(&self, band: Band) -> BandAnswers<'_> {
        let (origin, individuals) = (self.shape.origin(band), self.individuals.get(band.index));
        BandAnswers { origin, individuals, post: None, vectors: self.vectors }
    }

    /// Shows `visit` the machine after each run of a band, as far as the first fault.
    pub(super) fn visit_band(
        &self,
        mut machine: Machine<'_>,
        (band, answers): (Band, &dyn Answers),
        pass: u32,
        mut visit: impl FnMut(&Machine<'_>, Run),
    ) {
        let last = Site::new(self.shape.width() as u32 - 1, band.row_range().end - 1);
        for run in
            self.shape.runs(Site::new(0, band.first_row), last).take_while(|_| !self.fault.precedes(band.first_row))
        {
            tasks::yield_now();
            machine.run(run, answers);
            if let Some((site, code)) = machine.faults(run).next() {
                return self.fault.note(Fault {
                    tick: self.circumstances.tick,
                    pass,
                    row: site.y,
                    column: site.x,
                    code,
                });
            }
            visit(&machine, run);
        }
    }

    /// Puts the margins right after some rows have been edited. The rows around a partition wait for a sync.
    pub(super) fn refresh_margins(&mut self, rows: Range<u32>) {
        let shape = self.shape;
        let [start, end] = [rows.start, rows.end].map(|y| shape.position(Site::new(0, y)) - shape.margin);
        self.worlds[0].chunks_exact_mut(shape.plane()).for_each(|plane| shape.fill_margins(&mut plane[start..end]));
        if self.seams.is_none() {
            shape.wrap_rows(&mut self.worlds[0]);
        }
    }

    pub(super) fn fill_halos(&self, planes: &mut [u32]) -> Result<()> {
        match &self.seams {
            Some(seams) => self.shape.fill_halos(planes, &seams.swap(self.shape.edges(planes), || ())?),
            None => self.shape.wrap_rows(planes),
        }
        Ok(())
    }
}
