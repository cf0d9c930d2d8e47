//! JNI exports: value conversions and one error policy over `cellguard-core`.
//!
//! Every export is a method of the Java class `Native`. Arrays are copied a block at a time rather than pinned: the
//! copy stays in the CPU's cache, and a pinned array would hold off the garbage collector.

mod arrays;
mod blocks;
mod envelopes;
mod error;
mod labels;
mod library;
mod retries;
mod sizes;
mod spools;
mod values;
