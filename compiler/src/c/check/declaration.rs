//! Declarations: what each name comes to mean, and where its object lives.

use super::tree::{Contents, Definition, GlobalId, Helper, Linkage, Stmt};
use super::{Checked, Checker, Meaning};
use crate::c::lex::Span;
use crate::c::literal;
use crate::c::parse::ast::{
    Assertion, Declaration, Ident, Initializer, NamedType, Specifiers, Storage,
};
use crate::c::types::{Kind, Type};
use crate::diagnostic::Diagnostic;

impl Checker<'_> {
    /// Appends to `out` the statements that initialise any local variables.
    pub(super) fn declaration(&mut self, declaration: &Declaration, out: &mut Vec<Stmt>) {
        let (specifiers, declarators) = match declaration {
            Declaration::Assertion(assertion) => return self.assertion(assertion).unwrap_or(()),
            Declaration::Names(specifiers, declarators) => (specifiers, declarators),
        };
        if let (Some(&NamedType::Record { is_union, tag: Some(tag), members: None }), []) =
            (specifiers.named.as_deref(), &declarators[..])
        {
            self.forward_record(is_union, tag);
        }
        if declarators.is_empty() && !specifiers.words.is_empty() {
            self.cx.warn(specifiers.span, "this declares nothing");
        }
        let base = self.base_type(specifiers);
        for (declarator, initializer) in declarators {
            let Some(ident) = declarator.name else { continue };
            let ty = base
                .clone()
                .and_then(|base| self.derive(base, &declarator.derivations, ident.span));
            let declared =
                ty.and_then(|ty| self.declare(specifiers, ident, ty, initializer.as_ref(), out));
            if declared.is_err() && self.names.get_here(ident.name).is_none() {
                self.bind(ident, Meaning::Flawed);
            }
        }
    }

    /// Checks that the declaration which a `for` has just made holds only variables of the loop's.
    pub(super) fn loop_declaration(&mut self, declaration: &Declaration) {
        let Declaration::Names(_, declarators) = declaration else { return };
        for ident in declarators.iter().filter_map(|(declarator, _)| declarator.name) {
            if let Some((Meaning::Global(_) | Meaning::Type(_), _)) =
                self.names.get_here(ident.name)
            {
                self.cx.error(ident.span, "a `for` loop can declare only automatic variables");
            }
        }
    }

    pub(super) fn assertion(
        &mut self,
        Assertion { condition, message }: &Assertion,
    ) -> Checked<()> {
        if self.integer_constant(condition)? != 0 {
            return Ok(());
        }
        let units = message.iter().flat_map(|&token| literal::units(self.cx, token, true));
        let message = String::from_utf16_lossy(&units.collect::<Vec<_>>());
        let separator = if message.is_empty() { "" } else { ": " };
        self.fail(condition.span, format!("static assertion failed{separator}{message}"))
    }

    fn declare(
        &mut self,
        specifiers: &Specifiers,
        ident: Ident,
        ty: Type,
        initializer: Option<&Initializer>,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let is_local = !self.names.is_file_scope();
        let storage = specifiers.storage;
        let holds_nothing = storage == Some(Storage::Typedef)
            || ty.is_function()
            || (is_local && storage == Some(Storage::Extern));
        if let (true, Some(initializer)) = (holds_nothing, initializer) {
            let message = format!("`{}` cannot be initialised here", self.cx.text(ident.name));
            return self.fail(initializer.span(), message);
        }
        if specifiers.inline && (!ty.is_function() || storage == Some(Storage::Typedef)) {
            return self.fail(specifiers.span, "only a function can be `inline`");
        }
        match storage {
            Some(Storage::Typedef) => {
                ty.note_alias(&self.cx.text(ident.name));
                self.bind(ident, Meaning::Type(ty));
                Ok(())
            }
            Some(Storage::Auto | Storage::Register) if !is_local || ty.is_function() => {
                self.fail(specifiers.span, "`auto` and `register` are for local variables only")
            }
            Some(Storage::Static) if is_local && ty.is_function() => {
                self.fail(specifiers.span, "a `static` function cannot be declared in a block")
            }
            _ if ty.is_function() => self.declare_linked(specifiers, ident, ty).map(drop),
            Some(Storage::Extern) if initializer.is_none() => {
                self.declare_linked(specifiers, ident, ty).map(drop)
            }
            _ if !is_local => {
                let id = self.declare_linked(specifiers, ident, ty)?;
                let global = &self.program.globals[id.0];
                if storage.is_none() && global.linkage != Linkage::External {
                    let name = self.cx.text(ident.name);
                    let warning =
                        Diagnostic::warning(format!("`{name}` was `static` before, and stays so"));
                    self.cx.report(ident.span, warning.earlier(self.cx.site(global.span)));
                }
                self.define_object(id, ident, initializer)
            }
            Some(Storage::Static) => {
                let id = self.add_global(Some(ident.name), Linkage::None, ty, ident.span);
                self.bind(ident, Meaning::Global(id));
                self.define_object(id, ident, initializer)
            }
            _ => self.define_local(ident, ty, storage == Some(Storage::Register), initializer, out),
        }
    }

    /// Declares a name with linkage, reconciling it with every earlier declaration.
    pub(super) fn declare_linked(
        &mut self,
        specifiers: &Specifiers,
        ident: Ident,
        ty: Type,
    ) -> Checked<GlobalId> {
        let linkage = match specifiers.storage {
            Some(Storage::Static) => Linkage::Internal,
            None if specifiers.inline && ty.is_function() => Linkage::Inline,
            _ => Linkage::External,
        };
        let id = match self.program.linked.get(&ident.name) {
            Some(&id) => self.redeclare(id, ident, &ty, linkage).map(|()| id)?,
            None => self.add_global(Some(ident.name), linkage, ty, ident.span),
        };
        self.global(id).is_inline |= specifiers.inline;
        self.program.linked.insert(ident.name, id);
        self.bind(ident, Meaning::Global(id));
        Ok(id)
    }

    fn redeclare(
        &mut self,
        id: GlobalId,
        ident: Ident,
        ty: &Type,
        linkage: Linkage,
    ) -> Checked<()> {
        let (old, name) = (&mut self.program.globals[id.0], self.cx.text(ident.name));
        if self.cx.is_built_in(old.span) && !self.cx.is_built_in(ident.span) {
            (old.ty, old.linkage, old.span) = (ty.clone(), linkage, ident.span);
            return Ok(());
        }
        if self.cx.is_built_in(ident.span) && !old.is_implicit {
            return Ok(());
        }
        let was_implicit = std::mem::take(&mut old.is_implicit);
        let mut warning = None;
        if old.ty.is_compatible(ty) {
            old.ty = ty.composite(&old.ty);
        } else if was_implicit && ty.is_function() {
            warning =
                Some(format!("`{name}` is `{ty}`, but an earlier call took it to return `int`"));
            old.ty = ty.clone();
        } else {
            let (message, earlier) =
                (format!("`{name}` is `{ty}` here, but was declared as `{}`", old.ty), old.span);
            return Err(self.conflict(ident.span, message, earlier));
        }
        if (old.linkage, linkage, was_implicit) == (Linkage::External, Linkage::Internal, false) {
            warning = Some(format!("`{name}` is `static` here, but was not before"));
        }
        old.linkage = match (old.linkage, linkage) {
            (Linkage::Offered, _) | (Linkage::External, Linkage::Internal) => Linkage::Offered,
            (Linkage::Internal, _) | (_, Linkage::Internal) => Linkage::Internal,
            (Linkage::Inline, Linkage::Inline) => Linkage::Inline,
            _ => Linkage::External,
        };
        if let Some(warning) = warning {
            let warning = Diagnostic::warning(warning).earlier(self.cx.site(old.span));
            self.cx.report(ident.span, warning);
        }
        Ok(())
    }

    /// Notes that `ident` is the definition of a global, which may have only one.
    pub(super) fn begin_definition(&mut self, id: GlobalId, ident: Ident) -> Checked<()> {
        let global = self.global(id);
        if !matches!(global.contents, Contents::Absent | Contents::Tentative) {
            let (earlier, message) =
                (global.span, format!("`{}` is defined twice", self.cx.text(ident.name)));
            return Err(self.conflict(ident.span, message, earlier));
        }
        global.span = ident.span;
        self.note_definition(None, Definition::Global(id));
        Ok(())
    }

    fn define_object(
        &mut self,
        id: GlobalId,
        ident: Ident,
        initializer: Option<&Initializer>,
    ) -> Checked<()> {
        let Some(initializer) = initializer else {
            let global = self.global(id);
            if matches!(global.contents, Contents::Absent) {
                (global.contents, global.span) = (Contents::Tentative, ident.span);
            }
            return Ok(());
        };
        self.begin_definition(id, ident)?;
        self.initialize_global(id, initializer)
    }

    /// Declares the library's functions that generated code may call.
    pub(super) fn declare_helpers(&mut self) {
        for name in Helper::NAMES {
            let name = self.cx.names.intern(name.as_bytes());
            let id = self.program.linked.get(&name).copied().unwrap_or_else(|| {
                self.add_global(Some(name), Linkage::External, Type::VOID, Span::default())
            });
            self.program.helpers.push(id);
        }
    }

    /// Settles what was left open until the end of the file.
    pub(super) fn finish_globals(&mut self) {
        for index in 0..self.program.globals.len() {
            let global = &mut self.program.globals[index];
            let name = global.name.map(|name| self.cx.text(name)).unwrap_or_default();
            match (&global.contents, &global.ty.kind) {
                (Contents::Tentative, Kind::Array(element, None))
                    if global.linkage != Linkage::None && element.size().is_some() =>
                {
                    global.ty = (**element).clone().array(Some(1));
                    let message = format!("`{name}` has no length, so it gets one element");
                    self.cx.warn(global.span, message);
                }
                (Contents::Tentative, _) if global.ty.size().is_none() => {
                    let message =
                        format!("`{name}` cannot have the incomplete type `{}`", global.ty);
                    self.cx.error(global.span, message);
                }
                // q3lcc lets a `static` prototype stand for a function of another file.
                (Contents::Absent, _) => global.linkage = Linkage::External,
                (Contents::Code(_), _)
                    if global.linkage == Linkage::Internal
                        && !global.is_inline
                        && self.cx.sources.is_in_header(global.span) =>
                {
                    global.linkage = Linkage::Offered
                }
                _ => {}
            }
        }
    }
}
