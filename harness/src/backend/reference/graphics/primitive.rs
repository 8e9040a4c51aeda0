//! From shaded vertices to convex polygons in the framebuffer. A line or a point becomes a rectangle.

use ash::vk;
use spirv::BuiltIn;

use super::clip::{self, Boundary, Weights, dot};
use super::framebuffer::Framebuffer;
use super::vertex::Vertices;
use crate::backend::reference::code::Meaning;
use crate::backend::reference::diagnosis::{Fault, Stop};
use crate::backend::reference::number::float;
use crate::test::{Graphics, Rect};

/// Positions are snapped to this fraction of a pixel.
pub const SUBPIXELS: f64 = 256.0;

/// The device's greatest point size and line width.
pub const MAX_WIDTH: f64 = 1024.0;

/// What varies linearly on the screen: the weight of each vertex divided by w, and the depth.
type Varying = [f64; 4];

#[derive(Clone, Copy)]
struct Corner {
    at: [f64; 2],
    varying: Varying,
}

#[derive(Clone)]
pub struct Primitive {
    /// The provoking one is first. Lines and points repeat their last.
    pub vertices: [usize; 3],
    /// Of each vertex.
    pub w: [f64; 3],
    pub polygon: Vec<[f64; 2]>,
    /// The pixels that it may cover.
    pub scissor: Rect,
    pub is_front: bool,
    pub layer: u32,
    pub viewport: u32,
    /// What its depths are clamped to.
    pub depth_range: Option<[f64; 2]>,
    /// The centre and size of a point.
    pub point: Option<([f64; 2], f64)>,
    origin: Corner,
    /// Along x and y.
    slopes: [Varying; 2],
}

impl Primitive {
    /// The weights divided by w, and the depth.
    #[inline]
    pub fn at(&self, [x, y]: [f64; 2]) -> ([f64; 3], f64) {
        let (Corner { at, varying }, [along_x, along_y]) = (self.origin, self.slopes);
        let [a, b, c, depth] =
            std::array::from_fn(|it| varying[it] + along_x[it] * (x - at[0]) + along_y[it] * (y - at[1]));
        ([a, b, c], depth)
    }

    fn as_point(&self, centre: Corner, size: f64) -> Primitive {
        let ([x, y], half) = (centre.at, size / 2.0);
        let polygon = vec![[x - half, y - half], [x + half, y - half], [x + half, y + half], [x - half, y + half]];
        Primitive { polygon, point: Some((centre.at, size)), origin: centre, slopes: [[0.0; 4]; 2], ..self.clone() }
    }

    fn as_line(&self, from: Corner, to: Corner, width: f64) -> Primitive {
        let direction = [0, 1].map(|axis| to.at[axis] - from.at[axis]);
        let length = direction[0].hypot(direction[1]);
        let side = |[x, y]: [f64; 2], sign: f64| {
            let reach = sign * width / 2.0 / length;
            [x - direction[1] * reach, y + direction[0] * reach]
        };
        let polygon = vec![side(from.at, -1.0), side(to.at, -1.0), side(to.at, 1.0), side(from.at, 1.0)];
        let slope =
            |along: f64| std::array::from_fn(|it| (to.varying[it] - from.varying[it]) * along / (length * length));
        Primitive { polygon, origin: from, slopes: direction.map(slope), ..self.clone() }
    }
}

/// Twice the area, positive if the corners go clockwise on the screen.
fn area(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
}

pub struct Setup<'a> {
    graphics: &'a Graphics,
    framebuffer: &'a Framebuffer<'a>,
    vertices: &'a Vertices<'a>,
    viewports: Vec<[f32; 6]>,
    view: u32,
}

