//! Values on their way between Python and the library.

use std::path::Path;

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::exception;
use crate::files::npy;
use crate::model::scenario_file::Document;
use crate::{Array, Datum, Error, Options, Rect, Result, Scenario, Simulation, Size, Table, Values};

/// `Engine` in `_settings.py`.
#[derive(FromPyObject)]
pub struct Engine {
    backend: String,
    device: Option<String>,
    threads: Option<usize>,
    band_rows: Option<u32>,
    portable: bool,
}

impl Engine {
    pub fn options(self) -> Result<Options> {
        let Self { backend, device, threads, band_rows, portable } = self;
        Ok(Options { backend: backend.parse()?, device, threads, band_rows, portable, ..Options::default() })
    }
}

/// What a scenario file or a sweep file might say, in JSON. So keywords are read by the code that reads files.
#[derive(FromPyObject)]
pub struct Keywords(String);

impl Keywords {
    pub fn read<T>(&self, read: impl FnOnce(&Document<'_>) -> Result<T>) -> Result<T> {
        let table: toml::Table = serde_json::from_str(&self.0).map_err(Error::input)?;
        let text = table.to_string();
        let mut document = Document::parse(&text, Path::new(""))?;
        document.forget_lines();
        read(&document)
    }

    pub fn laid_over(&self, scenario: Scenario) -> Result<Scenario> {
        let seed = scenario.seed;
        self.read(|document| document.laid_over(scenario, &[])).map(|it| Scenario { seed: it.seed.or(seed), ..it })
    }
}

/// `Numbers` in `_arguments.py`: a name, NumPy's spelling of a type, a shape, and the bytes in row order.
#[derive(FromPyObject)]
pub struct Numbers<'py>(pub String, String, Vec<u64>, PyReadonlyArray1<'py, u8>);

impl Numbers<'_> {
    pub fn array(&self) -> PyResult<npy::Array<'_>> {
        let Self(name, kind, shape, bytes) = self;
        npy::Array::in_memory(name, kind, shape.clone(), bytes.as_slice()?).map_err(exception)
    }
}

/// `Rect` in `_arguments.py`: the x and the y of its corner, its width and its height.
pub type GivenRect = (i64, i64, u32, u32);

/// By default, the world's extent.
pub fn rect_in(world: &mut Simulation, given: Option<GivenRect>) -> Result<Rect> {
    let Some((x, y, width, height)) = given else { return Ok(world.extent()) };
    world.scenario().size().rect_at([x, y], [width, height])
}

pub fn as_given(world: Size, rect: Rect) -> GivenRect {
    let [x, y] = world.coordinates(rect.corner());
    (x, y, rect.width, rect.height)
}

/// NumPy takes over the memory.
pub fn shaped<T: Element>(py: Python<'_>, values: Vec<T>, shape: Vec<usize>) -> PyResult<Py<PyAny>> {
    PyArray1::from_vec(py, values).reshape(shape)?.into_py_any(py)
}

pub fn array(py: Python<'_>, Array { shape, values }: Array) -> PyResult<Py<PyAny>> {
    match values {
        Values::U8(values) => shaped(py, values, shape),
        Values::U16(values) => shaped(py, values, shape),
        Values::U32(values) => shaped(py, values, shape),
        Values::I32(values) => shaped(py, values, shape),
        Values::F32(values) => shaped(py, values, shape),
        Values::Bool(values) => shaped(py, values, shape),
    }
}

pub fn datum(py: Python<'_>, datum: &Datum) -> PyResult<Py<PyAny>> {
    match datum {
        Datum::Count(count) => count.into_py_any(py),
        Datum::Negative(number) => number.into_py_any(py),
        Datum::Text(text) => text.into_py_any(py),
        Datum::Number(_) | Datum::Missing => datum.number().unwrap_or(f64::NAN).into_py_any(py),
    }
}

/// Names, each with an array of numbers or a list of texts.
pub type Columns = Vec<(String, Py<PyAny>)>;

pub fn columns(py: Python<'_>, table: &Table) -> PyResult<Columns> {
    let column = |(position, name): (usize, &String)| {
        let data = || table.rows().iter().map(move |row| &row[position]);
        let count = |datum: &Datum| match *datum {
            Datum::Count(count) => i64::try_from(count).ok(),
            Datum::Negative(number) => Some(number),
            _ => None,
        };
        let unsigned = |datum: &Datum| if let Datum::Count(count) = *datum { Some(count) } else { None };
        let values = match data().map(count).collect::<Option<Vec<i64>>>() {
            Some(counts) => PyArray1::from_vec(py, counts).into_py_any(py),
            // A seed may need all 64 bits.
            None if let Some(counts) = data().map(unsigned).collect::<Option<Vec<u64>>>() => {
                PyArray1::from_vec(py, counts).into_py_any(py)
            }
            None if data().any(|datum| matches!(datum, Datum::Text(_))) => {
                data().map(Datum::to_string).collect::<Vec<_>>().into_py_any(py)
            }
            None => PyArray1::from_iter(py, data().map(|datum| datum.number().unwrap_or(f64::NAN))).into_py_any(py),
        };
        Ok((name.clone(), values?))
    };
    table.columns().iter().enumerate().map(column).collect()
}
