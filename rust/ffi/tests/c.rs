//! Compiles C programs against the committed header and the shared library, and runs them.
#![cfg(unix)]

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn run(command: &mut Command) -> String {
    let output = command.current_dir(checkout()).output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed).into_owned();
    assert!(output.status.success(), "{command:?} printed:\n{printed}");
    printed
}

fn compile(source: &str) -> PathBuf {
    let test = env::current_exe().unwrap();
    let libraries = test.parent().unwrap().display();
    let program =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(Path::new(source).file_stem().unwrap());
    run(Command::new("cc")
        .args("-std=c99 -g -Wall -Wextra -Werror -pedantic -Irust/ffi/include".split(' '))
        .args([source, "-lcellguard_ffi"])
        .args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}")])
        .arg("-o")
        .arg(&program));
    program
}

/// `./dev test` names Valgrind in the environment wherever it is to be had.
#[test]
fn the_c_test_passes() {
    let mut command = Command::new("env");
    if let Some(valgrind) = env::var_os("CELLGUARD_VALGRIND") {
        command.arg(valgrind);
        command.args([
            "--error-exitcode=1",
            "--leak-check=full",
            "--errors-for-leak-kinds=all",
        ]);
    }
    let printed = run(command
        .arg(compile("tests/c/format_test.c"))
        .args(["tests/golden/v1", "tests/golden/v2"]));

    for index in [
        include_str!("../../../tests/golden/v1/index.tsv"),
        include_str!("../../../tests/golden/v2/index.tsv"),
    ] {
        let vectors = index.lines().count() - 1;
        assert!(printed.contains(&format!("{vectors} vectors")), "{printed}");
    }
}

#[test]
fn the_example_runs() {
    let printed = run(&mut Command::new(compile("examples/c/round_trip.c")));

    assert_eq!(
        printed,
        "12582912 bytes in 15 cells\n12582912 bytes read back, identical\n"
    );
}
