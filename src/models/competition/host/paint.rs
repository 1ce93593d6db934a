//! What a site looks like, as `shaders/competition/shade.wgsl` has it.

use super::{HostEngine, HostWorld};
use crate::model::individuals::family;
use crate::models::competition::cell::CellRef;
use crate::models::competition::colors::{self, DIMMING, HATCHING};
use crate::models::competition::terrain::Ground;
use crate::world::{Arrows, Shading, Site, View};

impl<W: HostWorld> HostEngine<W> {
    #[inline]
    pub(crate) fn shade_at(&self, site: Site, view: View, shading: &Shading) -> u32 {
        let (grid, ground) = (self.world.grid(), self.grounds.at(site));
        let cell_on = |site| Some((site, self.world.look(site)?));
        // Only a cell in the same row lends its colour, since other rows' may be in another band.
        let lender = || {
            let beside = |step: i32| cell_on(Site::new(grid.column(site.x as i32 + step)?, site.y));
            [-1, 1, -2, 2].into_iter().find_map(beside).filter(|_| self.world.neighbourhood(site).count_ones() >= 2)
        };
        let shown = match ground {
            _ if !shading.is_solid || view.arrows => cell_on(site),
            Ground::ROCK => None,
            _ if ground != Ground::PLAIN && (site.x + site.y).is_multiple_of(HATCHING) => None,
            _ => cell_on(site).or_else(lender),
        };
        let Some((site, cell)) = shown else { return colors::shade_of_ground(ground) };
        let is_dim =
            !shading.highlight.is_empty() && !family::holds(&shading.highlight, cell.labels.founder, grid.size);
        colors::shade(shading, &cell, || self.current_rule(site, &cell)) + if is_dim { DIMMING } else { 0 }
    }

    /// A solid picture's discs grow as a cell's energy nears its threshold.
    pub(crate) fn arrows_at(&self, site: Site, shading: &Shading) -> Arrows {
        let Some(cell) = self.world.look(site) else {
            return if shading.is_solid && self.grounds.at(site) != Ground::ROCK {
                Arrows::CLEARING
            } else {
                Arrows::NONE
            };
        };
        let acting = CellRef { rules: self.settings.ecology.neutral.as_ref().unwrap_or(cell.rules), ..cell };
        let rule = self.current_rule(site, &acting);
        match (shading.is_solid, cell.energy >= rule.threshold()) {
            (false, false) => Arrows::NONE,
            (false, true) => Arrows::pair(rule.first(), rule.second()),
            (true, false) => Arrows::disc(u32::from(cell.energy) * Arrows::LARGEST_DISC / u32::from(rule.threshold())),
            (true, true) => Arrows::pair_on_disc(rule.first(), rule.second()),
        }
    }
}
