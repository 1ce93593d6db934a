//! The NVIDIA cards that `CUDA_VISIBLE_DEVICES` names.

use std::process::{Command, Stdio};

use super::{Card, Named, PciAddress, entries, is_index, pick, value_of};

const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";

/// A card, with the name of its kind.
type Installed = (Card, String);

pub fn visible() -> Option<(&'static str, Named)> {
    let in_bus_order = value_of("CUDA_DEVICE_ORDER").is_some_and(|order| order == "PCI_BUS_ID");
    Some((VARIABLE, select(&value_of(VARIABLE)?, in_bus_order, installed)))
}

fn installed() -> Option<Vec<Installed>> {
    let query = ["--query-gpu=pci.bus_id,uuid,name", "--format=csv,noheader"];
    let output = Command::new("nvidia-smi").args(query).stdin(Stdio::null()).output().ok()?;
    let card = |line: &str| {
        let [address, uuid, name] = line.splitn(3, ", ").collect::<Vec<_>>().try_into().ok()?;
        Some((Card { address: PciAddress::parse(address)?, uuid: uuid.to_owned() }, name.to_owned()))
    };
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).lines().map(card).collect())?
}

fn select(value: &str, in_bus_order: bool, installed: impl FnOnce() -> Option<Vec<Installed>>) -> Named {
    let entries = entries(value);
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    if entries.iter().any(|entry| entry.starts_with("MIG-")) {
        return Err("a part of a card cannot be matched with an adapter");
    }
    let (mut cards, names): (Vec<Card>, Vec<String>) =
        installed().ok_or("nvidia-smi did not say which card it names")?.into_iter().unzip();
    cards.sort_by_key(|card| card.address);
    // CUDA counts from the fastest card, by a measure of its own, and equal ones along the bus.
    if !in_bus_order && entries.iter().any(|entry| is_index(entry)) && names.iter().any(|name| *name != names[0]) {
        return Err("unlike cards have no known order without CUDA_DEVICE_ORDER=PCI_BUS_ID");
    }
    Ok(pick(&entries, &cards))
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
        let cards = cards.map(|(address, uuid, name)| {
            (Card { address: PciAddress::parse(address).unwrap(), uuid: uuid.to_owned() }, name.to_owned())
        });
        let picked = select(value, in_bus_order, || Some(cards.into())).ok()?;
        Some(picked.iter().map(|card| card.address.0[1]).collect())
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
        assert!(select("", true, || None).unwrap().is_empty());
    }
}
