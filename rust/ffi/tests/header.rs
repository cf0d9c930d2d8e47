//! The committed header is the one that the sources give.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_has_not_drifted() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let header = root.join("include/cellguard.h");
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap())
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    let generated = String::from_utf8(generated).unwrap();
    if env::var_os("CELLGUARD_WRITE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }

    let committed = fs::read_to_string(header).unwrap();
    assert!(
        committed.lines().eq(generated.lines()),
        "the header has drifted; run ./dev header"
    );
}
