//! Any file is either refused or yields records that can be read back, and damage to a valid file
//! never yields a record that was not written.
#![no_main]

use std::io::Cursor;

use cellguard_core::spool::format;
use libfuzzer_sys::fuzz_target;

const SALT: u32 = 0x5eed;

fn records(file: &[u8]) -> Vec<(u64, Vec<u8>)> {
    let Ok(contents) = format::scan(Cursor::new(file)) else {
        return Vec::new();
    };
    assert!(contents.torn_bytes <= file.len() as u64);
    let read = |record: &format::Pending| {
        format::read_record(Cursor::new(file), contents.salt, record.offset)
            .expect("a record that the scan listed")
    };
    let listed = contents.pending.iter().chain(&contents.stranded);
    listed.map(read).collect()
}

fuzz_target!(|input: (Vec<(u64, Vec<u8>)>, Vec<(u16, u8)>, u16, &[u8])| {
    let (written, edits, cut, garbage) = input;
    records(garbage);

    let mut file = format::file_header(format::Kind::Log, b"cluster", SALT);
    records(&[&file, garbage].concat());

    for (stamp, payload) in &written {
        format::put_record(&mut file, SALT, *stamp, payload);
    }
    assert_eq!(records(&file), written);

    // Three changed bytes are too few to forge a checksum by chance.
    for &(place, byte) in edits.iter().take(3) {
        let place = usize::from(place) % file.len();
        file[place] = byte;
    }
    file.truncate(file.len().saturating_sub(cut.into()));
    let mut rest = written.iter();
    for record in records(&file) {
        assert!(rest.any(|original| *original == record));
    }
});
