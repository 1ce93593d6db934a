//! An open world, and keeping the window's view of it fresh.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::playback::Playback;
use super::sampling::{self, Sampler, Sampling};
use crate::exec::Canvas;
use crate::model::Sample;
use crate::sim::Id;
use crate::viewer::contenders;
use crate::viewer::messages::{Inspection, Look, PaneStatus};
use crate::viewer::model_panels::ModelPanels;
use crate::world::{Shading, Site, Size, View};
use crate::{Error, Result};

const OVERVIEW_SIDE: u32 = 256;
/// While running, statistics, contenders and the overview are refreshed no more often than this,
const SURVEY_INTERVAL: Duration = Duration::from_millis(200);
/// and take no more than one part in this many of the time, or in this many while the ticks leave some to spare.
const SURVEY_SHARES: [u32; 2] = [20, 5];

/// What the window wants to be shown, of whatever worlds there are.
#[derive(Default)]
pub struct Subscriptions {
    pub look: Option<Look>,
    /// With the origin of the world that it was chosen in.
    pub inspected: Option<(Id, Site)>,
    pub overlay: bool,
    pub highlighted: Option<String>,
}

impl Subscriptions {
    /// Until the window has said, it is taken to.
    pub fn wants_contenders(&self) -> bool {
        self.look.is_none_or(|look| look.wants_contenders)
    }
}

pub struct Pane {
    pub playback: Playback,
    pub shown: PaneStatus,
    pub model_panels: &'static ModelPanels,
    pub sampler: Sampler,
    canvas_is_stale: bool,
    /// Whether it was painted from fewer sites, and so must be painted again once the world stands still.
    canvas_is_thinned: bool,
    survey_is_stale: bool,
    next_survey: Instant,
    last_survey_took: Duration,
}

impl Pane {
    pub fn new(mut playback: Playback, model_panels: &'static ModelPanels) -> Self {
        let (extent, is_endless) = (playback.world.extent(), playback.world.scenario().is_endless());
        let Playback { world, timeline, .. } = &playback;
        let shown = PaneStatus {
            origin: timeline.origin.serial,
            item: timeline.item,
            scenario: world.scenario().clone(),
            history: world.history().clone(),
            backend: world.backend(),
            device: world.device(),
            tick: world.tick(),
            wanted_tick: timeline.wanted.tick,
            span: None,
            marks: Arc::default(),
            has_unsaved_edits: false,
            is_safe: false,
            canvas: None,
            whole: if is_endless { extent.with_room_to_grow(Size::PLANE) } else { extent },
            overview: None,
            empty_plane: is_endless.then(|| Arc::new(Canvas::empty_plane())),
            legend: None,
            statistics: None,
            series: Arc::default(),
            contenders: Arc::default(),
            shares: Arc::default(),
            highlighted: None,
            inspection: None,
            overlay: None,
        };
        Self {
            playback,
            shown,
            model_panels,
            sampler: Sampler::new(),
            canvas_is_stale: true,
            canvas_is_thinned: false,
            survey_is_stale: true,
            next_survey: Instant::now(),
            last_survey_took: Duration::MAX,
        }
    }

    /// The playback, for a caller that is about to change it. The window will be shown the result.
    pub fn change(&mut self) -> &mut Playback {
        (self.canvas_is_stale, self.survey_is_stale) = (true, true);
        &mut self.playback
    }

    /// Goes towards the wanted cursor by up to so many ticks.
    pub fn follow(&mut self, how: Sampling, ticks: u64) -> Result<()> {
        self.change();
        self.sampler.follow(&mut self.playback, self.model_panels, how, ticks)
    }

    pub fn look_changed(&mut self, before: Option<Look>, now: Look) {
        let view = |look: Look| look.camera.view(self.playback.world.scenario().size());
        match before {
            Some(before) if now == (Look { camera: now.camera, ..before }) => {
                self.canvas_is_stale |= view(before) != view(now)
            }
            _ => self.refresh_now(),
        }
    }

    pub fn refresh_now(&mut self) {
        (self.canvas_is_stale, self.survey_is_stale, self.next_survey) = (true, true, Instant::now());
    }

    /// When [`Self::refresh`] will next have something to do.
    pub fn stale_from(&self, is_still: bool) -> Option<Instant> {
        if self.canvas_is_stale || (is_still && (self.survey_is_stale || self.canvas_is_thinned)) {
            return Some(Instant::now());
        }
        self.survey_is_stale.then_some(self.next_survey)
    }

    fn look(&self, subscriptions: &Subscriptions) -> Option<Look> {
        subscriptions.look.filter(|look| look.origin == self.shown.origin)
    }

