//! The one place where a Rust failure or panic becomes a Java exception.

use std::any::Any;
use std::num::TryFromIntError;
use std::sync::OnceLock;

use cellguard_core::{Damage, Refusal};
use jni::errors::ErrorPolicy;
use jni::objects::{Global, JClass};
use jni::strings::JNIString;
use jni::{Env, EnvUnowned};

/// Why an export failed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Thrown as `RefusedException`.
    #[error("{0}")]
    Refused(String),
    /// Thrown as `CorruptValueException`.
    #[error("{0}")]
    Damaged(String),
    /// A fault in Cellguard itself, thrown as `IllegalStateException`.
    #[error("Cellguard's native library failed: {0}")]
    Internal(String),
}

/// What the body of an export returns.
pub type Outcome<T> = Result<T, Failure>;

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.to_string())
    }
}

impl From<Damage> for Failure {
    fn from(damage: Damage) -> Self {
        Self::Damaged(damage.to_string())
    }
}

impl From<cellguard_core::Error> for Failure {
    fn from(error: cellguard_core::Error) -> Self {
        match error {
            cellguard_core::Error::Refused(refusal) => refusal.into(),
            cellguard_core::Error::Damaged(damage) => damage.into(),
        }
    }
}

impl From<jni::errors::Error> for Failure {
    fn from(error: jni::errors::Error) -> Self {
        Self::Internal(error.to_string())
    }
}

impl From<TryFromIntError> for Failure {
    fn from(error: TryFromIntError) -> Self {
        Self::Internal(error.to_string())
    }
}

/// The exception classes, handed over at load because a look-up by name would miss relocated ones.
pub struct Exceptions {
    pub refused: Global<JClass<'static>>,
    pub damaged: Global<JClass<'static>>,
    pub internal: Global<JClass<'static>>,
}

pub static EXCEPTIONS: OnceLock<Exceptions> = OnceLock::new();

/// Runs the body of an export. On failure or panic it throws, and Java ignores the default result.
pub fn export<'local, T: Default + 'local>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Outcome<T>,
) -> T {
    env.with_env(body).resolve::<Throw>()
}

struct Throw;

impl<T: Default> ErrorPolicy<T, Failure> for Throw {
    type Captures<'env: 'call, 'call> = ();

    fn on_error<'env: 'call, 'call>(
        env: &mut Env<'env>,
        (): &mut (),
        failure: Failure,
    ) -> jni::errors::Result<T> {
        // An exception that the JVM raised, such as OutOfMemoryError, says more than ours would.
        if !env.exception_check() {
            let message = JNIString::new(failure.to_string());
            // Throwing always returns an error, which only says that an exception is now pending.
            let _pending = match (EXCEPTIONS.get(), failure) {
                (Some(all), Failure::Refused(_)) => env.throw_new(&all.refused, message),
                (Some(all), Failure::Damaged(_)) => env.throw_new(&all.damaged, message),
                (Some(all), Failure::Internal(_)) => env.throw_new(&all.internal, message),
                (None, failure) => env.throw(failure.to_string()),
            };
        }
        Ok(T::default())
    }

    fn on_panic<'env: 'call, 'call>(
        env: &mut Env<'env>,
        captures: &mut (),
        payload: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| payload.downcast_ref::<&str>().copied())
            .unwrap_or("no message");
        Self::on_error(
            env,
            captures,
            Failure::Internal(format!("panic: {message}")),
        )
    }
}
