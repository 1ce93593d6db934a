//! Between the world's sites, the target's pixels and egui's points.

use egui::{Pos2, Rect, Vec2};

use crate::render::Camera;
use crate::world::{Site, Size};

/// Above each of the worlds that stand side by side.
pub const HEADER_HEIGHT: f32 = 26.0;
const GAP: f32 = 4.0;

pub fn pixel(point: Pos2, camera: &Camera) -> [f64; 2] {
    [point.x, point.y].map(|logical| f64::from(logical) * camera.density)
}

/// Where a point of the world is, in egui's logical pixels.
pub fn on_screen(world: [f64; 2], camera: &Camera) -> Pos2 {
    let physical = |axis: usize| {
        camera.corner[axis] + camera.extent[axis] / 2.0 + (world[axis] - camera.centre[axis]) * camera.zoom
    };
    Pos2::from([0, 1].map(|axis| (physical(axis) / camera.density) as f32))
}

pub fn viewport(camera: &Camera) -> Rect {
    let logical = |physical: [f64; 2]| physical.map(|pixels| (pixels / camera.density) as f32);
    Rect::from_min_size(logical(camera.corner).into(), logical(camera.extent).into())
}

pub fn middle(site: Site, camera: &Camera) -> Pos2 {
    on_screen([site.x, site.y].map(|coordinate| f64::from(coordinate) + 0.5), camera)
}

pub fn nearest_site([x, y]: [f64; 2], world: Size) -> Site {
    Site::new((x as u32).min(world.width() - 1), (y as u32).min(world.height() - 1))
}

/// The ends of the part of a line that lies in the world, if any does.
pub fn clipped(from: [f64; 2], to: [f64; 2], world: Size) -> Option<[Site; 2]> {
    // These are shares of the way along the line.
    let (mut enters, mut leaves) = (0.0f64, 1.0f64);
    for (axis, side) in [world.width(), world.height()].map(f64::from).into_iter().enumerate() {
        if from[axis] != to[axis] {
            let [near, far] = [0.0, side].map(|edge| (edge - from[axis]) / (to[axis] - from[axis]));
            (enters, leaves) = (enters.max(near.min(far)), leaves.min(near.max(far)));
        } else if !(0.0..side).contains(&from[axis]) {
            return None;
        }
    }
    let site_at = |share: f64| nearest_site([0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])), world);
    (enters <= leaves).then(|| [enters, leaves].map(site_at))
}

/// Viewports of one size for so many worlds, in whichever grid shows a world of this shape largest.
pub fn panes(area: Rect, count: usize, world: Vec2) -> Vec<Rect> {
    if count <= 1 {
        return vec![area];
    }
    let pitch = |columns: usize| {
        ((area.size() + Vec2::splat(GAP)) / Vec2::new(columns as f32, count.div_ceil(columns) as f32)).floor()
    };
    let size = |columns: usize| (pitch(columns) - Vec2::new(GAP, GAP + HEADER_HEIGHT)).max(Vec2::splat(1.0));
    let zoom = |columns: &usize| (size(*columns) / world).min_elem();
    let columns = (1..=count).max_by(|one, other| zoom(one).total_cmp(&zoom(other))).unwrap_or(1);
    let corner = |at: usize| area.min + pitch(columns) * Vec2::new((at % columns) as f32, (at / columns) as f32);
    (0..count).map(|at| Rect::from_min_size(corner(at) + Vec2::new(0.0, HEADER_HEIGHT), size(columns))).collect()
}
