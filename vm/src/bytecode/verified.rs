//! An image that has passed the verifier, with what that found out.

use super::image::words;
use super::verify::{Depths, verify};
use super::{CodeAddress, Function, FunctionId, Image, VerifyError};

pub(crate) struct Verified {
    pub(crate) image: Image,
    /// In the order of the code.
    pub(crate) functions: Vec<Function>,
    depths: Depths,
    /// Sorted: every word of data or of the target list that could be an instruction's number.
    listed_targets: Vec<CodeAddress>,
}

impl Verified {
    pub(crate) fn new(image: Image) -> Result<Self, VerifyError> {
        let (functions, depths) = verify(&image.code)?;
        let mut listed_targets: Vec<_> = words(&image.data)
            .chain(image.jump_targets.iter().copied())
            .map(CodeAddress)
            .filter(|target| target.0 != 0 && depths.get(target.index()) == Some(&Some(0)))
            .collect();
        listed_targets.sort_unstable();
        listed_targets.dedup();
        Ok(Self { image, functions, depths, listed_targets })
    }

    /// The function that starts at `entry`.
    pub(crate) fn function_id(&self, entry: CodeAddress) -> Option<FunctionId> {
        let found = self.functions.binary_search_by_key(&entry, |function| function.entry);
        found.ok().map(|index| FunctionId(index as u32))
    }

    /// The depth of the operand stack before an instruction, if execution can arrive there.
    pub(crate) fn depth_at(&self, at: CodeAddress) -> Option<u8> {
        self.depths[at.index()]
    }

    /// Whether execution reaches `at` with nothing on the operand stack.
    pub(crate) fn is_statement(&self, at: CodeAddress) -> bool {
        self.depth_at(at) == Some(0)
    }

    /// The statements of a function that a jump table may name.
    pub(crate) fn listed_targets(&self, function: &Function) -> &[CodeAddress] {
        let all = &self.listed_targets;
        let first = all.partition_point(|&target| target <= function.entry);
        &all[first..all.partition_point(|&target| target < function.end)]
    }
}
