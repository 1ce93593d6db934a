//! Brushes, whose edits come out the same on every backend, and the inspector.

use serde::{Deserialize, Serialize};

use super::{Cells, Field, NumberKind, Parameters, Scenario, Species, Value, Zone};
use crate::error::refuse;
use crate::world::{Edges, Rect, Rgb, Site, Size};
use crate::{Result, text};

/// A way to paint on a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Brush {
    pub name: String,
    pub help: &'static str,
    pub role: Role,
    pub icon: BrushIcon,
}

/// What stands beside a brush's name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BrushIcon {
    Icon(char),
    Swatch(Rgb),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Paint,
    /// What the right button does while any brush is in hand.
    Erase,
    /// Paints copies of a site that the user has picked.
    Copy,
    /// Hits a wide area once for each click.
    Strike,
    /// Changes the ground, and the right button then clears that.
    Ground(Option<Zone>),
    ClearGround,
}

impl Brush {
    pub fn new(name: impl Into<String>, help: &'static str, role: Role, icon: BrushIcon) -> Self {
        Self { name: name.into(), help, role, icon }
    }

    pub fn eraser(help: &'static str) -> Self {
        Self::new("Erase", help, Role::Erase, BrushIcon::Icon('✖'))
    }

    pub fn copier(name: &str) -> Self {
        Self::new(name, "Paint copies of the picked cell", Role::Copy, BrushIcon::Icon('🐛'))
    }
}

/// A record for a brush to copy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub record: Vec<u8>,
    /// The name of its species, if it came from a file or an editor.
    pub name: Option<String>,
}

impl From<Vec<u8>> for Sample {
    fn from(record: Vec<u8>) -> Self {
        Self { record, name: None }
    }
}

/// A brush dragged in a straight line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stroke {
    /// Its position in the model's list.
    pub brush: usize,
    pub from: Site,
    pub to: Site,
    /// The brush's diameter, in sites.
    pub width: u32,
    /// The record to copy, for a brush that needs one.
    pub sample: Option<Sample>,
}

impl Stroke {
    pub const WIDEST: u32 = 512;
    /// On the plane, one pixel of a drag can cross millions of sites, all of which would take memory.
    const LONGEST_ON_PLANE: u32 = 1 << 16;

    /// Refuses a stroke that is too wide, too long or out of range.
    pub fn check(&self, world: Size) -> Result<()> {
        let Self { from, to, .. } = self;
        let furthest = from.x.max(from.y).max(to.x).max(to.y);
        if self.width > Self::WIDEST || furthest >= Size::MAX_SIDE.max(world.width()) {
            refuse!("a brush stroke is out of range");
        }
        if world == Size::PLANE && from.x.abs_diff(to.x).max(from.y.abs_diff(to.y)) > Self::LONGEST_ON_PLANE {
            refuse!("a stroke may be up to {} sites long. Zoom in to draw", text::grouped(Self::LONGEST_ON_PLANE));
        }
        Ok(())
    }

    /// Whether a site's centre is within the brush's radius of the line. In integers, so that it is exact.
    pub fn covers(&self, site: Site) -> bool {
        let towards =
            |end: Site| (i128::from(end.x) - i128::from(self.from.x), i128::from(end.y) - i128::from(self.from.y));
        let (line, point) = (towards(self.to), towards(site));
        let (length, along) = (line.0 * line.0 + line.1 * line.1, line.0 * point.0 + line.1 * point.1);
        let diameter = i128::from(self.width).pow(2);
        if along <= 0 {
            4 * (point.0.pow(2) + point.1.pow(2)) <= diameter
        } else if along >= length {
            4 * ((point.0 - line.0).pow(2) + (point.1 - line.1).pow(2)) <= diameter
        } else {
            4 * (line.0 * point.1 - line.1 * point.0).pow(2) <= diameter * length
        }
    }

    /// Rectangles that share no site and together hold all that the stroke covers. They follow a slanting line
    /// closely, since its bounding box could be most of a very large world.
    pub fn patches(&self, world: Size) -> impl Iterator<Item = Rect> {
        let (radius, strip) = (self.width / 2, self.width.max(32));
        let (top, bottom) = if self.from.y <= self.to.y { (self.from, self.to) } else { (self.to, self.from) };
        let end = (bottom.y + radius + 1).min(world.height());
        (top.y.saturating_sub(radius)..end).step_by(strip as usize).filter_map(move |y| {
            let rows = strip.min(end - y);
            let x_at = |row: u32, flat: u32| match i64::from(bottom.y - top.y) {
                0 => flat,
                drop => {
                    let down = i64::from(row.clamp(top.y, bottom.y) - top.y);
                    (i64::from(top.x) + (i64::from(bottom.x) - i64::from(top.x)) * down / drop) as u32
                }
            };
            let (a, b) = (x_at(y.saturating_sub(radius + 1), top.x), x_at(y + rows + radius, bottom.x));
            let (west, east) = (a.min(b).saturating_sub(radius + 2), (a.max(b) + radius + 3).min(world.width()));
            (west < east).then(|| Rect::new(west, y, east - west, rows))
        })
    }
}

/// A stroke, with what a model needs to apply it.
pub struct BrushContext<'a> {
    pub stroke: &'a Stroke,
    pub size: Size,
    pub edges: Edges,
    pub seed: u64,
    pub tick: u64,
    pub parameters: &'a Parameters,
    /// How many numbers have been given to cells since the start.
    pub added: u64,
    pub species: Species,
}

