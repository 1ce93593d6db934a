//! The messages that have come to one band in a tick. They are a list, so a tick pays only for those that are sent.

use super::individuals::Individuals;
use super::lanes::{LaneList, Lanes};
use super::mail::Outbox;
use super::planes::{LANES, Run, Shape};
use crate::machine::Vectors;
use crate::model::file::needs::{Needs, Route};
use crate::model::individuals::Labels;
use crate::world::{Band, Site};

/// Marks a sender's slot that is a position among the parcels, and not in the pool.
pub const PARCEL: u32 = 1 << 31;
const LABEL_WORDS: usize = size_of::<Labels>() / 4;

#[derive(Clone, Copy, Default)]
pub struct Envelope {
    /// The position of its site in the band's arrays.
    pub target: u32,
    pub route: u32,
    pub priority: u32,
}

/// The first message stands for none, and is all zeros.
pub struct Post {
    pub shape: Shape,
    pub band: Band,
    needs: Needs,
    pub envelopes: Vec<Envelope>,
    /// For each message its cell, and then its sender's slot, which is 0 for no individual.
    pub contents: Vec<u32>,
    /// The labels and the genes of senders in other bands.
    parcels: Vec<u32>,
    /// By position, if `settle` asks for them.
    pub wins: Vec<u8>,
}

/// The offset of each route, and its position among its sender's sends.
pub struct Routes(Vec<([i8; 2], u8)>);

impl Routes {
    pub fn new(needs: Needs) -> Self {
        let parts = (1..=needs.routes()).map(|route| needs.parts_of(Route(route)));
        Self(parts.map(|(offset, send)| (offset.map(|step| step as i8), send as u8)).collect())
    }

    #[inline(always)]
    pub fn parts_of(&self, route: u32) -> ([i32; 2], u32) {
        let (offset, send) = self.0[route as usize - 1];
        (offset.map(i32::from), send.into())
    }
}

impl Post {
    pub fn new(shape: Shape, band: Band, needs: Needs) -> Self {
        let (envelopes, contents, parcels, wins) = Default::default();
        Self { shape, band, needs, envelopes, contents, parcels, wins }
    }

    fn parcel_words(needs: Needs) -> usize {
        if needs.has_individuals { LABEL_WORDS + needs.genes.div_ceil(2) as usize } else { 0 }
    }

    /// Those of a message on its way to another band: its route, its priority, a parcel and its contents.
    pub fn words_in_mail(cell_words: usize, needs: Needs) -> usize {
        2 + cell_words + 1 + Self::parcel_words(needs)
    }

    /// What a message takes once it has come.
    pub fn message_bytes(cell_words: usize) -> usize {
        size_of::<Envelope>() + 4 * (cell_words + 1)
    }

    pub fn bytes(&self) -> usize {
        let words = self.contents.capacity() + self.parcels.capacity();
        size_of::<Envelope>() * self.envelopes.capacity() + 4 * words + self.wins.capacity()
    }

    pub fn clear(&mut self) {
        self.envelopes.clear();
        self.contents.clear();
        self.parcels.clear();
        self.envelopes.push(Envelope::default());
        self.contents.resize(self.shape.words + 1, 0);
    }

    #[inline(always)]
    pub fn position(&self, site: Site) -> u32 {
        (site.y - self.band.first_row) * self.shape.stride() as u32 + site.x
    }

    /// Where a message has come from, its offset, and its position among that site's sends.
    pub fn sender(&self, message: u32, routes: &Routes) -> (Site, [i32; 2], u32) {
        let (Envelope { target, route, .. }, stride) = (self.envelopes[message as usize], self.shape.stride() as u32);
        let ([x, y], ([dx, dy], send)) =
            ([target % stride, self.band.first_row + target / stride], routes.parts_of(route));
        let site = self.shape.grid.column(x as i32 - dx).zip(self.shape.grid.row(y as i32 - dy)).unwrap_or_default();
        (Site::new(site.0, site.1), [dx, dy], send)
    }

    #[inline(always)]
    pub fn slot_of_sender(&self, message: u32) -> u32 {
        self.contents[(message as usize + 1) * (self.shape.words + 1) - 1]
    }

    /// The labels and the genes that a slot marked [`PARCEL`] stands for.
    pub fn parcel(&self, slot: u32) -> (Labels, &[u16]) {
        let words = Self::parcel_words(self.needs);
        let (labels, genes) = self.parcels[(slot - PARCEL) as usize * words..][..words].split_at(LABEL_WORDS);
        (
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(labels)),
            &bytemuck::cast_slice(genes)[..self.needs.genes as usize],
        )
    }

    /// Sends one message from each site of a run that has one. `send` is its route, its priority and its cell.
    pub fn send(
        &mut self,
        (run, send): (Run, &[Lanes<'_>]),
        routes: &Routes,
        individuals: Option<&Individuals>,
        outbox: &mut Outbox,
        vectors: Vectors,
    ) {
        let (grid, first) = (self.shape.grid, run.start - self.shape.origin(self.band));
        if !send[0].any(0..LANES) {
            return;
        }
        let mut room = [0; LANES];
        let all_routes = send[0].spread(&mut room);
        let senders = LaneList::of(vectors, |lane| all_routes[lane] != 0);
        for (lanes, start) in run.rows() {
            for lane in senders.within(&lanes) {
                let (route, priority) = (all_routes[lane], send[1].get(lane));
                let ([dx, dy], _) = routes.parts_of(route);
                let x = start.x as i32 + (lane - lanes.start) as i32;
                let Some((x, y)) = grid.column(x + dx).zip(grid.row(start.y as i32 + dy)) else { continue };
                let slot = individuals.map_or(0, |individuals| individuals.slots[first + lane]);
                let contents = if self.band.row_range().contains(&y) {
                    self.envelopes.push(Envelope { target: self.position(Site::new(x, y)), route, priority });
                    &mut self.contents
                } else {
                    let entry = outbox.address(Site::new(x, y), dy, self.shape.partition);
                    entry.extend([route, priority]);
                    individuals.inspect(|individuals| pack(individuals, slot, entry));
                    entry
                };
                send[2..].iter().for_each(|word| contents.push(word.get(lane)));
                contents.push(slot);
            }
        }
    }

    pub fn note_win(&mut self, sender: Site, send: u32) {
        let position = self.position(sender) as usize;
        self.wins[position] |= 1 << send;
    }

    /// Takes in a message from another band.
    pub fn receive(&mut self, site: Site, entry: &[u32]) {
        let (words, (parcel, contents)) =
            (Self::parcel_words(self.needs), entry[2..].split_at(Self::parcel_words(self.needs)));
        self.envelopes.push(Envelope { target: self.position(site), route: entry[0], priority: entry[1] });
        self.contents.extend(contents);
        if let Some(slot) = self.contents.last_mut().filter(|slot| **slot != 0) {
            *slot = PARCEL + (self.parcels.len() / words) as u32;
            self.parcels.extend(parcel);
        }
    }
}

/// Adds a slot's labels and genes to a list.
fn pack(Individuals { pool, .. }: &Individuals, slot: u32, list: &mut Vec<u32>) {
    list.extend(bytemuck::cast::<_, [u32; LABEL_WORDS]>(pool.labels[slot as usize]));
    let start = list.len();
    list.resize(start + pool.length.div_ceil(2), 0);
    bytemuck::cast_slice_mut(&mut list[start..])[..pool.length].copy_from_slice(pool.genes_of(slot));
}
