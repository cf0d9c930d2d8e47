//! One independently compressed, encrypted and checksummed piece of a value.

use zstd::zstd_safe::{self, CCtx, DCtx};

use crate::cipher::{Key, TAG_BYTES};
use crate::{Damage, Refusal};

/// The largest block that the format allows, which bounds a decoder's scratch memory.
pub const MAX_BLOCK_BYTES: u32 = 64 << 20;

const ZSTD_LEVEL: i32 = 1;
const SAMPLE_COUNT: usize = 4;
const SAMPLE_BYTES: usize = 4096;

/// How a block's true bytes are packed before they are encrypted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Codec {
    /// Not at all.
    Raw = 0,
    /// As one zstd frame.
    Zstd = 1,
}

impl TryFrom<u8> for Codec {
    type Error = Damage;

    fn try_from(code: u8) -> Result<Self, Damage> {
        match code {
            0 => Ok(Self::Raw),
            1 => Ok(Self::Zstd),
            _ => Err(Damage::HeaderField("block codec")),
        }
    }
}

/// A block's line in the envelope's table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    /// How the block is coded.
    pub codec: Codec,
    /// The length of the stored bytes.
    pub stored_bytes: u32,
    /// The CRC-32 of the stored bytes, which finds damage without the key.
    pub crc: u32,
}

impl Entry {
    fn describing(codec: Codec, stored: &[u8]) -> Self {
        Self {
            codec,
            stored_bytes: u32::try_from(stored.len()).expect("a block is at most MAX_BLOCK_BYTES"),
            crc: crc32fast::hash(stored),
        }
    }
}

/// Codes blocks, reusing its zstd state and output buffer. Each thread needs its own.
#[derive(Default)]
pub struct Coder {
    compressor: Option<CCtx<'static>>,
    decompressor: Option<DCtx<'static>>,
    output: Vec<u8>,
}

impl Coder {
    /// Turns the true bytes of block `index` into its entry and its stored bytes.
    ///
    /// `buffer` is the block and then [`TAG_BYTES`] of room. It is overwritten, which spares a
    /// block that does not compress a copy.
    pub fn seal<'a>(
        &'a mut self,
        key: &Key,
        index: u32,
        buffer: &'a mut [u8],
        compress: bool,
    ) -> Result<(Entry, &'a [u8]), Refusal> {
        let (block, room) = buffer.split_at_mut(buffer.len() - TAG_BYTES as usize);
        if compress && self.sample_shrinks(block)? && self.shrinks(block)? {
            let tag = key.seal(index, Codec::Zstd, &mut self.output);
            self.output.extend_from_slice(tag.as_ref());
            Ok((Entry::describing(Codec::Zstd, &self.output), &self.output))
        } else {
            room.copy_from_slice(key.seal(index, Codec::Raw, block).as_ref());
            Ok((Entry::describing(Codec::Raw, buffer), buffer))
        }
    }

    /// Checks the stored bytes of block `index`, and returns its `true_bytes` true bytes.
    ///
    /// `stored` is overwritten. Format 1 has no key.
    pub fn open<'a>(
        &'a mut self,
        key: Option<&Key>,
        index: u32,
        entry: Entry,
        stored: &'a mut [u8],
        true_bytes: usize,
    ) -> Result<&'a [u8], Damage> {
        check_length(stored.len(), entry.stored_bytes as usize)?;
        if crc32fast::hash(stored) != entry.crc {
            return Err(Damage::BlockChecksum);
        }
        let packed = match key {
            Some(key) => key.open(index, entry.codec, stored)?,
            None => stored,
        };
        if entry.codec == Codec::Raw {
            check_length(packed.len(), true_bytes)?;
            return Ok(packed);
        }
        if true_bytes > MAX_BLOCK_BYTES as usize {
            return Err(Damage::HeaderField("block size"));
        }
        // One-shot decompression writes only into this buffer, whatever window the frame asks for.
        self.output.clear();
        self.output.reserve(true_bytes);
        let decompressor = self.decompressor.get_or_insert_with(DCtx::create);
        match decompressor.decompress(&mut self.output, packed) {
            Ok(written) if written == true_bytes => Ok(&self.output),
            _ => Err(Damage::BlockFrame),
        }
    }

    /// Bytes of output buffer that the coder keeps between calls.
    pub fn retained_bytes(&self) -> usize {
        self.output.capacity()
    }

    /// Tries a few slices spread over the block, so that incompressible data costs next to nothing.
    fn sample_shrinks(&mut self, block: &[u8]) -> Result<bool, Refusal> {
        let stride = block.len() / SAMPLE_COUNT;
        if stride < 4 * SAMPLE_BYTES {
            return Ok(true);
        }
        for slice in block.chunks_exact(stride) {
            if self.shrinks(&slice[(stride - SAMPLE_BYTES) / 2..][..SAMPLE_BYTES])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Compresses into the output buffer. Saving under a 32nd is not worth every reader's time.
    fn shrinks(&mut self, input: &[u8]) -> Result<bool, Refusal> {
        self.output.clear();
        self.output.reserve(zstd_safe::compress_bound(input.len()));
        let written = self
            .compressor
            .get_or_insert_with(CCtx::create)
            .compress(&mut self.output, input, ZSTD_LEVEL)
            .map_err(|code| Refusal::Compressor(zstd_safe::get_error_name(code)))?;
        Ok(written < input.len() - input.len() / 32)
    }
}

/// Fails unless a stored block is as long as its entry says.
pub fn check_length(actual_bytes: usize, expected_bytes: usize) -> Result<(), Damage> {
    if actual_bytes == expected_bytes {
        return Ok(());
    }
    Err(Damage::BlockLength {
        actual_bytes: actual_bytes as u64,
        expected_bytes: expected_bytes as u64,
    })
}
