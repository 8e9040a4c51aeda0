//! `a.b` and `a[i]`.

use super::scope::Symbol;
use super::{Checked, Checker, Ident, RecordId, Reported, Ty, TyKind, Value, ast};
use crate::diag::Code;
use crate::sema;
use crate::types::ArrayLength;

impl<'a> Checker<'a> {
    pub(super) fn member_access(&mut self, base: Value, path: &ast::Path) -> Checked<Value> {
        let (base, ident) = (self.tree.views().object_contents(base).unwrap_or(base), path.last.ident);
        match self.tree.kind(base.ty) {
            TyKind::Record(id) => match self.find_member(id, path)?[0] {
                Symbol::Field(owner, index) => self.inherited_field(base, owner, index, ident),
                symbol => self.symbol_value(symbol, ident),
            },
            TyKind::Object(_) => self.intrinsics().object_member(base, ident),
            TyKind::Array { length, .. }
                if self.tree.text(ident.name) == "Length"
                    && length != ArrayLength::Runtime
                    && (!self.tree.is_dxc() || self.tree.settings.hlsl.language_version == Some(2016)) =>
            {
                Ok(self.tree.uint(self.tree.cx.types.length(length).unwrap_or(0), ident.span))
            }
            _ => match self.tree.numeric(base.ty) {
                Some(numeric) => self.tree.named_components(base, numeric, ident),
                None => self.no_member(base.ty, ident, None),
            },
        }
    }

    /// What `path` names after a `.`; never empty.
    pub(super) fn find_member(&mut self, record: RecordId, path: &ast::Path) -> Checked<super::scope::Found> {
        let ty = self.tree.intern(TyKind::Record(record));
        self.open_builtin_record(ty);
        let (ident, own) = (path.last.ident, self.tree.records[record].scope);
        let scope = if path.is_qualified() { self.within(own, |checker| checker.qualifier_scope(path))? } else { None };
        let found = self.scopes.find_in(scope.unwrap_or(own), ident.name, Symbol::is_any);
        if found.is_empty() {
            let names =
                self.tree.records[record].fields.iter().map(|field| self.tree.text(field.declaration.ident.name));
            let nearest =
                sema::nearest(self.tree.text(ident.name), names.filter(|_| !self.is_quiet)).map(str::to_owned);
            return self.no_member(ty, ident, nearest);
        }
        Ok(found)
    }

    pub(super) fn no_member<T>(&mut self, ty: Ty, ident: Ident, nearest: Option<String>) -> Checked<T> {
        let message = format!("`{}` has no member named `{}`", self.tree.type_name(ty), self.tree.text(ident.name));
        let follows = self.syntax.skipped_names.contains(&ident.name);
        let error = self.tree.error(ident.span, Code::UnknownMember, message).follow_on(follows);
        if let Some(nearest) = nearest {
            error.help(format!("did you mean `{nearest}`?"));
        }
        Err(Reported)
    }

    pub(super) fn inherited_field(
        &mut self,
        object: Value,
        owner: RecordId,
        index: usize,
        ident: Ident,
    ) -> Checked<Value> {
        match self.tree.as_base(object, owner, ident.span) {
            Some(part) => Ok(self.tree.field(part, index, ident.span)),
            None => self.no_member(object.ty, ident, None),
        }
    }
}
