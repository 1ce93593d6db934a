//! Which of a child's genes mutate, written in the plainest way. Each draw jumps from one to the next.

use super::labels::Labels;
use crate::world::{Chance, Key, Site};

/// Entry k is the chance that k + 1 genes in a row are left alone, as a share of 2³². There is one for each gene.
#[derive(Clone, Debug, PartialEq)]
pub struct Spared(pub Vec<u32>);

impl Spared {
    /// `None` for no mutation, where every entry would be 2³² itself, and for no genes.
    pub fn new(mutation: f64, genes: usize) -> Option<Self> {
        let mutation = Chance::new(mutation).share();
        let mut chance = Chance::CERTAIN;
        let one_more_spared = |_| {
            chance = (chance * (Chance::CERTAIN - mutation)) >> 32;
            chance as u32
        };
        (mutation != 0 && genes != 0).then(|| Self((0..genes).map(one_more_spared).collect()))
    }

    /// How many genes in a row a random word leaves alone.
    pub fn by(&self, word: u32) -> usize {
        self.0.partition_point(|chance| word < *chance)
    }
}

/// Makes a parent's labels and genes those of its child on `site`. `mutated` is given each gene that mutates, with a
/// random word.
pub fn raise<Fault>(
    (labels, genes): (&mut Labels, &mut [u16]),
    (site, key): (Site, Key),
    spared: Option<&Spared>,
    mut mutated: impl FnMut(u16, u32) -> Result<u16, Fault>,
) -> Result<(), Fault> {
    labels.generation = labels.generation.saturating_add(1);
    let Some(spared) = spared else { return Ok(()) };
    let mut index = 0;
    for n in 0.. {
        let [w0, w1] = key.draw(site, n);
        index += spared.by(w0);
        let Some(gene) = genes.get_mut(index) else { break };
        *gene = mutated(*gene, w1)?;
        index += 1;
        if n == 0 {
            let drift = ((w1 >> 8) % (2 * Labels::HUE_DRIFT + 1)) as i32 - Labels::HUE_DRIFT as i32;
            labels.hue = (labels.hue as i32 + drift).rem_euclid(1 << 16) as u32;
        }
    }
    Ok(())
}
