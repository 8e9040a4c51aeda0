//! A geometry shader's input primitive and output streams.
//!
//! A stream is its number. Its methods call functions whose bodies are written once the entry point is known.

use spirv::Op;

use super::interface::{Direction, Interface};
use super::{EntryPoints, Source, StageIo};
use crate::base::IndexMap;
use crate::diag::Code;
use crate::hir::{BinaryOp, ExprKind, FunctionId, Operand, Primitive};
use crate::hlsl::check::resources::Topology;
use crate::hlsl::check::{Access, Call, Checked, Declaration, Ty, TyKind, Value};
use crate::hlsl::syntax::ast::Modifiers;
use crate::source::Span;
use crate::target::Stage;
use crate::types::{ArrayLength, Qualifiers, Storage};

pub const PRIMITIVES: Modifiers = Modifiers::POINT
    .union(Modifiers::LINE)
    .union(Modifiers::TRIANGLE)
    .union(Modifiers::LINEADJ)
    .union(Modifiers::TRIANGLEADJ);

/// The function for `Append` of each type of vertex, and under `void` that for `RestartStrip`.
pub type Streams = IndexMap<Ty, FunctionId>;

impl<'a> EntryPoints<'_, 'a> {
    pub(super) fn bind_primitive(
        &mut self,
        interface: &mut Interface,
        declaration: &Declaration<'a>,
    ) -> Checked<Source> {
        let (primitive, vertices) = match declaration.modifiers & PRIMITIVES {
            Modifiers::POINT => (Primitive::Points, 1),
            Modifiers::LINE => (Primitive::Lines, 2),
            Modifiers::LINEADJ => (Primitive::LinesAdjacency, 4),
            Modifiers::TRIANGLEADJ => (Primitive::TrianglesAdjacency, 6),
            _ => (Primitive::Triangles, 3),
        };
        let span = declaration.ident.span;
        if *interface.modes.input_primitive.get_or_insert(primitive) != primitive {
            return self.checker.tree.fail(
                span,
                Code::EntryParameter,
                "all inputs of a geometry shader must name the same primitive",
            );
        }
        let element = match self.checker.tree.kind(declaration.ty) {
            TyKind::Array { element, length } if length == ArrayLength::fixed(vertices) => element,
            // Vertices without members only name the primitive.
            _ if self.checker.tree.leaf_count(declaration.ty) == 0 => {
                return Ok(Source::Varyings { input: None, output: None });
            }
            _ => {
                return self.checker.tree.fail(
                    span,
                    Code::EntryParameter,
                    format!("this primitive needs an array of {vertices} vertices"),
                );
            }
        };
        let varying = self.declare_vertices(
            interface,
            declaration,
            element,
            Direction { arrayed: Some(vertices), ..Direction::INPUT },
        )?;
        Ok(Source::Varyings { input: Some(varying), output: None })
    }

    pub(super) fn bind_stream(
        &mut self,
        interface: &mut Interface,
        declaration: &Declaration<'a>,
        topology: Topology,
        vertex: Ty,
    ) -> Checked<Source> {
        let primitive = match topology {
            Topology::Point => Primitive::Points,
            Topology::Line => Primitive::LineStrip,
            Topology::Triangle => Primitive::TriangleStrip,
        };
        if interface.stage != Stage::Geometry || *interface.modes.output_primitive.get_or_insert(primitive) != primitive
        {
            return self.checker.tree.fail(
                declaration.ident.span,
                Code::EntryParameter,
                "only a geometry shader has streams, all of one topology",
            );
        }
        let number = interface.streams.len() as u32;
        let direction = Direction { stream: (number > 0).then_some(number), ..Direction::OUTPUT };
        let varying = self.declare_varying(interface, &Declaration { ty: vertex, ..*declaration }, direction)?;
        interface.streams.push(varying);
        Ok(Source::Copied(self.checker.tree.uint(number, declaration.ident.span)))
    }

    pub(super) fn connect_streams(&mut self, interface: &Interface, span: Span) -> Checked<()> {
        if interface.stage != Stage::Geometry {
            return Ok(());
        }
        for (ty, function) in self.checker.stage_io.streams.clone() {
            let is_own =
                ty == Ty::VOID || interface.streams.iter().any(|&varying| interface.varyings[varying].ty == ty);
            match self.connected_streams.get(&function) {
                _ if !is_own => continue,
                Some(_) if ty != Ty::VOID => {
                    let message = "each geometry shader of a library needs its own type of output vertex";
                    return self.checker.tree.fail(span, Code::EntryParameter, message);
                }
                Some(&streams) if streams >= interface.streams.len() => continue,
                _ => self.connected_streams.insert(function, interface.streams.len()),
            };
            let parameters = self.checker.tree.cx.functions[function].parameters.clone();
            let (plain, numbered) = if ty == Ty::VOID {
                (Op::EndPrimitive, Op::EndStreamPrimitive)
            } else {
                (Op::EmitVertex, Op::EmitStreamVertex)
            };
            let mut steps = Vec::new();
            for (number, &varying) in (0..)
                .zip(&interface.streams)
                .filter(|&(_, &varying)| ty == Ty::VOID || interface.varyings[varying].ty == ty)
            {
                let mut stores = Vec::new();
                if let Some(&vertex) = parameters.get(1) {
                    let vertex = self.checker.tree.variable(vertex, ty, Access::ReadOnly, span);
                    self.write_varying(interface, varying, None, vertex, &mut stores)?;
                }
                let stream = self.checker.tree.variable(parameters[0], Ty::UINT, Access::ReadOnly, span);
                let code = self.checker.tree.code(span);
                if interface.streams.len() == 1 {
                    steps = stores;
                    steps.push(code.instruction(plain, Vec::new(), Ty::VOID));
                } else {
                    stores.push(code.instruction(numbered, vec![Operand::Number(number)], Ty::VOID));
                    steps.push(code.when(code.with(BinaryOp::Equal, stream, number.into()), code.sequence(&stores)));
                }
            }
            self.checker.tree.cx.functions[function].body = Some(self.checker.tree.block_of_steps(&steps, span));
        }
        Ok(())
    }
}

impl StageIo<'_, '_> {
    pub fn stream_method(&mut self, stream: Value, vertex: Ty, name: &str, call: &Call) -> Checked<Option<Value>> {
        let mut arguments = vec![Value::computed(stream.expr, Ty::UINT)];
        match name {
            "Append" => arguments.extend(self.tree.typed_arguments(call, [self.tree.plain(vertex)])?),
            "RestartStrip" => arguments.extend(self.tree.arguments::<0>(call)?),
            _ => return Ok(None),
        }
        let key = arguments.get(1).map_or(Ty::VOID, |vertex| vertex.ty);
        let function = self.state.streams.get(&key).copied().unwrap_or_else(|| {
            let parameter = |(argument, name): (&Value, &str)| {
                let ident = self.tree.made_up(name, call.span);
                self.tree.add_variable(ident, argument.ty, Qualifiers::new(Storage::ParamIn))
            };
            let parameters = arguments.iter().zip(["stream", "vertex"]).map(parameter).collect();
            let body = self.tree.block_of_steps(&[], call.span);
            self.tree.add_function(name, Ty::VOID, parameters, Some(body), call.span)
        });
        self.state.streams.insert(key, function);
        let arguments = self.tree.cx.expr_lists.add(arguments.iter().map(|argument| argument.expr));
        Ok(Some(self.tree.node(ExprKind::Call { function, arguments }, Ty::VOID, call.span)))
    }
}
