//! Rock-paper-scissors among three mobile species, after Reichenbach, Mobilia and Frey (Nature 448, 2007).
//!
//! In each tick every site picks one of its four nearest neighbours. Two that pick each other meet: they change
//! places, or else one kills its prey or breeds into the empty site. No site is in two meetings, so none conflict.

use bytemuck::{Pod, Zeroable};
use cellarium::model::{
    About, Chance, Chart, Field, Key, Lattice, Looks, Moment, Named, Parameters, Rgb, Setting, Setup, Shading, Start,
    Statistic, Stream, Wgsl,
};
use cellarium::{Direction, Result, Site, Size, Statistics};

const DENSITY: Setting<f64> = Setting::share("density", "0.75", "Share of sites with a cell at the start");
const MOBILITY: Setting<f64> = Setting::share("mobility", "0.6", "Chance that a meeting is a change of places").live();
const SELECTION: Setting<f64> = Setting::share("selection", "1", "Chance that a cell kills the prey it meets").live();
const BREEDING: Setting<f64> = Setting::share("breeding", "1", "Chance that a cell fills the space it meets").live();

const START: Stream = Stream(0);
const PICK: Stream = Stream(1);
const MEETING: Stream = Stream(2);

/// Each preys on the one before it.
const SPECIES: [(&str, Rgb); 3] =
    [("rock", Rgb([230, 97, 80])), ("paper", Rgb([240, 220, 120])), ("scissors", Rgb([70, 140, 220]))];
const KILLS: usize = 0;
const BIRTHS: usize = 1;

/// A species from 1 to 3.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Occupant(pub u32);

impl Occupant {
    const NOBODY: Self = Self(0);

    fn preys_on(self, other: Self) -> bool {
        other != Self::NOBODY && self.0 == other.0 % 3 + 1
    }
}

/// Each is a [`Chance`], as its two words.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Rules {
    mobility: [u32; 2],
    selection: [u32; 2],
    breeding: [u32; 2],
}

pub struct RockPaperScissors;

impl Lattice for RockPaperScissors {
    type Record = Occupant;
    type Rules = Rules;

    const ABOUT: About = About::new(
        "rps",
        "Rock, paper and scissors chase one another in spirals",
        &[Field::single("species", 0, 4)],
        &[Named::new("species", "A colour for each species")],
        &Self,
    )
    .with_parameters(&[DENSITY.parameter(), MOBILITY.parameter(), SELECTION.parameter(), BREEDING.parameter()])
    .with_streams(&[("PICK", PICK), ("MEETING", MEETING)]);
    const EVENTS: usize = 2;
    const SUMS: usize = SPECIES.len();
    const WGSL: Wgsl = Wgsl::new(
        "alias Record = u32; struct Rules { mobility: vec2u, selection: vec2u, breeding: vec2u }",
        include_str!("tick.wgsl"),
        "fn count(record: Record) { if record != 0u { tally(record - 1u, 1u); } }",
        "fn shade_of(record: Record) -> u32 { return record; }",
    );

    fn rules(_: Size, parameters: &Parameters) -> Result<Rules> {
        let chance = |setting| Chance::new(parameters.get(setting)).words();
        Ok(Rules { mobility: chance(&MOBILITY), selection: chance(&SELECTION), breeding: chance(&BREEDING) })
    }

    fn start(setup: &Setup<'_>) -> Result<Start<Occupant>> {
        let key = Key::new(setup.seed, 0, START);
        let density = Chance::new(setup.parameters.get(&DENSITY));
        Ok(Box::new(move |site| match key.draw(site, 0) {
            [word, species] if density.happens(word) => Occupant(1 + species % 3),
            _ => Occupant::NOBODY,
        }))
    }

    fn check_record(occupant: Occupant) -> Result<(), &'static str> {
        if occupant.0 <= 3 { Ok(()) } else { Err("is of no species from 1 to 3") }
    }

    fn reference_tick(moment: &Moment<'_, Rules>, sites: &[Occupant]) -> (Vec<Occupant>, Vec<u64>) {
        let Moment { grid, rules, .. } = moment;
        let [picks, meetings] = [PICK, MEETING].map(|stream| moment.key(stream));
        let pick = |site: Site| Direction::ALL[2 * (picks.draw(site, 0)[0] % 4) as usize];
        let mut next = sites.to_vec();
        let mut events = vec![0; Self::EVENTS];
        for site in grid.size.rect().sites() {
            // A meeting is held once, by its western or northern site.
            let answer = match pick(site) {
                Direction::East => Direction::West,
                Direction::South => Direction::North,
                _ => continue,
            };
            let Some(other) = grid.neighbour(site, pick(site)).filter(|other| pick(*other) == answer) else { continue };
            let [first, second] = [site, other].map(|site| grid.size.index(site));
            let [moving, acting] = meetings.draw(site, 0);
            if Chance::from_words(rules.mobility).happens(moving) {
                next.swap(first, second);
                continue;
            }
            for (actor, target) in [(sites[first], second), (sites[second], first)] {
                let has_room = actor != Occupant::NOBODY && sites[target] == Occupant::NOBODY;
                if actor.preys_on(sites[target]) && Chance::from_words(rules.selection).happens(acting) {
                    next[target] = Occupant::NOBODY;
                    events[KILLS] += 1;
                } else if has_room && Chance::from_words(rules.breeding).happens(acting) {
                    next[target] = actor;
                    events[BIRTHS] += 1;
                }
            }
        }
        (next, events)
    }

    fn count(occupant: &Occupant, sums: &mut [u64]) {
        if let Some(species) = occupant.0.checked_sub(1) {
            sums[species as usize] += 1;
        }
    }

    fn statistics(_: &Parameters, sums: &[u64], events: &[u64]) -> Statistics {
        let species = SPECIES.iter().zip(sums).map(|((name, _), cells)| (*name, *cells));
        let events = [("kills", events[KILLS]), ("births", events[BIRTHS])];
        let columns = [("population", sums.iter().sum())].into_iter().chain(species).chain(events);
        Statistics::new(columns.map(|(name, count)| (name, Statistic::Count(count))))
    }

    fn shade(occupant: &Occupant, _: &Shading) -> u32 {
        occupant.0
    }
}

impl Looks for RockPaperScissors {
    fn shading(&self, mode: u32, _: &Parameters, _: Option<&Statistics>) -> Shading {
        let palette = [Rgb::EMPTY].into_iter().chain(SPECIES.map(|(_, color)| color)).collect();
        Shading::plain(mode, palette, SPECIES.map(|(name, color)| (color, name.to_owned())).into())
    }

    fn charts(&self, _: &Parameters) -> Vec<Chart> {
        vec![Chart::new("Species", SPECIES), Chart::of("Events", &["kills", "births"])]
    }
}
