//! The arenas that hold a file's syntax. `tree[handle]` reads any node or list.

use std::ops::Index;

use super::ast::*;
use crate::base::{Arena, HashSet, List, Lists, Name, limits};
use crate::source::Span;

macro_rules! arenas {
    (nodes { $($nodes:ident: $id:ty => $node:ty,)* } lists { $($lists:ident: $item:ty,)* }) => {
        #[derive(Default, Debug)]
        pub struct Tree {
            pub top_level: Vec<Item>,
            /// The names in text that was skipped after a syntax error. It may have declared them.
            pub skipped_names: HashSet<Name>,
            $(pub(super) $nodes: Arena<$id, $node>,)*
            $(pub(super) $lists: Lists<$item>,)*
        }

        $(impl Index<$id> for Tree {
            type Output = $node;

            #[inline]
            fn index(&self, id: $id) -> &$node {
                &self.$nodes[id]
            }
        })*

        $(impl Index<List<$item>> for Tree {
            type Output = [$item];

            #[inline]
            fn index(&self, list: List<$item>) -> &[$item] {
                &self.$lists[list]
            }
        })*
    };
}

arenas! {
    nodes {
        exprs: ExprId => Expr,
        stmts: StmtId => Stmt,
        loops: LoopId => Loop,
        items: ItemId => Item,
        variables: VariablesId => Variables,
        functions: FunctionId => Function,
        records: RecordId => Record,
        enums: EnumId => Enum,
        annotations: AnnotationsId => Annotations,
        paths: PathId => Path,
        specifiers: SpecifierId => TypeSpecifier,
        type_names: TypeNameId => TypeName,
        arguments: ArgumentId => TemplateArgument,
    }
    lists {
        expr_lists: Expr,
        operations: Operation,
        stmt_lists: Stmt,
        arms: IfArm,
        attributes: Attribute,
        declarators: Declarator,
        parameters: Parameter,
        dimensions: Dimension,
        segments: Segment,
        argument_lists: TemplateArgument,
    }
}

impl Tree {
    /// Makes room for what this many tokens usually give, since growing would copy it.
    pub(super) fn reserve(&mut self, tokens: usize) {
        self.exprs.reserve(tokens / 3);
        if tokens > limits::LONG_INPUT {
            self.expr_lists.reserve(tokens / 4);
            self.operations.reserve(tokens / 6);
            self.stmt_lists.reserve(tokens / 8);
            self.items.reserve(tokens / 12);
            self.variables.reserve(tokens / 10);
            self.declarators.reserve(tokens / 10);
            self.parameters.reserve(tokens / 20);
            self.functions.reserve(tokens / 32);
            self.specifiers.reserve(tokens / 16);
            self.segments.reserve(tokens / 16);
            self.paths.reserve(tokens / 32);
            self.arms.reserve(tokens / 64);
        }
    }

    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// `span` is that of the node which holds the reference.
    #[inline]
    pub fn path(&self, reference: Reference, span: Span) -> Path {
        match reference {
            Reference::Name(name) => Path::of(Ident { name, span }),
            Reference::Path(path) => self[path],
        }
    }

    /// The path that names the type, if one does.
    #[inline]
    pub fn type_path(&self, specifier: &TypeSpecifier) -> Option<Path> {
        let TypeKind::Named(reference) = specifier.kind else { return None };
        Some(self.path(reference, specifier.span))
    }

    /// The same, if it stands without modifiers and dimensions.
    pub fn bare_path(&self, name: &TypeName) -> Option<Path> {
        self.type_path(&name.specifier).filter(|_| name.specifier.modifiers.is_empty() && name.dimensions.is_empty())
    }

    /// What stands in a segment's angle brackets, if it has them.
    pub fn arguments_of(&self, segment: &Segment) -> Option<&[TemplateArgument]> {
        segment.arguments.map(|arguments| &self[arguments])
    }

    /// Refers to `path` from a node at `span`.
    #[inline]
    pub(super) fn reference(&mut self, path: Path, span: Span) -> Reference {
        match path.last {
            Segment { ident, arguments: None } if !path.is_qualified() && ident.span == span => {
                Reference::Name(ident.name)
            }
            _ => Reference::Path(self.paths.push(path)),
        }
    }

    /// The `a::b` of `a::b::c`.
    pub(super) fn owner_of(&mut self, path: &Path) -> Option<PathId> {
        let &last = self[path.qualifiers].last()?;
        let qualifiers = path.qualifiers.slice(0, path.qualifiers.len() - 1);
        Some(self.paths.push(Path { absolute: path.absolute, qualifiers, last }))
    }
}
