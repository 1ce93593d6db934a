//! How much a world's cells differ, in their founders and in their genes. Every cell is counted.

use rustc_hash::{FxHashMap, FxHashSet};

use super::alleles::Alleles;
use super::cells::for_each_individual;
use crate::Result;
use crate::error::refuse;
use crate::experiment::{Contents, Series};
use crate::io::table::{Datum, columns_by_tick};
use crate::model::individuals::{Heredity, Labels, RecordLayout};
use crate::sim::Simulation;
use crate::world::Fingerprint;

/// The founders and the genes of some cells.
pub struct Diversity {
    layout: RecordLayout,
    cells_of_founders: FxHashMap<u32, u32>,
    genomes: FxHashSet<Fingerprint>,
    genes: Vec<Alleles>,
}

/// The chance that two different cells are of different groups. `None` for fewer than two cells.
fn chance_to_differ(groups: impl Iterator<Item = u32>) -> Option<f64> {
    let pairs = |cells: u64| cells * cells.saturating_sub(1);
    let (cells, alike) =
        groups.map(u64::from).fold((0, 0), |(cells, alike), group| (cells + group, alike + pairs(group)));
    (cells > 1).then(|| (pairs(cells) - alike) as f64 / pairs(cells) as f64)
}

fn heterozygosity(gene: &Alleles) -> Option<f64> {
    chance_to_differ(gene.present().map(|(_, cells)| cells))
}

impl Diversity {
    pub const COLUMNS: [&str; 6] = ["population", "founders", "shannon", "simpson", "genomes", "differences"];

    pub fn new(layout: RecordLayout) -> Self {
        let genes = Alleles::for_genes(layout.genes);
        Self { layout, cells_of_founders: FxHashMap::default(), genomes: FxHashSet::default(), genes }
    }

    pub fn add(&mut self, labels: Labels, record: &[u8]) {
        *self.cells_of_founders.entry(labels.founder).or_default() += 1;
        self.genomes.insert(Fingerprint::of(&[&record[self.layout.genes_span()]]));
        Alleles::add_cell(&mut self.genes, self.layout.genes_of_record(record));
    }

    pub fn population(&self) -> u64 {
        self.cells_of_founders.values().copied().map(u64::from).sum()
    }

    /// In the order of [`Self::COLUMNS`].
    pub fn figures(&self) -> [Datum; 6] {
        // A sum of floats depends on its order.
        let mut families = Vec::from_iter(self.cells_of_founders.values().copied());
        families.sort_unstable();
        let population = self.population();
        let surprise =
            |cells: &u32| f64::from(*cells) / population as f64 * (population as f64 / f64::from(*cells)).ln();
        let has_genes = !self.genes.is_empty();
        [
            Datum::Count(population),
            Datum::Count(families.len() as u64),
            (population > 0).then(|| families.iter().map(surprise).sum()).into(),
            chance_to_differ(families.iter().copied()).into(),
            if has_genes { Datum::Count(self.genomes.len() as u64) } else { Datum::Missing },
            self.genes.iter().map(heterozygosity).sum::<Option<f64>>().filter(|_| has_genes).into(),
        ]
    }
}

/// One row for the whole world.
pub fn series() -> Series {
    Series {
        columns: columns_by_tick(Diversity::COLUMNS),
        contents: Contents::Asked(|world| {
            let mut diversity = Diversity::new(world.scenario().heredity()?.layout());
            for_each_individual(world, |_, labels, record| diversity.add(labels, record))?;
            Ok(vec![[Datum::Count(world.tick())].into_iter().chain(diversity.figures()).collect()])
        }),
    }
}

/// A row for each gene.
pub fn series_of_genes() -> Series {
    Series {
        columns: columns_by_tick(["gene", "mean", "sd", "min", "max", "commonest", "alleles", "heterozygosity"]),
        contents: Contents::Asked(rows_of_genes),
    }
}

fn rows_of_genes(world: &mut Simulation) -> Result<Vec<Vec<Datum>>> {
    let heredity = world.scenario().heredity()?;
    let layout = heredity.layout();
    if layout.genes == 0 {
        refuse!("{} has no genes, so there is no table of them", world.scenario().model());
    }
    let mut genes = Alleles::for_genes(layout.genes);
    for_each_individual(world, |_, _, record| Alleles::add_cell(&mut genes, layout.genes_of_record(record)))?;
    let row = |(alleles, position)| {
        [world.tick(), position].map(Datum::Count).into_iter().chain(figures_of_gene(alleles, heredity)).collect()
    };
    Ok(genes.iter().zip(0..).map(row).collect())
}

fn figures_of_gene(gene: &Alleles, heredity: &dyn Heredity) -> [Datum; 7] {
    let present = Vec::from_iter(gene.present().map(|(allele, cells)| (heredity.quantity_of(allele), cells)));
    let moment =
        |power| present.iter().map(|(quantity, cells)| u128::from(*quantity).pow(power) * u128::from(*cells)).sum();
    let [cells, sum, squares]: [u128; 3] = [0, 1, 2].map(moment);
    let per_cell = |total: f64| Datum::from((cells > 0).then(|| total / cells as f64));
    let whole = |quantity: Option<u16>| quantity.map_or(Datum::Missing, |it| Datum::Count(it.into()));
    let quantities = || present.iter().map(|(quantity, _)| *quantity);
    [
        per_cell(sum as f64),
        per_cell(((cells * squares - sum * sum) as f64).sqrt()),
        whole(quantities().min()),
        whole(quantities().max()),
        whole(gene.commonest().map(|allele| heredity.quantity_of(allele))),
        Datum::Count(present.len() as u64),
        heterozygosity(gene).into(),
    ]
}
