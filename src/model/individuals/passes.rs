//! The passes on a GPU that all models with individuals have. `shaders/individuals/contents.wgsl` lists what they
//! need of a model.

use super::cell_event::{CellEvent, KILLING, RELEASING};
use super::family;
use super::labels::{FOUNDER_SCRAMBLE, Labels};
use super::mix::{MOST_GENOMES, Mix};
use super::record::RecordLayout;
use super::species::{self, SpeciesQuery};
use super::{poll, trace};
use crate::model::shader::{Declarations, wgsl};
use crate::model::{Groups, Shader, Step};

/// A slot's genes are moved as parts of 16 bytes.
pub const GENES_IN_A_PART: usize = 8;

/// How a band's pool on a GPU is laid out.
#[derive(Clone, Copy)]
pub struct PoolLayout {
    /// Rows of slots that come before the band's own, for what crosses its seams.
    pub staged_rows: u32,
    /// With 1, slots come from a free list. With 2, each site has its own pair, and so a tick destroys nothing.
    pub slots_per_site: u32,
}

impl Declarations {
    /// Adds what the shaders in `shaders/individuals/` need.
    pub fn with_individuals(mut self, record: RecordLayout, pool: PoolLayout) -> Self {
        self.constants.extend([
            ("CELL_WORDS", record.cell_words as u32),
            ("RECORD_WORDS", record.words() as u32),
            ("GENES", record.genes as u32),
            ("PARTS", record.genes.div_ceil(GENES_IN_A_PART) as u32),
            ("SPARED_ENTRIES", record.genes.next_power_of_two() as u32),
            ("STAGED_ROWS", pool.staged_rows),
            ("SLOTS_PER_SITE", pool.slots_per_site),
            ("HUE_DRIFT", Labels::HUE_DRIFT),
            ("FOUNDER_SCRAMBLE", FOUNDER_SCRAMBLE),
            ("MOST_GENOMES", MOST_GENOMES as u32),
            ("FAMILY_MIX", family::MIX as u32),
            ("FAMILY_RUNS", family::RUNS as u32),
        ]);
        self.structs.extend([Labels::shared(), Mix::shared(), CellEvent::shared(), SpeciesQuery::shared()]);
        self
    }
}

/// The passes for one model. Each has the declarations and the generated text of this shader.
#[derive(Clone, Copy)]
pub struct Passes(pub Shader);

macro_rules! shader {
    ($passes:expr, $name:literal: $($file:literal),*) => {
        Shader { name: $name, files: &[$(wgsl!($file)),*], ..$passes.0 }
    };
}

impl Passes {
    /// The entry point whose generated text must have `habit_at`.
    pub const POLL: &str = "poll";

    pub fn digest(self) -> Shader {
        shader!(self, "digest": "common/tally", "common/digest", "individuals/contents", "individuals/digest")
    }

    pub fn read(self) -> Shader {
        shader!(
            self, "gather": "common/transfer", "individuals/contents", "individuals/read_head", "individuals/gather"
        )
    }

    pub fn write(self) -> Vec<Step> {
        let vacate = shader!(self, "vacate": "common/transfer", "individuals/pool", "individuals/vacate");
        let occupy = shader!(
            self, "occupy": "common/transfer", "individuals/contents", "individuals/pool", "individuals/put",
            "individuals/occupy"
        );
        vec![Step::Pass(vacate, Groups::Records), Step::Pass(occupy, Groups::Records), Step::Exchange("sites")]
    }

    /// Empties every site.
    pub fn free_all(self) -> Step {
        Step::Pass(shader!(self, "free_all": "individuals/pool", "individuals/free_all"), Groups::Tiles)
    }

    pub fn probes(self, record: RecordLayout) -> Vec<(&'static str, Vec<Step>)> {
        let partial_read = shader!(
            self, "partial_read":
            "common/transfer", "individuals/contents", "individuals/read_head", "individuals/partial_read"
        );
        let trace = shader!(self, "trace": "common/transfer", "individuals/contents", "individuals/trace");
        let count_species =
            shader!(self, "count_species": "individuals/contents", "individuals/mix", "individuals/count_species");
        let kill = shader!(
            self, "cull": "common/tally", "common/transfer", "individuals/pool", "individuals/action",
            "individuals/kill", "individuals/cull"
        );
        let release = shader!(
            self, "release": "common/tally", "common/transfer", "individuals/contents", "individuals/pool",
            "individuals/put", "individuals/mix", "individuals/action", "individuals/release"
        );
        let changing = |shader| vec![Step::Pass(shader, Groups::Tiles), Step::Exchange("sites")];
        let poll = Shader { name: Self::POLL, files: &[wgsl!("individuals/poll")], ..self.0 };
        vec![
            (record.partial_read().name, vec![Step::Pass(partial_read, Groups::Records)]),
            (trace::TRACE.name, vec![Step::Pass(trace, Groups::Records)]),
            (poll::PROBE.name, vec![Step::Pass(poll, Groups::Threads(poll::SITES))]),
            (species::PROBE_NAME, vec![Step::Pass(count_species, Groups::Tiles)]),
            (KILLING, changing(kill)),
            (RELEASING, changing(release)),
        ]
    }
}
