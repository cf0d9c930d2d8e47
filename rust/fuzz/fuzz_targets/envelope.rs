//! Feeds cells to the envelope parser and the decoder, as they are and with checksums forged.
#![no_main]

use cellguard_core::envelope::{self, Header, MAGIC, PREVIEW_BYTES, Placement};
use cellguard_core::value;
use libfuzzer_sys::fuzz_target;

fn read(cell: &[u8]) {
    let Ok(Some(mut header)) = envelope::parse(cell, cell.len() as u64) else {
        return;
    };
    let written = header.to_bytes().expect("a parsed header can be written");
    assert!(cell.starts_with(&written), "a header has one spelling");

    let rest = &cell[written.len()..];
    forge_block_checksums(&mut header, rest);
    let outside = if header.placement == Placement::Inline {
        &[]
    } else {
        rest
    };
    if let Ok(value) = value::assemble(&header, cell, outside) {
        let tail_bytes = cell.len() as u64 - header.envelope_bytes();
        assert_eq!(value.len() as u64, header.value_bytes + tail_bytes);
    }
}

/// Lets arbitrary payloads through to the decompressor.
fn forge_block_checksums(header: &mut Header, mut payload: &[u8]) {
    for entry in &mut header.blocks {
        let (stored, rest) = payload.split_at(payload.len().min(entry.stored_bytes as usize));
        entry.crc = crc32fast::hash(stored);
        payload = rest;
    }
}

fuzz_target!(|input: &[u8]| {
    read(input);

    // The fuzzer would never guess a CRC, and so never reach the checks behind it.
    let mut cell = input.to_vec();
    let header_bytes = usize::try_from(envelope::header_bytes(&cell)).unwrap_or(usize::MAX);
    if let Some((checked, crc)) = cell
        .get_mut(..header_bytes)
        .and_then(<[u8]>::split_last_chunk_mut)
    {
        checked[PREVIEW_BYTES..][..MAGIC.len()].copy_from_slice(&MAGIC);
        *crc = crc32fast::hash(checked).to_be_bytes();
        read(&cell);
    }
});
