//! Which fields a resident keeps when it is converted.
//!
//! A model file's `Cell` may hold both what an individual is, such as a strategy, and the state that it is in, such as
//! its energy. An invader must bring the one and not the other, or its fate is that of a cell in an unusual state.

use super::course::release_into;
use crate::error::refuse;
use crate::exec::Options;
use crate::experiment::evolution::cells::for_each_individual;
use crate::experiment::{Source, Watcher};
use crate::model::event_keys::EventKey;
use crate::model::individuals::events::{self, DENSITY, KEEP};
use crate::model::individuals::genomes;
use crate::model::{Assignment, Event, Field, LoadContext, Scenario, Setting, Slot};
use crate::{Error, Result, text};

/// How long invaders are watched for fields that change.
const PILOT_TICKS: u64 = 32;

/// `release` with another value for one of its keys.
pub fn with<T>(release: &Event, key: &Setting<T>, value: &str, scenario: &Scenario) -> Result<Event> {
    let keys = scenario.about().event_actions.map_or(&[][..], |actions| actions.keys());
    let mut changed = release.clone();
    for parameter in keys.iter().filter(|parameter| parameter.name == key.name()) {
        let assignment = Assignment::read(Slot { parameter, zone: None }, value, &LoadContext::default())?;
        EventKey::Action(assignment).put_in(&mut changed);
    }
    Ok(changed)
}

pub fn everything(scenario: &Scenario) -> Vec<&'static str> {
    events::keepable_fields(scenario).map(|field| field.name).collect()
}

/// The fields that are no part of a genome, unless the release gives them a value. In a model file, those that change
/// within an invader's lifetime, or in which it is like all the genomes that founded the residents.
pub fn states(
    residents: &Source,
    release: &Event,
    options: &Options,
    watcher: &mut dyn Watcher,
) -> Result<Vec<&'static str>> {
    let (scenario, heredity) = (&residents.scenario, residents.scenario.heredity()?);
    let layout = heredity.layout();
    let of_cell = scenario.about().fields.iter().filter(|field| layout.cell_span().contains(&field.offset));
    let Some((_, invader)) = events::released(release, heredity).filter(|_| layout.genome_has_cell) else {
        return Ok(of_cell.map(|field| field.name).filter(|name| !events::has(release, name)).collect());
    };
    let founders = if residents.has_begun() { Vec::new() } else { genomes::of_start(heredity, &scenario.parameters)? };
    let is_shared =
        |field: &&Field| !founders.is_empty() && founders.iter().all(|it| it[field.span()] == invader[field.span()]);
    let own = Vec::from_iter(of_cell.clone().filter(|field| !is_shared(field)));
    let constant = constant_fields(own.clone(), &invader, residents, release, options, watcher)?;
    if constant.is_empty() && !own.is_empty() && layout.genes == 0 {
        let names = text::alternatives(&Vec::from_iter(own.iter().map(|field| field.name)));
        refuse!(
            "the invader could differ only in {names}, which changes within a lifetime, so a converted resident would \
             keep it. Say which fields to keep"
        );
    }
    Ok(of_cell.map(|field| field.name).filter(|name| constant.iter().all(|field| field.name != *name)).collect())
}

/// Makes half of the residents whole copies of the invader, and finds the fields that stay as they are in all of those.
fn constant_fields(
    mut fields: Vec<&'static Field>,
    invader: &[u8],
    residents: &Source,
    release: &Event,
    options: &Options,
    watcher: &mut dyn Watcher,
) -> Result<Vec<&'static Field>> {
    if fields.is_empty() {
        return Ok(fields);
    }
    let scenario = &residents.scenario;
    let pilot = with(&with(release, &KEEP, "", scenario)?, &DENSITY, "0.5", scenario)?;
    let mut world = residents.start(options, &mut ())?;
    world.advance_while(release.at, |_| !watcher.wants_to_stop())?;
    let founder = release_into(&mut world, &pilot)?;
    for _ in 0..PILOT_TICKS {
        if watcher.wants_to_stop() {
            return Err(Error::Cancelled);
        }
        world.advance(1)?;
        for_each_individual(&mut world, |_, labels, record| {
            if labels.founder == founder && labels.generation == 0 {
                fields.retain(|field| record[field.span()] == invader[field.span()]);
            }
        })?;
    }
    Ok(fields)
}
