//! The size rules at their edges.

use cellguard_core::Refusal;
use cellguard_core::envelope::Placement;
use cellguard_core::size::{Limits, Slot};

const SLOT: Slot = Slot {
    limit_bytes: 1000,
    key_bytes: 30,
    qualifier_bytes: 3,
    wanted_block_bytes: 500,
    in_row_max_bytes: 5000,
    external_above_bytes: None,
    value_bytes: None,
};
const NO_ROOM: Refusal = Refusal::NoRoom { limit_bytes: 1000 };

/// Places blocks that take `packed_bytes` without their tags.
fn place(slot: Slot, block_count: u64, packed_bytes: u64) -> Result<Placement, Refusal> {
    slot.plan()?
        .place(block_count, packed_bytes + 16 * block_count)
}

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
    let block_bytes = |slot: Slot| slot.plan().map(|plan| plan.block_bytes);
    assert_eq!(block_bytes(SLOT), Ok(500));
    let greedy = Slot {
        wanted_block_bytes: 1 << 20,
        ..SLOT
    };
    assert_eq!(block_bytes(greedy), Ok(1000 - 30 - 52 - 16));
    let long_key = Slot {
        key_bytes: 1000 - 52 - 16 - 63,
        ..SLOT
    };
    assert_eq!(block_bytes(long_key), Err(NO_ROOM));
}

#[test]
fn a_value_is_inline_exactly_while_its_envelope_fits() {
    let room = 1000 - 30 - 3 - 146 - 2 * (9 + 16);
    assert_eq!(place(SLOT, 2, room), Ok(Placement::Inline));
    assert_eq!(place(SLOT, 2, room + 1), Ok(Placement::Chunks));
}

#[test]
fn a_table_too_long_for_the_cell_is_refused() {
    assert_eq!(SLOT.plan().unwrap().max_blocks, 91);
    assert_eq!(place(SLOT, 91, 5000), Ok(Placement::Chunks));
    assert_eq!(place(SLOT, 92, 5000), Err(NO_ROOM));
}

#[test]
fn past_the_row_limit_a_value_needs_a_root() {
    let too_large = Refusal::TooLargeForRow { max_bytes: 5000 };
    assert_eq!(place(SLOT, 6, 5001), Err(too_large));
    for (threshold, first_external) in [(2000, 2001), (9000, 5001)] {
        let slot = Slot {
            external_above_bytes: Some(threshold),
            ..SLOT
        };
        assert_eq!(place(slot, 6, first_external - 1), Ok(Placement::Chunks));
        assert_eq!(place(slot, 6, first_external), Ok(Placement::External));
    }
}

#[test]
fn an_object_gets_blocks_large_enough_for_its_table_to_fit() {
    let slot = Slot {
        external_above_bytes: Some(2000),
        value_bytes: Some(89_000),
        ..SLOT
    };
    let plan = slot.plan().unwrap();

    assert_eq!((plan.block_bytes, plan.row_bytes), (1000, 0));
    assert_eq!(place(slot, 89, 89), Ok(Placement::External));
}
