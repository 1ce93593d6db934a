//! Genomes, which are what is kept of individuals: how a model spells them, and parameters that hold them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::labels::Labels;
use super::mix::MOST_GENOMES;
use super::record::RecordLayout;
use crate::Result;
use crate::error::refuse;
use crate::model::{Event, Parameters, ParseNotes, Scenario};

/// The parameter that holds the genomes of the first cells, and the one that holds the rate of mutation.
pub const GENOMES: &str = "genomes";
pub const MUTATION: &str = "mutation";

/// What the tools of evolution need of a model with individuals. A genome is the bytes that
/// [`RecordLayout::genome`] takes from a record.
pub trait Heredity: Sync {
    fn layout(&self) -> RecordLayout;

    /// As parameters and tables hold it.
    fn spell(&self, genome: &[u8]) -> String;

    /// Undoes [`Self::spell`], and refuses the genome of another model.
    fn read_spelling(&self, spelt: &str) -> Result<Vec<u8>>;

    /// The number in a gene whose mean is of interest.
    fn quantity_of(&self, gene: u16) -> u16 {
        gene
    }

    /// A gene as people read it.
    fn gene_in_words(&self, gene: u16) -> String {
        gene.to_string()
    }

    /// The record of a founder with this genome, which an event may be releasing.
    fn founder(&self, genome: &[u8], labels: Labels, parameters: &Parameters, event: Option<&Event>) -> Vec<u8>;

    /// The text of its file, which may have more `keys`.
    fn to_json(&self, genome: &[u8], note: &str, keys: &[(&str, Value)]) -> String;

    /// A few words on the rules that a world runs under, for a note or a title.
    fn rules_in_words(&self, parameters: &Parameters) -> String;

    /// Whether a founder with a starting genome has its site's number. Otherwise each genome has one founder.
    fn numbers_genomes_by_site(&self) -> bool;
}

impl std::fmt::Debug for dyn Heredity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.layout().fmt(f)
    }
}

impl Scenario {
    /// Refuses a model that has no individuals.
    pub(crate) fn heredity(&self) -> Result<&'static dyn Heredity> {
        let Some(heredity) = self.about().heredity else {
            refuse!("this is for models whose cells are individuals with founders, and {} has none", self.model())
        };
        Ok(heredity)
    }

    /// A note that says what a genome is and where it was found.
    pub(crate) fn note_on(&self, what: &str, tick: u64) -> String {
        let rules = self.about().heredity.map(|it| it.rules_in_words(&self.parameters)).unwrap_or_default();
        let mutation = self.parameters.value(MUTATION).map(|rate| format!(", mutation {rate}")).unwrap_or_default();
        format!(
            "{what}, at tick {tick} of seed {} ({}, {rules}{mutation})",
            self.seed().unwrap_or_default(),
            self.size()
        )
    }
}

/// The genomes of a world's first cells.
pub fn of_start(heredity: &dyn Heredity, parameters: &Parameters) -> Result<Vec<Vec<u8>>> {
    let spelt = parameters.value(GENOMES).map(ToString::to_string).unwrap_or_default();
    spelt.split_terminator(';').map(|entry| heredity.read_spelling(entry)).collect()
}

/// Reads one file or spelling, and gives its name if it has one, and its spelling. A file is added to the list.
pub type Reader = fn(&str, Option<&Path>, &mut Vec<PathBuf>) -> Result<(Option<String>, String)>;

/// A list of genomes with each file replaced by its spelling, so that snapshots and pictures stand alone.
pub fn embed(given: &str, folder: Option<&Path>, notes: &mut ParseNotes, read: Reader) -> Result<String> {
    // A file's own name may have a semicolon.
    let entries = if folder.is_some_and(|folder| folder.join(given).is_file()) {
        vec![given]
    } else {
        given.split(';').map(str::trim).filter(|entry| !entry.is_empty()).collect()
    };
    if entries.len() > MOST_GENOMES {
        refuse!("a world can start from up to {MOST_GENOMES} genomes, not {}", entries.len());
    }
    let spelling = |(entry, number): (&str, u32)| {
        let (name, spelt) = read(entry, folder, &mut notes.files)?;
        notes.species.push(name.unwrap_or_else(|| format!("genome {number}")));
        Ok(spelt)
    };
    Ok(entries.into_iter().zip(1..).map(spelling).collect::<Result<Vec<_>>>()?.join(";"))
}

/// As [`embed`], where only one will do.
pub fn embed_one(given: &str, folder: Option<&Path>, notes: &mut ParseNotes, read: Reader) -> Result<String> {
    let spelt = embed(given, folder, notes, read)?;
    if notes.species.len() != 1 {
        refuse!("only one genome can be given here, not {}", notes.species.len());
    }
    Ok(spelt)
}

/// Marks a genome that is spelt as its genes alone.
pub const GENES_ALONE: &str = "rules:";

/// Four hex digits for each gene.
pub fn spell_genes(genes: &[u16]) -> String {
    genes.iter().map(|gene| format!("{gene:04x}")).collect()
}

/// Undoes [`spell_genes`].
pub fn read_genes(digits: &str) -> Option<Vec<u16>> {
    let (genes, rest) = digits.as_bytes().as_chunks::<4>();
    let gene = |digits: &[u8; 4]| u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok();
    genes.iter().map(gene).collect::<Option<_>>().filter(|_| rest.is_empty())
}
