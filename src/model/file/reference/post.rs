//! What is sent in a tick, and who comes of it, in the plainest way.

use std::cmp::Reverse;

use crate::model::FaultCode;
use crate::model::file::compile::Genetics;
use crate::model::file::engine::Circumstances;
use crate::model::file::fate::{Fate, LOTS, MATING, is_from_mate};
use crate::model::file::interpreter::Interpreter;
use crate::model::file::ir::Query;
use crate::model::file::needs::Route;
use crate::model::individuals::{HUE, Labels, MUTATE, mutation};
use crate::world::Site;

#[derive(Clone)]
pub struct Individual {
    pub labels: Labels,
    pub genes: Vec<u16>,
}

struct Message {
    /// Its priority, its lot, its dy, its dx, and its position among its sender's sends.
    rank: (u32, u32, i32, i32, u32),
    /// A position in row order.
    sender: usize,
    cell: Vec<u32>,
}

/// By site, in row order. Both are empty for a file with no post.
#[derive(Default)]
pub struct Post {
    arrivals: Vec<Vec<Message>>,
    wins: Vec<u32>,
}

impl Post {
    /// `outputs` has all that `tick` gave for each site.
    pub fn deliver(circumstances: &Circumstances, outputs: &[u32]) -> Self {
        let (grid, compiled) = (circumstances.grid, &circumstances.file.compiled);
        let (area, words, lots) = (grid.size.area() as usize, compiled.words(), circumstances.key(LOTS));
        let mut arrivals = Vec::from_iter((0..area).map(|_| Vec::new()));
        for (site, outputs) in grid.size.rect().sites().zip(outputs.chunks(outputs.len() / area)) {
            for send in outputs[words..].chunks(2 + words).filter(|send| send[0] != 0) {
                let ([dx, dy], k) = compiled.needs.parts_of(Route(send[0]));
                if let Some((x, y)) = grid.column(site.x as i32 + dx).zip(grid.row(site.y as i32 + dy)) {
                    let (rank, sender) = ((send[1], lots.draw(site, k)[0], dy, dx, k), grid.size.index(site));
                    arrivals[grid.size.index(Site::new(x, y))].push(Message { rank, sender, cell: send[2..].to_vec() });
                }
            }
        }
        let mut wins = vec![0; area];
        for messages in &mut arrivals {
            messages.sort_by_key(|message| Reverse(message.rank));
            messages.first().into_iter().for_each(|first| wins[first.sender] |= 1 << first.rank.4);
        }
        Self { arrivals, wins }
    }

    /// A site numbers its messages from 1, best first.
    fn message(&self, site: usize, number: u32) -> Option<&Message> {
        self.arrivals[site].get(number.checked_sub(1)? as usize)
    }

    /// `individuals` are as the tick began, or empty for a file that has none.
    pub fn answer(&self, individuals: &[Option<Individual>], site: usize, query: Query, operand: u32) -> u32 {
        let individual = |site: usize| individuals.get(site)?.as_ref();
        match query {
            Query::Arrivals => self.arrivals[site].len() as u32,
            Query::Arrival if (operand as usize) < self.arrivals[site].len() => operand + 1,
            Query::Message(word) => self.message(site, operand).map_or(0, |message| {
                message.cell.get(word as usize).copied().unwrap_or(individual(message.sender).is_some().into())
            }),
            Query::Wins => self.wins[site],
            Query::Gene => individual(site).map_or(0, |it| it.genes[operand as usize].into()),
            Query::Founder => individual(site).map_or(0, |it| it.labels.founder),
            Query::Hue => individual(site).map_or(0, |it| it.labels.hue),
            Query::Arrival | Query::Argument(_) => 0,
        }
    }
}

/// Makes the individuals that there are after a tick.
pub struct Breeder<'a> {
    circumstances: &'a Circumstances,
    post: &'a Post,
    before: &'a [Option<Individual>],
    founder_gene: Interpreter<'a>,
    mutate: Interpreter<'a>,
}

impl<'a> Breeder<'a> {
    pub fn new(
        circumstances: &'a Circumstances,
        genetics: &'a Genetics,
        post: &'a Post,
        before: &'a [Option<Individual>],
    ) -> Self {
        let [founder_gene, mutate] = [&genetics.founder_gene, &genetics.mutate]
            .map(|code| Interpreter::new(&code.routine, circumstances.environment()));
        Self { circumstances, post, before, founder_gene, mutate }
    }

    fn founder(&mut self, site: Site) -> Result<Individual, FaultCode> {
        let Circumstances { grid, file, .. } = self.circumstances;
        let genes = (0..file.compiled.needs.genes).map(|gene| self.founder_gene.gene(site, [gene, 0]));
        let genes = genes.collect::<Result<_, _>>()?;
        Ok(Individual { labels: Labels::of_site(site, grid.size, self.circumstances.key(HUE)), genes })
    }

    pub fn next(&mut self, site: Site, fate: u32) -> Result<Option<Individual>, FaultCode> {
        let (circumstances, index) = (self.circumstances, self.circumstances.grid.size.index(site));
        let sender = |number| self.before[self.post.message(index, number)?.sender].clone();
        let (mut child, mate) = match (Fate::of(fate), &self.before[index]) {
            (Fate::Empty, _) => return Ok(None),
            (Fate::Stays, None) => return self.founder(site).map(Some),
            (Fate::Stays, stayer) => return Ok(stayer.clone()),
            (Fate::Moved, _) => return Ok(sender(1)),
            (Fate::Child, _) => (sender(1), None),
            (Fate::Mated, _) => (sender(1), sender(fate >> Fate::BITS)),
        };
        if let Some(Individual { labels, genes }) = &mut child {
            let mating = circumstances.key(MATING);
            for (position, gene) in mate.iter().flat_map(|mate| &mate.genes).enumerate() {
                if is_from_mate(position, |n| mating.draw(site, n)) {
                    genes[position] = *gene;
                }
            }
            let mutated = |gene: u16, word| self.mutate.gene(site, [gene.into(), word]);
            mutation::raise(
                (labels, genes),
                (site, circumstances.key(MUTATE)),
                circumstances.spared.as_ref(),
                mutated,
            )?;
        }
        Ok(child)
    }
}
