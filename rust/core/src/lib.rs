//! What Cellguard decides, free of HBase, the JVM and the clock.
//!
//! `docs/format.md` specifies the bytes that [`envelope`], [`block`] and [`chunk`] produce.
#![forbid(unsafe_code)]

pub mod block;
pub mod chunk;
pub mod envelope;
mod error;
pub mod retry;
pub mod size;
pub mod spool;
pub mod value;

pub use error::{Damage, Error, Refusal};
