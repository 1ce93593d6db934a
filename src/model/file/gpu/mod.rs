//! A model file on a GPU: its buffers, the steps of its tick, and a generated shader for each.
//!
//! A file with no post has the buffers and the transfers of a lattice. With post, the words that a site has besides its
//! cell lie after the cells of its row, as `shaders/file/rows.wgsl` has them.

mod program;
mod shaders;
mod strips;
mod writer;
