//! The ground under the cells: plain, rock, or a zone with settings of its own.

mod brush;
mod files;
mod generate;
pub mod picture;

use std::sync::Arc;

use self::brush::under;
pub use self::brush::{changed_rows, painted};
pub use self::files::read_array;
use self::generate::{Landscape, Recipe};
use crate::error::refuse;
use crate::model::{Parameters, Raster, Scenario, Seams, Setting, Value, Zone};
use crate::world::{Haloed, Partition, Rgb, Site, Size};
use crate::{Result, text};

pub const TERRAIN: Setting<Option<Value>> = Setting::raster_or_name(
    "terrain",
    "a .npy file, a picture, or islands, gradient, patches or maze",
    |given| Some(Recipe::read(given)?.map(|recipe| recipe.to_string())),
    files::read,
    "Where there is rock, and which zone each other site is in",
)
.live_and_shaping_start()
.under(super::settings::HEADING);

/// 0 for plain ground, a zone's number, or 255 for rock.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Ground(pub u8);

impl Ground {
    pub const PLAIN: Self = Self(0);
    pub const ROCK: Self = Self(255);
    /// Plain ground and the zones.
    pub const KINDS: usize = Zone::LAST as usize + 1;

    /// The zones' colours, in a picture of terrain and in the window's legend.
    const ZONE_COLORS: [u32; Zone::LAST as usize] = [
        0xFF0000, 0x00FF00, 0x0000FF, 0xFFFF00, 0xFF00FF, 0x00FFFF, 0xFF8000, 0x8000FF, 0x008000, 0x0080FF, 0xFF0080,
        0x804000, 0x008080, 0x80FF00, 0x000080,
    ];

    pub fn color_of(zone: Zone) -> Rgb {
        let [_, red, green, blue] = Self::ZONE_COLORS[usize::from(zone.number()) - 1].to_be_bytes();
        Rgb([red, green, blue])
    }

    /// Its position among the kinds. Rock holds no cell, so it may share one.
    #[inline(always)]
    pub fn kind(self) -> usize {
        usize::from(self.0) % Self::KINDS
    }
}

impl From<Zone> for Ground {
    fn from(zone: Zone) -> Self {
        Self(zone.number())
    }
}

/// A value of the parameter, laid over a world.
pub enum Terrain {
    Plain,
    Drawn(Arc<Raster>, Size),
    Generated(Landscape),
}

impl Terrain {
    pub fn check(parameters: &Parameters) -> Result<()> {
        let Some(Value::File(file)) = parameters.get(&TERRAIN) else { return Ok(()) };
        // Reading a file leaves no other byte, but a scenario may carry anything.
        if file.raster.is_none_or(|raster| (Zone::LAST + 1..Ground::ROCK.0).any(|byte| raster.has(byte))) {
            refuse!("the terrain {} is not attached, or is damaged", text::quoted(&file.name));
        }
        Ok(())
    }

    pub fn has_rock(parameters: &Parameters) -> bool {
        match parameters.get(&TERRAIN) {
            Some(Value::Text(spelt)) => matches!(Recipe::read(&spelt), Some(Ok(recipe)) if recipe.has_rock()),
            other => other.as_ref().and_then(Value::raster).is_some_and(|raster| raster.has(Ground::ROCK.0)),
        }
    }

    pub fn of(parameters: &Parameters, size: Size) -> Self {
        let found = match parameters.get(&TERRAIN) {
            Some(Value::File(file)) => file.raster.map(|raster| Self::Drawn(raster, size)),
            Some(Value::Text(spelt)) => {
                Recipe::read(&spelt).and_then(Result::ok).map(|recipe| Self::Generated(Landscape::new(recipe, size)))
            }
            _ => None,
        };
        found.unwrap_or(Self::Plain)
    }

    pub fn at(&self, site: Site) -> Ground {
        match self {
            Self::Plain => Ground::PLAIN,
            Self::Generated(landscape) => landscape.at(site),
            Self::Drawn(raster, size) => {
                let [x, y] = [under(site.x, raster.width, size.width()), under(site.y, raster.height, size.height())];
                Ground(raster.points[y as usize * raster.width as usize + x as usize])
            }
        }
    }

    pub fn has(&self, zone: Zone) -> bool {
        match self {
            Self::Plain => false,
            Self::Drawn(raster, _) => raster.has(zone.number()),
            Self::Generated(landscape) => landscape.has(zone),
        }
    }
}

/// What an array of a world's terrain holds, in row order.
pub fn ground_of(scenario: &Scenario) -> Result<Vec<u8>> {
    super::check_model(scenario)?;
    let terrain = Terrain::of(&scenario.parameters, scenario.size());
    Ok(scenario.size().rect().sites().map(|site| terrain.at(site).0).collect())
}

/// The ground of a partition on the host. It takes no room until some is laid.
pub struct Grounds {
    held: Haloed,
    /// In row order, or empty.
    laid: Vec<Ground>,
    plain_row: Vec<Ground>,
}

impl Grounds {
    pub fn plain(size: Size, partition: Partition) -> Self {
        Self {
            held: partition.with_halo(size, 1),
            laid: Vec::new(),
            plain_row: vec![Ground::PLAIN; size.width() as usize],
        }
    }

    #[inline]
    pub fn is_laid(&self) -> bool {
        !self.laid.is_empty()
    }

    #[inline]
    pub fn row(&self, y: u32) -> &[Ground] {
        let width = self.plain_row.len();
        if self.is_laid() { &self.laid[self.held.position(y) * width..][..width] } else { &self.plain_row }
    }

    #[inline]
    pub fn at(&self, site: Site) -> Ground {
        self.row(site.y)[site.x as usize]
    }

    pub fn lay(&mut self, site: Site, ground: Ground) {
        self.make_room();
        self.laid[self.held.position(site.y) * self.plain_row.len() + site.x as usize] = ground;
    }

    fn make_room(&mut self) {
        self.laid.resize(self.held.rows() * self.plain_row.len(), Ground::PLAIN);
    }

    /// Learns of the rows next to the partition, where its cells' children may land.
    pub fn sync_halos(&mut self, seams: &Seams) -> Result<()> {
        let halos = seams.swap(if self.is_laid() { self.held.edges(&self.laid) } else { Default::default() }, || {})?;
        if halos.iter().any(|halo| !halo.is_empty()) {
            self.make_room();
            self.held.fill_halos(&mut self.laid, &halos);
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.laid.len() as u64
    }
}
