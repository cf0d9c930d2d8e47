//! Seeded properties of the envelope and its blocks.

mod support;

use cellguard_core::block::{Codec, Coder, Entry};
use cellguard_core::chunk::{self, Role, WriteId};
use cellguard_core::cipher::Key;
use cellguard_core::envelope::{self, MAGIC, PREVIEW_BYTES, Placement};
use cellguard_core::label::Label;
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

fn repair_checksums(stored: &mut Stored) {
    let cell_bytes = stored.cell.len() as u64;
    let mut header = envelope::parse(&stored.cell, cell_bytes).unwrap().unwrap();
    let mut rest = &stored.outside[..];
    for entry in &mut header.blocks {
        entry.crc = crc32fast::hash(rest.split_off(..entry.stored_bytes as usize).unwrap());
    }
    stored.cell = header.to_bytes().unwrap();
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
        let header = envelope::parse(&stored.cell[..needed.min(cell_bytes).try_into()?], cell_bytes)?.unwrap();
        prop_assert_eq!(header.envelope_bytes(), cell_bytes);
    }

    #[test]
    fn noise_after_the_magic_is_an_error(rest in vec(any::<u8>(), 0..300), version in 0..4u8) {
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
        let names = [
            (chunk::qualifier(id, index), Role::Chunk(index)),
            (chunk::label_qualifier(id), Role::Label),
            (chunk::receipt_qualifier(id), Role::Receipt),
        ];
        for (name, role) in names {
            prop_assert_eq!(chunk::parse_qualifier(&name), Some((id, role)));
        }
    }

    #[test]
    fn a_label_names_only_its_column(id: [u8; 16], column: Vec<u8>, other: Vec<u8>) {
        let label = Label::parse(&Label::of_column(WriteId(id), &column).to_bytes()).unwrap();
        prop_assert!(label.belongs_to(&column));
        prop_assert_eq!(label.belongs_to(&other), other == column);
        prop_assert!(!Label::default().belongs_to(&column));
    }

    #[test]
    fn no_stored_block_shows_its_value(noise in vec(any::<u8>(), 300..600)) {
        let outside = store(&noise, 128, Placement::Chunks).outside;
        prop_assert!(!noise.chunks_exact(12).any(|it| outside.windows(12).any(|seen| seen == it)));
    }

    #[test]
    fn a_block_altered_with_its_checksums_repaired_is_damage(value in values(), at: Index) {
        let mut stored = store(&value, 100, Placement::Chunks);
        let at = at.index(stored.outside.len());
        stored.outside[at] ^= 1;
        repair_checksums(&mut stored);
        prop_assert_eq!(read(&stored), Err(Damage::BlockTag.into()));
    }

    #[test]
    fn swapped_blocks_with_their_checksums_repaired_are_damage(noise in vec(any::<u8>(), 300)) {
        let mut stored = store(&noise, 100, Placement::External);
        let third = stored.outside.len() / 3;
        stored.outside[third..].rotate_left(third);
        repair_checksums(&mut stored);
        prop_assert_eq!(read(&stored), Err(Damage::BlockTag.into()));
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
    let mut bomb = zstd::bulk::compress(&vec![0; 1 << 24], 1).unwrap();
    let entry = Entry {
        codec: Codec::Zstd,
        stored_bytes: bomb.len().try_into().unwrap(),
        crc: crc32fast::hash(&bomb),
    };
    let mut coder = Coder::default();

    assert_eq!(
        coder.open(None, 0, entry, &mut bomb, 4096),
        Err(Damage::BlockFrame)
    );
    assert_eq!(coder.retained_bytes(), 4096);
}

#[test]
fn a_later_version_is_refused_and_not_called_damage() {
    let cell = [&[0; PREVIEW_BYTES][..], &MAGIC, &[3, 1], b"any layout"].concat();

    let error = envelope::parse(&cell, cell.len() as u64).unwrap_err();
    assert_eq!(
        error,
        Refusal::UnknownLayout {
            version: 3,
            placement: 1
        }
        .into()
    );
}

#[test]
fn a_key_is_never_printed_or_repeated() {
    let key = Key::fresh().unwrap();

    assert_eq!(format!("{key:?}"), "Key(..)");
    assert_ne!(key, Key::fresh().unwrap());
}
