//! From naga's IR to routines: every value becomes its words, and every call is expanded.

mod arithmetic;
mod builder;
mod calls;
mod expressions;
mod frame;
mod library;
mod post;
mod routines;
mod statements;

pub use self::builder::{Caller, Lowering, ParameterSet};
pub use self::routines::Lowered;
pub use self::statements::INSTRUCTIONS_IN_A_ROUND;
