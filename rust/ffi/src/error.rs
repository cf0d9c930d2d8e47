//! The one place where a Rust failure or panic becomes a status and a message.

use std::ffi::c_char;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;

use cellguard_core::{Damage, Refusal};

/// How a call ended. The numbers never change.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "C has no namespaces")]
pub enum Status {
    CellguardOk = 0,
    /// Nothing is damaged, but the request cannot be served. The message names the remedy.
    CellguardRefused = 1,
    /// The stored bytes are not the ones that were written.
    CellguardDamaged = 2,
    /// A pointer is NULL, or a buffer too small.
    CellguardBadArgument = 3,
    /// A fault in the library or the system.
    CellguardInternal = 4,
}

/// Receives the reason for a failure. Any function takes NULL in its place.
#[repr(C)]
pub struct Error {
    /// Text that ends in a zero byte, and is empty after success. It holds no part of a value.
    pub message: [c_char; 256],
}

pub struct Failure {
    pub status: Status,
    pub message: String,
}

/// What the body of an export returns.
pub type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub fn new(status: Status, message: impl ToString) -> Self {
        Self {
            status,
            message: message.to_string(),
        }
    }

    pub fn argument(message: String) -> Self {
        Self::new(Status::CellguardBadArgument, message)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::new(Status::CellguardRefused, refusal)
    }
}

impl From<Damage> for Failure {
    fn from(damage: Damage) -> Self {
        Self::new(Status::CellguardDamaged, damage)
    }
}

impl From<cellguard_core::Error> for Failure {
    fn from(error: cellguard_core::Error) -> Self {
        match error {
            cellguard_core::Error::Refused(refusal) => refusal.into(),
            cellguard_core::Error::Damaged(damage) => damage.into(),
        }
    }
}

pub fn required<T>(pointer: *mut T, name: &str) -> Outcome<NonNull<T>> {
    NonNull::new(pointer).ok_or_else(|| Failure::argument(format!("{name} is NULL")))
}

/// Runs the body of an export.
///
/// # Safety
/// `error` must be null or writable.
pub unsafe fn export(error: *mut Error, body: impl FnOnce() -> Outcome<()>) -> Status {
    let Failure {
        status,
        message: text,
    } = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Failure::new(Status::CellguardOk, ""),
        Ok(Err(failure)) => failure,
        Err(_) => Failure::new(
            Status::CellguardInternal,
            "Cellguard panicked; see standard error",
        ),
    };
    if let Some(error) = NonNull::new(error) {
        let mut report = Error { message: [0; _] };
        let room = report.message.len() - 1;
        for (target, byte) in report.message[..room].iter_mut().zip(text.bytes()) {
            *target = c_char::from_ne_bytes([byte]);
        }
        // SAFETY: the caller vouches that it is writable.
        unsafe { error.write(report) };
    }
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_status() {
        // SAFETY: null is allowed.
        let status = unsafe { export(std::ptr::null_mut(), || panic!("on purpose")) };
        assert_eq!(status, Status::CellguardInternal);
    }

    #[test]
    fn a_long_message_is_cut_and_terminated() {
        let mut error = Error { message: [1; _] };
        // SAFETY: the pointer is to a local.
        unsafe { export(&raw mut error, || Err(Failure::argument("x".repeat(999)))) };
        assert_eq!(error.message[254..], [120, 0]);
    }
}
