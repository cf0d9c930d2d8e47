//! The size rules at their edges.

use cellguard_core::Refusal;
use cellguard_core::envelope::Placement;
use cellguard_core::size::{Limits, RowPolicy, Slot};

const SLOT: Slot = Slot {
    limit_bytes: 1000,
    key_bytes: 30,
    qualifier_bytes: 3,
};
const IN_ROW: RowPolicy = RowPolicy {
    max_bytes: 5000,
    external_above_bytes: None,
};

#[test]
fn the_lowest_limit_counts_and_the_server_adds_four_bytes() {
    let mut limits = Limits::default();
    assert_eq!(limits.cell_bytes(), u64::MAX);
    limits.request_bytes = Some(256 << 20);
    assert_eq!(limits.cell_bytes(), (256 << 20) - (128 << 10));
    limits.client_bytes = Some(10_485_760);
    assert_eq!(limits.cell_bytes(), 10_485_760);
    limits.server_bytes = Some(10_485_760);
    assert_eq!(limits.cell_bytes(), 10_485_756);
    limits.threshold_bytes = Some(4096);
    assert_eq!(limits.cell_bytes(), 4096);
}

#[test]
fn a_raw_block_fits_in_a_chunk() {
    assert_eq!(SLOT.block_bytes(500), Ok(500));
    assert_eq!(SLOT.block_bytes(1 << 20), Ok(1000 - 30 - 52));
    let long_key = Slot {
        key_bytes: 1000 - 52 - 63,
        ..SLOT
    };
    let no_room = Refusal::NoRoom { limit_bytes: 1000 };
    assert_eq!(long_key.block_bytes(500), Err(no_room));
}

#[test]
fn a_value_is_inline_exactly_while_its_envelope_fits() {
    let room = 1000 - 30 - 3 - 114 - 2 * 9;
    assert_eq!(SLOT.place(IN_ROW, 2, room), Ok(Placement::Inline));
    assert_eq!(SLOT.place(IN_ROW, 2, room + 1), Ok(Placement::Chunks));
}

#[test]
fn a_table_too_long_for_the_cell_is_refused() {
    assert_eq!(SLOT.place(IN_ROW, 94, 5000), Ok(Placement::Chunks));
    let no_room = Refusal::NoRoom { limit_bytes: 1000 };
    assert_eq!(SLOT.place(IN_ROW, 95, 5000), Err(no_room));
}

#[test]
fn past_the_row_limit_a_value_needs_a_root() {
    let too_large = Refusal::TooLargeForRow { max_bytes: 5000 };
    assert_eq!(SLOT.place(IN_ROW, 6, 5001), Err(too_large));
    for (threshold, first_external) in [(2000, 2001), (9000, 5001)] {
        let policy = RowPolicy {
            external_above_bytes: Some(threshold),
            ..IN_ROW
        };
        assert_eq!(
            SLOT.place(policy, 6, first_external - 1),
            Ok(Placement::Chunks)
        );
        assert_eq!(
            SLOT.place(policy, 6, first_external),
            Ok(Placement::External)
        );
    }
}
