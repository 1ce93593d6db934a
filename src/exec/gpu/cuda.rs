//! `CUDA_VISIBLE_DEVICES`, by which a cluster tells a job its cards, and which graphics drivers ignore.

use std::process::{Command, Stdio};

pub const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";
pub const NVIDIA: u32 = 0x10DE;

/// A place on the PCI bus: domain, bus, device and function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address([u32; 4]);

impl Address {
    /// Such as `0000:3b:00.0`. Programs differ in the case and in the number of zeros.
    pub fn parse(written: &str) -> Option<Self> {
        let numbers = written.trim().split([':', '.']).map(|number| u32::from_str_radix(number, 16).ok());
        Some(Self(numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()?))
    }
}

#[derive(Clone)]
struct Card {
    address: Address,
    uuid: String,
    name: String,
}

/// The cards that this process is meant to use, in order, or why that cannot be told. `None` if it may use any.
pub fn visible() -> Option<Result<Vec<Address>, String>> {
    let value = std::env::var_os(VARIABLE)?.to_string_lossy().into_owned();
    let in_bus_order = std::env::var("CUDA_DEVICE_ORDER").is_ok_and(|order| order == "PCI_BUS_ID");
    Some(select(&value, in_bus_order, installed).map_err(doubt))
}

/// The warning for an adapter that cannot be matched.
pub fn doubt(why: &str) -> String {
    format!(
        "{VARIABLE} is set, but {why}, so this may be a card that is not yours. `cellarium devices` lists the others"
    )
}

fn installed() -> Option<Vec<Card>> {
    let query = ["--query-gpu=pci.bus_id,uuid,name", "--format=csv,noheader"];
    let output = Command::new("nvidia-smi").args(query).stdin(Stdio::null()).output().ok()?;
    let card = |line: &str| {
        let [address, uuid, name] = line.splitn(3, ", ").collect::<Vec<_>>().try_into().ok()?;
        Some(Card { address: Address::parse(address)?, uuid: uuid.to_owned(), name: name.to_owned() })
    };
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).lines().map(card).collect())?
}

/// As in CUDA, an entry is an index or the start of a UUID, and the list ends at the first that names no card.
fn select(
    value: &str,
    in_bus_order: bool,
    installed: impl FnOnce() -> Option<Vec<Card>>,
) -> Result<Vec<Address>, &str> {
    let is_index = |entry: &str| entry.parse::<usize>().is_ok();
    let entries = value.split(',').map(str::trim);
    let entries: Vec<&str> =
        entries.take_while(|entry| is_index(entry) || entry.starts_with("GPU-") || entry.starts_with("MIG-")).collect();
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    if entries.iter().any(|entry| entry.starts_with("MIG-")) {
        return Err("a part of a card cannot be matched with an adapter");
    }
    let mut cards = installed().ok_or("nvidia-smi did not say which card that is")?;
    cards.sort_by_key(|card| card.address);
    // CUDA counts from the fastest card, by a measure of its own, and equal ones along the bus.
    if !in_bus_order && entries.iter().any(|entry| is_index(entry)) && cards.iter().any(|it| it.name != cards[0].name) {
        return Err("unlike cards have no known order without CUDA_DEVICE_ORDER=PCI_BUS_ID");
    }
    let named = |entry: &str| match entry.parse::<usize>() {
        Ok(index) => cards.get(index),
        Err(_) => {
            let mut matching = cards.iter().filter(|card| card.uuid.starts_with(entry));
            matching.next().filter(|_| matching.next().is_none())
        }
    };
    Ok(entries.into_iter().map_while(named).map(|card| card.address).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The buses of the cards that `value` picks from three, of which the last has this name.
    fn buses(value: &str, in_bus_order: bool, last: &str) -> Option<Vec<u32>> {
        let cards = [
            ("00000000:C1:00.0", "GPU-aa11", "H100"),
            ("0000:0b:00.0", "GPU-aa22", "H100"),
            ("0:3B:0.0", "GPU-b", last),
        ];
        let cards = cards.map(|(address, uuid, name)| Card {
            address: Address::parse(address).unwrap(),
            uuid: uuid.to_owned(),
            name: name.to_owned(),
        });
        let addresses = select(value, in_bus_order, || Some(cards.into())).ok()?;
        Some(addresses.iter().map(|address| address.0[1]).collect())
    }

    #[test]
    fn cards_are_picked_by_index_or_uuid_up_to_the_first_entry_that_names_none() {
        let picks: [(&str, &[u32]); 9] = [
            ("2", &[0xC1]),
            ("1, 0", &[0x3B, 0x0B]),
            ("GPU-aa1,GPU-b", &[0xC1, 0x3B]),
            ("0,7,1", &[0x0B]),
            ("0,-1,1", &[0x0B]),
            ("GPU-aa", &[]),
            ("", &[]),
            ("-1", &[]),
            ("NoDevFiles", &[]),
        ];
        for (value, expected) in picks {
            assert_eq!(buses(value, false, "H100").as_deref(), Some(expected), "{value}");
        }
    }

    #[test]
    fn what_cannot_be_matched_is_not_guessed() {
        assert_eq!(buses("1", false, "T400"), None);
        assert_eq!(buses("1", true, "T400"), Some(vec![0x3B]));
        assert_eq!(buses("GPU-b", false, "T400"), Some(vec![0x3B]));
        assert_eq!(buses("MIG-1234", true, "H100"), None);
        assert!(select("0", true, || None).is_err());
        assert_eq!(select("", true, || None), Ok(Vec::new()));
    }
}
