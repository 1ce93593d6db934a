//! Running `founder_gene` or `mutate` for many genes at once.

use fearless_simd::Simd;

use super::lanes::{Lanes, Words};
use super::machine::{Answers, Machine};
use super::planes::{LANES, Run};
use crate::model::FaultCode;
use crate::model::file::ir::Query;
use crate::model::individuals::brood::{Mutate, Round};
use crate::world::Site;

/// For each gene that is waiting: a column, a row, and the function's two arguments.
#[derive(Default)]
struct Arguments([Vec<u32>; 4]);

impl Answers for Arguments {
    fn answer(&self, query: Query, _: Run, _: Lanes<'_>, to: &mut Words) {
        let list = if let Query::Argument(position) = query { &self.0[position as usize][..] } else { &[] };
        to[..list.len()].copy_from_slice(list);
    }
}

/// Genes wait until there are enough to fill a run. No gene is changed twice, so their order does not matter.
pub struct GeneWriter<'a> {
    machine: Machine<'a>,
    arguments: Arguments,
    /// Positions among all of a pool's genes.
    addresses: Vec<u32>,
    /// Whether the first argument is the gene as it is now.
    is_mutation: bool,
    /// That of the first site in row order, and the first that it had.
    pub fault: Option<(Site, FaultCode)>,
}

impl<'a> GeneWriter<'a> {
    pub fn new(machine: Machine<'a>, is_mutation: bool) -> Self {
        Self { machine, arguments: Arguments::default(), addresses: Vec::new(), is_mutation, fault: None }
    }

    /// Gives a founder all its genes, which begin at `first`.
    pub fn found(&mut self, site: Site, first: u32, count: u32, genes: &mut [u16]) {
        let [xs, ys, positions, _] = &mut self.arguments.0;
        xs.extend(std::iter::repeat_n(site.x, count as usize));
        ys.extend(std::iter::repeat_n(site.y, count as usize));
        positions.extend(0..count);
        self.addresses.extend(first..first + count);
        self.write_whole_runs(genes);
    }

    fn write_whole_runs(&mut self, genes: &mut [u16]) {
        while self.addresses.len() >= LANES {
            self.write(LANES, genes);
        }
    }

    pub fn finish(&mut self, genes: &mut [u16]) {
        if !self.addresses.is_empty() {
            self.write(self.addresses.len(), genes);
        }
    }

    /// Does the first so many.
    fn write(&mut self, count: usize, genes: &mut [u16]) {
        let later = self.arguments.0.each_mut().map(|list| list.split_off(count.min(list.len())));
        if self.is_mutation {
            self.arguments.0[2].extend(self.addresses[..count].iter().map(|at| u32::from(genes[*at as usize])));
        }
        let run = Run::of_list(count);
        self.machine.run(run, &self.arguments);
        for (Site { x: lane, .. }, code) in self.machine.faults(run) {
            let [x, y] = [0, 1].map(|axis| self.arguments.0[axis][lane as usize]);
            if self.fault.is_none_or(|(first, _)| (y, x) < (first.y, first.x)) {
                self.fault = Some((Site::new(x, y), code));
            }
        }
        for output in self.machine.outputs() {
            self.addresses[..count]
                .iter()
                .enumerate()
                .for_each(|(lane, at)| genes[*at as usize] = output.get(lane) as u16);
        }
        self.addresses.drain(..count);
        for (list, later) in self.arguments.0.iter_mut().zip(later) {
            list.clear();
            list.extend(later);
        }
    }
}

impl Mutate for GeneWriter<'_> {
    #[inline(always)]
    fn apply<S: Simd>(&mut self, _: S, Round { count, xs, ys, addresses, words }: Round<'_>, genes: &mut [u16]) {
        let [columns, rows, _, waiting_words] = &mut self.arguments.0;
        for (list, more) in [(columns, xs), (rows, ys), (waiting_words, words), (&mut self.addresses, addresses)] {
            list.extend_from_slice(&more[..count]);
        }
        self.write_whole_runs(genes);
    }
}
