//! One array from a user, which may be in an `.npy` or an `.npz`.

use std::path::Path;

use super::npy::{self, Array};
use crate::world::{Site, Size};
use crate::{Error, Result};

/// An `.npy`, or from an `.npz` its only array or the one called `name`. `None` for a file of another kind.
pub fn open_one(path: &Path, name: &str) -> Option<Result<Array<'static>>> {
    #[cfg(native)]
    if super::npz::is_one(path) {
        return Some(super::npz::Archive::open(path).and_then(|mut archive| match &archive.names()[..] {
            [only] => archive.array(only),
            all if all.iter().any(|it| it == name) => archive.array(name),
            all => Err(Error::in_file(path, format!("it has {} arrays, and none is called {name}", all.len()))),
        }));
    }
    #[cfg(not(native))]
    if super::paths::extension(path).as_deref() == Some("npz") {
        return Some(Err(Error::in_file(path, format!("a page cannot read an .npz. Save the {name} with numpy.save"))));
    }
    let is_named_so = super::paths::extension(path).is_some_and(|ending| ending == "npy" || ending == "npz");
    (npy::is_one(path) || is_named_so).then(|| Array::open(path))
}

/// The width and the height of an array with a value for each site.
pub fn sides_of(array: &Array<'_>) -> Result<[u64; 2]> {
    let refusal = || format!("its shape must be (height, width), not {}", npy::spelt(&array.shape));
    if let [height, width] = array.shape[..] {
        Ok([width, height])
    } else {
        Err(Error::in_file(&array.path, refusal()))
    }
}

/// The world that such an array stands for.
pub fn size_of(array: &Array<'_>) -> Result<Size> {
    let [width, height] = sides_of(array)?;
    format!("{width}x{height}").parse().map_err(|error: Error| error.of_file(&array.path))
}

/// `corner` is the site of the array's first value.
pub fn bad_value(path: &Path, world: Size, [site, corner]: [Site; 2], fault: &str) -> Error {
    let [row, column] = [site.y - corner.y, site.x - corner.x];
    Error::in_file(path, format!("at the site {}, which is [{row}, {column}] in NumPy, {fault}", world.name_site(site)))
}

/// Whether [`open_one`] takes the file for arrays.
pub fn is_one(path: &Path) -> bool {
    npy::is_one(path) || super::input::starts_with(path, b"PK")
}
