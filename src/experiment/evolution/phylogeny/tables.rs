//! A tree as a table, as Newick, and as one line of descent.

use std::io::{self, Write};

use super::{NONE, Node, Phylogeny};
use crate::experiment::next_due;
use crate::io::table::{Datum, Table};
use crate::sim::Simulation;

impl Phylogeny {
    /// Some columns, and then those that [`Self::biology`] fills.
    fn columns<'a>(&self, first: &[&'a str]) -> Vec<&'a str> {
        [first, &["x", "y", "founder", "generation"], &["genome"][..self.detail.genomes.into()]].concat()
    }

    fn biology(&self, index: usize) -> impl Iterator<Item = Datum> {
        let Node { site, founder, generation, .. } = self.nodes[index];
        let site = self.site_of(site);
        let genome =
            self.detail.genomes.then(|| Datum::Text(self.heredity.spell(&self.genomes[self.genome_span(index)])));
        [site.x, site.y, founder, generation].map(|number| Datum::Count(number.into())).into_iter().chain(genome)
    }

    pub(crate) fn table(&self, end: u64) -> Table {
        let row = |(index, &Node { parent, tick, .. }): (usize, &Node)| {
            let ancestors = if parent == NONE { "[none]".to_owned() } else { format!("[{parent}]") };
            let next = next_due(tick, self.detail.every).min(end);
            let destruction = if tick == end { Datum::Number(f64::INFINITY) } else { Datum::Count(next) };
            let standard = [Datum::Count(index as u64), Datum::Text(ancestors), Datum::Count(tick), destruction];
            standard.into_iter().chain(self.biology(index)).collect()
        };
        let columns = self.columns(&["id", "ancestor_list", "origin_time", "destruction_time"]);
        Table::new(columns, self.nodes.iter().enumerate().map(row))
    }

    /// The ancestors of one random living cell, oldest first, each with the number of living cells that descend from
    /// it. With genomes, each also has the genes in which it differs from the one before.
    pub(crate) fn descent(&self, world: &Simulation) -> Table {
        let mut descendants = vec![0u32; self.nodes.len()];
        self.leaves.iter().filter(|leaf| **leaf != NONE).for_each(|leaf| descendants[*leaf as usize] = 1);
        for (index, node) in self.nodes.iter().enumerate().rev().filter(|(_, node)| node.parent != NONE) {
            descendants[node.parent as usize] += descendants[index];
        }
        let last = self.living(world, 1).first().map(|site| self.leaves[*site as usize] as usize);
        let parent = |index: &usize| Some(self.nodes[*index].parent).filter(|it| *it != NONE).map(|it| it as usize);
        let line: Vec<usize> = std::iter::successors(last, parent).collect();
        let row = |index: usize| {
            let first = [self.nodes[index].tick, descendants[index].into()].map(Datum::Count);
            let mutations = self.detail.genomes.then(|| self.mutations(parent(&index).unwrap_or(index), index));
            first.into_iter().chain(self.biology(index)).chain(mutations.into_iter().flatten()).collect()
        };
        let mut columns = self.columns(&["tick", "descendants"]);
        columns.extend(self.detail.genomes.then_some(["mutations", "changes"]).into_iter().flatten());
        Table::new(columns, line.into_iter().rev().map(row))
    }

    /// How many genes differ between two nodes, and what each of them was and is.
    fn mutations(&self, from: usize, to: usize) -> [Datum; 2] {
        let genes = |node| self.heredity.layout().genes_of_genome(&self.genomes[self.genome_span(node)]);
        let changed = genes(from).zip(genes(to)).enumerate().filter(|(_, (was, is))| was != is);
        let changes = Vec::from_iter(changed.map(|(position, (was, is))| {
            format!("{position}: {} > {}", self.heredity.gene_in_words(was), self.heredity.gene_in_words(is))
        }));
        [Datum::Count(changes.len() as u64), Datum::Text(changes.join("; "))]
    }

    /// `None` unless it follows clades.
    pub(crate) fn muller_table(&self) -> Option<Table> {
        self.clades.as_ref().map(|clades| clades.muller_table())
    }

    /// As SVG. `None` unless it follows clades.
    pub(crate) fn muller_plot(&self) -> Option<String> {
        self.clades.as_ref().map(|clades| clades.muller_plot())
    }

    /// Labels are the table's ids, and lengths are ticks. An inner node's id has `n` in front, since readers take a
    /// bare number there for a support value. Several roots hang from one with no label, and no cells make no tree.
    pub(crate) fn write_newick(&self, to: &mut dyn Write) -> io::Result<()> {
        let top = self.nodes.len();
        if top == 0 {
            return Ok(());
        }
        let mut children = vec![Vec::new(); top + 1];
        for (index, node) in self.nodes.iter().enumerate() {
            children[top.min(node.parent as usize)].push(index);
        }
        let first_tick = self.ticks.map_or(0, |[first, _]| first);
        // Each node on the way down, with how many of its children are written. A tree is too deep for recursion.
        let mut path = vec![(if let [only] = children[top][..] { only } else { top }, 0)];
        while let Some((index, written)) = path.pop() {
            if let Some(child) = children[index].get(written) {
                to.write_all(if written == 0 { b"(" } else { b"," })?;
                path.extend([(index, written + 1), (*child, 0)]);
                continue;
            }
            to.write_all(if written == 0 { b"" } else { b")" })?;
            if let Some(node) = self.nodes.get(index) {
                let since = self.nodes.get(node.parent as usize).map_or(first_tick, |parent| parent.tick);
                write!(to, "{}{index}:{}", if written == 0 { "" } else { "n" }, node.tick.saturating_sub(since))?;
            }
        }
        to.write_all(b";\n")
    }
}
