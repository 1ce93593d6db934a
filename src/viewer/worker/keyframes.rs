//! Copies of worlds on the host, from which any later tick is quickly reached. They never change a result.

use std::time::Duration;

use web_time::Instant;

use super::playback::Playback;
use super::timeline::{Cursor, PaneTimeline};
use crate::Result;
use crate::machine::memory;
use crate::model::{Cells, Scenario};
use crate::sim::{History, Simulation};
use crate::viewer::messages::ViewerConfig;
use crate::world::Rect;

const USUAL_BUDGET: u64 = 2 << 30;
/// No keyframe is counted as quicker than this, so that a small world does not fill the list.
const LEAST_COST: Duration = Duration::from_millis(10);
const MOST_KEYFRAMES: usize = 256;

/// A keyframe is taken once it would save so many times what it costs.
#[derive(Clone, Copy)]
pub enum KeyframeReason {
    Asked = 0,
    /// Before an edit or a jump, which is likely to be undone.
    Leaving = 4,
    Rewinding = 8,
    Running = 25,
}

pub struct Keyframe {
    pub cursor: Cursor,
    /// How many were taken before it.
    number: u64,
    scenario: Scenario,
    history: History,
    /// Each of the world's chunks, sparse.
    chunks: Vec<(Rect, Box<[u8]>)>,
}

impl Keyframe {
    fn bytes(&self) -> u64 {
        self.chunks.iter().map(|(_, sparse)| sparse.len() as u64).sum()
    }

    pub fn world(&self, config: &ViewerConfig) -> Result<Simulation> {
        let (scenario, history) = (&self.scenario, Some(self.history.clone()));
        let mut world = Simulation::build(scenario, &config.options, config.processor.clone(), history)?;
        for (rect, sparse) in &self.chunks {
            let mut cells = Cells::empty(scenario.model, *rect);
            cells.spread(sparse);
            world.restore_chunk(&cells)?;
        }
        Ok(world)
    }
}

pub struct Keyframes {
    /// Oldest first.
    all: Vec<Keyframe>,
    pub budget: u64,
    seconds_per_byte: f64,
}

/// The most that a keyframe of this world takes, or a snapshot.
pub fn most_bytes(world: &Simulation) -> u64 {
    // A cell on the plane takes a bit in each of two generations, and here a byte.
    if world.scenario().is_endless() { 4 * world.usage().bytes.max(1) } else { most_bytes_of(world.scenario()) }
}

fn most_bytes_of(scenario: &Scenario) -> u64 {
    scenario.fixed_sites() * scenario.about().record_bytes as u64 + scenario.fixed_sites() / 8
}

impl Keyframes {
    pub fn new(budget: Option<u64>) -> Self {
        let budget = budget.unwrap_or_else(|| USUAL_BUDGET.min(memory::available() / 4));
        Self { all: Vec::new(), budget, seconds_per_byte: 1e-9 }
    }

    pub fn bytes(&self) -> u64 {
        self.all.iter().map(Keyframe::bytes).sum()
    }

    /// Rewinding needs room for two keyframes, since with one there would be none to go back to.
    pub fn has_room_for(&self, world: &Simulation) -> bool {
        2 * most_bytes(world) <= self.budget
    }

    /// As [`Self::has_room_for`], as far as can be known before the world is built.
    pub fn may_have_room_for(&self, scenario: &Scenario) -> bool {
        2 * most_bytes_of(scenario) <= self.budget
    }

    /// The last on the way to the timeline's wanted cursor.
    pub fn nearest(&self, timeline: &PaneTimeline) -> Option<&Keyframe> {
        self.all.iter().filter(|it| timeline.passes(it.cursor)).max_by_key(|it| it.cursor.position())
    }

    pub fn consider(&mut self, playback: &mut Playback, reason: KeyframeReason) -> Result<()> {
        let (world, cursor) = (&mut playback.world, playback.at);
        let most = most_bytes(world);
        let cost = LEAST_COST.max(Duration::from_secs_f64(self.seconds_per_byte * most as f64));
        if playback.replay_cost < cost * reason as u32 || !self.has_room_for(world) {
            return Ok(());
        }
        playback.replay_cost = Duration::ZERO;
        if self.all.iter().any(|it| it.cursor == cursor) {
            return Ok(());
        }
        let number = self.all.last().map_or(0, |last| last.number + 1);
        while self.bytes() + most > self.budget || self.all.len() == MOST_KEYFRAMES {
            self.all.remove(least_needed(&Vec::from_iter(self.all.iter().map(|it| it.number).chain([number]))));
        }
        if memory::short_of(2 * most).is_some() {
            return Ok(());
        }
        let (started, mut chunks) = (Instant::now(), Vec::new());
        world.read(world.scenario().size().rect(), |cells| {
            chunks.push((cells.rect(), cells.sparse().into()));
            Ok(())
        })?;
        self.seconds_per_byte = started.elapsed().as_secs_f64() / most as f64;
        self.all.push(Keyframe {
            cursor,
            number,
            scenario: world.scenario().clone(),
            history: world.history().clone(),
            chunks,
        });
        Ok(())
    }
}

/// The keyframe, other than the last, whose loss leaves the smallest gap for its age. Gaps therefore widen towards the
/// past.
fn least_needed(numbers: &[u64]) -> usize {
    let newest = numbers[numbers.len() - 1];
    let loss = |at: &usize| {
        let before = at.checked_sub(1).map_or(0, |before| numbers[before] + 1);
        ((numbers[at + 1] + 1 - before) << 20) / (newest - numbers[*at] + 1)
    };
    (0..numbers.len() - 1).min_by_key(loss).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_recent_past_closely_and_the_far_past_too() {
        let mut numbers = Vec::new();
        for number in 0..2000 {
            numbers.push(number);
            if numbers.len() > 16 {
                numbers.remove(least_needed(&numbers));
            }
        }
        assert!(numbers[0] < 1200 && numbers[13] > 1990, "{numbers:?}");
        assert!(numbers.windows(2).all(|pair| pair[1] - pair[0] <= 2 * (2000 - pair[1]) + 2), "{numbers:?}");
    }
}
