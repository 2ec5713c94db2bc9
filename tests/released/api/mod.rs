//! Every public item of the released crates. Nothing here runs: a break is an error of the compiler's.
//!
//! Each module lists one crate's items in the notation of the macros below.

#![allow(dead_code, reason = "the checks only have to compile")]

use std::panic::{RefUnwindSafe, UnwindSafe};

/// Calls each function with arguments of these types, and returns its result as that type.
macro_rules! signatures {
    ($(
        fn $($path:ident)::+ $(<$($lifetime:lifetime),*>)?
        ($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
    )*) => {$(
        const _: () = {
            fn call $(<$($lifetime),*>)? ($($argument: $type),*) $(-> $result)? {
                $($path)::+($($argument),*)
            }
        };
    )*};
}

/// Takes these fields out of each struct.
macro_rules! public_fields {
    ($($name:ident $(<$lifetime:lifetime>)? { $($field:ident: $type:ty),* $(,)? })*) => {$(
        const _: () = {
            fn read $(<$lifetime>)? (value: $name $(<$lifetime>)?) {
                $(let _field: $type = value.$field;)*
            }
        };
    )*};
}

/// Also builds each struct from these fields, which fails once it has another.
macro_rules! open_structs {
    ($($name:ident $(<$lifetime:lifetime>)? { $($field:ident: $type:ty),* $(,)? })*) => {$(
        public_fields! { $name $(<$lifetime>)? { $($field: $type),* } }
        const _: () = {
            #[allow(clippy::too_many_arguments, reason = "there is one for each field")]
            fn build $(<$lifetime>)? ($($field: $type),*) -> $name $(<$lifetime>)? {
                $name { $($field),* }
            }
        };
    )*};
}

/// Builds each variant, and matches each enum with no arm to spare, which fails once it has another.
macro_rules! enums {
    ($($name:ident $(<$lifetime:lifetime>)? {
        $($variant:ident $(($($item:ty),*))? $({ $($field:ident: $type:ty),* })?),* $(,)?
    })*) => {$(
        const _: () = {
            fn check $(<$lifetime>)? (value: &$name $(<$lifetime>)?) {
                match value {
                    $($name::$variant { .. } => {
                        $(let _: fn($($item),*) -> _ = $name::$variant;)?
                        $(let _ = |$($field: $type),*| $name::$variant { $($field),* };)?
                    })*
                }
            }
        };
    )*};
}

/// Also holds each variant to its number, which callers use as an index.
macro_rules! unit_enums {
    ($($name:ident { $($variant:ident),* $(,)? })*) => {$(
        enums! { $name { $($variant),* } }
        const _: () = {
            #[allow(clippy::enum_variant_names, reason = "the names are the released ones")]
            enum Released { $($variant),* }
            $(assert!($name::$variant as usize == Released::$variant as usize);)*
        };
    )*};
}

/// Holds each type to these traits.
macro_rules! implements {
    ($($type:ty: $($bound:path),+;)*) => {$(
        const _: fn() = || {
            fn check<T: $($bound +)+>() {}
            check::<$type>();
        };
    )*};
}

/// The traits that a type gets from its fields, and so can lose by a private change.
trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}

impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

mod aggregate;
mod enrich;
mod exposition;
mod inventory;
mod program;
mod simulator;
