//! The AMD cards that `ROCR_VISIBLE_DEVICES` names, and those among them that `HIP_VISIBLE_DEVICES` does.

use std::collections::BTreeMap;
use std::fs::{File, read_to_string};
use std::path::Path;

use super::{Card, Named, PciAddress, entries, pick, value_of};

/// Each variable's indices count among the cards that the variable before it leaves.
const VARIABLES: [&str; 2] = ["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"];

pub fn visible() -> Option<(&'static str, Named)> {
    let set = VARIABLES.into_iter().filter_map(|variable| Some((variable, value_of(variable)?)));
    let (variables, values): (Vec<_>, Vec<_>) = set.unzip();
    Some((*variables.first()?, select(&values, Path::new("/"))))
}

fn select(values: &[String], root: &Path) -> Named {
    if values.iter().any(|value| entries(value).is_empty()) {
        return Ok(Vec::new());
    }
    let cards = installed(root).ok_or("the kernel's driver did not say which card it names")?;
    Ok(values.iter().fold(cards, |cards, value| pick(&entries(value), &cards)))
}

/// The cards in ROCm's order, which is that of the kernel's nodes. CPUs, and cards that this process may not open, are
/// left out.
fn installed(root: &Path) -> Option<Vec<Card>> {
    let nodes = root.join("sys/class/kfd/kfd/topology/nodes").read_dir().ok()?.flatten();
    let numbered = nodes.filter_map(|node| Some((node.file_name().to_str()?.parse::<u32>().ok()?, node.path())));
    let card = |node: &Path| {
        let properties = read_to_string(node.join("properties")).ok()?;
        let property = |name: &str| -> Option<u64> {
            properties.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
        };
        property("simd_count").filter(|count| *count > 0)?;
        let device = root.join(format!("dev/dri/renderD{}", property("drm_render_minor")?));
        File::options().read(true).write(true).open(device).ok()?;
        let (domain, location) = (property("domain").unwrap_or(0) as u32, property("location_id")? as u32);
        let address = PciAddress([domain, location >> 8 & 0xFF, location >> 3 & 0x1F, location & 7]);
        Some(Card { address, uuid: format!("GPU-{:016x}", property("unique_id").unwrap_or(0)) })
    };
    Some(numbered.collect::<BTreeMap<_, _>>().values().filter_map(|node| card(node)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cards_are_counted_along_the_kernels_nodes_that_can_be_opened() {
        let root = tempfile::tempdir().unwrap();
        let buses = |values: &[&str]| {
            let values: Vec<String> = values.iter().map(|value| (*value).to_owned()).collect();
            select(&values, root.path()).map(|cards| cards.iter().map(|card| card.address.0[1]).collect::<Vec<_>>())
        };
        assert!(buses(&["0"]).is_err());
        assert_eq!(buses(&[""]), Ok(vec![]));

        std::fs::create_dir_all(root.path().join("dev/dri")).unwrap();
        for (node, simds, bus, can_open) in
            [(0, 0, 0, true), (2, 440, 0xC1, true), (3, 440, 0x03, false), (10, 440, 0x43, true)]
        {
            let folder = root.path().join(format!("sys/class/kfd/kfd/topology/nodes/{node}"));
            std::fs::create_dir_all(&folder).unwrap();
            let (location, id) = (bus << 8, 0xAB00_0000_0000_0000u64 + node);
            let properties = format!(
                "simd_count {simds}\nlocation_id {location}\ndomain 0\ndrm_render_minor {node}\nunique_id {id}\n"
            );
            std::fs::write(folder.join("properties"), properties).unwrap();
            if can_open {
                std::fs::write(root.path().join(format!("dev/dri/renderD{node}")), "").unwrap();
            }
        }
        assert_eq!(buses(&["1,0"]), Ok(vec![0x43, 0xC1]));
        assert_eq!(buses(&["2,0"]), Ok(vec![]));
        assert_eq!(buses(&["GPU-AB0000000000000A"]), Ok(vec![0x43]));
        assert_eq!(buses(&["1,0", "1"]), Ok(vec![0xC1]));
    }
}
