//! Earlier releases had no endless plane. A bounded world stood for it, up to a tick called its horizon, before which
//! nothing could reach an edge. Such a world now moves to the plane, unless something may have reached one.

use std::collections::HashMap;

use crate::Result;
use crate::model::scenario_file::{Document, HORIZON, whole_number};
use crate::model::{Scenario, Value};
use crate::models::life::pattern::{Frame, Pattern};
use crate::models::life::settings::{PATTERN, frame};
use crate::sim::{Command, Entry, Simulation, Timeline};
use crate::world::{Digest, DigestSum, Grid, Rect, Site, Size};

/// A bounded world that stood for the plane.
#[derive(Clone, Copy, Debug)]
pub struct StandIn {
    grid: Grid,
    horizon: u64,
}

impl StandIn {
    /// The one that a saved scenario describes, if any. `scenario` is what `text` reads as today.
    pub fn of(text: &str, scenario: &Scenario) -> Result<Option<Self>> {
        if !scenario.is_endless() || !text.contains(HORIZON) {
            return Ok(None);
        }
        let horizon = Document::parse_saved(text, 0)?.value(HORIZON, |given| whole_number(HORIZON, given))?;
        Ok(horizon.map(|horizon| Self { grid: scenario.bounds, horizon }))
    }

    pub fn size(self) -> Size {
        self.grid.size
    }

    /// Whether the plane is the same as this world up to `tick`, for a history that begins with `start`.
    pub fn equals_plane(self, start: &Scenario, tick: u64) -> bool {
        tick <= self.horizon && start.check().is_ok()
    }

    /// Leaves a scenario in the bounded world.
    pub fn keep(self, scenario: &mut Scenario) {
        (scenario.bounds, scenario.size_is_chosen, scenario.has_outgrown_plane) = (self.grid, true, true);
    }

    /// The timeline on the plane, or in the bounded world if the two may differ by the tick `end`.
    pub fn settle(self, mut timeline: Timeline, end: u64) -> Timeline {
        let mut moved = Timeline::new(timeline.origin.clone());
        for entry in timeline.entries() {
            let Some(command) = self.moved(&entry.command, &timeline.origin, end - entry.tick) else { break };
            moved.push(Entry::new(entry.tick, command, entry.gesture));
        }
        if moved.entries().len() == timeline.entries().len() && self.equals_plane(&timeline.origin, end) {
            return moved;
        }
        self.keep(&mut timeline.origin);
        timeline
    }

    /// The same command on the plane. `None` if what it does could reach an edge within so many ticks.
    fn moved(self, command: &Command, origin: &Scenario, ticks: u64) -> Option<Command> {
        let size = self.grid.size;
        let margin = u32::try_from(ticks).ok().filter(|ticks| *ticks < Size::MAX_SIDE)? + 1;
        let is_clear = |rect: Rect| {
            let room = size.holds(rect).then(|| rect.grown(margin, size));
            room.is_some_and(|room| [room.width - rect.width, room.height - rect.height] == [2 * margin; 2])
        };
        let mut command = command.clone();
        let is_safe = match &mut command {
            Command::Stroke(stroke) => {
                let is_inside = [stroke.from, stroke.to].iter().all(|end| size.rect().contains(*end));
                let is_safe = is_inside && stroke.check(size).is_ok() && stroke.patches(size).all(is_clear);
                [stroke.from, stroke.to] = [stroke.from, stroke.to].map(|end| site_on_plane(end, size));
                is_safe && stroke.check(Size::PLANE).is_ok()
            }
            Command::Stamp { pattern, site } => {
                size.rect().contains(*site).then_some(())?;
                let edits = origin.about().stamps?.edits(pattern, *site, self.grid).ok()?;
                *site = site_on_plane(*site, size);
                edits.iter().all(|edit| edit.rect.area() == 0 || is_clear(edit.rect))
            }
            Command::Write(records) | Command::Import { records, .. } => {
                let before = records.rect;
                records.rect = rect_on_plane(before, size);
                is_clear(before)
            }
            Command::Configure { toml, .. } => {
                let changed = Document::parse_saved(toml, 0).and_then(|it| it.laid_over(origin.clone(), &[]));
                changed.and_then(|changed| changed.check()).is_ok()
            }
            Command::Clear | Command::Number(_) => true,
            Command::Rewrite { .. } => false,
        };
        is_safe.then_some(command)
    }
}

fn site_on_plane(site: Site, former: Size) -> Site {
    let corner = Size::PLANE.centred(former).corner();
    Site::new(corner.x.saturating_add(site.x), corner.y.saturating_add(site.y))
}

/// Where some sites of a bounded world of the size `former` lie on the plane.
pub fn rect_on_plane(rect: Rect, former: Size) -> Rect {
    let Site { x, y } = site_on_plane(rect.corner(), former);
    Rect { x, y, ..rect }
}

/// The digest that a world on the plane had as a bounded one of the size `former`.
pub fn former_digest(world: &mut Simulation, former: Size) -> Result<Digest> {
    let (held, mut words) = (Size::PLANE.centred(former), HashMap::<Site, u32>::new());
    world.read(held, |cells| {
        for (site, _) in cells.rect().sites().zip(&cells.bytes).filter(|(_, record)| **record != 0) {
            let (x, y) = (site.x - held.x, site.y - held.y);
            *words.entry(Site::new(x / 32, y)).or_default() |= 1 << (x % 32);
        }
        Ok(())
    })?;
    let shares = words.into_iter().map(|(at, word)| DigestSum::of_site(at, &[word]));
    Ok(shares.fold(DigestSum::default(), DigestSum::plus).finish(former))
}

/// The bounded world in which a sweep of an earlier version would run this scenario, if it is on the plane.
pub fn sized_for(scenario: Scenario, ticks: u64) -> Scenario {
    let Some(Frame { corner, width, height, .. }) = frame(&scenario.parameters).filter(|_| scenario.is_endless())
    else {
        return scenario;
    };
    let side = |corner: i64, length: u32| {
        let reach = corner.unsigned_abs().max((corner + i64::from(length)).unsigned_abs());
        u32::try_from((reach + 2).saturating_add(ticks).saturating_mul(2)).unwrap_or(u32::MAX)
    };
    match Size::new(side(corner[0], width), side(corner[1], height)) {
        Ok(size) => scenario.with_size(size),
        Err(_) => scenario,
    }
}

/// Earlier releases brought a file's pattern to the middle if it lay far out. If that is the pattern of `saved`, this
/// gives it to `wanted` too, and returns a note. Unless one of those releases began the world, it does so only where
/// the two start alike.
pub fn keep_pattern_in_middle(wanted: &mut Scenario, saved: &Scenario, began_earlier: bool) -> Option<String> {
    let own = frame(&wanted.parameters).filter(|frame| frame.is_far_out())?;
    let starts_alike = own.start_in(wanted.size()).ok() == own.centred().start_in(wanted.size()).ok();
    if !began_earlier && !starts_alike {
        return None;
    }
    let mut pattern = Pattern::from_parameter(&wanted.parameters.get(&PATTERN)).ok()??;
    pattern.frame = own.centred();
    let centred = Some(pattern.into_parameter()).filter(|centred| **centred == *saved.parameters.get(&PATTERN))?;
    wanted.parameters.put(PATTERN.name(), Value::Text(centred.into()));
    Some("It began with its pattern in the middle, and keeps that.".to_owned())
}
