//! Expands the table of traps.

/// Defines `TRAPS`, `intrinsic`, and an enum with a `decode` function for each group.
macro_rules! traps {
    (
        intrinsics {$(
            $($i_side:ident $i_number:literal),+ => $intrinsic:ident
            = $i_name:ident $i_params:tt -> $i_result:ty;
        )*}
        $($(#[$attribute:meta])* enum $group:ident {$(
            $($side:ident $number:literal),+ => $variant:ident
            = $name:ident($($param:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
        )*})*
    ) => {
        pub(super) const TRAPS: &[Trap] = &[
            $(traps!(@row [$($i_side $i_number)+] $i_name $i_params $i_result),)*
            $($(traps!(@row [$($side $number)+] $name($($param: $type),*) $($result)?),)*)*
        ];

        pub(super) fn intrinsic(side: Side, number: u32) -> Option<Intrinsic> {
            match (side, number) {
                $($((Side::$i_side, $i_number))|+ => Some(Intrinsic::$intrinsic),)*
                _ => None,
            }
        }

        $(
            $(#[$attribute])*
            pub(crate) enum $group {
                $($variant($($type),*),)*
            }

            impl $group {
                /// Reads and checks a call's arguments, if the trap is in this group.
                #[inline(always)]
                pub(crate) fn decode(
                    side: Side,
                    number: u32,
                    caller: &Caller<'_>,
                ) -> Result<Option<Self>, Misuse> {
                    let args = &mut Args::new(caller);
                    Ok(Some(match (side, number) {
                        $($((Side::$side, $number))|+ => Self::$variant($(
                            <$type as Arg>::take(args)
                                .map_err(|bad| Misuse::Argument(stringify!($param), bad))?
                        ),*),)*
                        _ => return Ok(None),
                    }))
                }
            }
        )*
    };
    (@row [$($side:ident $number:literal)+] $name:ident($($param:ident: $type:ty),* $(,)?) $($result:ty)?) => {
        Trap {
            name: stringify!($name),
            numbers: &[$((Side::$side, $number)),+],
            params: &[$(<$type as Arg>::KIND),*],
            result: traps!(@kind $($result)?),
        }
    };
    (@kind) => { None };
    (@kind $type:ty) => { Some(<$type as Arg>::KIND) };
}
