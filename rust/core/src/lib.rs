//! What Cellguard decides, free of HBase, the JVM and the clock.
#![forbid(unsafe_code)]
