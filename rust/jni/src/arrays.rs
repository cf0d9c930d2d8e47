//! Copies between Java arrays and Rust slices. The JVM checks every bound.

use bytemuck::{cast_slice, cast_slice_mut};
use jni::Env;
use jni::objects::{JByteArray, JLongArray, JObjectArray};

use crate::error::Outcome;

/// Fills `bytes` from `array`, starting at `offset`.
pub fn read_into(env: &Env, array: &JByteArray, offset: i32, bytes: &mut [u8]) -> Outcome<()> {
    Ok(array.get_region(env, offset, cast_slice_mut(bytes))?)
}

/// Copies `N` bytes of `array`, starting at `offset`.
pub fn read_exact<const N: usize>(env: &Env, array: &JByteArray, offset: i32) -> Outcome<[u8; N]> {
    let mut bytes = [0; N];
    read_into(env, array, offset, &mut bytes)?;
    Ok(bytes)
}

/// Copies `length` bytes of `array`, starting at `offset`.
pub fn read(env: &Env, array: &JByteArray, offset: i32, length: usize) -> Outcome<Vec<u8>> {
    let mut bytes = vec![0; length];
    read_into(env, array, offset, &mut bytes)?;
    Ok(bytes)
}

/// Copies `bytes` into `array`, starting at `offset`.
pub fn write(env: &Env, array: &JByteArray, offset: i32, bytes: &[u8]) -> Outcome<()> {
    Ok(array.set_region(env, offset, cast_slice(bytes))?)
}

/// Makes a Java `long[]`.
pub fn new_longs<'local>(env: &mut Env<'local>, values: &[i64]) -> Outcome<JLongArray<'local>> {
    let array = JLongArray::new(env, values.len())?;
    array.set_region(env, 0, values)?;
    Ok(array)
}

/// Makes a Java `byte[][]`.
pub fn new_arrays<'local>(
    env: &mut Env<'local>,
    values: &[Vec<u8>],
) -> Outcome<JObjectArray<'local, JByteArray<'local>>> {
    let array = JObjectArray::<JByteArray>::new(env, values.len(), JByteArray::default())?;
    for (index, value) in values.iter().enumerate() {
        let element = env.byte_array_from_slice(value)?;
        array.set_element(env, index, &element)?;
        env.delete_local_ref(element);
    }
    Ok(array)
}
