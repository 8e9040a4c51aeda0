//! The workgroups of task and mesh shaders, and the primitives that a mesh shader gives.

use super::FAMILY;
use super::figures::{self, BANDS, KINDS, STRIP};
use super::route::position;
use crate::Case;
use crate::program::interface::SystemValue;
use crate::program::ordering::{Class, barrier, group_sync};
use crate::program::primitives::{Interface, LAUNCH_MESHES, Payload, Primitive, Role, SET_MESH_OUTPUTS};
use crate::program::{Expr, Language, Mode, Program, Shared, Type};
use crate::suite::scene::{Scene, launches, white};
use crate::suite::table::{Expected, Table, workgroup_index};
use crate::suite::variant::Variant;
use crate::test::{Image, Scalar, Stage, Test};

const WORKGROUP: [u32; 3] = [2, 3, 2];
const INVOCATIONS: u32 = 12;
/// The workgroups of a draw, and those that each task launches. No two counts are equal.
const TASKS: [u32; 3] = [2, 1, 3];
const MESHES: [u32; 3] = [3, 2, 1];
const GROUPS: u32 = 6;

pub fn cases(variant: Variant) -> Vec<Case> {
    let outputs = KINDS.map(|(name, primitive)| {
        variant.case(FAMILY, &format!("mesh.output.{name}"), move |it, _| output(it, primitive))
    });
    let launched = [("direct", false), ("task", true)].map(|(name, has_task)| {
        variant.case(FAMILY, &format!("mesh.launch.{name}"), move |it, _| launch(it, has_task))
    });
    outputs.into_iter().chain(launched).collect()
}

/// Each workgroup draws one band. It declares room for a vertex and a primitive more than it uses.
fn output(variant: Variant, primitive: Primitive) -> Test {
    let (scene, outputs) = figures::scene(primitive);
    let (size, per_figure) = (primitive.vertices(), STRIP + 1 - primitive.vertices());
    let (vertices, count) = (2 * STRIP, 2 * per_figure);
    let mut mesh = Program::new(Stage::Mesh);
    mesh.modes.extend([Mode::mesh(primitive, vertices + 1, count + 1), Mode::workgroup([vertices as u32, 1, 1])]);
    let (main, me) = (&mut mesh.main, Expr::local_index());
    main.run(SET_MESH_OUTPUTS.of([vertices as u32, count as u32]));
    main.assign(&scene.table.row, workgroup_index() * vertices as u32 + &me);
    let interface = Interface::new(Role::MeshVertices(vertices + 1), outputs.iter().map(|output| output.0.clone()));
    outputs.iter().for_each(|(member, value)| main.assign(interface.at(&me, &member.name), value));
    main.when(me.less(count as u32), |block| {
        let first = &me / per_figure as u32 * STRIP as u32 + &me % per_figure as u32;
        block.assign(primitive.indices(count + 1).at(&me), Expr::join((0..size as u32).map(|corner| &first + corner)));
    });
    let color = scene.color;
    let mut test = scene.finish(variant, &[mesh, white()], launches([BANDS as u32, 1, 1]));
    test.expect(color, figures::picture(primitive));
    test
}

fn unflatten(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [index % width, index / width % height, index / width / height]
}

/// Checks the built-in inputs and the shared memory of a stage, whose `groups` take the rows from `first` on. Gives the
/// number of the workgroup.
fn check_workgroups(
    table: &mut Table,
    program: &mut Program,
    language: Language,
    groups: [u32; 3],
    first: Expr,
    rows: u32,
) -> Expr {
    program.modes.push(Mode::workgroup(WORKGROUP));
    let input = |name, glsl, hlsl| Expr::input(name, Type::vector(Scalar::U32, 3), SystemValue::new(glsl, hlsl));
    let (group, me, main) = (input("group", "gl_WorkGroupID", "SV_GroupID"), Expr::local_index(), &mut program.main);
    let number = (group.part(2) * groups[1] + group.part(1)) * groups[0] + group.part(0);
    main.assign(&table.row, first + &number * INVOCATIONS + &me);
    let notes = Expr::declared("notes", Type::UINT.array(INVOCATIONS as usize), Shared);
    main.assign(notes.at(&me), &table.row);
    main.run(language.pick(barrier(), group_sync(Some(Class::Shared))));

    let stage = program.stage.name();
    let mut check = |label: &str, value: Expr, model: &dyn Fn(u32) -> Vec<u32>| {
        table.check(main, &format!("{label} in the {stage} shader"), value, |row| {
            if (row as u32) < rows { Expected::values(model(row as u32)) } else { Expected::Unreached }
        });
    };
    let local = |row: u32| unflatten(row % INVOCATIONS, WORKGROUP);
    check("the local id", input("local", "gl_LocalInvocationID", "SV_GroupThreadID"), &|row| local(row).to_vec());
    check("the global id", input("global", "gl_GlobalInvocationID", "SV_DispatchThreadID"), &|row| {
        let group = unflatten(row / INVOCATIONS % GROUPS, groups);
        (0..3).map(|axis| group[axis] * WORKGROUP[axis] + local(row)[axis]).collect()
    });
    check("shared memory", notes.at((&me + 5u32) % INVOCATIONS), &|row| {
        vec![row - row % INVOCATIONS + (row + 5) % INVOCATIONS]
    });
    if language == Language::Glsl {
        check("the number of workgroups", input("count", "gl_NumWorkGroups", ""), &|_| groups.to_vec());
    }
    number
}

fn launch(variant: Variant, has_task: bool) -> Test {
    const PER_LAUNCH: u32 = GROUPS * INVOCATIONS;
    let rows = if has_task { GROUPS * PER_LAUNCH } else { PER_LAUNCH };
    let mut scene = Scene::of_bytes(rows as usize, Image::flat(1, 1));
    let (table, language) = (&mut scene.table, variant.language);
    let payload = Expr::declared("work", Type::structure("Work", [("first", Type::UINT)]), Payload);
    let mut programs = Vec::new();
    if has_task {
        let mut task = Program::new(Stage::Task);
        task.modes.push(Mode::task());
        let number = check_workgroups(table, &mut task, language, TASKS, 0u32.into(), PER_LAUNCH);
        task.main
            .when(Expr::local_index().equals(7u32), |one| one.assign(payload.member("first"), number * PER_LAUNCH));
        let [x, y, z] = MESHES.map(|count| table.uniform(count));
        task.main.run(LAUNCH_MESHES.of([x, y, z, payload.clone()]));
        programs.push(task);
    }
    let mut mesh = Program::new(Stage::Mesh);
    mesh.modes.push(Mode::mesh(Primitive::Triangle, 3, 1));
    mesh.main.run(SET_MESH_OUTPUTS.of([3u32, 1]));
    check_workgroups(
        table,
        &mut mesh,
        language,
        MESHES,
        if has_task { payload.member("first") } else { 0u32.into() },
        rows,
    );
    // A triangle without area.
    let (me, vertices) = (Expr::local_index(), Interface::new(Role::MeshVertices(3), [position()]));
    mesh.main
        .when(me.less(3u32), |block| block.assign(vertices.at(&me, "position"), Expr::join([0f32, 0.0, 0.0, 1.0])));
    mesh.main
        .when(me.equals(0u32), |block| block.assign(Primitive::Triangle.indices(1).at(0u32), Expr::join([0u32, 1, 2])));
    programs.extend([mesh, white()]);
    scene.finish(variant, &programs, launches(if has_task { TASKS } else { MESHES }))
}