impl BrushContext<'_> {
    /// The sites of `cells` under the brush, in row order.
    pub fn sites(&self, cells: &Cells) -> Vec<Site> {
        cells.rect().sites().filter(|site| self.stroke.covers(*site)).collect()
    }

    /// Puts one record, or by default an empty one, on every site under the brush.
    pub fn fill(&self, cells: &mut Cells, record: Option<&[u8]>) {
        for site in self.sites(cells) {
            match record {
                Some(record) => cells.record_mut(site).copy_from_slice(record),
                None => cells.record_mut(site).fill(0),
            }
        }
    }
}

/// A line of what the inspector shows.
pub type Fact = (&'static str, String);

/// A site and its eight neighbours.
pub struct Surroundings {
    pub site: Site,
    pub record: Vec<u8>,
    /// By direction. `None` beyond a wall.
    pub neighbours: [Option<Vec<u8>>; 8],
}

/// What the window can do to a model's cells, and say of them.
pub trait Tools: Sync {
    /// There must be at least one. Timelines name brushes by position, so a new brush goes last.
    fn brushes(&self, parameters: &Parameters) -> Vec<Brush>;

    /// The brush that the window starts with, and its width. By default it starts with the inspector.
    fn first_brush(&self) -> Option<(usize, u32)> {
        None
    }

    /// Applies one of its own brushes to the sites of `cells` that the dab covers.
    fn dab(&self, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()>;

    /// For a brush that changes the ground and not the cells, the scenario that results.
    fn reshape(&self, _stroke: &Stroke, _scenario: &Scenario) -> Result<Option<Scenario>> {
        Ok(None)
    }

    /// For a model whose ground is in its cells: the parameter, and its value, that start a world on the ground which
    /// `strokes` made of that of `origin`. `None` if none of them painted ground.
    fn painted_ground(&self, _origin: &Scenario, _strokes: &[&Stroke]) -> Result<Option<(&'static str, Value)>> {
        Ok(None)
    }

    /// What the inspector says of a site. The list is empty for an empty site.
    fn inspect(&self, around: &Surroundings, scenario: &Scenario) -> Result<Vec<Fact>>;
}

/// What can be done knowing only a model's fields.
pub struct PlainTools;

impl Field {
    /// What the inspector says of it.
    pub(crate) fn fact(&self, record: &[u8]) -> Fact {
        let spelt = |word| if self.kind == NumberKind::Unsigned { text::grouped(word) } else { self.kind.spell(word) };
        (self.name, Vec::from_iter(self.values(record).map(spelt)).join(" "))
    }
}

impl PlainTools {
    /// What either of its brushes does, wherever that stands in a model's list.
    pub fn copy_or_erase(role: Role, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        match (role, &dab.stroke.sample) {
            (Role::Copy, None) => refuse!("pick a cell before painting copies of it"),
            (Role::Copy, Some(sample)) => dab.fill(cells, Some(&sample.record)),
            _ => dab.fill(cells, None),
        }
        Ok(())
    }
}

impl Tools for PlainTools {
    fn brushes(&self, _: &Parameters) -> Vec<Brush> {
        vec![Brush::copier("Copy"), Brush::eraser("Empty sites")]
    }

    fn dab(&self, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        Self::copy_or_erase(self.brushes(dab.parameters)[dab.stroke.brush].role, dab, cells)
    }

    fn inspect(&self, around: &Surroundings, scenario: &Scenario) -> Result<Vec<Fact>> {
        let fact = |field: &Field| field.fact(&around.record);
        Ok(if Cells::is_empty_record(&around.record) {
            Vec::new()
        } else {
            scenario.about().fields.iter().map(fact).collect()
        })
    }
}

impl Scenario {
    pub(crate) fn brushes(&self) -> Vec<Brush> {
        self.model.about().tools.brushes(&self.parameters)
    }

    /// The brush that paints copies of one cell, if the model has one.
    pub(crate) fn copying_brush(&self) -> Option<usize> {
        self.brushes().iter().position(|brush| brush.role == Role::Copy)
    }
}
#[cfg(test)]
mod tests {
    use super::*;
    use crate::Simulation;
    use crate::world::threefry;

    #[test]
    fn a_stroke_meant_for_another_world_is_refused() {
        let mut world =
            Simulation::new(&crate::Scenario::new("foragers").unwrap(), &crate::Backend::Cpu.into()).unwrap();
        let stroke = Stroke { brush: 0, from: Site::new(1, 1), to: Site::new(900, 900), width: 3, sample: None };
        let mut apply = |stroke| world.apply(crate::sim::Command::Stroke(stroke));
        assert!(apply(Stroke { brush: 7, ..stroke.clone() }).is_err());
        assert!(apply(Stroke { sample: Some(vec![1; 528].into()), ..stroke.clone() }).is_err());
        assert!(apply(Stroke { to: Site::new(1, u32::MAX), ..stroke.clone() }).is_err());
        assert!(apply(stroke).is_ok(), "what lies outside the world is left out");
    }

    #[test]
    pub fn patches_hold_each_covered_site_once() {
        let world = Size::fixed(150, 140);
        for case in 0..200 {
            let [[a, b], [c, d], [e, _]] = [0, 1, 2].map(|n| threefry([case, n], [0, 0]));
            let (from, to) = (Site::new(a % 150, b % 140), Site::new(c % 150, if case % 4 == 0 { b } else { d } % 140));
            let stroke = Stroke { brush: 0, from, to, width: 1 + e % 45, sample: None };
            let covered = |site: &Site| stroke.covers(*site);
            let in_patches = stroke.patches(world).flat_map(Rect::sites).filter(covered);
            assert!(in_patches.eq(world.rect().sites().filter(covered)), "{stroke:?}");
            assert!(stroke.covers(from) && stroke.covers(to));
        }
    }
}
