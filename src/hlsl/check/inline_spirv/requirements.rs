//! `vk::ext_capability` and `vk::ext_extension`. A header may wrap many extensions, so the module declares only those
//! of the code that it holds.

use super::InlineSpirv;
use crate::base::{HashSet, Name};
use crate::hir::{ExprKind, FunctionId, Item, Node};
use crate::hlsl::check::{Checked, Ty, TyKind, ast};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Requirement {
    Capability(u32),
    Extension(Name),
}

impl<'a> InlineSpirv<'_, 'a> {
    fn read_requirements(&mut self, attributes: &'a [ast::Attribute]) -> Checked<Vec<Requirement>> {
        let mut requirements = Vec::new();
        for attribute in self.checker.vulkan_attributes(attributes, "ext_capability") {
            requirements.push(Requirement::Capability(self.checker.argument_number(attribute, 0)?));
        }
        for attribute in self.checker.vulkan_attributes(attributes, "ext_extension") {
            requirements.push(Requirement::Extension(self.checker.attribute_string(attribute, 0)?));
        }
        Ok(requirements)
    }

    fn require_all(&mut self, requirements: Vec<Requirement>) {
        if !self.checker.body.is_unevaluated {
            self.checker
                .inline_spirv
                .requirements
                .extend(requirements.into_iter().map(|one| (self.checker.tree.frame.function, one)));
        }
    }

    /// Notes what the attributes ask for, on behalf of the function that is being checked.
    pub fn require_from_attributes(&mut self, attributes: &'a [ast::Attribute]) -> Checked<()> {
        self.read_requirements(attributes).map(|requirements| self.require_all(requirements))
    }

    fn requirements_of(&self, ty: Ty) -> Vec<Requirement> {
        self.checker
            .inline_spirv
            .type_requirements
            .get(&self.checker.tree.plain(self.checker.tree.innermost(ty)))
            .cloned()
            .unwrap_or_default()
    }

    /// Notes that a value of this type is made.
    pub fn require_for_type(&mut self, ty: Ty) {
        self.require_all(self.requirements_of(ty));
    }

    fn add_type_requirements(&mut self, ty: Ty, requirements: Vec<Requirement>) {
        for requirement in requirements {
            let known = self
                .checker
                .inline_spirv
                .type_requirements
                .entry(self.checker.tree.plain(self.checker.tree.innermost(ty)))
                .or_default();
            if !known.contains(&requirement) {
                known.push(requirement);
            }
        }
    }

    /// Gives a type what the attributes of its alias, member or definition ask for.
    pub fn attach_requirements(&mut self, ty: Ty, attributes: &'a [ast::Attribute]) -> Checked<()> {
        let requirements = self.read_requirements(attributes)?;
        match self.checker.tree.kind(self.checker.tree.innermost(ty)) {
            TyKind::Record(_) | TyKind::Spelled(_) => self.add_type_requirements(ty, requirements),
            _ => self.require_all(requirements),
        }
        Ok(())
    }

    pub(super) fn inherit_requirements(&mut self, whole: Ty, part: Ty) {
        self.add_type_requirements(whole, self.requirements_of(part));
    }

    /// Visits what the entry points, the exported functions and the initializers of globals reach. Gives the functions.
    pub(super) fn walk_used_code(&self, visit: &mut dyn FnMut(Node)) -> HashSet<FunctionId> {
        let (cx, mut statements) = (&*self.checker.tree.cx, Vec::new());
        let mut pending: Vec<_> =
            self.checker.tree.unit.entry_points.iter().filter_map(|entry| entry.function).collect();
        for &item in &self.checker.tree.unit.items {
            match item {
                Item::Function(id) => {
                    pending.extend((cx.functions[id].exported || self.checker.tree.settings.no_link).then_some(id))
                }
                Item::Initialize(statement) => statements.push(statement),
            }
        }
        let mut used = HashSet::default();
        loop {
            statements.extend(pending.drain(..).filter(|&id| used.insert(id)).filter_map(|id| cx.functions[id].body));
            let Some(statement) = statements.pop() else { return used };
            cx.walk(Node::Stmt(statement), &mut |node| {
                visit(node);
                if let Node::Expr(expr) = node
                    && let ExprKind::Call { function, .. } = cx.exprs[expr].kind
                {
                    pending.push(function);
                }
            });
        }
    }

    pub(super) fn declare_requirements(&mut self) {
        if self.checker.inline_spirv.requirements.is_empty() {
            return;
        }
        let (used, declared) = (self.walk_used_code(&mut |_| ()), &mut self.checker.tree.unit.requirements);
        for &(function, requirement) in &self.checker.inline_spirv.requirements {
            match requirement {
                _ if function.is_some_and(|function| !used.contains(&function)) => {}
                Requirement::Extension(name) => declared.extensions.push(name),
                Requirement::Capability(number) => {
                    declared.vulkan_memory_model |= number == spirv::Capability::VulkanMemoryModel as u32;
                    declared.capabilities.push(number);
                }
            }
        }
    }
}
