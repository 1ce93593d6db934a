//! What can be asked of, or done to, the running worlds of one model.

pub mod competition;
pub mod life;
