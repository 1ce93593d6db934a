//! Vector instructions for the CPU engines, chosen when the program runs.

use fearless_simd::{Level, dispatch};

use crate::world::{Key, Site};

/// The widest vector instructions that may be used.
#[derive(Clone, Copy, Debug)]
pub struct Vectors(Option<Level>);

impl Vectors {
    /// With `portable`, only those that the program was compiled for.
    pub fn new(portable: bool) -> Self {
        Self((!portable).then(Level::new))
    }

    /// Runs plain loops, compiled once for each instruction set. `work` and all it calls must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Some(level) => dispatch!(level, _simd => work()),
            None => work(),
        }
    }
}

/// A list of sites, stored so that their random draws can be made many at a time.
#[derive(Default)]
pub struct Draws {
    xs: Vec<u32>,
    ys: Vec<u32>,
    words: [Vec<u32>; 2],
}

impl Draws {
    pub fn clear(&mut self) {
        self.xs.clear();
        self.ys.clear();
    }

    pub fn extend(&mut self, sites: impl Iterator<Item = Site> + Clone) {
        self.xs.extend(sites.clone().map(|site| site.x));
        self.ys.extend(sites.map(|site| site.y));
    }

    /// Every site's `n`th draw, as all the first words and all the second.
    pub fn draw(&mut self, key: Key, n: u32, vectors: Vectors) -> [&[u32]; 2] {
        let Self { xs, ys, words: [firsts, seconds] } = self;
        firsts.resize(xs.len(), 0);
        seconds.resize(xs.len(), 0);
        let lanes = firsts.iter_mut().zip(seconds.iter_mut()).zip(xs.iter().zip(ys.iter()));
        vectors.run(
            #[inline(always)]
            move || {
                for ((first, second), (x, y)) in lanes {
                    [*first, *second] = key.draw(Site::new(*x, *y), n);
                }
            },
        );
        [firsts, seconds]
    }

    /// Shows `keep` each site's position and last draw, and drops the sites for which it says false.
    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(usize, [u32; 2]) -> bool) {
        let length = self.xs.len();
        let (xs, ys) = (&mut self.xs[..length], &mut self.ys[..length]);
        let mut kept = 0;
        for (index, (first, second)) in self.words[0][..length].iter().zip(&self.words[1][..length]).enumerate() {
            (xs[kept], ys[kept]) = (xs[index], ys[index]);
            kept += usize::from(keep(index, [*first, *second]));
        }
        self.xs.truncate(kept);
        self.ys.truncate(kept);
    }
}
