//! What Cellguard decides, free of HBase, the JVM and the clock.
//!
//! `docs/format.md` specifies the bytes that [`value`] lays out.
#![forbid(unsafe_code)]

pub mod block;
pub mod chunk;
pub mod cipher;
pub mod envelope;
mod error;
pub mod label;
pub mod retry;
pub mod size;
pub mod spool;
pub mod value;

pub use error::{Damage, Error, Refusal};
