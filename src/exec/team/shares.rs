//! Dividing a world's rows among a crew, and starting each part.

use std::collections::BTreeMap;

use crate::error::refuse;
use crate::exec::group::{Crew, Hands, Member};
use crate::exec::requests::{Reply, Task};
use crate::model::{Scenario, Setup};
use crate::world::{Edges, Slab};
use crate::{Error, Result, text};

/// A smaller world is over before its devices could be measured.
const GAUGED_FROM_SITES: u64 = 1 << 20;

/// A world's parts, once started, from north to south.
pub struct Started {
    pub hands: Box<dyn Hands>,
    pub parts: Vec<(Slab, Reply)>,
}

pub fn start(crew: &dyn Crew, scenario: &Scenario, setup: &Setup<'_>) -> Result<Started> {
    let (size, members) = (scenario.size(), crew.members());
    let count = members.len().min((size.height() / Slab::FEWEST_ROWS).max(1) as usize);
    if count < members.len() && crew.are_ranks() {
        refuse!(
            "a {size} world has too few rows for {} ranks, as each needs {}. Use at most {count}",
            members.len(),
            Slab::FEWEST_ROWS
        );
    }
    let (members, mut hands) = (&members[..count], crew.engage(count)?);
    let speeds = if members.iter().all(|member| member.device == members[0].device) {
        vec![1.0; count]
    } else if members[0].threads.is_none() && size.area() >= GAUGED_FROM_SITES {
        hands.gauge(count)?
    } else {
        members.iter().map(|member| member.threads.unwrap_or(1) as f64).collect()
    };

    // A card's free memory cannot be asked for, so one that turns out to have too little is given fewer rows.
    let (mut most_rows, mut first_refusal) = (vec![size.height(); count], None);
    while let Some(slabs) = divide(size.height(), &speeds, &most_rows) {
        let (mut parts, mut is_short) = (Vec::new(), false);
        for (position, outcome) in attempt(&mut *hands, members, &slabs, scenario, setup).into_iter().enumerate() {
            match outcome.map_err(|error| error.context(&members[position].title)) {
                Ok(reply) => parts.push((slabs[position], reply)),
                Err(error @ Error::TooLarge(_)) if !crew.are_ranks() => {
                    (most_rows[position], is_short) = (slabs[position].rows * 7 / 8, true);
                    first_refusal.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        if !is_short {
            return Ok(Started { hands, parts });
        }
        hands.ask((0..count).map(|member| (member, Task::End.into())).collect());
    }
    Err(first_refusal.unwrap_or(Error::Cancelled))
}

/// No part is started unless all seem to fit.
fn attempt(
    hands: &mut dyn Hands,
    members: &[Member],
    slabs: &[Slab],
    scenario: &Scenario,
    &Setup { band_rows, portable, populate, .. }: &Setup<'_>,
) -> Vec<Result<Reply>> {
    let mut ask_each = |task: &dyn Fn(usize, Slab) -> Task| {
        hands.ask(slabs.iter().enumerate().map(|(at, slab)| (at, task(at, *slab).about(scenario))).collect())
    };
    let weighed = check_hosts(members, ask_each(&|_, slab| Task::Weigh { slab, band_rows }));
    if weighed.iter().any(Result::is_err) {
        return weighed;
    }
    let (count, wraps) = (slabs.len(), scenario.edges() == Edges::Torus && slabs.len() > 1);
    ask_each(&|at, slab| {
        let north = (at > 0 || wraps).then_some((at + count - 1) % count);
        let south = (at + 1 < count || wraps).then_some((at + 1) % count);
        Task::Start { slab, neighbours: [north, south], band_rows, portable, populate }
    })
}

/// Refuses those whose slabs would each fit their host, but not together.
fn check_hosts(members: &[Member], weighed: Vec<Result<Reply>>) -> Vec<Result<Reply>> {
    let mut on_host = BTreeMap::<&str, u64>::new();
    for (member, reply) in members.iter().zip(&weighed) {
        *on_host.entry(&member.host).or_default() += reply.as_ref().map_or(0, |reply| reply.figures[0]);
    }
    let check = |(member, reply): (&Member, Result<Reply>)| match reply.as_ref().map(|reply| &reply.figures[..]) {
        Ok(&[own, available]) if own > 0 && on_host[&*member.host] > available => {
            let [needed, available] = [on_host[&*member.host], available].map(text::bytes);
            Err(Error::too_large(format!(
                "the shares on {} need {needed}, and only {available} is available",
                member.host
            )))
        }
        _ => reply,
    };
    members.iter().zip(weighed).map(check).collect()
}

/// Slabs in proportion to `speeds`, as far as the limits allow. `None` if those leave too few rows.
fn divide(height: u32, speeds: &[f64], most_rows: &[u32]) -> Option<Vec<Slab>> {
    let mut rows = vec![Slab::FEWEST_ROWS.min(height); speeds.len()];
    if rows.iter().zip(most_rows).any(|(least, most)| least > most) {
        return None;
    }
    // Each run of rows goes to whoever would be done with it first.
    let mut left = height - rows.iter().sum::<u32>();
    while left > 0 {
        let time = |at: usize| f64::from(rows[at] + 1) / speeds[at];
        let next =
            (0..rows.len()).filter(|at| rows[*at] < most_rows[*at]).min_by(|a, b| time(*a).total_cmp(&time(*b)))?;
        let run = (left / (4 * rows.len() as u32)).clamp(1, most_rows[next] - rows[next]).min(height / 1024 + 1);
        (rows[next], left) = (rows[next] + run, left - run);
    }
    let mut end = 0;
    let slab = |rows| {
        end += rows;
        Slab { first_row: end - rows, rows }
    };
    Some(rows.into_iter().map(slab).collect())
}

#[cfg(test)]
mod tests {
    use super::divide;

    #[test]
    fn rows_follow_speed_within_each_limit() {
        let rows = |height, speeds: &[f64], most: &[u32]| {
            Some(divide(height, speeds, most)?.iter().map(|slab| slab.rows).collect::<Vec<_>>())
        };
        assert_eq!(rows(32_768, &[1.0; 8], &[32_768; 8]).unwrap(), [4096; 8]);
        assert_eq!(rows(23, &[1.0; 5], &[23; 5]).unwrap(), [5, 5, 5, 4, 4]);
        assert_eq!(rows(400, &[3.0, 1.0], &[400; 2]).unwrap(), [300, 100]);
        assert_eq!(rows(400, &[1e3, 1.0], &[400; 2]).unwrap(), [396, 4]);
        assert_eq!(rows(400, &[2.0, 1.0, 2.0], &[100, 400, 400]).unwrap(), [100, 100, 200]);
        assert_eq!([rows(400, &[1.0; 2], &[199, 200]), rows(400, &[1.0; 2], &[3, 400])], [None, None]);
    }
}
