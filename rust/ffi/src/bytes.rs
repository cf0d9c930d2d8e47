//! Byte ranges as they cross the boundary.

use std::{ptr, slice};

use crate::error::{Failure, Outcome};

/// `size` readable bytes at `data`, which may be NULL if there are none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    pub data: *const u8,
    pub size: usize,
}

impl Bytes {
    /// cbindgen:ignore
    pub const NONE: Self = Self {
        data: ptr::null(),
        size: 0,
    };

    /// # Safety
    /// The range must stay readable and unchanged for `'a`.
    pub unsafe fn read<'a>(self, name: &str) -> Outcome<&'a [u8]> {
        if self.size == 0 {
            return Ok(&[]);
        }
        if self.data.is_null() || isize::try_from(self.size).is_err() {
            return Err(Failure::argument(format!(
                "{name} is NULL, or has an impossible size"
            )));
        }
        // SAFETY: the caller vouches for the range, and the checks above cover the rest.
        Ok(unsafe { slice::from_raw_parts(self.data, self.size) })
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        Self {
            data: bytes.as_ptr(),
            size: bytes.len(),
        }
    }
}
