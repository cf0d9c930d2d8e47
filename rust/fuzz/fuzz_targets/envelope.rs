//! Feeds cells to the envelope parser and the decoder, as they are and with checksums forged.
#![no_main]

use cellguard_core::chunk::WriteId;
use cellguard_core::cipher::Key;
use cellguard_core::envelope::{self, Header, MAGIC, PREVIEW_BYTES, Placement};
use cellguard_core::label::Label;
use cellguard_core::size::Slot;
use cellguard_core::value::{self, Attempt};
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

/// The fuzzer would never guess a tag, so it also writes values, and then damages them.
fn write_and_read(value: &[u8]) {
    let slot = Slot {
        limit_bytes: u64::MAX,
        key_bytes: 0,
        qualifier_bytes: 0,
        wanted_block_bytes: 64 + u64::from(value[0]),
        in_row_max_bytes: u64::MAX,
        external_above_bytes: None,
        value_bytes: None,
    };
    let attempt = Attempt {
        id: WriteId([1; _]),
        owner: [0; _],
        qualifier: &[],
        stamped_by_server: false,
    };
    let (sealed, blocks) = value::seal(value, slot.plan().unwrap(), Key([2; _]), true).unwrap();
    let mut cell = [sealed.lay_out(attempt).unwrap().header, blocks.concat()].concat();
    let mut header = envelope::parse(&cell, cell.len() as u64).unwrap().unwrap();
    assert_eq!(value::assemble(&header, &cell, &[]).unwrap(), value);

    let payload = &mut cell[header.to_bytes().unwrap().len()..];
    payload[usize::from(u16::from_be_bytes([value[1], value[2]])) % payload.len()] ^= value[3] | 1;
    forge_block_checksums(&mut header, payload);
    assert!(value::assemble(&header, &cell, &[]).is_err());
}

fuzz_target!(|input: &[u8]| {
    read(input);
    if let Some(label) = Label::parse(input) {
        assert_eq!(Label::parse(&label.to_bytes()), Some(label));
    }
    if input.len() > PREVIEW_BYTES {
        write_and_read(input);
    }

    // Nor would it guess a CRC. The four layouts' headers differ by a key and an owner.
    let longest = usize::try_from(envelope::header_bytes(input)).unwrap_or(usize::MAX);
    for missing in [0, 16, 32, 48] {
        let mut cell = input.to_vec();
        if let Some((checked, crc)) = cell
            .get_mut(..(longest - missing).max(envelope::FIXED_BYTES))
            .and_then(<[u8]>::split_last_chunk_mut)
        {
            checked[PREVIEW_BYTES..][..MAGIC.len()].copy_from_slice(&MAGIC);
            *crc = crc32fast::hash(checked).to_be_bytes();
            read(&cell);
        }
    }
});
