//! Giving naga the values of `exp` and its kind within constants, as our own routines work them out.

use naga::TypeInner;

use super::front::{Folded, Outline, Parsed};
use super::lower::Lowering;
use super::mistake::{Checked, mistake};
use super::needs::Needs;

/// Each round settles the calls whose arguments were settled in the one before.
const MOST_ROUNDS: usize = 16;

/// Parses a file until no value in it has come from the host's own routines.
pub fn parse<'a>(outline: &'a Outline<'a>) -> Checked<Parsed<'a>> {
    let plain = Parsed::new(outline, None)?;
    if !outline.has_unfolded_calls() {
        return Ok(plain);
    }
    let mut folded = Folded::new();
    for _ in 0..=MOST_ROUNDS {
        let parsed = Parsed::new(outline, Some(&folded))?;
        let values = values_of_calls(&parsed)?;
        if std::mem::replace(&mut folded, values) == folded {
            return Ok(parsed);
        }
    }
    let span = outline.calls_in_constants().last().map(|call| outline.tokens[call].span());
    mistake!(span, "constants may chain up to {MOST_ROUNDS} such functions. An `override` has no such limit")
}

fn values_of_calls(parsed: &Parsed<'_>) -> Checked<Folded> {
    let (mut lowering, mut values) = (Lowering::new(parsed, &[], Needs::default()), Folded::new());
    for (_, copy) in parsed.unit.module.global_variables.iter() {
        let Some((call, value)) = copy.name.as_deref().and_then(|name| parsed.hidden.call_of(name)).zip(copy.init)
        else {
            continue;
        };
        let numbers = Vec::from_iter(lowering.constant(value)?.into_iter().map(f32::from_bits));
        if !numbers.iter().all(|number| number.is_finite()) {
            mistake!(parsed.outline.tokens[call].span(), "this has no value that an `f32` can hold");
        }
        let literals = Vec::from_iter(numbers.iter().map(|number| format!("{number:e}f"))).join(", ");
        let is_vector = matches!(parsed.unit.inner(copy.ty), TypeInner::Vector { .. });
        values.insert(
            call,
            if is_vector { format!("vec{}({literals})", numbers.len()) } else { format!("({literals})") },
        );
    }
    Ok(values)
}
