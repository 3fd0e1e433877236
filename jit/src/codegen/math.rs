//! The math intrinsics: an instruction where there is one, and otherwise a call of the VM's own
//! definition. Cranelift would turn a rounding that the processor lacks into a call of libm.

use cranelift_codegen::ir::types::{F32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use qvmkit_vm::Intrinsic;
use qvmkit_vm::backend::Expr;

use super::abi;
use super::translator::Translator;

impl Translator<'_> {
    pub(super) fn math(&mut self, intrinsic: Intrinsic, args: &[Expr; 2]) -> Value {
        let [x, y] = args.each_ref().map(|arg| self.typed(arg, true));
        match intrinsic {
            Intrinsic::Sqrt => self.b.ins().sqrt(x),
            Intrinsic::Floor if self.isa.has_round() => self.b.ins().floor(x),
            Intrinsic::Ceil if self.isa.has_round() => self.b.ins().ceil(x),
            _ => {
                let signature = abi::signature(self.isa.default_call_conv(), &[F32; 2], &[F32]);
                let signature = self.b.import_signature(signature);
                let helper = helper(intrinsic) as usize;
                let helper = self.b.ins().iconst(I64, helper as i64);
                let call = self.b.ins().call_indirect(signature, helper, &[x, y]);
                self.base = None;
                self.b.inst_results(call)[0]
            }
        }
    }
}

/// A function that computes a math intrinsic.
fn helper(intrinsic: Intrinsic) -> extern "C" fn(f32, f32) -> f32 {
    macro_rules! one_of {
        ($($name:ident)*) => {
            match intrinsic {
                $(Intrinsic::$name => {
                    extern "C" fn compute(first: f32, second: f32) -> f32 {
                        Intrinsic::$name.math(first, second)
                    }
                    compute
                })*
                _ => unreachable!("{intrinsic:?} needs no helper"),
            }
        };
    }
    one_of!(Sin Cos Acos Atan2 Floor Ceil)
}
