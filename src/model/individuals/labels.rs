//! What an individual carries besides its genes, and how founders are numbered.
//!
//! A founder that the rules make has its site's number, from 1. Those from brushes, releases and arrays count on from
//! the last site's. The highest numbers are kept for cells that are painted from a file.

use crate::error::refuse;
use crate::model::ImportContext;
use crate::model::shader::shared_struct;
use crate::world::{Key, Site, Size};
use crate::{Result, text};

/// It leaves 147 million numbers for founders that are added.
pub const MOST_SITES: u64 = 2_000_000_000;
/// 2³² over the golden ratio, which sends neighbouring numbers far apart.
pub const FOUNDER_SCRAMBLE: u32 = 0x9E37_79B9;
/// Orange. The other starting genomes' hues are spread evenly round the wheel from it.
pub const FIRST_GENOME_HUE: u32 = 11_000;
/// A turn over the square of the golden ratio, which keeps any few hues apart.
const HUE_STEP: u32 = 25_032;
/// How many numbers are kept for cells from files.
const OUTSIDERS: u32 = 1 << 20;

shared_struct! {
    /// What a cell carries that never affects what happens. It moves with the genes, so a member added here
    /// crosses seams and is copied to children with no further work.
    pub struct Labels {
        pub founder: u32,
        pub generation: u32,
        /// 65,536 to a turn of the colour wheel.
        pub hue: u32,
        /// 1 + the site of the cell's ancestor when the world was last traced. It is no part of the world's state.
        pub mark: u32,
    }
}

impl Labels {
    /// Founders' numbers stay below this, so that a bit for each fits two bindings on any device.
    pub const FOUNDER_LIMIT: u32 = 1 << 31;
    /// Only a world of over 10⁹ sites gives out numbers from here up.
    pub const USUAL_FOUNDER_LIMIT: u32 = 1 << 30;
    /// The furthest that a hue moves at one birth.
    pub const HUE_DRIFT: u32 = 384;

    /// Above every number that a world of this size gives out.
    pub const fn founder_limit(size: Size) -> u32 {
        if size.area() > 1_000_000_000 { Self::FOUNDER_LIMIT } else { Self::USUAL_FOUNDER_LIMIT }
    }

    pub const fn of_founder(founder: u32, hue: u32) -> Self {
        Self { founder, generation: 0, hue, mark: 0 }
    }

    /// Of a founder that appears on a site by the model's own rules. `hues` is the key to that tick's hues.
    pub fn of_site(site: Site, size: Size, hues: Key) -> Self {
        Self::of_founder(size.index(site) as u32 + 1, hues.draw(site, 0)[0] >> 16)
    }

    /// Says what is wrong with labels from outside, in words that follow "the cell".
    pub fn check(&self) -> Result<(), &'static str> {
        if !(1..Self::FOUNDER_LIMIT).contains(&self.founder) {
            Err("has a founder outside 1 to 2,147,483,647")
        } else if self.hue > u16::MAX.into() {
            Err("has a hue above 65,535")
        } else {
            Ok(())
        }
    }
}

/// The number of a founder that came after `added` others had been added.
pub fn added_founder(size: Size, added: u64) -> u32 {
    (size.area() + 1 + added).min(u64::from(Labels::founder_limit(size)) - 1) as u32
}

/// Refuses to give out `count` more numbers after `added`, unless there are so many.
pub fn check_numbers_left(size: Size, added: u64, count: u64) -> Result<()> {
    let left = u64::from(first_outsider(size) - 1).saturating_sub(size.area() + added);
    if count > left {
        let [count, left] = [count, left].map(text::grouped);
        refuse!("a founder for each cell may take {count} numbers, and this world has only {left} left");
    }
    Ok(())
}

pub const fn first_outsider(size: Size) -> u32 {
    Labels::founder_limit(size) - OUTSIDERS
}

pub const fn outsiders_number(hash: u32) -> u32 {
    Labels::USUAL_FOUNDER_LIMIT - 1 - (hash >> 12)
}

/// In the largest worlds an outsider's usual number is some site's, so it moves up with the limit.
pub fn numbered_for(size: Size, founder: u32) -> u32 {
    let below_limit = Labels::USUAL_FOUNDER_LIMIT.wrapping_sub(founder);
    if (1..=OUTSIDERS).contains(&below_limit) { Labels::founder_limit(size) - below_limit } else { founder }
}

/// For a founder that has been given no hue.
pub const fn hue_of_number(founder: u32) -> u32 {
    founder.wrapping_mul(FOUNDER_SCRAMBLE) >> 16
}

/// Of the starting genome at this position among so many.
pub const fn hue_of_genome(position: usize, count: usize) -> u32 {
    (FIRST_GENOME_HUE + ((position << 16) / count) as u32) & 0xFFFF
}

/// Of the cells of one release, by its position among the releases.
pub const fn hue_of_release(position: u64) -> u32 {
    FIRST_GENOME_HUE.wrapping_add((position as u32).wrapping_add(1).wrapping_mul(HUE_STEP)) & 0xFFFF
}

/// A hue with 360 to a turn.
pub fn degrees_of(hue: u16) -> u16 {
    ((u32::from(hue) * 360 + 32_768) / 65_536 % 360) as u16
}

impl ImportContext<'_> {
    /// The founder of a cell that comes from arrays: the one `given`, or else a new one. An error is an importer's.
    pub fn founder_at(&mut self, site: Site, given: Option<u32>) -> Result<u32, (&'static str, Site, String)> {
        let size = self.scenario.size();
        let new = if self.is_start { size.index(site) as u32 + 1 } else { added_founder(size, self.added) };
        let founder = given.unwrap_or(new);
        if !(1..Labels::FOUNDER_LIMIT).contains(&founder) {
            let most = text::grouped(Labels::FOUNDER_LIMIT - 1);
            return Err(("founder", site, format!("a living cell's founder must be from 1 to {most}, not {founder}")));
        }
        if founder < first_outsider(size) {
            self.added = self.added.max(u64::from(founder).saturating_sub(size.area()));
        }
        Ok(founder)
    }
}
