//! Going through a run's events with no world, to find values that they bring together only late.
//!
//! Events that repeat come to the same values in each of their common periods, so all but two of those are skipped.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Scenario;
use crate::Result;
use crate::model::Parameters;
use crate::world::Size;

/// Only several long periods with no common factor take more steps. A clash beyond this limit stops the run when it
/// comes.
const MOST_STEPS: usize = 1 << 20;
/// Events that repeat less often than so many others are taken one round at a time, which keeps the stack shallow.
const MOST_SKIPPED: usize = 32;

struct DryRun<'a> {
    scenario: &'a Scenario,
    size: Size,
    parameters: Parameters,
    steps: usize,
}

pub fn dry_run(scenario: &Scenario, ticks: Range<u64>) -> Result<()> {
    let events = &scenario.events;
    let setting = Vec::from_iter((0..events.len()).filter(|position| !events[*position].set.is_empty()));
    let size = scenario.size();
    let mut dry_run = DryRun { scenario, size, parameters: scenario.parameters.clone(), steps: 0 };
    // Between two of these ticks, the same events are repeating.
    let ends = setting.iter().flat_map(|position| [Some(events[*position].at), events[*position].until]).flatten();
    let (mut from, mut repeating) = (ticks.start, Vec::new());
    for end in BTreeSet::from_iter(ends).into_iter().filter(|tick| *tick < ticks.end) {
        if end >= from {
            dry_run.go_through(&repeating, from..end)?;
            dry_run.happen(&setting, end)?;
            from = end + 1;
        }
        repeating.extend(setting.iter().filter(|it| events[**it].at == end && events[**it].every.is_some()));
        repeating.retain(|position| events[*position].until != Some(end));
        repeating.sort_by_key(|position| events[*position].every);
    }
    dry_run.go_through(&repeating, from..ticks.end)
}

impl DryRun<'_> {
    /// Applies the events among `positions` that are due, in the scenario's order.
    fn happen(&mut self, positions: &[usize], tick: u64) -> Result<()> {
        if self.steps >= MOST_STEPS {
            return Ok(());
        }
        let due = BTreeSet::from_iter(positions.iter().filter(|it| self.scenario.events[**it].is_due(tick)));
        self.steps += due.len() + positions.len() / 64;
        due.into_iter()
            .try_for_each(|position| self.scenario.apply_event(*position, tick, self.size, &mut self.parameters))
    }

    /// `repeating` are all that happen in `ticks`, with the most frequent first.
    fn go_through(&mut self, repeating: &[usize], ticks: Range<u64>) -> Result<()> {
        let (events, Range { start: mut from, end }) = (&self.scenario.events, ticks);
        let periods = repeating.iter().filter_map(|position| events[*position].every);
        let period =
            periods.map(u64::from).try_fold(1, common_multiple).filter(|it| end.saturating_sub(from) / it >= 3);
        let (frequent, rare) = repeating.split_at(repeating.len().saturating_sub(1).min(MOST_SKIPPED));
        if let Some(period) = period.filter(|_| !repeating.is_empty()) {
            self.go_through(repeating, from..from + 2 * period)?;
            from = end - (end - from) % period;
        }
        while from < end && !rare.is_empty() && self.steps < MOST_STEPS {
            let next = rare.iter().filter_map(|position| events[*position].next_from(from)).fold(end, u64::min);
            self.go_through(frequent, from..next)?;
            if next < end {
                self.happen(repeating, next)?;
            }
            from = next + 1;
        }
        Ok(())
    }
}

/// The least, unless that is too large for any run.
fn common_multiple(a: u64, b: u64) -> Option<u64> {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor).checked_mul(b)
}