impl<'a> Setup<'a> {
    pub fn new(graphics: &'a Graphics, framebuffer: &'a Framebuffer, vertices: &'a Vertices, view: u32) -> Setup<'a> {
        Setup { graphics, framebuffer, vertices, viewports: graphics.effective_viewports(), view }
    }

    /// Several, where a triangle is drawn as its edges or corners.
    pub fn primitives(&self, corners: &[usize]) -> Result<Vec<Primitive>, Stop> {
        let vertices = std::array::from_fn(|at| corners[at.min(corners.len() - 1)]);
        let Some(positions) = self.positions(vertices)? else { return Ok(Vec::new()) };
        let number = |built_in| self.optional(vertices[0], built_in).map(|it| it.first().map(|&bits| bits as u32));
        let (viewport, layer) = (number(BuiltIn::ViewportIndex)?.unwrap_or(0), number(BuiltIn::Layer)?);
        let layer = layer.filter(|_| self.graphics.view_mask == 0).unwrap_or(self.view);
        let is_culled = self.distances(vertices, BuiltIn::CullDistance)?.iter().any(|it| it.iter().all(|&it| it < 0.0));
        let Some(&window) =
            self.viewports.get(viewport as usize).filter(|_| !is_culled && layer < self.framebuffer.layers)
        else {
            return Ok(Vec::new());
        };
        let mut boundaries = clip::view_volume(&positions, !self.graphics.depth_clamp);
        boundaries.extend(self.distances(vertices, BuiltIn::ClipDistance)?);
        let clipped = clip::clip(corners.len(), &boundaries);
        let polygon: Vec<_> = clipped.into_iter().filter_map(|weights| project(weights, &positions, window)).collect();
        let Some(&origin) = polygon.first() else { return Ok(Vec::new()) };
        let [near, far] = [window[4], window[5]].map(f64::from);
        let primitive = Primitive {
            vertices,
            w: positions.map(|position| position[3]),
            polygon: polygon.iter().map(|corner| corner.at).collect(),
            scissor: self.graphics.scissor(viewport as usize),
            is_front: true,
            layer,
            viewport,
            depth_range: self.graphics.depth_clamp.then_some([near.min(far), near.max(far)]),
            point: None,
            origin,
            slopes: [[0.0; 4]; 2],
        };
        Ok(match (corners.len(), &polygon[..]) {
            (1, _) => {
                let size = self.optional(vertices[0], BuiltIn::PointSize)?.first().map_or(1.0, |&bits| float(bits, 32));
                vec![primitive.as_point(origin, size.clamp(1.0, MAX_WIDTH))]
            }
            (2, &[from, to]) => vec![primitive.as_line(from, to, self.line_width())],
            (3, _) => self.triangle(primitive, &polygon),
            _ => Vec::new(),
        })
    }

    fn line_width(&self) -> f64 {
        f64::from(self.graphics.line_width).clamp(1.0, MAX_WIDTH)
    }

    fn triangle(&self, mut primitive: Primitive, polygon: &[Corner]) -> Vec<Primitive> {
        let (first, graphics) = (polygon[0], self.graphics);
        let fan = polygon[1..].windows(2).map(|pair| (area(first.at, pair[0].at, pair[1].at), pair[0], pair[1]));
        // The largest part gives the most exact slopes.
        let Some((area, b, c)) =
            fan.max_by(|one, other| one.0.abs().total_cmp(&other.0.abs())).filter(|it| it.0 != 0.0)
        else {
            return Vec::new();
        };
        primitive.is_front = (area < 0.0) == (graphics.front_face == vk::FrontFace::COUNTER_CLOCKWISE);
        if graphics.cull_mode.contains(if primitive.is_front {
            vk::CullModeFlags::FRONT
        } else {
            vk::CullModeFlags::BACK
        }) {
            return Vec::new();
        }
        primitive.slopes = [(1, 1.0), (0, -1.0)].map(|(other, sign)| {
            let [to_b, to_c] = [b, c].map(|corner| corner.at[other] - first.at[other]);
            let rise = |corner: Corner, it: usize| corner.varying[it] - first.varying[it];
            std::array::from_fn(|it| sign * (rise(b, it) * to_c - rise(c, it) * to_b) / area)
        });
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let bias = self.depth_bias(&primitive, polygon);
        let mut parts = match graphics.polygon_mode {
            vk::PolygonMode::LINE => edges.map(|(&from, &to)| primitive.as_line(from, to, self.line_width())).collect(),
            vk::PolygonMode::POINT => polygon.iter().map(|&corner| primitive.as_point(corner, 1.0)).collect(),
            _ => vec![primitive],
        };
        parts.iter_mut().for_each(|part| part.origin.varying[3] += bias);
        parts
    }

    fn depth_bias(&self, primitive: &Primitive, polygon: &[Corner]) -> f64 {
        let [constant, clamp, factor] = self.graphics.depth_bias_factors.map(f64::from);
        let greatest = polygon.iter().map(|corner| corner.varying[3].abs()).fold(0.0, f64::max);
        let slope = primitive.slopes[0][3].abs().max(primitive.slopes[1][3].abs());
        match slope * factor + self.framebuffer.depth_resolution(greatest) * constant {
            _ if !self.graphics.depth_bias => 0.0,
            bias if clamp > 0.0 => bias.min(clamp),
            bias if clamp < 0.0 => bias.max(clamp),
            bias => bias,
        }
    }

    /// The indices of a built-in among the outputs.
    fn outputs(&self, wanted: BuiltIn) -> impl Iterator<Item = usize> {
        let ports = self.vertices.code.outputs.iter().enumerate();
        ports.filter(move |(_, port)| matches!(port.meaning, Meaning::BuiltIn(it, _) if it == wanted)).map(|it| it.0)
    }

    fn defined(&self, vertex: usize, output: usize, built_in: BuiltIn) -> Result<u64, Stop> {
        let (value, site) = (self.vertices.get(vertex, output), self.vertices.code.outputs[output].site);
        if value.is_defined() {
            return Ok(value.bits);
        }
        let fault = Fault::value(value.origin, &format!("reaches the output {built_in:?}"), site, 0);
        Err(Fault { invocation: self.vertices.name(vertex), ..fault }.into())
    }

    /// Empty for a built-in that the shader has not set, as it may declare some that it never uses.
    fn optional(&self, vertex: usize, built_in: BuiltIn) -> Result<Vec<u64>, Stop> {
        let set = self.outputs(built_in).filter(|&output| !self.vertices.get(vertex, output).origin.is_unset());
        set.map(|output| self.defined(vertex, output, built_in)).collect()
    }

    fn numbers(&self, vertices: [usize; 3], output: usize, built_in: BuiltIn) -> Result<[f64; 3], Stop> {
        let [a, b, c] = vertices.map(|vertex| self.defined(vertex, output, built_in).map(|bits| float(bits, 32)));
        Ok([a?, b?, c?])
    }

    /// `None` if the shader has no position at all.
    fn positions(&self, vertices: [usize; 3]) -> Result<Option<[[f64; 4]; 3]>, Stop> {
        let axes = self.outputs(BuiltIn::Position).map(|output| self.numbers(vertices, output, BuiltIn::Position));
        let axes: Option<[_; 4]> = axes.collect::<Result<Vec<_>, _>>()?.try_into().ok();
        Ok(axes.map(|axes| std::array::from_fn(|vertex| axes.map(|axis| axis[vertex]))))
    }

    fn distances(&self, vertices: [usize; 3], built_in: BuiltIn) -> Result<Vec<Boundary>, Stop> {
        let is_set =
            |&output: &usize| vertices.iter().any(|&vertex| !self.vertices.get(vertex, output).origin.is_unset());
        self.outputs(built_in).filter(is_set).map(|output| self.numbers(vertices, output, built_in)).collect()
    }
}

/// `None` at the eye, and where a position is not finite.
fn project(weights: Weights, positions: &[[f64; 4]; 3], viewport: [f32; 6]) -> Option<Corner> {
    let [x, y, z, w] = std::array::from_fn(|axis| dot(weights, positions.map(|position| position[axis])));
    let [left, top, width, height, near, far] = viewport.map(f64::from);
    let at = [left + (x / w + 1.0) * width / 2.0, top + (y / w + 1.0) * height / 2.0];
    let [a, b, c] = weights.map(|weight| weight / w);
    let corner = Corner {
        at: at.map(|it| (it * SUBPIXELS).round_ties_even() / SUBPIXELS),
        varying: [a, b, c, near + z / w * (far - near)],
    };
    corner.at.iter().chain(&corner.varying).all(|it| it.is_finite()).then_some(corner)
}
