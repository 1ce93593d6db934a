//! The individuals of a model file, outside its ticks: as files, under brushes and from arrays.

use std::sync::Arc;

use serde_json::Value;

use super::engine::{Loaded, MUTATION};
use super::interpreter::{Environment, Interpreter};
use super::source::Source;
use crate::error::refuse;
use crate::model::individuals::events::READ_INDIVIDUAL;
use crate::model::individuals::labels::hue_of_number;
use crate::model::individuals::mix::{self, SHARES};
use crate::model::individuals::saved::{self, Individual};
use crate::model::individuals::{BRUSH_HUE, HUE, Heredity, Labels, RecordLayout, brushes, genomes};
use crate::model::{
    BrushContext, CellFiles, Cells, Event, Fact, Field, ImportContext, Importer, Parameter, Parameters, Sample,
    Scenario, Setting,
};
use crate::world::{Edges, Grid, Key, Site};
use crate::{Result, text};

const GENOMES: Setting<Arc<str>> = Setting::files(
    genomes::GENOMES,
    "individuals' files, with semicolons between",
    |given, folder, notes| genomes::embed(given, folder, notes, READ_INDIVIDUAL),
    "Individuals to take the place of those that the start makes",
);
/// The inspector has room for no more.
const GENES_SHOWN: usize = 8;

pub struct FileHeredity {
    pub source: &'static Source,
    pub layout: RecordLayout,
    /// Those of `Cell`.
    pub fields: &'static [Field],
}

/// What a file gains with individuals.
pub fn parameters(mutates: bool) -> impl Iterator<Item = Parameter> {
    mutates.then_some(MUTATION.parameter()).into_iter().chain([GENOMES.parameter(), SHARES.parameter()])
}

/// Gives founders their genes between ticks.
struct Founders {
    file: Loaded,
    constants: Arc<[u32]>,
    grid: Grid,
    seed: u64,
}

impl Founders {
    /// Draws are those of `tick`. One that is added later takes its number for that, so that no two are alike.
    fn put_genes(&self, record: &mut [u8], site: Site, tick: u64) -> Result<()> {
        let Self { file: Loaded { compiled, name, text }, constants, grid, seed } = self;
        let Some(genetics) = &compiled.genetics else { return Ok(()) };
        let environment =
            Environment { constants, seed: *seed, tick, is_torus: grid.edges == Edges::Torus, ramp: [0; 2] };
        let mut interpreter = Interpreter::new(&genetics.founder_gene.routine, environment);
        let explain =
            |code| compiled.faults.mistake(code, &format!("for a founder at {site},")).into_error(text).context(name);
        for (bytes, position) in record[compiled.layout().genes_span()].as_chunks_mut().0.iter_mut().zip(0..) {
            *bytes = interpreter.gene(site, [position, 0]).map_err(explain)?.to_le_bytes();
        }
        Ok(())
    }
}

impl FileHeredity {
    /// The arrays that come after those of `Cell`.
    pub fn more_fields(&self) -> impl Iterator<Item = Field> {
        let (labels, genes) = (self.layout.cell_span().end, self.layout.genes_span().start);
        let genes = Field { count: self.layout.genes, is_list: true, ..Field::single("genes", genes, 2) };
        let labels = [("founder", 0, 4), ("generation", 4, 4), ("hue", 8, 2)]
            .map(|(name, offset, bytes)| Field::single(name, labels + offset, bytes));
        labels.into_iter().chain((genes.count != 0).then_some(genes))
    }

    pub fn check_parameters(&self, parameters: &Parameters) -> Result<()> {
        let genomes = genomes::of_start(self, parameters).map_err(|error| GENOMES.as_cause_of(error))?;
        mix::check_shares(parameters, genomes.len())
    }

    fn is_occupied(&self, record: &[u8]) -> bool {
        self.fields[0].values(record).any(|word| self.fields[0].kind.number(word) != 0.0)
    }

    /// As [`Model::check_record`](crate::model::Model::check_record), for all after the cell.
    pub fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        let unused = if self.is_occupied(record) {
            self.layout.labels_as_given(record).check()?;
            self.layout.genes_span().end
        } else {
            self.layout.cell_span().end
        };
        if Cells::is_empty_record(&record[unused..]) {
            Ok(())
        } else {
            Err("has labels or genes that no individual has")
        }
    }

    fn founders(&self, grid: Grid, seed: u64, parameters: &Parameters) -> Result<Founders> {
        let file = self.source.loaded()?;
        Ok(Founders { constants: file.constants(grid.size, parameters)?, file, grid, seed })
    }

    /// Paints a cell. If that is occupied, each site gets a founder of its own.
    pub fn paint(&self, cell: &[u8], dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        let founders = self.founders(Grid { size: dab.size, edges: dab.edges }, dab.seed, dab.parameters)?;
        for site in dab.sites(cells) {
            let record = cells.record_mut(site);
            record.fill(0);
            record[self.layout.cell_span()].copy_from_slice(cell);
            if self.is_occupied(cell) {
                let founder = brushes::new_founder(dab)?;
                let hue = Key::new(dab.seed, founder.into(), BRUSH_HUE).draw(site, 0)[0] >> 16;
                self.layout.put_labels(record, Labels::of_founder(founder, hue));
                founders.put_genes(record, site, founder.into())?;
            }
        }
        Ok(())
    }

    /// What the inspector says after the fields of `Cell`.
    pub fn facts(&self, record: &[u8]) -> Vec<Fact> {
        let Some(Labels { founder, generation, .. }) = self.layout.labels(record) else { return Vec::new() };
        let genes: Vec<u16> = bytemuck::pod_collect_to_vec(&record[self.layout.genes_span()]);
        let shown = genes.iter().take(GENES_SHOWN).map(u16::to_string);
        let shown = Vec::from_iter(shown.chain((genes.len() > GENES_SHOWN).then(|| "…".to_owned())));
        let labels = [("founder", text::grouped(founder)), ("generation", text::grouped(generation))];
        labels.into_iter().chain((!genes.is_empty()).then(|| ("genes", shown.join(" ")))).collect()
    }
}

