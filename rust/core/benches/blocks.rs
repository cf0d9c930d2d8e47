//! The core's own speed on one block, with no JVM or server.

use std::hint::black_box;
use std::time::Duration;

use cellguard_core::block::Coder;
use cellguard_core::cipher::{Key, TAG_BYTES};
use criterion::{Criterion, Throughput};

const BLOCK_BYTES: usize = 1000 << 10;

fn logs() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..)
        .flat_map(|line: u64| {
            let (order, millis) = (random.u32(..10_000), random.u32(..250));
            format!("{line:012} INFO GET /api/v2/orders/{order} completed in {millis} ms\n")
                .into_bytes()
        })
        .take(BLOCK_BYTES)
        .collect()
}

fn noise() -> Vec<u8> {
    let mut bytes = vec![0; BLOCK_BYTES];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .sample_size(30)
        .configure_from_args();
    let key = Key([1; _]);
    let mut coder = Coder::default();
    for (name, block) in [("logs", logs()), ("random", noise())] {
        let block = [block, vec![0; TAG_BYTES as usize]].concat();
        let mut buffer = block.clone();
        let (entry, stored) = coder
            .seal(&key, 0, &mut buffer, true)
            .expect("zstd takes any bytes");
        let stored = stored.to_vec();
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(BLOCK_BYTES as u64));
        // Both start with the copy that a call through JNI makes.
        group.bench_function("seal", |run| {
            run.iter(|| {
                buffer.clone_from(black_box(&block));
                coder
                    .seal(&key, 0, &mut buffer, true)
                    .map(|sealed| sealed.0)
            });
        });
        group.bench_function("open", |run| {
            run.iter(|| {
                buffer.clone_from(black_box(&stored));
                let opened = coder.open(Some(&key), 0, entry, &mut buffer, BLOCK_BYTES);
                opened.expect("the block is sound").len()
            });
        });
        group.finish();
    }
    criterion.final_summary();
}
