//! Moving the camera.

use crate::render::Camera;
use crate::world::{Rect, Site, Size};

/// The most logical pixels to a site.
const CLOSEST: f64 = 160.0;
/// The minimap's longer side and its distance from the corner, in logical pixels.
const MINIMAP_SIDE: f64 = 168.0;
const MINIMAP_MARGIN: f64 = 12.0;
/// The time in which a zoom by key gets most of the way.
const EASE_SECONDS: f64 = 0.07;

pub struct Navigation {
    pub camera: Camera,
    pub world: Size,
    /// What the minimap shows: all of a bounded world, or the part of the plane around its cells.
    whole: Rect,
    /// Whether the camera stays fitted to that part of the plane as it changes.
    pub is_following: bool,
    /// The sites that stay fitted to the viewport until the user moves the camera.
    fitted: Option<Rect>,
    /// Whether those fill the viewport, though some are then out of sight.
    pub covers: bool,
    /// The logarithm of the zoom still to come.
    easing: f64,
}

impl Navigation {
    pub fn new(world: Size) -> Self {
        Self {
            camera: Camera::fitting(world.rect(), [0.0; 2], [1.0; 2], 1.0),
            world,
            whole: world.rect(),
            is_following: false,
            fitted: Some(world.rect()),
            covers: false,
            easing: 0.0,
        }
    }

    pub fn fit(&mut self, sites: Rect) {
        (self.fitted, self.easing, self.is_following) = (Some(sites), 0.0, false);
    }

    /// On the plane, this follows the cells from now on.
    pub fn fit_whole(&mut self) {
        self.fit(self.whole);
        self.is_following = self.world == Size::PLANE;
    }

    pub fn set_whole(&mut self, whole: Rect) {
        self.whole = whole;
        if self.is_following {
            self.fit_whole();
        }
    }

    /// For a world that has just been opened. On the plane, its cells may be anywhere once it has run.
    pub fn find_cells(&mut self, whole: Rect, has_run: bool) {
        self.whole = whole;
        let in_view = self.fitted.unwrap_or_else(|| self.camera.visible(self.world));
        if self.world == Size::PLANE && (has_run || in_view.intersection(whole).is_none()) {
            self.fit_whole();
        }
    }

    /// Leaves the camera where it is.
    pub fn stop_following(&mut self) {
        self.is_following = false;
    }

    /// Follows the viewport, and carries a zoom on. Returns whether the camera is still moving by itself.
    pub fn update(&mut self, corner: [f64; 2], extent: [f64; 2], density: f64, seconds: f64) -> bool {
        let zoom = self.camera.zoom * density / self.camera.density;
        self.camera = match self.fitted {
            Some(sites) if self.covers => {
                let zoom = (extent[0] / f64::from(sites.width)).max(extent[1] / f64::from(sites.height));
                Camera { zoom, ..Camera::fitting(sites, corner, extent, density) }
            }
            Some(sites) => Camera::fitting(sites, corner, extent, density),
            None => Camera { corner, extent, density, zoom, ..self.camera },
        };
        if self.easing != 0.0 {
            let step = if self.easing.abs() < 0.01 {
                self.easing
            } else {
                self.easing * (1.0 - (-seconds / EASE_SECONDS).exp())
            };
            self.easing -= step;
            self.zoom_at([0, 1].map(|axis| corner[axis] + extent[axis] / 2.0), step.exp());
        }
        self.easing != 0.0
    }

    pub fn ease_zoom(&mut self, factor: f64) {
        self.easing += factor.ln();
    }

    fn zoom_to_fit(&self, sites: Rect) -> f64 {
        Camera::fitting(sites, self.camera.corner, self.camera.extent, self.camera.density).zoom
    }

    /// Keeps the point of the world under `pixel` where it is.
    pub fn zoom_at(&mut self, pixel: [f64; 2], factor: f64) {
        let (before, whole) = (self.camera.world_point(pixel), self.zoom_to_fit(self.world.rect()));
        self.camera.zoom = (self.camera.zoom * factor).clamp(whole / 2.0, whole.max(CLOSEST * self.camera.density));
        let after = self.camera.world_point(pixel);
        self.centre_on([0, 1].map(|axis| self.camera.centre[axis] + before[axis] - after[axis]));
    }

    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.centre_on([0, 1].map(|axis| self.camera.centre[axis] - pixels[axis] / self.camera.zoom));
    }

    /// The middle of the viewport never leaves the world, so the world cannot be lost from sight.
    pub fn centre_on(&mut self, [x, y]: [f64; 2]) {
        self.camera.centre = [x.clamp(0.0, self.world.width().into()), y.clamp(0.0, self.world.height().into())];
        (self.fitted, self.is_following) = (None, false);
    }

    pub fn site_at(&self, pixel: [f64; 2]) -> Option<Site> {
        let [x, y] = self.camera.world_point(pixel);
        Some(Site::new(x as u32, y as u32)).filter(|site| x >= 0.0 && y >= 0.0 && self.world.rect().contains(*site))
    }

    /// The minimap's own camera, while much of the world is out of sight and there is room for it.
    pub fn minimap(&self) -> Option<Camera> {
        let Camera { corner, extent, density, zoom, .. } = self.camera;
        let sides = [self.whole.width, self.whole.height].map(f64::from);
        let map = sides.map(|side| (MINIMAP_SIDE * side / sides[0].max(sides[1])).max(4.0) * density);
        let at = [0, 1].map(|axis| (corner[axis] + extent[axis] - map[axis] - MINIMAP_MARGIN * density).round());
        let is_lost = self.world == Size::PLANE && self.camera.visible(self.world).intersection(self.whole).is_none();
        let is_partial = is_lost || zoom > 1.3 * self.zoom_to_fit(self.whole);
        let wanted = !self.covers && is_partial && (0..2).all(|axis| extent[axis] > 2.0 * map[axis]);
        wanted.then(|| Camera::fitting(self.whole, at, map, density))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_site_under_the_pointer_from_the_whole_world_to_one_cell() {
        let (mut navigation, pointer) = (Navigation::new(Size::fixed(11_520, 11_520)), [700.3, 410.7]);
        navigation.update([300.0, 40.0], [1600.0, 1000.0], 2.0, 0.0);
        let site = navigation.site_at(pointer);
        assert!(site.is_some() && navigation.minimap().is_none());
        for _ in 0..100 {
            navigation.zoom_at(pointer, 1.13);
            let view = navigation.camera.view(navigation.world);
            assert_eq!(navigation.site_at(pointer), site);
            assert!(view.blocks.area() < 3 * 1600 * 1000, "the canvas follows the screen, not the world");
        }
        assert_eq!(navigation.camera.zoom, 2.0 * CLOSEST);
        assert!(navigation.camera.view(navigation.world).arrows && navigation.minimap().is_some());
    }
}