impl Heredity for FileHeredity {
    fn layout(&self) -> RecordLayout {
        self.layout
    }

    fn spell(&self, genome: &[u8]) -> String {
        Individual::from_genome(genome, self.fields).to_string()
    }

    fn read_spelling(&self, spelt: &str) -> Result<Vec<u8>> {
        Individual::named(spelt, None, &mut Vec::new())?.1.genome(self.fields, self.layout.genes)
    }

    fn founder(&self, genome: &[u8], labels: Labels, _: &Parameters, _: Option<&Event>) -> Vec<u8> {
        let (cell, genes) = genome.split_at(self.layout.cell_bytes_in_genome());
        self.layout.record(cell, labels, genes)
    }

    fn to_json(&self, genome: &[u8], note: &str, keys: &[(&str, Value)]) -> String {
        let model = Some((self.source.name.to_owned(), self.source.text.to_owned()));
        Individual { note: note.to_owned(), model, ..Individual::from_genome(genome, self.fields) }.to_json_with(keys)
    }

    fn rules_in_words(&self, _: &Parameters) -> String {
        self.source.name.to_owned()
    }

    /// A site's number can come again, for a founder that has no starting genome.
    fn numbers_genomes_by_site(&self) -> bool {
        false
    }
}

impl CellFiles for FileHeredity {
    fn noun(&self) -> &'static str {
        "genome"
    }

    fn write(&self, cell: &Sample, scenario: &Scenario, tick: u64) -> Option<String> {
        brushes::to_json(self, cell, scenario, tick)
    }

    fn read(&self, text: &str, stem: &str) -> Option<Result<Sample>> {
        let read = || {
            let genome = Individual::from_json(text)?.genome(self.fields, self.layout.genes)?;
            let (name, labels) = brushes::outsider(&genome, text, stem);
            let (cell, genes) = genome.split_at(self.layout.cell_bytes_in_genome());
            Ok(Sample { record: self.layout.record(cell, labels, genes), name: Some(name) })
        };
        saved::is_individual(text).then(read)
    }
}

impl Importer for FileHeredity {
    fn check(&self, parameters: &Parameters, missing: &[&str]) -> Result<()> {
        let lacking = Vec::from_iter(self.fields.iter().map(|field| field.name).filter(|name| missing.contains(name)));
        if !lacking.is_empty() {
            let lacking = text::alternatives(&lacking);
            refuse!(
                "it has no array for {lacking}, and `Cell` needs all. For zeros, save `numpy.zeros_like` of another"
            );
        }
        if !parameters.get(&GENOMES).is_empty() {
            refuse!("its arrays and `genomes` would both give the first individuals. Leave one out");
        }
        Ok(())
    }

    /// A site that is not occupied loses its individual, and one that has become so gets a founder.
    fn complete(
        &self,
        import: &mut ImportContext<'_>,
        before: &Cells,
        cells: &mut Cells,
    ) -> Result<(), (&'static str, Site, String)> {
        let (scenario, layout, corner) = (import.scenario, self.layout, before.rect().corner());
        let (seed, blame) =
            (scenario.seed().unwrap_or_default(), |site| move |error| ("genes", site, format!("{error}")));
        let founders = self.founders(scenario.grid(), seed, &scenario.parameters).map_err(blame(corner))?;
        let are_missing = ["founder", "hue", "genes"].map(|name| import.missing.contains(&name));
        let sites = before.rect().sites().zip(cells.records_mut()).zip(before.records());
        for ((site, record), old) in sites.filter(|((_, record), old)| record != old) {
            if !self.is_occupied(record) {
                record[layout.cell_span().end..].fill(0);
                continue;
            }
            let [lacks_founder, lacks_hue, lacks_genes] = are_missing.map(|it| it && layout.labels(old).is_none());
            let given = layout.labels_as_given(record);
            let founder = import.founder_at(site, (!lacks_founder).then_some(given.founder))?;
            let hue = match lacks_hue {
                true if lacks_founder && import.is_start => {
                    Labels::of_site(site, scenario.size(), Key::new(seed, 0, HUE)).hue
                }
                true => hue_of_number(founder),
                false => given.hue,
            };
            layout.put_labels(record, Labels { founder, hue, ..given });
            if lacks_genes {
                let tick = if import.is_start { 0 } else { founder.into() };
                founders.put_genes(record, site, tick).map_err(blame(site))?;
            }
        }
        Ok(())
    }
}
