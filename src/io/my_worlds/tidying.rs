//! What My worlds may remove by itself. No edit, name or long run is among that.

use super::item::{Item, UnixMillis};

/// So many passing items stay, if they have no name and take no longer than this to compute again.
const MOST_PASSING: usize = 40;
const QUICK_SECONDS: f64 = 60.0;
/// A snapshot that spares more than this stays, whatever room it takes.
const LONG_RUN_SECONDS: f64 = 600.0;
/// An item that has changed so lately may be open in some window.
const OPEN_SECONDS: f64 = 120.0;
/// A snapshot that no item names may be waiting for its item, but not for longer than this.
const ORPHAN_SECONDS: f64 = 3600.0;

/// The time in a snapshot's name, or in that of its partial file or its lock.
fn time_of_snapshot(file: &str) -> Option<UnixMillis> {
    let (time, rest) = file.trim_start_matches('.').split_once('-')?;
    time.parse().ok().filter(|_| rest.contains(".cells")).map(UnixMillis)
}

pub fn name_for_snapshot() -> String {
    format!("{}-{:08x}.cells", UnixMillis::now().0, rand::random::<u32>())
}

/// Whether a file that no item names was left by a program that was killed.
pub fn is_orphan(file: &str) -> bool {
    time_of_snapshot(file).is_some_and(|time| time.seconds_ago() > ORPHAN_SECONDS)
}

fn seconds_in_all(item: &Item) -> f64 {
    item.world().map_or(0.0, |world| world.seconds_in_all())
}

/// The positions, among items that are in order from the latest, of those that are surplus.
pub fn surplus_items(items: &[&Item]) -> Vec<usize> {
    let is_slight = |item: &Item| item.is_passing && item.name.is_empty() && seconds_in_all(item) <= QUICK_SECONDS;
    (0..items.len()).filter(|position| is_slight(items[*position])).skip(MOST_PASSING).collect()
}

/// The snapshots to remove so that those among `files` fit in `room`. The quickest to compute again go first.
pub fn surplus_snapshots<'a>(items: &[&'a Item], files: &[String], room: u64) -> Vec<&'a str> {
    let is_spare = |item: &Item| {
        item.name.is_empty() && seconds_in_all(item) <= LONG_RUN_SECONDS && item.changed.seconds_ago() > OPEN_SECONDS
    };
    let mut snapshots = Vec::new();
    for file in files {
        // The worlds of one fork share a snapshot.
        let users = items.iter().filter_map(|item| Some((*item, item.snapshots().iter().find(|it| it.file == *file)?)));
        let worth = |item: &Item| if is_spare(item) { seconds_in_all(item) } else { f64::INFINITY };
        snapshots.extend(
            users.map(|(item, snapshot)| (worth(item), snapshot)).max_by(|one, other| one.0.total_cmp(&other.0)),
        );
    }
    snapshots.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut taken = snapshots.iter().fold(0, |sum: u64, (_, snapshot)| sum.saturating_add(snapshot.bytes));
    let mut surplus = Vec::new();
    for (_, snapshot) in snapshots.into_iter().filter(|(worth, _)| worth.is_finite()) {
        if taken > room {
            taken = taken.saturating_sub(snapshot.bytes);
            surplus.push(snapshot.file.as_str());
        }
    }
    surplus
}

#[cfg(test)]
mod tests {
    use super::super::item::{Content, KeptSnapshot, KeptWorld, Position};
    use super::*;

    /// An old world that was only watched for so many seconds, with a snapshot of 10 bytes.
    fn watched(seconds: u64) -> Item {
        let at = Position { tick: seconds, applied: 0 };
        let snapshots = vec![KeptSnapshot { file: seconds.to_string(), at, bytes: 10 }];
        let world = KeptWorld {
            timeline: String::new(),
            first_tick: Some(0),
            at,
            end: seconds,
            nanoseconds_per_tick: 1_000_000_000,
            snapshots,
        };
        let mut item = Item::new("life", String::new(), String::new(), Content::World(world));
        (item.is_passing, item.changed) = (true, UnixMillis(0));
        item
    }

    #[test]
    fn only_short_nameless_worlds_that_were_never_edited_give_way() {
        let mut items = vec![watched(1); MOST_PASSING + 4];
        items[MOST_PASSING].name = "Mine".to_owned();
        items[MOST_PASSING + 1].is_passing = false;
        items[MOST_PASSING + 2] = watched(61);
        assert_eq!(surplus_items(&Vec::from_iter(&items)), [MOST_PASSING + 3]);
    }

    #[test]
    fn the_snapshots_that_spare_least_go_first_and_some_never() {
        let mut items = [30, 20, 10, 601, 1, 2, 3].map(watched);
        items[4].name = "Mine".to_owned();
        items[5].changed = UnixMillis::now();
        let Content::World(without_past) = &mut items[6].content else { unreachable!() };
        without_past.first_tick = None;
        let files = Vec::from_iter(items.iter().map(|item| item.snapshots()[0].file.clone()));
        let surplus = |room| surplus_snapshots(&items.each_ref(), &files, room);
        assert_eq!([surplus(70), surplus(55), surplus(0)], [vec![], vec!["10", "20"], vec!["10", "20", "30"]]);
    }

    #[test]
    fn only_old_snapshots_and_their_partial_files_are_orphans() {
        let files = ["17-0a.cells", ".17-0a.cells.1-2-3.partial", &name_for_snapshot(), "17-notes.txt", "my-own.cells"];
        assert_eq!(files.map(is_orphan), [true, true, false, false, false]);
    }
}
