//! What the engines count, and the columns that are made of it.

use crate::model::Statistic::{Count, Ratio};
use crate::model::Statistics;

/// Positions in the counts of a tick's events.
pub mod event {
    pub const BIRTHS: usize = 0;
    pub const DEATHS: usize = 1;
    pub const FIGHTS: usize = 2;
    pub const DIVISIONS: usize = 3;
    /// Children aimed at a site that was occupied when the tick began.
    pub const ATTACKS: usize = 4;
    /// Cells that events released, and that are still there.
    pub const RELEASED: usize = 5;
    /// Parents whose two children both live, and whose rulesets must therefore be copied.
    pub const TWINS: usize = 6;
    pub const COUNT: usize = 7;
}

/// Positions in the totals over living cells.
pub mod census {
    use crate::model::Tally;
    use crate::models::competition::cell::FOUNDER_FIELD;

    pub const POPULATION: usize = 0;
    pub const ENERGY: usize = 1;
    pub const GENERATIONS: usize = 2;
    pub const THRESHOLDS: usize = 3;
    pub const FOUNDERS: usize = 4;
    pub const LATEST_GENERATION: usize = 5;
    /// This has its 32 bits flipped, so that it too is a maximum that starts from zero.
    pub const EARLIEST_GENERATION_INVERTED: usize = 6;
    pub const COUNT: usize = 7;

    pub const TALLIES: [Tally; COUNT] = {
        let mut tallies = [Tally::Sum; COUNT];
        tallies[FOUNDERS] = Tally::Distinct(FOUNDER_FIELD);
        tallies[LATEST_GENERATION] = Tally::Greatest;
        tallies[EARLIEST_GENERATION_INVERTED] = Tally::Greatest;
        tallies
    };
}

pub fn statistics(sums: &[u64], events: &[u64], has_releases: bool) -> Statistics {
    let population = sums[census::POPULATION];
    let earliest = if population == 0 { 0 } else { !(sums[census::EARLIEST_GENERATION_INVERTED] as u32) };
    let mut columns = vec![
        ("population", Count(population)),
        ("births", Count(events[event::BIRTHS])),
        ("deaths", Count(events[event::DEATHS])),
        ("fights", Count(events[event::FIGHTS])),
        ("mean_energy", Ratio(sums[census::ENERGY], population)),
        ("mean_generation", Ratio(sums[census::GENERATIONS], population)),
        ("founders", Count(sums[census::FOUNDERS])),
        ("mean_threshold", Ratio(sums[census::THRESHOLDS], population)),
        ("attack_share", Ratio(events[event::ATTACKS], 2 * events[event::DIVISIONS])),
        ("divisions", Count(events[event::DIVISIONS])),
        ("total_energy", Count(sums[census::ENERGY])),
        ("min_generation", Count(earliest.into())),
        ("max_generation", Count(sums[census::LATEST_GENERATION])),
    ];
    columns.extend(has_releases.then(|| ("released", Count(events[event::RELEASED]))));
    Statistics(columns)
}
