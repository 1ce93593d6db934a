//! Terrain that is made from a few numbers, all in integers. It has a seed of its own, so that replicates share it.

use std::fmt;

use super::Ground;
use crate::error::refuse;
use crate::model::Zone;
use crate::models::competition::settings::LANDSCAPE;
use crate::world::{Key, Site, Size};
use crate::{Result, text};

/// Positions within a tract are in this many parts.
const ONE: i64 = 1 << 12;
/// Coasts wander on a grid this much finer than the tracts.
const BENDS: i64 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Islands,
    Gradient,
    Patches,
    Maze,
}

impl Shape {
    const ALL: [Self; 4] = [Self::Islands, Self::Gradient, Self::Patches, Self::Maze];
    pub const NAMES: [&str; 4] = ["islands", "gradient", "patches", "maze"];

    /// Its options, with their defaults.
    fn options(self) -> &'static [(&'static str, u64)] {
        match self {
            Self::Islands => &[("count", 4), ("zones", 0), ("seed", 0)],
            Self::Gradient => &[("zones", 8)],
            Self::Patches => &[("count", 8), ("zones", 4), ("seed", 0)],
            Self::Maze => &[("count", 12), ("seed", 0)],
        }
    }
}

/// Such as `islands,count=4,zones=0,seed=0`.
pub struct Recipe {
    shape: Shape,
    options: Vec<(&'static str, u64)>,
}

impl Recipe {
    /// `None` unless it starts with a shape's name.
    pub fn read(given: &str) -> Option<Result<Self>> {
        let mut parts = given.split(',');
        let name = parts.next()?;
        let shape = Shape::ALL[Shape::NAMES.iter().position(|known| text::same_name(name, known))?];
        Some(parts.try_fold(Self { shape, options: shape.options().to_vec() }, Self::with))
    }

    fn with(mut self, option: &str) -> Result<Self> {
        let (name, given) = option.split_once('=').unwrap_or((option, ""));
        let names: Vec<&str> = self.options.iter().map(|(name, _)| *name).collect();
        let what = format!("option of {}", Shape::NAMES[self.shape as usize]);
        let (name, value) = &mut self.options[text::choose(&what, name, &names)?];
        let [least, most] = match *name {
            "count" => [1, 256],
            "zones" => [(self.shape != Shape::Islands).into(), Zone::LAST.into()],
            _ => [0, u64::MAX],
        };
        match text::whole_number(given).filter(|number| (least..=most).contains(number)) {
            Some(number) => *value = number,
            None => {
                refuse!("a terrain's {name} must be a whole number from {least} to {most}, not {}", text::quoted(given))
            }
        }
        Ok(self)
    }

    pub fn has_rock(&self) -> bool {
        matches!(self.shape, Shape::Islands | Shape::Maze)
    }

    /// 0 for one that its shape does not have.
    fn option(&self, name: &str) -> u64 {
        self.options.iter().find(|(known, _)| *known == name).map_or(0, |(_, value)| *value)
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Shape::NAMES[self.shape as usize])?;
        self.options.iter().try_for_each(|(name, value)| write!(f, ",{name}={value}"))
    }
}

/// A world cut into tracts, each of which holds an island, a patch or a room. It joins up round a torus.
pub struct Landscape {
    shape: Shape,
    sides: [i64; 2],
    tracts: [i64; 2],
    zones: u8,
    /// A random pair from −ONE to ONE for each tract, and for each point of the finer grid.
    centres: Vec<[i64; 2]>,
    bends: Vec<[i64; 2]>,
    grounds: Vec<Ground>,
    /// Whether each room opens to the west, and to the north.
    doors: Vec<[bool; 2]>,
}

impl Landscape {
    pub fn new(recipe: Recipe, size: Size) -> Self {
        let (shape, zones) = (recipe.shape, recipe.option("zones") as u8);
        let sides = [size.width(), size.height()].map(i64::from);
        let longer = sides[0].max(sides[1]);
        let smallest = if shape == Shape::Islands { 12 } else { 3 };
        let tracts = sides
            .map(|side| ((recipe.option("count") as i64 * side + longer / 2) / longer).min(side / smallest).max(1));
        let key = Key::new(recipe.option("seed"), 0, LANDSCAPE);
        let draws = |n: u32, fineness: i64| {
            let [across, down] = tracts.map(|count| (count * fineness) as u32);
            (0..across * down).map(move |index| key.draw(Site::new(index % across, index / across), n))
        };
        let pairs =
            |n, fineness| draws(n, fineness).map(|words| words.map(|word| i64::from(word >> 19) - ONE)).collect();
        // Zones take turns, in an order that is shuffled for patches, so that each is there.
        let mut order: Vec<_> = draws(2, 1).zip(0..).collect();
        if shape == Shape::Patches {
            order.sort_unstable();
        }
        let ground = |(_, turn): (_, u32)| Ground(turn.checked_rem(zones.into()).map_or(0, |zone| 1 + zone as u8));
        Self {
            shape,
            sides,
            tracts,
            zones,
            centres: pairs(0, 1),
            bends: pairs(1, BENDS),
            grounds: order.into_iter().map(ground).collect(),
            doors: if shape == Shape::Maze { dig_maze(tracts, key) } else { Vec::new() },
        }
    }

