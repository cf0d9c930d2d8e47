//! Seeded properties of the envelope and its blocks.

mod support;

use cellguard_core::block::{Codec, Coder, Entry};
use cellguard_core::chunk::{self, WriteId};
use cellguard_core::envelope::{self, MAGIC, PREVIEW_BYTES, Placement};
use cellguard_core::{Damage, Error, Refusal};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use support::{Stored, read, store};

const MAGIC_END: usize = PREVIEW_BYTES + MAGIC.len();

/// Runs of noise and of repeats, so that one value has both raw and compressed blocks.
fn values() -> impl Strategy<Value = Vec<u8>> {
    let noise = vec(any::<u8>(), 65..400);
    let repeats = (any::<u8>(), 65..900usize).prop_map(|(byte, count)| vec![byte; count]);
    vec(prop_oneof![noise, repeats], 1..5).prop_map(|runs| runs.concat())
}

fn stored_values() -> impl Strategy<Value = (Vec<u8>, Stored)> {
    let placements = select(&[Placement::Inline, Placement::Chunks, Placement::External][..]);
    (values(), 64..700u32, placements).prop_map(|(value, block_bytes, placement)| {
        let stored = store(&value, block_bytes, placement);
        (value, stored)
    })
}

fn is_damaged(stored: &Stored) -> bool {
    matches!(read(stored), Err(Error::Damaged(_)))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_value_reads_back_with_its_tail(
        (value, mut stored) in stored_values(),
        tail in vec(any::<u8>(), 0..20),
    ) {
        prop_assert_eq!(&stored.cell[..PREVIEW_BYTES], &value[..PREVIEW_BYTES]);
        stored.cell.extend(&tail);
        prop_assert_eq!(read(&stored), Ok([value, tail].concat()));
    }

    #[test]
    fn a_flipped_bit_is_damage((_, mut stored) in stored_values(), at: Index, bit in 0..8) {
        let at = at.index(stored.cell.len() + stored.outside.len());
        *stored.cell.iter_mut().chain(&mut stored.outside).nth(at).unwrap() ^= 1u8 << bit;
        prop_assert!(is_damaged(&stored));
    }

    #[test]
    fn a_cell_cut_after_its_magic_is_damage((_, mut stored) in stored_values(), at: Index) {
        stored.cell.truncate(MAGIC_END + at.index(stored.cell.len() - MAGIC_END));
        prop_assert!(is_damaged(&stored));
    }

    #[test]
    fn missing_or_surplus_blocks_are_damage(value in values(), length: Index) {
        let mut stored = store(&value, 100, Placement::Chunks);
        let length = length.index(2 * stored.outside.len());
        prop_assume!(length != stored.outside.len());
        stored.outside.resize(length, 0);
        prop_assert!(is_damaged(&stored));
    }

    #[test]
    fn the_parser_needs_only_the_header((_, stored) in stored_values()) {
        let cell_bytes = stored.cell.len() as u64;
        let needed = envelope::header_bytes(&stored.cell[..envelope::FIXED_BYTES]);
        let header = envelope::parse(&stored.cell[..needed.try_into()?], cell_bytes)?.unwrap();
        prop_assert_eq!(header.envelope_bytes(), cell_bytes);
    }

    #[test]
    fn noise_after_the_magic_is_an_error(rest in vec(any::<u8>(), 0..300), version in 0..3u8) {
        let cell = [&[0; PREVIEW_BYTES][..], &MAGIC, &[version], &rest].concat();
        prop_assert!(envelope::parse(&cell, cell.len() as u64).is_err());
    }

    #[test]
    fn noise_with_half_the_magic_is_plain(mut cell in vec(any::<u8>(), 80..300), half in 0..2usize) {
        cell[PREVIEW_BYTES + 8 * half..][..8].copy_from_slice(&MAGIC[8 * half..][..8]);
        prop_assert_eq!(envelope::parse(&cell, cell.len() as u64), Ok(None));
    }

    #[test]
    fn a_qualifier_names_its_write_and_index(time in 0..1u64 << 48, random: [u8; 10], index: u32) {
        let id = WriteId::new(time, random);
        prop_assert_eq!(id.created_ms(), time);
        prop_assert_eq!(chunk::parse_qualifier(&chunk::qualifier(id, index)), Some((id, index)));
    }
}

#[test]
fn a_forged_length_needs_a_table_that_the_cell_does_not_have() {
    let mut cell = store(&[7; 100], 64, Placement::Chunks).cell;
    cell[82..90].copy_from_slice(&(1u64 << 37).to_be_bytes());

    let error = envelope::parse(&cell, cell.len() as u64).unwrap_err();
    assert!(matches!(error, Error::Damaged(Damage::CutShort { .. })));
}

#[test]
fn a_frame_cannot_grow_past_its_block() {
    let bomb = zstd::bulk::compress(&vec![0; 1 << 24], 1).unwrap();
    let entry = Entry {
        codec: Codec::Zstd,
        stored_bytes: bomb.len().try_into().unwrap(),
        crc: crc32fast::hash(&bomb),
    };
    let mut coder = Coder::default();

    assert_eq!(coder.decode(entry, &bomb, 4096), Err(Damage::BlockFrame));
    assert_eq!(coder.retained_bytes(), 4096);
}

#[test]
fn a_later_version_is_refused_and_not_called_damage() {
    let cell = [&[0; PREVIEW_BYTES][..], &MAGIC, &[2], b"any layout"].concat();

    let error = envelope::parse(&cell, cell.len() as u64).unwrap_err();
    assert_eq!(error, Refusal::UnknownVersion(2).into());
}

#[test]
fn a_block_that_is_not_compressed_is_not_copied() {
    let block = [0; 1000];
    let mut coder = Coder::default();

    let (entry, stored) = coder.encode(&block, false).unwrap();
    assert_eq!((entry.codec, stored.as_ptr()), (Codec::Raw, block.as_ptr()));
}
