//! Completing cells that come from arrays.

use super::Competition;
use super::cell::Cell;
use super::founders::Founders;
use super::genome::GENOMES;
use super::parameters::Settings;
use super::terrain::{Ground, Terrain};
use crate::Result;
use crate::error::refuse;
use crate::model::individuals::Labels;
use crate::model::individuals::labels::hue_of_number;
use crate::model::{Cells, ImportContext, Importer, Parameters};
use crate::world::Site;

impl Importer for Competition {
    fn check(&self, parameters: &Parameters, missing: &[&str]) -> Result<()> {
        if missing.contains(&"rules") && parameters.get(&GENOMES).is_empty() {
            refuse!("it has no rules.npy. Add one, or give the cells their rules with --set genomes=FILE");
        }
        Ok(())
    }

    fn complete(
        &self,
        import: &mut ImportContext<'_>,
        before: &Cells,
        cells: &mut Cells,
    ) -> Result<(), (&'static str, Site, String)> {
        let (size, parameters) = (import.scenario.size(), &import.scenario.parameters);
        let (settings, terrain) = (Settings::new(parameters), Terrain::of(parameters, size));
        let founders = Founders::new(&settings, size, import.scenario.seed().unwrap_or_default());
        let are_missing = ["founder", "hue", "rules"].map(|it| import.missing.contains(&it));
        let sites = before.rect().sites().zip(cells.records_mut()).zip(before.records());
        for ((site, record), old) in sites.filter(|((_, record), old)| record != old) {
            let given: Cell = bytemuck::pod_read_unaligned(record);
            if given.energy() == 0 || terrain.at(site) == Ground::ROCK {
                if given.energy() != 0 && import.warnings.is_empty() {
                    import.warnings.push(format!("cells on rock are left out, and the first is at {site}"));
                }
                record.fill(0);
                continue;
            }
            let is_new = Cells::is_empty_record(old);
            let [lacks_founder, lacks_hue, lacks_rules] = are_missing.map(|is_missing| is_missing && is_new);
            if import.is_start {
                import.species.ignores_start = !lacks_rules;
            }
            let founder = import.founder_at(site, (!lacks_founder).then_some(given.founder()))?;
            let origin = Site::new((founder - 1) % size.width(), (founder - 1) / size.width());
            let (hue, rules) = match founders.genome_at(origin).filter(|_| lacks_rules && import.is_start) {
                Some(found) => found,
                None if lacks_rules => {
                    return Err(("energy", site, "there was no cell, and a new one needs rules".into()));
                }
                None => (hue_of_number(founder), given.rules()),
            };
            if let Some(index) = rules.iter().position(|rule| rule.threshold() == 0) {
                return Err(("rules", site, format!("rule {index} is {}, whose threshold is 0", rules[index].bits())));
            }
            let labels = Labels { founder, hue: if lacks_hue { hue } else { given.hue().into() }, ..given.labels() };
            record.copy_from_slice(bytemuck::bytes_of(&Cell::from_parts(given.energy(), labels, rules)));
        }
        Ok(())
    }
}