    pub fn has(&self, zone: Zone) -> bool {
        if self.shape == Shape::Gradient { zone.number() <= self.zones } else { self.grounds.contains(&zone.into()) }
    }

    pub fn at(&self, site: Site) -> Ground {
        let site = [site.x, site.y].map(i64::from);
        let position = [0, 1].map(|axis| (2 * site[axis] + 1) * self.tracts[axis] * ONE / (2 * self.sides[axis]));
        match self.shape {
            Shape::Gradient => Ground(1 + (site[0] * i64::from(self.zones) / self.sides[0]) as u8),
            Shape::Maze => self.in_maze(site),
            Shape::Patches => self.grounds[self.nearest(position, 45).0],
            Shape::Islands => {
                let (tract, [nearest, next]) = self.nearest(position, 22);
                let rough = |fineness: i64, axis| self.bend(position.map(|along| along * fineness), axis) / fineness;
                let coast = ONE * 44 / 100 + (rough(2, 0) + rough(5, 1)) / 7;
                // However the coasts bend, this leaves a strait that no child can cross.
                let strait = (0..2).map(|axis| 4 * ONE * self.tracts[axis] / self.sides[axis]).fold(ONE / 12, i64::max);
                if nearest < coast && next - nearest > strait { self.grounds[tract] } else { Ground::ROCK }
            }
        }
    }

    /// The tract with the nearest centre, and the two least distances. A centre is up to `scatter` percent off.
    fn nearest(&self, position: [i64; 2], scatter: i64) -> (usize, [i64; 2]) {
        let [x, y] = [0, 1].map(|axis| position[axis] + self.bend(position, axis) / 12);
        let mut found = [(i64::MAX, 0); 2];
        for row in y.div_euclid(ONE) - 1..=y.div_euclid(ONE) + 1 {
            for column in x.div_euclid(ONE) - 1..=x.div_euclid(ONE) + 1 {
                let tract = self.index([column, row], 1);
                let [east, south] = self.centres[tract].map(|offset| ONE / 2 + offset * scatter / 100);
                let this = ((column * ONE + east - x).pow(2) + (row * ONE + south - y).pow(2), tract);
                found = [found[0].min(this), found[1].min(found[0].max(this))];
            }
        }
        (found[0].1, found.map(|(square, _)| square.isqrt()))
    }

    /// Smooth noise from −ONE to ONE.
    fn bend(&self, position: [i64; 2], axis: usize) -> i64 {
        let [column, row] = position.map(|along| along * BENDS / ONE);
        let [across, down] =
            position.map(|along| along * BENDS % ONE).map(|it| it * it * (3 * ONE - 2 * it) / ONE / ONE);
        let blend = |[from, to]: [i64; 2], part: i64| from + (to - from) * part / ONE;
        let of_row = |row| blend([column, column + 1].map(|it| self.bends[self.index([it, row], BENDS)][axis]), across);
        blend([row, row + 1].map(of_row), down)
    }

    fn index(&self, point: [i64; 2], fineness: i64) -> usize {
        let [across, down] = self.tracts.map(|count| count * fineness);
        let wrapped = |at: i64, side: i64| if (0..side).contains(&at) { at } else { at.rem_euclid(side) };
        (wrapped(point[1], down) * across + wrapped(point[0], across)) as usize
    }

    /// Each room has its western and northern walls.
    fn in_maze(&self, site: [i64; 2]) -> Ground {
        let room = [0, 1].map(|axis| site[axis] * self.tracts[axis] / self.sides[axis]);
        let in_wall = [0, 1].map(|axis| {
            let (side, rooms) = (self.sides[axis], self.tracts[axis]);
            site[axis] - (room[axis] * side + rooms - 1) / rooms < (side / rooms / 5).max(1)
        });
        let doors = self.doors[self.index(room, 1)];
        let is_rock = in_wall == [true; 2] || (0..2).any(|axis| in_wall[axis] && !doors[axis]);
        if is_rock { Ground::ROCK } else { Ground::PLAIN }
    }
}

/// A walk that goes on to a random new room while there is one, and otherwise goes back. One way leads to each room.
fn dig_maze(rooms: [i64; 2], key: Key) -> Vec<[bool; 2]> {
    let [across, down] = rooms.map(|count| count as usize);
    let mut doors = vec![[false; 2]; across * down];
    let mut is_dug = vec![false; across * down];
    let mut path = vec![0];
    is_dug[0] = true;
    while let Some(&room) = path.last() {
        let (x, y) = (room % across, room / across);
        let ways = [
            (x > 0, room.wrapping_sub(1)),
            (x + 1 < across, room + 1),
            (y > 0, room.wrapping_sub(across)),
            (y + 1 < down, room + across),
        ];
        let new = ways.into_iter().zip(0..).filter(|((exists, next), _)| *exists && !is_dug[*next]);
        let Some(((_, next), way)) = new.min_by_key(|(_, way)| key.draw(Site::new(x as u32, y as u32), 3 + way)) else {
            path.pop();
            continue;
        };
        doors[room.max(next)][way as usize / 2] = true;
        is_dug[next] = true;
        path.push(next);
    }
    doors
}
