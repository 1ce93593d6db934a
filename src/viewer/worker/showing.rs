//! An open world, and keeping the window's view of it fresh.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Result;
use crate::sim::Simulation;
use crate::viewer::addon::Addon;
use crate::viewer::messages::{Inspection, Look, Shown};
use crate::viewer::series::Series;
use crate::world::{Site, View};

const OVERVIEW_SIDE: u32 = 256;
/// While running, statistics and the overview are refreshed no more often than this,
const SURVEY_INTERVAL: Duration = Duration::from_millis(200);
/// and take no more than one part in this many of the time.
const SURVEY_SHARE: u32 = 20;

pub struct Showing {
    pub world: Simulation,
    pub shown: Shown,
    pub look: Option<Look>,
    pub inspected: Option<Site>,
    pub wants_overlay: bool,
    addon: &'static Addon,
    canvas_is_stale: bool,
    survey_is_stale: bool,
    next_survey: Instant,
}

impl Showing {
    pub fn new(world: Simulation, addon: &'static Addon, serial: u64, series: Arc<Series>) -> Self {
        let shown = Shown {
            serial,
            scenario: world.scenario().clone(),
            start: world.history().start.clone(),
            backend: world.backend(),
            device: world.device(),
            tick: world.tick(),
            canvas: None,
            overview: None,
            legend: None,
            statistics: None,
            series,
            inspection: None,
            overlay: None,
        };
        Self {
            world,
            shown,
            look: None,
            inspected: None,
            wants_overlay: false,
            addon,
            canvas_is_stale: true,
            survey_is_stale: true,
            next_survey: Instant::now(),
        }
    }

    /// The world, for a change that the window must be shown.
    pub fn change(&mut self) -> &mut Simulation {
        (self.canvas_is_stale, self.survey_is_stale) = (true, true);
        &mut self.world
    }

    pub fn set_look(&mut self, look: Look) {
        let size = self.world.scenario().size();
        let painted = self.look.replace(look).map(|old| (old.camera.view(size), old.color_mode));
        self.canvas_is_stale |= painted != Some((look.camera.view(size), look.color_mode));
        if painted.is_none_or(|(_, mode)| mode != look.color_mode) {
            self.survey_now();
        }
    }

    pub fn survey_now(&mut self) {
        (self.survey_is_stale, self.next_survey) = (true, Instant::now());
    }

    /// When [`Self::refresh`] will next have something to do.
    pub fn stale_from(&self, paused: bool) -> Option<Instant> {
        if self.canvas_is_stale || (self.survey_is_stale && paused) {
            return Some(Instant::now());
        }
        self.survey_is_stale.then_some(self.next_survey)
    }

    pub fn refresh(&mut self, paused: bool) -> Result<()> {
        let (world, shown) = (&mut self.world, &mut self.shown);
        let (size, surveying) =
            (world.scenario().size(), self.survey_is_stale && (paused || self.next_survey <= Instant::now()));
        let painting = std::mem::take(&mut self.canvas_is_stale);
        self.survey_is_stale &= !surveying;
        (shown.tick, shown.scenario) = (world.tick(), world.scenario().clone());
        shown.start = world.history().start.clone();

        let shading = self.look.map(|look| world.shading(look.color_mode)).transpose()?;
        if let Some((look, shading)) = self.look.zip(shading.as_ref()).filter(|_| painting) {
            shown.canvas = Some(Arc::new(world.paint(look.camera.view(size), shading)?));
            shown.legend = Some(Arc::new(shading.legend.clone()));
        }
        if surveying {
            let (started, statistics) = (Instant::now(), world.statistics()?);
            Arc::make_mut(&mut shown.series).add(world.tick(), statistics.clone());
            shown.statistics = Some(statistics);
            let overview = View::covering(size.rect(), size.width().max(size.height()).div_ceil(OVERVIEW_SIDE), 4);
            shown.overview = shading.map(|shading| world.paint(overview, &shading).map(Arc::new)).transpose()?;
            let overlay = self.addon.overlay.as_ref().filter(|_| self.wants_overlay);
            shown.overlay = overlay.map(|overlay| (overlay.survey)(world)).transpose()?;
            shown.inspection = self.inspected.map(|site| inspect(world, self.addon, site)).transpose()?;
            self.next_survey = started + SURVEY_INTERVAL.max(started.elapsed() * SURVEY_SHARE);
        }
        Ok(())
    }
}

fn inspect(world: &mut Simulation, addon: &Addon, site: Site) -> Result<Arc<Inspection>> {
    let around = world.surroundings(site)?;
    let facts = world.scenario().about().tools.inspect(&around, world.scenario())?;
    Ok(Arc::new(Inspection { site: around.site, facts, details: (addon.details)(&around) }))
}
