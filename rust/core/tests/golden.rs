//! The vectors in `tests/golden` pin the stored format. They are never changed, only added to.

mod support;

use std::fs;
use std::path::PathBuf;

use cellguard_core::Error;
use cellguard_core::chunk::{self, WriteId};
use cellguard_core::envelope::{self, Placement};
use cellguard_core::label::Label;
use support::{Stored, read, store};

/// A vector's name starts with the directory of its format version.
fn file(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../tests/golden", name]
        .iter()
        .collect()
}

fn stored(name: &str) -> Stored {
    Stored {
        cell: fs::read(file(&format!("{name}.cell"))).unwrap(),
        outside: fs::read(file(&format!("{name}.blocks"))).unwrap_or_default(),
    }
}

fn value(name: &str) -> Vec<u8> {
    fs::read(file(&format!("{name}.value"))).unwrap()
}

#[test]
fn every_vector_has_its_listed_outcome() {
    check_outcomes("v1");
    check_outcomes("v2");
}

fn check_outcomes(version: &str) {
    let index = fs::read_to_string(file(version).join("index.tsv")).unwrap();
    assert!(index.lines().count() > 1);
    for line in index.lines().skip(1) {
        let (name, expected) = line.split_once('\t').unwrap();
        let name = &format!("{version}/{name}");
        let stored = stored(name);
        let outcome = match read(&stored) {
            Err(Error::Damaged(_)) => "damaged".to_owned(),
            Err(Error::Refused(_)) => "refused".to_owned(),
            Ok(bytes) => {
                assert_eq!(bytes, value(name), "{name}");
                let header = envelope::parse(&stored.cell, stored.cell.len() as u64).unwrap();
                header.map_or("plain".to_owned(), |h| {
                    format!("{:?}", h.placement).to_lowercase()
                })
            }
        };
        assert_eq!(outcome, expected, "{name}");
    }
}

/// Only raw blocks can be pinned byte for byte, since zstd's output may change between releases.
#[test]
fn the_encoder_writes_the_raw_vectors() {
    for (name, block_bytes, placement) in [
        ("v2/inline-smallest", 64, Placement::Inline),
        ("v2/chunks-raw", 1024, Placement::Chunks),
        ("v2/external-raw", 512, Placement::External),
    ] {
        let written = store(&value(name), block_bytes, placement);
        assert_eq!(written.cell, stored(name).cell, "{name}");
        assert_eq!(written.outside, stored(name).outside, "{name}");
    }
}

#[test]
fn a_chunk_qualifier_is_the_prefix_the_id_and_the_index() {
    let id = WriteId::new(1_700_000_000_000, *b"0123456789");
    let expected = [
        &[0xFF; 32][..],
        b"\x01\x8B\xCF\xE5\x68\x000123456789\0\0\x01\x02",
    ]
    .concat();
    assert_eq!(chunk::qualifier(id, 0x0102), expected);
}

#[test]
fn the_encoder_writes_the_label_vector() {
    let id = WriteId::new(1_700_000_000_000, *b"0123456789");
    let mut label = Label::of_column(id, b"photo");
    (
        label.chunk_count,
        label.chunk_bytes,
        label.stamped_by_server,
    ) = (3, 2548, true);

    assert_eq!(label.to_bytes(), fs::read(file("v2/photo.label")).unwrap());
    assert_eq!(
        chunk::label_qualifier(id),
        [&[0xFF; 32][..], &[0, 1], &id.0].concat()
    );
    assert_eq!(
        chunk::receipt_qualifier(id),
        [&[0xFF; 32][..], &[0, 2], &id.0].concat()
    );
}
