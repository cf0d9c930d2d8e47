//! Why a value cannot be written or read. No message carries a byte of the value or its key.

/// Any failure to write or read a value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Nothing is damaged, but the request cannot be served.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The stored bytes are not the ones that were written.
    #[error(transparent)]
    Damaged(#[from] Damage),
}

/// A request that cannot be served. Each message names its remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Refusal {
    #[error(
        "the envelope has format version {version} and placement {placement}, which this release \
         cannot read; upgrade Cellguard"
    )]
    UnknownLayout { version: u8, placement: u8 },
    #[error(
        "the row key and column leave too little of a {limit_bytes}-byte cell for this value's \
         envelope; shorten them, or raise the cell limit, cellguard.threshold or \
         cellguard.chunk.size"
    )]
    NoRoom { limit_bytes: u64 },
    #[error(
        "the value needs more than {max_bytes} bytes in its row, which is cellguard.inrow.max; \
         set cellguard.external.root to keep such values outside HBase, or raise that limit"
    )]
    TooLargeForRow { max_bytes: u64 },
    #[error("zstd could not compress a block ({0}); free memory or set cellguard.compression=none")]
    Compressor(&'static str),
    #[error("the operating system gave no random bytes for a key; allow the process getrandom(2)")]
    NoRandomness,
}

/// The ways in which stored bytes can be wrong.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Damage {
    #[error("the envelope's magic is damaged")]
    Magic,
    #[error("the envelope's format version or placement is damaged")]
    Version,
    #[error("the envelope has {actual_bytes} bytes but needs {needed_bytes}")]
    CutShort {
        actual_bytes: u64,
        needed_bytes: u64,
    },
    #[error("the envelope's header fails its checksum")]
    HeaderChecksum,
    #[error("the envelope's header has an impossible {0}")]
    HeaderField(&'static str),
    #[error("a block has {actual_bytes} bytes but should have {expected_bytes}")]
    BlockLength {
        actual_bytes: u64,
        expected_bytes: u64,
    },
    #[error("a block fails its checksum")]
    BlockChecksum,
    #[error("a block was altered, or belongs elsewhere: it fails authentication")]
    BlockTag,
    #[error("a block does not decompress to its recorded length")]
    BlockFrame,
    #[error("the value does not start with the envelope's preview")]
    Preview,
}
