//! Function definitions.

use foldhash::HashMap;

use super::body::Body;
use super::tree::{GlobalId, Variable};
use super::{Checked, Checker, Meaning};
use crate::c::lex::{Name, Span};
use crate::c::parse::ast::{self, Declaration, Derivation, Ident, Parameters, Storage};
use crate::c::types::Type;
use crate::diagnostic::count;
use crate::limits;

/// What the parentheses of a definition declare, all of which its body sees.
struct Declared {
    parameters: Vec<(Option<Ident>, Type)>,
    tags: Vec<(Name, (Type, Span))>,
    enumerators: Vec<(Name, (Meaning, Span))>,
}

impl Checker<'_> {
    pub(super) fn function(&mut self, function: &ast::Function) -> Checked<()> {
        let ast::Function { specifiers, declarator, body, .. } = function;
        let (Some(ident), [Derivation::Function(parameters), outer @ ..]) =
            (declarator.name, &declarator.derivations[..])
        else {
            unreachable!("the parser makes functions of function declarators only");
        };
        let heading = self.base_type(specifiers).and_then(|base| {
            let result = self.derive(base, outer, ident.span)?;
            let declared = self.scoped(|this| this.parentheses(parameters, function))?;
            let types = declared.parameters.iter().map(|(_, ty)| ty.clone()).collect();
            let ty = self.function_type(result.clone(), parameters, types, ident.span)?;
            Ok((self.declare_linked(specifiers, ident, ty)?, result.unqualified(), declared))
        });
        let (id, result, declared) = heading.inspect_err(|_| self.bind(ident, Meaning::Flawed))?;
        self.begin_definition(id, ident)?;
        self.check_heading(id, ident, specifiers, &declared.parameters)?;
        let first_slot = u32::from(result.is_passed_by_address());
        let slots = first_slot + declared.parameters.len() as u32;
        let is_variadic = matches!(parameters, Parameters::Typed { variadic: true, .. });
        self.body = Some(Body::new(ident.name, result, is_variadic.then_some(slots)));
        let (block, ()) = self.block(|this, out| {
            this.bind_in_body(declared, first_slot);
            this.statements(&body.statements, out);
        });
        self.finish_function(id, block, body.end);
        Ok(())
    }

    /// Checks the parameters, in the scope that the caller has opened for them.
    fn parentheses(
        &mut self,
        parameters: &Parameters,
        function: &ast::Function,
    ) -> Checked<Declared> {
        let parameters = self.named_parameters(parameters, function)?;
        let enumerators =
            self.names.here().filter(|(_, (meaning, _))| matches!(meaning, Meaning::Constant(_)));
        Ok(Declared {
            parameters,
            tags: self.tags.here().map(|(name, tag)| (name, tag.clone())).collect(),
            enumerators: enumerators.map(|(name, value)| (name, value.clone())).collect(),
        })
    }

    fn bind_in_body(&mut self, declared: Declared, first_slot: u32) {
        declared.tags.into_iter().for_each(|(name, tag)| self.tags.bind(name, tag));
        declared.enumerators.into_iter().for_each(|(name, value)| self.names.bind(name, value));
        for (slot, (ident, ty)) in (first_slot..).zip(declared.parameters) {
            ident.into_iter().for_each(|ident| self.bind_parameter(ident, slot, &ty));
        }
    }

    /// What a definition must satisfy beyond being a declaration.
    fn check_heading(
        &mut self,
        id: GlobalId,
        ident: Ident,
        specifiers: &ast::Specifiers,
        parameters: &[(Option<Ident>, Type)],
    ) -> Checked<()> {
        let Some(signature) = self.global(id).ty.signature().cloned() else { return Ok(()) };
        let wanted = signature.parameters.as_ref().map_or(parameters.len(), Vec::len);
        if wanted != parameters.len() {
            let message = format!("the prototype has {}", count(wanted, "parameter"));
            return self.fail(ident.span, message);
        }
        // Only an old-style definition can get here with other types than its prototype's.
        for (passed, (name, taken)) in signature.parameters.iter().flatten().zip(parameters) {
            let manner = |ty: &Type| (ty.is_float(), ty.is_record(), ty.is_wide());
            if manner(passed) != manner(taken) {
                let message = format!("this is `{taken}`, but the prototype passes `{passed}`");
                return self.fail(name.unwrap_or(ident).span, message);
            }
        }
        if !matches!(specifiers.storage, None | Some(Storage::Static | Storage::Extern)) {
            return self.fail(specifiers.span, "a function can only be `static` or `extern`");
        }
        if parameters.len() + usize::from(signature.result.is_passed_by_address())
            > limits::ARGUMENTS
        {
            let message = format!("a function has at most {} parameters", limits::ARGUMENTS);
            return self.fail(ident.span, message);
        }
        if !signature.result.is_void() {
            self.size_of(&signature.result, ident.span, "a result")?;
        }
        Ok(())
    }

    fn bind_parameter(&mut self, ident: Ident, slot: u32, ty: &Type) {
        let variable = Variable::Parameter(slot);
        let meaning = match self.size_of(ty, ident.span, "a parameter") {
            Ok(_) => Meaning::Variable { variable, ty: ty.clone(), is_register: false },
            Err(_) => Meaning::Flawed,
        };
        self.bind(ident, meaning);
    }

    fn named_parameters(
        &mut self,
        parameters: &Parameters,
        function: &ast::Function,
    ) -> Checked<Vec<(Option<Ident>, Type)>> {
        let names = match parameters {
            Parameters::Named(names) => names,
            Parameters::Typed { list, .. } => {
                let names = list.iter().map(|parameter| parameter.declarator.name);
                return Ok(names.zip(self.parameter_types(parameters)?).collect());
            }
        };
        let mut types: HashMap<_, _> = names.iter().map(|ident| (ident.name, None)).collect();
        for declaration in &function.old_style {
            let Declaration::Names(specifiers, declarators) = declaration else { continue };
            let base = self.base_type(specifiers)?;
            for (declarator, initializer) in declarators {
                let ty = self.parameter_type(specifiers, base.clone(), declarator)?;
                match declarator.name.and_then(|ident| types.get_mut(&ident.name)) {
                    Some(Some(_)) => return self.fail(declarator.span, "this is already declared"),
                    Some(slot) if initializer.is_none() => *slot = Some(ty),
                    _ => return self.fail(declarator.span, "this does not declare a parameter"),
                }
            }
        }
        Ok(names
            .iter()
            .map(|ident| (Some(*ident), types[&ident.name].clone().unwrap_or(Type::INT)))
            .collect())
    }
}