    /// `None` until the window has said how it looks at this world.
    pub fn shading(&mut self, subscriptions: &Subscriptions) -> Result<Option<(Look, Shading)>> {
        let Some(look) = self.look(subscriptions) else { return Ok(None) };
        let chosen = self.shown.contenders.iter().find(|it| Some(&it.name) == subscriptions.highlighted.as_ref());
        self.shown.highlighted = chosen.map(|it| it.name.clone());
        let highlight = chosen.map(|it| it.highlight.clone()).unwrap_or_default();
        let world = &mut self.playback.world;
        let mode = world.scenario().about().color_mode(Some(look.color_mode)).unwrap_or(0);
        Ok(Some((look, Shading { is_solid: look.is_solid, highlight, ..world.shading(mode)? })))
    }

    /// Keeps [`PaneStatus::whole`] around the cells on the plane.
    pub fn find_whole(&mut self) {
        if self.canvas_is_stale && self.shown.scenario.is_endless() {
            let extent = self.playback.world.extent_if_any();
            self.shown.whole = extent.map_or(self.shown.whole, |extent| self.shown.whole.following(extent));
        }
    }

    pub fn refresh(&mut self, subscriptions: &Subscriptions, is_still: bool, has_time: bool) -> Result<()> {
        let started = Instant::now();
        let surveying = self.survey_is_stale && (is_still || self.next_survey <= started);
        let is_too_thin = is_still && std::mem::take(&mut self.canvas_is_thinned);
        let painting = std::mem::take(&mut self.canvas_is_stale) || is_too_thin;
        self.survey_is_stale &= !surveying;
        let (Playback { world, timeline, .. }, shown) = (&self.playback, &mut self.shown);
        (shown.tick, shown.wanted_tick, shown.item) = (world.tick(), timeline.wanted.tick, timeline.item);
        (shown.scenario, shown.history) = (world.scenario().clone(), world.history().clone());
        // A world whose figures have a fault is still painted.
        let surveyed = if surveying { self.survey(subscriptions) } else { Ok(()) };
        let Some((look, shading)) = self.shading(subscriptions)? else { return surveyed };
        let (world, size) = (&mut self.playback.world, self.shown.scenario.size());
        let whole = self.shown.whole;
        let overview = View::covering(whole, whole.width.max(whole.height).div_ceil(OVERVIEW_SIDE), 4);
        if surveying || self.shown.overview.as_ref().is_some_and(|painted| painted.view != overview) {
            self.shown.overview = Some(Arc::new(world.paint(overview, &shading)?));
        }
        if surveying {
            // The quicker of two, so that one held up by something else does not leave the figures standing.
            let took = started.elapsed().min(std::mem::replace(&mut self.last_survey_took, started.elapsed()));
            self.next_survey = started + SURVEY_INTERVAL.max(took * SURVEY_SHARES[usize::from(has_time)]);
        }
        if painting {
            let full = look.camera.view(size);
            let view = if is_still { full } else { look.camera.running_view(size) };
            self.canvas_is_thinned = view != full;
            self.shown.canvas = Some(Arc::new(world.paint(view, &shading)?));
            self.shown.legend = Some(Arc::new(shading.legend));
        }
        surveyed.and_then(|()| world.color_faults.pop().map_or(Ok(()), |fault| Err(Error::input(fault))))
    }

    fn survey(&mut self, subscriptions: &Subscriptions) -> Result<()> {
        let wants_contenders = subscriptions.wants_contenders();
        let (statistics, mut contenders) = sampling::take(&mut self.playback, self.model_panels, wants_contenders)?;
        let (Playback { world, timeline, .. }, shown) = (&mut self.playback, &mut self.shown);
        for contender in &mut contenders {
            let earlier = shown.contenders.iter().find(|it| it.name == contender.name);
            contender.color = contender.color.or(earlier.and_then(|it| it.color));
        }
        (shown.series, shown.shares) = (Arc::clone(&timeline.series), Arc::clone(&timeline.shares));
        (shown.statistics, shown.contenders, shown.marks) =
            (Some(statistics), contenders.into(), timeline.marks(world.scenario()));
        let overlay = self.model_panels.overlay.as_ref().filter(|_| subscriptions.overlay);
        shown.overlay = overlay.map(|overlay| (overlay.survey)(world)).transpose()?;
        let inspected = subscriptions.inspected.filter(|(origin, _)| *origin == shown.origin);
        self.shown.inspection = inspected.map(|(_, site)| self.inspect(site).map(Arc::new)).transpose()?;
        Ok(())
    }

    pub fn inspect(&mut self, site: Site) -> Result<Inspection> {
        let world = &mut self.playback.world;
        let around = world.surroundings(site)?;
        let (family, details) = (contenders::family_of(world, &around.record)?, (self.model_panels.details)(&around));
        let name = family.as_ref().map(|(_, name)| name.clone());
        let facts =
            family.into_iter().chain(world.scenario().about().tools.inspect(&around, world.scenario())?).collect();
        Ok(Inspection { site, cell: Sample { record: around.record, name }, facts, details })
    }
}
