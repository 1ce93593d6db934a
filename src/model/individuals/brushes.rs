//! Painting individuals, and keeping one as a file.

use serde_json::Value;

use super::genomes::Heredity;
use super::labels::{Labels, degrees_of, numbered_for, outsiders_number};
use super::record::RecordLayout;
use super::species::kin;
use crate::Result;
use crate::error::refuse;
use crate::model::{BrushContext, Cells, Sample, Scenario, SpeciesKey};
use crate::world::{DigestSum, Fingerprint, Site};

/// The species of the founders that a brush makes.
const PAINTED: &str = "painted";
/// In bytes, as for the name of a file.
const LONGEST_NAME: usize = 255;

/// Gives out the number of one more founder.
pub fn new_founder(dab: &mut BrushContext<'_>) -> Result<u32> {
    let number = dab.size.area() + 1 + dab.added;
    if number >= Labels::founder_limit(dab.size).into() {
        refuse!("this world has used up its numbers for founders");
    }
    dab.added += 1;
    dab.species.enrol(number as u32..=number as u32, &SpeciesKey { name: PAINTED.to_owned(), content: None });
    Ok(number as u32)
}

/// Paints copies of the stroke's sample. One that has a name is a species.
pub fn paint_clones(layout: RecordLayout, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
    let Some(Sample { mut record, name }) = dab.stroke.sample.clone() else {
        refuse!("pick a cell before painting its clones")
    };
    if let Some((name, labels)) = name.zip(layout.labels(&record)) {
        let founder = numbered_for(dab.size, labels.founder);
        layout.put_labels(&mut record, Labels { founder, ..labels });
        dab.species.enrol(founder..=founder, &kin(&name, &layout.genome(&record)));
    }
    dab.fill(cells, Some(&record));
    Ok(())
}

/// The text of a cell's file. `None` for a site with no individual.
pub fn to_json(heredity: &dyn Heredity, cell: &Sample, scenario: &Scenario, tick: u64) -> Option<String> {
    let (layout, Sample { record, name }) = (heredity.layout(), cell);
    let Labels { founder, hue, .. } = layout.labels(record)?;
    let note = scenario.note_on(&format!("A descendant of founder {founder}"), tick);
    let keys = [("name", name.as_deref().into()), ("hue", degrees_of(hue as u16).into())];
    Some(heredity.to_json(&layout.genome(record), &note, &keys))
}

/// The name and the labels for painting a genome from the file with this text and stem.
pub fn outsider(genome: &[u8], json: &str, stem: &str) -> (String, Labels) {
    let keys: Value = serde_json::from_str(json).unwrap_or_default();
    let name = keys["name"].as_str().map(str::trim).filter(|name| (1..=LONGEST_NAME).contains(&name.len()));
    let name = name.unwrap_or(stem);
    let labels = keys["hue"].as_f64().map(|hue| labels_of_creature(name, hue.rem_euclid(360.0) as u16, genome));
    let [number, hue] = DigestSum::of_site(Site::new(0, 0), &bytemuck::pod_collect_to_vec(genome)).0;
    (name.to_owned(), labels.unwrap_or(Labels::of_founder(outsiders_number(number), hue >> 16)))
}

/// The founder's number depends on the name too, so that a renamed creature is a species of its own.
pub fn labels_of_creature(name: &str, degrees: u16, genome: &[u8]) -> Labels {
    let [a, b, c, d, ..] = Fingerprint::of(&[name.as_bytes(), genome]).bytes();
    Labels::of_founder(outsiders_number(u32::from_le_bytes([a, b, c, d])), u32::from(degrees % 360) * 65_536 / 360)
}
