//! Dividing a world's rows among a device group, and starting each worker.

use std::collections::BTreeMap;

use crate::error::refuse;
use crate::exec::group::{Connection, DeviceGroup, GroupMember};
use crate::exec::requests::{Reply, Request};
use crate::model::{Scenario, Setup};
use crate::world::{Edges, Partition};
use crate::{Error, Result, text};

/// A smaller world is over before its devices could be measured.
const MEASURED_FROM_SITES: u64 = 1 << 20;

/// A world's workers, once started, from north to south.
pub struct Started {
    pub connection: Box<dyn Connection>,
    pub partitions: Vec<(Partition, Reply)>,
}

pub fn start(group: &dyn DeviceGroup, scenario: &Scenario, setup: &Setup<'_>) -> Result<Started> {
    let (size, members) = (scenario.size(), group.members());
    let fewest_rows = Partition::FEWEST_ROWS.max(scenario.about().reach);
    let count = members.len().min((size.height() / fewest_rows).max(1) as usize);
    if count < members.len() && group.are_ranks() {
        refuse!(
            "a {size} world has too few rows for {} ranks, as each needs {fewest_rows}. Use at most {count}",
            members.len()
        );
    }
    let (members, mut connection) = (&members[..count], group.connect(count)?);
    let speeds = if members.iter().all(|member| member.device == members[0].device) {
        vec![1.0; count]
    } else if members[0].threads.is_none() && size.area() >= MEASURED_FROM_SITES {
        connection.measure_bandwidths(count)?
    } else {
        members.iter().map(|member| member.threads.unwrap_or(1) as f64).collect()
    };

    // A card's free memory cannot be asked for, so one that turns out to have too little is given fewer rows.
    let (mut most_rows, mut first_refusal) = (vec![size.height(); count], None);
    while let Some(partitions) = divide(size.height(), &speeds, fewest_rows, &most_rows) {
        let (mut replies, mut is_short) = (Vec::new(), false);
        for (position, outcome) in
            attempt(&mut *connection, members, &partitions, scenario, setup).into_iter().enumerate()
        {
            match outcome.map_err(|error| error.context(&members[position].title)) {
                Ok(reply) => replies.push((partitions[position], reply)),
                Err(error @ Error::TooLarge(_)) if !group.are_ranks() => {
                    (most_rows[position], is_short) = (partitions[position].rows * 7 / 8, true);
                    first_refusal.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        if !is_short {
            return Ok(Started { connection, partitions: replies });
        }
        connection.ask((0..count).map(|member| (member, Request::End.into())).collect());
    }
    Err(first_refusal.unwrap_or(Error::Cancelled))
}

/// Starts a worker on each partition, but only if all of them seem to fit in memory.
fn attempt(
    connection: &mut dyn Connection,
    members: &[GroupMember],
    partitions: &[Partition],
    scenario: &Scenario,
    &Setup { band_rows, portable, populate, .. }: &Setup<'_>,
) -> Vec<Result<Reply>> {
    let mut ask_each = |request: &dyn Fn(usize, Partition) -> Request| {
        connection.ask(
            partitions
                .iter()
                .enumerate()
                .map(|(at, partition)| (at, request(at, *partition).about(scenario)))
                .collect(),
        )
    };
    let measured = check_hosts(members, ask_each(&|_, partition| Request::MeasureMemory { partition, band_rows }));
    if measured.iter().any(Result::is_err) {
        return measured;
    }
    let (count, wraps) = (partitions.len(), scenario.edges() == Edges::Torus && partitions.len() > 1);
    ask_each(&|at, partition| {
        let north = (at > 0 || wraps).then_some((at + count - 1) % count);
        let south = (at + 1 < count || wraps).then_some((at + 1) % count);
        Request::Start { partition, neighbours: [north, south], band_rows, portable, populate }
    })
}

/// Refuses those whose partitions would each fit their host, but not together.
fn check_hosts(members: &[GroupMember], measured: Vec<Result<Reply>>) -> Vec<Result<Reply>> {
    let mut on_host = BTreeMap::<&str, u64>::new();
    for (member, reply) in members.iter().zip(&measured) {
        *on_host.entry(&member.host).or_default() += reply.as_ref().map_or(0, |reply| reply.figures[0]);
    }
    let check = |(member, reply): (&GroupMember, Result<Reply>)| match reply.as_ref().map(|reply| &reply.figures[..]) {
        Ok(&[own, available]) if own > 0 && on_host[&*member.host] > available => {
            let [needed, available] = [on_host[&*member.host], available].map(text::bytes);
            Err(Error::too_large(format!(
                "the shares on {} need {needed}, and only {available} is available",
                member.host
            )))
        }
        _ => reply,
    };
    members.iter().zip(measured).map(check).collect()
}

/// Partitions in proportion to `speeds`, as far as the limits allow. `None` if those leave too few rows.
fn divide(height: u32, speeds: &[f64], fewest_rows: u32, most_rows: &[u32]) -> Option<Vec<Partition>> {
    let mut rows = vec![fewest_rows.min(height); speeds.len()];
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
    let partition = |rows| {
        end += rows;
        Partition { first_row: end - rows, rows }
    };
    Some(rows.into_iter().map(partition).collect())
}

#[cfg(test)]
mod tests {
    use super::divide;

    #[test]
    fn rows_follow_speed_within_each_limit() {
        let rows = |height, speeds: &[f64], most: &[u32]| {
            Some(divide(height, speeds, 4, most)?.iter().map(|partition| partition.rows).collect::<Vec<_>>())
        };
        assert_eq!(rows(32_768, &[1.0; 8], &[32_768; 8]).unwrap(), [4096; 8]);
        assert_eq!(rows(23, &[1.0; 5], &[23; 5]).unwrap(), [5, 5, 5, 4, 4]);
        assert_eq!(rows(400, &[3.0, 1.0], &[400; 2]).unwrap(), [300, 100]);
        assert_eq!(rows(400, &[1e3, 1.0], &[400; 2]).unwrap(), [396, 4]);
        assert_eq!(rows(400, &[2.0, 1.0, 2.0], &[100, 400, 400]).unwrap(), [100, 100, 200]);
        assert_eq!([rows(400, &[1.0; 2], &[199, 200]), rows(400, &[1.0; 2], &[3, 400])], [None, None]);
    }
}
