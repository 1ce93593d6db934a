//! Writing a kernel as WGSL. None of the author's text is in it, and every value is a `u32`.

use std::collections::HashSet;
use std::fmt::Write;

use super::strips::{Read, Strip};
use crate::model::file::ir::{Expression, Input, Operand, Operator, Query, Temporary};
use crate::model::file::kernel::{Instruction, Kernel};
use crate::model::{FaultCode, Stream};

fn spelt(operand: Operand) -> String {
    match operand {
        Operand::Temporary(Temporary(number)) => format!("t{number}"),
        Operand::Uniform(address) => format!("constants[{}u]", address.0),
        Operand::Literal(word) if f32::from_bits(word).abs() == 1.0 => format!("hidden({word}u)"),
        Operand::Literal(word) => format!("{word}u"),
    }
}

fn expression(&Expression { operator, operands }: &Expression, streams: &[Stream]) -> String {
    let [a, b, c] = operands.map(spelt);
    match operator {
        Operator::Input(Input::Column) => "u32(place.x)".to_owned(),
        Operator::Input(Input::Row) => "u32(place.y) + band.first_row".to_owned(),
        Operator::Input(Input::Now) => "per_thread(place, tick.number)".to_owned(),
        Operator::Input(Input::IsTorus) => "per_thread(place, u32(is_torus()))".to_owned(),
        Operator::Input(Input::Low) => "painting.low".to_owned(),
        Operator::Input(Input::High) => "painting.high".to_owned(),
        Operator::Op(op) => op.wgsl().replace("$a", &a).replace("$b", &b),
        Operator::Select => format!("select({a}, {b}, {c} != 0u)"),
        Operator::Cell(word) => format!("cell_word(place, {a}, {b}, {word}u)"),
        Operator::Lookup => format!("constants[{a}]"),
        Operator::Load => format!("memory[{a}]"),
        Operator::Ask(Query::Arrivals) => "arrivals_at(place)".to_owned(),
        Operator::Ask(Query::Arrival) => format!("arrival_at(place, {a})"),
        Operator::Ask(Query::Message(word)) => format!("message_word(place, {a}, {word}u)"),
        Operator::Ask(Query::Wins) => "wins_at(place)".to_owned(),
        Operator::Ask(Query::Gene) => format!("gene_at(place, {a})"),
        Operator::Ask(Query::Founder) => "labels_at(place).founder".to_owned(),
        Operator::Ask(Query::Hue) => "labels_at(place).hue".to_owned(),
        Operator::Ask(Query::Argument(position)) => format!("arguments[{position}]"),
        Operator::Draw(word) => {
            let listed = streams.iter().position(|stream| Operand::Literal(stream.0.into()) == operands[0]);
            let key = listed.map_or_else(|| format!("key_of({a})"), |position| format!("listed_key({position}u)"));
            format!("threefry({key}, vec2u({b}, {c}))[{word}]")
        }
    }
}

/// Hands each output to `put`.
pub fn put_each(outputs: &[String]) -> String {
    outputs.iter().enumerate().map(|(position, output)| format!("put(place, {position}u, {output});\n")).collect()
}

/// `fn NAME(place: vec2i, …) -> u32`, which returns the code of any fault. `ending` writes what it does with its
/// outputs. `streams` are those whose keys the host supplies.
pub fn function(
    name: &str,
    (kernel, strip): (&Kernel, &Strip),
    streams: &[Stream],
    ending: impl Fn(&[String]) -> String,
) -> String {
    let (partners, last_uses) = (kernel.partners(), kernel.last_uses());
    let arguments = String::from_iter(strip.arguments.iter().map(|read| format!(", {}: u32", read.name())));
    let mut lines = vec![format!("fn {name}(place: vec2i{arguments}) -> u32 {{")];
    lines.extend((kernel.memory > 0).then(|| format!("var memory: array<u32, {}>;", kernel.memory)));
    // These outlast the `if` that defines them, and so are declared before it.
    let mut declared = HashSet::new();
    for (position, instruction) in kernel.code.iter().enumerate() {
        let define = |keyword: &str, to: Temporary, value: String| {
            format!("{}t{} = {value};", if declared.contains(&to) { "" } else { keyword }, to.0)
        };
        let guarded = |when: Operand, line: String| match when {
            Operand::ONE => line,
            _ => format!("if {} != 0u {{ {line} }}", spelt(when)),
        };
        lines.push(match *instruction {
            Instruction::Let(to, ref value) => {
                let argument = Read::of(value).filter(|read| strip.arguments.contains(read));
                define("let ", to, argument.map_or_else(|| expression(value, streams), Read::name))
            }
            Instruction::Declare(to, value) => define("var ", to, spelt(value)),
            Instruction::Assign { variable: Temporary(to), value, when } => {
                format!("t{to} = select(t{to}, {}, {} != 0u);", spelt(value), spelt(when))
            }
            Instruction::Store { address, value, when } => {
                guarded(when, format!("memory[{}] = {};", spelt(address), spelt(value)))
            }
            Instruction::If(condition) => {
                let escaping =
                    kernel.escaping(position, partners[position], &last_uses).filter(|it| declared.insert(*it));
                let declarations =
                    String::from_iter(escaping.map(|Temporary(number)| format!("var t{number} = 0u;\n")));
                format!("{declarations}if {} != 0u {{", spelt(condition))
            }
            Instruction::EndIf => "}".to_owned(),
            Instruction::Loop => "loop {".to_owned(),
            Instruction::Repeat(Temporary(is_going)) => format!("continuing {{ break if t{is_going} == 0u; }}\n}}"),
        });
    }
    let mut source = lines.join("\n") + "\n";
    source += &ending(&Vec::from_iter(kernel.outputs.iter().copied().map(spelt)));
    let fault = spelt(kernel.fault);
    let _ = match kernel.has_loops() && kernel.can_fault() {
        true => writeln!(
            source,
            "return select({fault}, {}u, has_cut_loops_short(per_thread(place, 2u)));",
            FaultCode::CUT_SHORT.0
        ),
        false => writeln!(source, "return {fault};"),
    };
    source + "}\n"
}
