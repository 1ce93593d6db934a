//! Reading maps and terrain as earlier versions did.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::FormatVersion;
use crate::Result;
use crate::files::arrays;
use crate::model::{Attachment, Scenario, Value};
use crate::models::competition::terrain::{TERRAIN, picture};
use crate::models::factions::water;
use crate::sim::History;

/// If `value` was read from a file, reads that again as `version` would have for this parameter.
pub fn read_map_again(parameter: &str, value: &mut Value, version: FormatVersion) -> Result<()> {
    let Value::File(Attachment { path: Some(path), raster: Some(raster), .. }) = value else { return Ok(()) };
    let is_terrain = parameter == TERRAIN.name();
    if is_terrain && version < FormatVersion::Current && !arrays::is_one(path) {
        *raster = Arc::new(picture::read_pixel_by_pixel(path)?);
    } else if !is_terrain && version == FormatVersion::V1 {
        *raster = Arc::new(water::read_named(path)?);
    }
    Ok(())
}

/// As [`read_map_again`], for all of a scenario's parameters and events.
pub fn read_maps_again(scenario: &mut Scenario, version: FormatVersion) -> Result<()> {
    scenario.parameters.iter_mut().try_for_each(|(parameter, value)| read_map_again(parameter.name, value, version))?;
    let mut set = Arc::make_mut(&mut scenario.events).iter_mut().flat_map(|event| &mut event.set);
    set.try_for_each(|it| read_map_again(it.slot.parameter.name, &mut it.value, version))
}

/// A picture of version 1 names its map and does not hold it. This reads the map into its scenario and its history.
pub fn read_maps_of_picture(picture: &Path, scenario: &mut Scenario, history: &mut History) -> Result<()> {
    for (parameter, value) in scenario.parameters.iter_mut() {
        let Value::File(Attachment { path: Some(path), raster: raster @ None, .. }) = value else { continue };

        let found = find_map(picture, path);
        *raster = Some(Arc::new(water::read_named(&found)?));
        *path = found.as_path().into();
        scenario.inputs.push(found);
        history.start.parameters.put(parameter.name, value.clone());
        if let Some(timeline) = &mut history.timeline {
            Arc::make_mut(timeline).origin.parameters.put(parameter.name, value.clone());
        }
    }
    Ok(())
}

/// Looks for the map where it was named, and then beside the picture.
fn find_map(picture: &Path, named: &Path) -> PathBuf {
    let beside = [named.as_os_str(), named.file_name().unwrap_or_default()].map(|name| picture.with_file_name(name));
    [named.to_owned()].into_iter().chain(beside).find(|path| path.is_file()).unwrap_or_else(|| named.to_owned())
}
