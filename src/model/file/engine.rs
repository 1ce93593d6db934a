//! What the two host engines have in common.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::compile::{Code, Compiled};
use super::interpreter::Environment;
use super::overrides::word_of;
use crate::Result;
use crate::model::individuals::colors::dimmed;
use crate::model::individuals::mutation::Spared;
use crate::model::individuals::{Labels, family, genomes};
use crate::model::{Fault, Parameters, Probe, Setting, Setup, Stream};
use crate::world::{Edges, Grid, Key, Painted, Partition, Rect, Rgb, Shading, Size, View};

pub const MUTATION: Setting<f64> =
    Setting::share(genomes::MUTATION, "0.01", "Chance for each of a child's genes to mutate").live();
/// In a fault, `founder_gene` and `mutate` come after `tick` and `settle`.
pub const PASS_OF_GENES: u32 = 2;

/// A compiled file, with the text that its mistakes are shown in.
#[derive(Clone)]
pub struct Loaded {
    pub compiled: Arc<Compiled>,
    pub name: &'static str,
    pub text: &'static str,
}

impl Loaded {
    pub fn constants(&self, size: Size, parameters: &Parameters) -> Result<Arc<[u32]>> {
        // Those that individuals bring come after the file's own.
        let own = parameters.iter().take(self.compiled.parameters.len());
        let words = own.map(|(parameter, value)| word_of(parameter.kind, value)).collect();
        self.compiled.constants(size, words).map_err(|mistake| mistake.into_error(self.text).context(self.name))
    }

    /// `None` where nothing mutates.
    pub fn spared(&self, parameters: &Parameters) -> Option<Spared> {
        let mutates = self.compiled.genetics.as_ref().is_some_and(|genetics| genetics.mutates);
        Spared::new(parameters.get(&MUTATION), self.compiled.layout().genes).filter(|_| mutates)
    }

    /// The code that finds the range of a field, whose name the probe has.
    pub fn range(&self, probe: Probe) -> Option<&Code> {
        self.compiled.modes.iter().find(|mode| mode.name == probe.name)?.field.as_ref().map(|(_, range)| range)
    }
}

/// All that a world's routines depend on, besides its cells.
pub struct Circumstances {
    pub file: Loaded,
    pub grid: Grid,
    pub constants: Arc<[u32]>,
    pub spared: Option<Spared>,
    pub seed: u64,
    pub tick: u64,
}

impl Circumstances {
    pub fn new(file: Loaded, setup: &Setup<'_>) -> Result<Self> {
        let constants = file.constants(setup.grid.size, setup.parameters)?;
        Ok(Self { spared: file.spared(setup.parameters), file, grid: setup.grid, constants, seed: setup.seed, tick: 0 })
    }

    pub fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.constants = self.file.constants(self.grid.size, parameters)?;
        self.spared = self.file.spared(parameters);
        Ok(())
    }

    pub fn key(&self, stream: Stream) -> Key {
        Key::new(self.seed, self.tick, stream)
    }

    pub fn environment(&self) -> Environment<'_> {
        let is_torus = self.grid.edges == Edges::Torus;
        Environment { constants: &self.constants, seed: self.seed, tick: self.tick, is_torus, ramp: [0; 2] }
    }
}

/// The first fault that any thread has met.
#[derive(Default)]
pub struct FirstFault {
    fault: Mutex<Option<Fault>>,
    /// Threads ask all the time, and must not wait for the lock to hear that there is none.
    is_there: AtomicBool,
}

impl FirstFault {
    pub fn get(&self) -> Option<Fault> {
        self.is_there.load(Ordering::Relaxed).then(|| *self.fault.lock().unwrap_or_else(PoisonError::into_inner))?
    }

    pub fn note(&self, fault: Fault) {
        let mut first = self.fault.lock().unwrap_or_else(PoisonError::into_inner);
        *first = Some(first.map_or(fault, |earlier| earlier.min(fault)));
        self.is_there.store(true, Ordering::Relaxed);
    }

    /// Whether nothing from this row on can be the first any more.
    pub fn precedes(&self, row: u32) -> bool {
        self.get().is_some_and(|fault| fault.row < row)
    }

    pub fn take(&mut self) -> Option<Fault> {
        std::mem::take(self).get()
    }
}

/// Dims the shade of an individual that is not highlighted, as `shaders/file/highlight.wgsl` does.
pub fn highlighted(shade: u32, labels: Option<&Labels>, shading: &Shading, size: Size) -> u32 {
    if labels
        .is_none_or(|labels| shading.highlight.is_empty() || family::holds(&shading.highlight, labels.founder, size))
    {
        return shade;
    }
    let color = shading.palette.get(shade as usize).copied().unwrap_or(Rgb::of_direct_shade(shade));
    Shading::DIRECT | dimmed(color).packed()
}

/// Paints one row of blocks. `shades` gives those of some columns in a row of sites.
pub fn paint_row(
    view: View,
    (size, partition): (Size, Partition),
    shading: &Shading,
    mut shades: impl FnMut(u32, &[u32]) -> Vec<u32>,
) -> Painted {
    let sites = partition.clip(view.sites(size));
    let is_sampled = |coordinate: &u32| (coordinate % view.block).is_multiple_of(view.stride);
    let sampled = |all: Range<u32>| Vec::from_iter(all.filter(is_sampled));
    let (columns, mut positions) = (sampled(sites.columns()), vec![0; sites.width as usize]);
    columns.iter().enumerate().for_each(|(position, x)| positions[(x - sites.x) as usize] = position);
    let rows = Vec::from_iter(sites.rows().map(|y| if is_sampled(&y) { shades(y, &columns) } else { Vec::new() }));
    let shade_at = |site: crate::world::Site| rows[(site.y - sites.y) as usize][positions[(site.x - sites.x) as usize]];
    view.paint((size, partition), shading, shade_at, |_| Default::default())
}

/// A view, as its rows of blocks.
pub fn rows_of(view: View) -> Vec<View> {
    view.blocks.rows().map(|y| View { blocks: Rect { y, height: 1, ..view.blocks }, ..view }).collect()
}

pub fn joined(rows: Vec<Painted>) -> Painted {
    let unfinished = rows.iter().flat_map(|row| &row.unfinished).copied().collect();
    Painted { texels: rows.into_iter().flat_map(|row| row.texels).collect(), unfinished }
}
