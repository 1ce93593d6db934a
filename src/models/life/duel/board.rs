//! The board: Life in two colours, a row to a word, so that the computer can look at thousands of futures.

use super::Player;
use crate::models::life::logic::{self, Around};
use crate::world::Site;

/// Which sites are alive, and whose they are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    width: u32,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Row {
    alive: u64,
    /// The living cells that are the second player's.
    second: u64,
    /// The living cells that the Life rule cannot kill.
    immune: u64,
}

impl Board {
    pub(crate) fn empty(width: u32, height: u32) -> Self {
        Self { width, rows: vec![Row::default(); height as usize] }
    }

    /// Whose cell is on `site`, if there is one.
    pub fn owner(&self, site: Site) -> Option<Player> {
        let row = self.rows.get(site.y as usize).filter(|row| site.x < self.width && row.alive >> site.x & 1 != 0)?;
        Some(if row.second >> site.x & 1 == 0 { Player::First } else { Player::Second })
    }

    /// How many cells a player has.
    pub fn count(&self, player: Player) -> u32 {
        let own = |row: &Row| if player == Player::First { row.alive & !row.second } else { row.second };
        self.rows.iter().map(|row| own(row).count_ones()).sum()
    }

    pub(crate) fn set(&mut self, site: Site, owner: Option<Player>) {
        let row = &mut self.rows[site.y as usize];
        let with = |word: u64, set: bool| word & !(1 << site.x) | u64::from(set) << site.x;
        *row = Row {
            alive: with(row.alive, owner.is_some()),
            second: with(row.second, owner == Some(Player::Second)),
            immune: with(row.immune, false),
        };
    }

    pub(crate) fn make_immune(&mut self, site: Site) {
        self.rows[site.y as usize].immune |= 1 << site.x;
    }

    fn around(&self, y: usize, of: impl Fn(&Row) -> u64) -> Around {
        let (height, last) = (self.rows.len(), self.width - 1);
        let across = |y: usize| {
            let cells = of(&self.rows[y]);
            [cells << 1 | cells >> last, cells, cells >> 1 | (cells & 1) << last]
        };
        [across(y.checked_sub(1).unwrap_or(height - 1)), across(y), across(if y + 1 == height { 0 } else { y + 1 })]
    }

    /// Whether a site or one of its neighbours is alive.
    pub(crate) fn is_near_life(&self, site: Site) -> bool {
        self.around(site.y as usize, |row| row.alive).as_flattened().iter().any(|cells| cells >> site.x & 1 != 0)
    }

    /// The next generation. Survivors keep their colour, and a newborn takes that of most of its three parents.
    #[must_use]
    pub fn next(&self) -> Self {
        let next_row = |(y, row): (usize, &Row)| {
            let alive = (logic::conway(self.around(y, |row| row.alive)) | row.immune) & u64::MAX >> (64 - self.width);
            let [above, level, below] = self.around(y, |row| row.second).map(logic::add);
            let two_or_more = above[1] | level[1] | below[1] | logic::add([above[0], level[0], below[0]])[1];
            Row { alive, second: alive & (row.second | !row.alive & two_or_more), immune: row.immune }
        };
        Self { width: self.width, rows: self.rows.iter().enumerate().map(next_row).collect() }
    }
}
