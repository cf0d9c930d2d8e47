//! The C interface: conversions over `cellguard-core`, and one error policy.
//!
//! Comments on exported items become the header's, so they are written for C programmers.
#![allow(
    clippy::missing_safety_doc,
    reason = "`Bytes` and each function state what pointers need"
)]

mod bytes;
mod error;
mod read;
mod write;

use std::ffi::c_char;

/// Returns the library's version, such as "0.1.0". Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn cellguard_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
