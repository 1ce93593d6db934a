//! The individuals of one band.

use super::planes::Shape;
use crate::Result;
use crate::model::file::compile::Compiled;
use crate::model::individuals::Labels;
use crate::model::individuals::pool::Pool;
use crate::world::Band;

pub struct Individuals {
    /// By position. A site with no individual has slot 0, which holds zeros and is never given out.
    pub slots: Vec<u32>,
    pub pool: Pool,
}

impl Individuals {
    pub fn new(compiled: &Compiled, shape: Shape, band: Band) -> Result<Self> {
        let slots = shape.width() * band.rows as usize * compiled.slots_per_site() as usize;
        let mut pool = Pool::new(1 + slots, compiled.layout().genes)?;
        pool.take();
        Ok(Self { slots: vec![0; shape.band_length(band)], pool })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + self.pool.bytes()
    }

    /// Puts an individual, or none, at a position.
    pub fn put(&mut self, position: usize, individual: Option<(Labels, &[u8])>) {
        if self.slots[position] != 0 {
            self.pool.give_back(self.slots[position]);
        }
        self.slots[position] = individual.map_or(0, |(labels, genes)| self.pool.admit(labels, genes));
    }
}
