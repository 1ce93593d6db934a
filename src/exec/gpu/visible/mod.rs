//! The variables by which a scheduler tells a job its cards, and which graphics drivers ignore.

mod cuda;
mod rocm;

pub const VENDORS: [u32; 3] = [NVIDIA, AMD, INTEL];
const NVIDIA: u32 = 0x10DE;
const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;

/// A place on the PCI bus: domain, bus, device and function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PciAddress([u32; 4]);

impl PciAddress {
    /// Such as `0000:3b:00.0`. Programs differ in the case and in the number of zeros.
    pub fn parse(written: &str) -> Option<Self> {
        let numbers = written.trim().split([':', '.']).map(|number| u32::from_str_radix(number, 16).ok());
        Some(Self(numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()?))
    }
}

#[derive(Clone)]
struct Card {
    address: PciAddress,
    uuid: String,
}

/// The cards that a variable names, in its order, or why that cannot be told.
type Named = Result<Vec<Card>, &'static str>;

/// Which of a vendor's cards this process may use.
pub struct Visible {
    pub variable: &'static str,
    /// The cards in the variable's order. An error says why they cannot be known, and then the process may use none.
    pub cards: Result<Vec<PciAddress>, &'static str>,
}

impl Visible {
    /// `None` if it may use any.
    pub fn of(vendor: u32) -> Option<Self> {
        let (variable, named) = match vendor {
            NVIDIA => cuda::visible()?,
            AMD => rocm::visible()?,
            INTEL => value_of(LEVEL_ZERO).map(|_| (LEVEL_ZERO, Err("its numbers cannot be matched with adapters")))?,
            _ => return None,
        };
        Some(Self { variable, cards: named.map(|cards| cards.iter().map(|card| card.address).collect()) })
    }
}

const LEVEL_ZERO: &str = "ZE_AFFINITY_MASK";

fn value_of(variable: &str) -> Option<String> {
    Some(std::env::var_os(variable)?.to_string_lossy().into_owned())
}

fn is_index(entry: &str) -> bool {
    entry.parse::<usize>().is_ok()
}

/// An entry is an index or the start of a UUID. The list ends before anything else.
fn entries(value: &str) -> Vec<&str> {
    let is_entry = |entry: &&str| is_index(entry) || entry.starts_with("GPU-") || entry.starts_with("MIG-");
    value.split(',').map(str::trim).take_while(is_entry).collect()
}

/// Up to the first entry that names no card, as both vendors have it.
fn pick(entries: &[&str], cards: &[Card]) -> Vec<Card> {
    let named = |entry: &&str| match entry.parse::<usize>() {
        Ok(index) => cards.get(index),
        Err(_) => {
            let mut matching = cards.iter().filter(|card| card.uuid.to_lowercase().starts_with(&entry.to_lowercase()));
            matching.next().filter(|_| matching.next().is_none())
        }
    };
    entries.iter().map_while(named).cloned().collect()
}
