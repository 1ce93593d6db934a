//! Samples for the plots. They are taken by the tick and not by the clock, as far as there is time for them.

use std::sync::Arc;

use web_time::Instant;

use super::playback::Playback;
use super::timeline::PaneTimeline;
use crate::experiment::Source;
use crate::io::snapshot::Annex;
use crate::model::Statistics;
use crate::viewer::contenders;
use crate::viewer::model_panels::{Contender, ModelPanels};
use crate::viewer::series::Series;
use crate::{Result, zipped};

/// The seconds that samples may take straight after an opening or an edit, which is when most happens.
const BURST_SECONDS: f64 = 0.3;
/// After that they take one part in this many of the time, or in this many while the ticks leave some to spare.
const SHARES: [f64; 2] = [40.0, 5.0];

/// A plot is too narrow to show more than about so many.
const SAMPLES_ACROSS: u64 = 120;
/// The annex in which the snapshots of My worlds carry the samples so far.
const PLOTS: &str = "its plots";
const LONGEST_PLOTS: usize = 16 << 20;

pub struct Sampler {
    /// The seconds that may be spent, as of `since`.
    allowance: f64,
    since: Instant,
    /// The seconds that the last sample took.
    cost: f64,
}

/// What a sample needs to know besides the world.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub wants_contenders: bool,
    pub has_time: bool,
}

impl Sampler {
    pub fn new() -> Self {
        Self { allowance: BURST_SECONDS, since: Instant::now(), cost: 0.0 }
    }

    /// As [`Playback::follow`], but it stops for samples on the way.
    pub fn follow(&mut self, playback: &mut Playback, panels: &ModelPanels, how: Sampling, ticks: u64) -> Result<()> {
        let earned = std::mem::replace(&mut self.since, Instant::now()).elapsed().as_secs_f64();
        self.allowance = (self.allowance + earned / SHARES[usize::from(how.has_time)]).min(BURST_SECONDS);
        let end = playback.timeline.wanted.tick.min(playback.at.tick.saturating_add(ticks));
        loop {
            let Some(due) = self.next_tick(playback).filter(|due| *due <= end) else {
                return playback.follow(end - playback.at.tick);
            };
            playback.follow(due - playback.at.tick)?;
            let started = Instant::now();
            take(playback, panels, how.wants_contenders)?;
            self.cost = started.elapsed().as_secs_f64();
            self.allowance -= self.cost;
        }
    }

    /// `None` while there is no time for a sample.
    fn next_tick(&self, Playback { at, timeline, .. }: &Playback) -> Option<u64> {
        let earliest = timeline.series.next_tick().max(at.tick);
        // The allowance is spread over the way that lies ahead.
        let stride = ((timeline.wanted.tick - at.tick) as f64 * self.cost / self.allowance) as u64;
        let stride = stride.max((timeline.wanted.tick - timeline.origin.tick) / SAMPLES_ACROSS);
        let spread = timeline.series.last_tick().map_or(0, |last| last.saturating_add(stride));
        let regular = (self.allowance > 0.0).then_some(earliest.max(spread));
        // The ticks on both sides of an edit are worth going into debt for.
        let edit = timeline.entries().get(at.applied).filter(|_| self.allowance > -BURST_SECONDS);
        let around_edit = edit.into_iter().flat_map(|edit| [edit.tick.saturating_sub(1), edit.tick]);
        around_edit.filter(|tick| *tick >= earliest).chain(regular).min()
    }
}

/// The world's figures as it is now, which also go to its plots.
pub fn take(
    playback: &mut Playback,
    panels: &ModelPanels,
    wants_contenders: bool,
) -> Result<(Statistics, Vec<Contender>)> {
    let Playback { world, timeline, .. } = playback;
    let (statistics, is_ranked) =
        (world.statistics()?, wants_contenders && world.scenario().about().heredity.is_some());
    let contenders = if is_ranked { contenders::of(world, panels)? } else { Vec::new() };
    // Plots keep their future while the world is in its past.
    if timeline.series.last_tick() <= Some(world.tick()) {
        let figures = statistics
            .names()
            .filter_map(|name| Some((name.to_owned(), statistics.value(name).filter(|it| it.is_finite())?)));
        Arc::make_mut(&mut timeline.series).add(world.tick(), figures.collect());
        if is_ranked {
            let shares = contenders.iter().map(|it| (it.name.clone(), it.share)).collect();
            Arc::make_mut(&mut timeline.shares).add(world.tick(), shares);
        }
    }
    Ok((statistics, contenders))
}

pub fn as_annex(timeline: &PaneTimeline) -> Option<Annex> {
    let json = serde_json::to_vec(&[&timeline.series, &timeline.shares].map(|series| Vec::from_iter(series.points())));
    Some(Annex { name: PLOTS, bytes: zipped::pack(&json.ok()?).ok()? })
}

/// The statistics and the shares up to a snapshot. Later samples may be from before another edit.
pub fn of_snapshot(snapshot: &Source) -> Option<[Arc<Series>; 2]> {
    type Points = Vec<(u64, Vec<(String, f64)>)>;
    let json = zipped::unpack(&snapshot.annex(PLOTS).ok()??, LONGEST_PLOTS).ok()?;
    Some(serde_json::from_slice::<[Points; 2]>(&json).ok()?.map(|points| {
        let mut series = Series::default();
        for (tick, figures) in points.into_iter().filter(|(tick, _)| *tick <= snapshot.tick()) {
            // This keeps both samples of an edit's tick, and keeps even a damaged file's samples in order.
            series.note_edit(tick);
            series.add(tick, figures.into());
        }
        Arc::new(series)
    }))
}

#[cfg(test)]
mod tests {
    use super::super::timeline::Origin;
    use super::*;
    use crate::sim::{Command, Entry, Id, Timeline};
    use crate::viewer::tests::{small_world, unwatched};

    #[test]
    fn a_replay_is_sampled_as_closely_as_its_allowance_permits_and_around_each_edit() {
        let ticks_sampled = |allowance: f64, cost: f64| {
            let origin =
                Origin { serial: Id::fresh(), source: small_world().into(), tick: 0, past: None, temporary: None };
            let (mut timeline, mut commands) = (PaneTimeline::from(origin), Timeline::new(small_world()));
            commands.push(Entry::new(7, Command::Clear, Id::fresh()));
            timeline.take_on(commands, 12);
            let mut playback = Playback::new(unwatched(0), timeline.beginning(), timeline);
            let sampler = Sampler { allowance, cost, ..Sampler::new() };
            while let Some(due) = sampler.next_tick(&playback).filter(|due| *due <= 12) {
                playback.follow(due - playback.at.tick).unwrap();
                take(&mut playback, &ModelPanels::NONE, false).unwrap();
            }
            Vec::from_iter(playback.timeline.series.points().map(|(tick, _)| tick))
        };
        assert_eq!(ticks_sampled(0.25, 0.001), Vec::from_iter(0..=12));
        assert_eq!(ticks_sampled(0.25, 0.125), [0, 6, 7, 9, 10, 11, 12]);
        assert_eq!(ticks_sampled(-0.1, 0.1), [6, 7]);
    }
}
