//! The encryption of one value's blocks, under a key that only its envelope holds.

use std::fmt;

use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::rand::{SecureRandom, SystemRandom};

use crate::block::Codec;
use crate::{Damage, Refusal};

/// How many bytes encryption adds to a block.
pub const TAG_BYTES: u32 = 16;

/// An AES-256-GCM key. A block's index is its nonce, so one key must never serve two values.
#[derive(Clone, PartialEq, Eq)]
pub struct Key(pub [u8; Self::BYTES]);

impl Key {
    /// The length of a key.
    pub const BYTES: usize = 32;

    /// Makes a key that has never been used.
    pub fn fresh() -> Result<Self, Refusal> {
        random().map(Self)
    }

    /// Encrypts block `index` where it is, and returns the tag that must follow it.
    pub(crate) fn seal(
        &self,
        index: u32,
        codec: Codec,
        block: &mut [u8],
    ) -> impl AsRef<[u8]> + use<> {
        self.cipher()
            .seal_in_place_separate_tag(nonce(index), Aad::from([codec as u8]), block)
            .expect("a block is far below the cipher's limit")
    }

    /// Authenticates block `index` with its tag, and decrypts it where it is.
    pub(crate) fn open<'a>(
        &self,
        index: u32,
        codec: Codec,
        stored: &'a mut [u8],
    ) -> Result<&'a mut [u8], Damage> {
        self.cipher()
            .open_in_place(nonce(index), Aad::from([codec as u8]), stored)
            .map_err(|_| Damage::BlockTag)
    }

    fn cipher(&self) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &self.0).expect("the key's length is fixed"))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Key(..)")
    }
}

fn nonce(index: u32) -> Nonce {
    let mut nonce = [0; 12];
    nonce[8..].copy_from_slice(&index.to_be_bytes());
    Nonce::assume_unique_for_key(nonce)
}

/// Bytes from the operating system's generator.
pub(crate) fn random<const N: usize>() -> Result<[u8; N], Refusal> {
    let mut bytes = [0; N];
    SystemRandom::new()
        .fill(&mut bytes)
        .map_err(|_| Refusal::NoRandomness)?;
    Ok(bytes)
}
