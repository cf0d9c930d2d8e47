//! JNI exports: value conversions and one error policy over `cellguard-core`.
