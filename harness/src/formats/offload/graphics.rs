//! The `Bindings` and `StencilState` of an offload test: what it draws, and to what.

use ash::vk::{self, PrimitiveTopology as Topology};

use super::buffers::{FORMATS, comparison, shape};
use super::pipeline::Reader;
use super::yaml::Node;
use crate::formats::Result;
use crate::test::{
    Attachment, ClearValue, Command, Draw, Format, Graphics, Image, Rect, Resource, ResourceId, VertexInput,
};

const TOPOLOGIES: [(&str, Topology); 6] = [
    ("TriangleList", Topology::TRIANGLE_LIST),
    ("TriangleStrip", Topology::TRIANGLE_STRIP),
    ("LineList", Topology::LINE_LIST),
    ("LineStrip", Topology::LINE_STRIP),
    ("PointList", Topology::POINT_LIST),
    ("PatchList", Topology::PATCH_LIST),
];

impl Reader<'_> {
    /// The state of the suite's one draw. Its attachments are cleared here.
    pub fn graphics(&mut self, root: &Node) -> Result<Graphics> {
        let node = root.need("Bindings")?.only(
            "RenderTarget VertexBuffer VertexAttributes Topology PatchControlPoints SampleCount Viewports Scissors",
        )?;
        let mut graphics = self.attachments(node, root.get("StencilState"))?;
        graphics.topology =
            node.get("Topology").map_or(Ok(Topology::TRIANGLE_LIST), |name| name.choice("topology", &TOPOLOGIES))?;
        if graphics.topology == Topology::PATCH_LIST {
            graphics.patch_control_points = node.need("PatchControlPoints")?.count()?;
        }
        graphics.vertex_inputs = self.vertex_inputs(node)?;
        graphics.viewports = node.list("Viewports")?.iter().map(viewport).collect::<Result<_>>()?;
        graphics.scissors = node.list("Scissors")?.iter().map(scissor).collect::<Result<_>>()?;
        if graphics.viewports.len() != graphics.scissors.len() {
            return Err(node.error("Viewports and Scissors need the same number of entries"));
        }
        // As in Direct3D, y points up.
        let flip = |[x, y, width, height, least, greatest]: [f32; 6]| [x, y + height, width, -height, least, greatest];
        graphics.viewports = graphics.effective_viewports().into_iter().map(flip).collect();
        Ok(graphics)
    }

    fn attachments(&mut self, node: &Node, stencil: Option<&Node>) -> Result<Graphics> {
        let buffer = self.named(node, "RenderTarget")?;
        let (target, image) = (buffer.resources[0], shape(buffer.node, vk::ImageViewType::TYPE_2D)?);
        self.test[target].image = Some(image);
        node.here(self.test[target].check())?;
        let mut graphics = Graphics::new([image.size[0], image.size[1]]);
        let image = Image { samples: node.count_or("SampleCount", 1)?, mip_levels: 1, ..image };
        let color = match self.test[target].format {
            Some(format) if image.samples != 1 => {
                graphics.resolves.push(target);
                self.add_attachment(node, "samples", format, image)?
            }
            _ => target,
        };
        graphics.colors.push(Some(Attachment::new(color)));

        (graphics.depth_test, graphics.depth_write) = (true, true);
        graphics.depth_compare = vk::CompareOp::LESS_OR_EQUAL;
        let reference = stencil.map_or(Ok(0), |stencil| stencil_state(&mut graphics, stencil))?;
        let format = Format::named(if graphics.stencil_test { "D32_SFLOAT_S8_UINT" } else { "D32_SFLOAT" });
        let depth = self.add_attachment(node, "depth and stencil", format, image)?;
        graphics.depth_stencil = Some(depth);
        for (resource, value) in
            [(color, ClearValue::Color([0.0; 4])), (depth, ClearValue::DepthStencil(1.0, reference))]
        {
            self.test.commands.push(Command::Clear { target: Attachment::new(resource), value });
        }
        Ok(graphics)
    }

    fn add_attachment(&mut self, node: &Node, name: &str, format: Format, image: Image) -> Result<ResourceId> {
        let resource = Resource::image(name, format, image, Vec::new());
        node.here(resource.check().and_then(|()| self.budget.data(resource.device_size())))?;
        Ok(self.test.add_resource(resource))
    }

    /// The attributes take the locations from 0 up, and together make one vertex.
    fn vertex_inputs(&self, node: &Node) -> Result<Vec<VertexInput>> {
        let (mut inputs, mut packed, mut end) = (Vec::new(), 0u32, 0);
        for (location, attribute) in (0..).zip(node.list("VertexAttributes")?) {
            let scalar = attribute.only("Name Format Channels Offset")?.need("Format")?.choice("format", &FORMATS)?;
            let format = Format::of(scalar, attribute.count_or("Channels", 1)? as usize);
            let format = format.ok_or_else(|| attribute.error("an attribute has 1 to 4 channels"))?;
            let input = VertexInput::new(location, self.named(node, "VertexBuffer")?.resources[0], format);
            let offset = attribute.count_or("Offset", packed)?;
            (packed, end) = (packed.saturating_add(input.stride), offset.saturating_add(input.stride).max(end));
            inputs.push(VertexInput { offset, ..input });
        }
        inputs.iter_mut().for_each(|input| input.stride = packed.max(end));
        Ok(inputs)
    }

    /// Without a `VertexCount`, the whole vertex buffer is drawn.
    pub fn draw(&self, root: &Node, graphics: &Graphics) -> Result<Draw> {
        let parameters = root.get("DispatchParameters");
        let given = |key| parameters.and_then(|node| node.get(key)).map(Node::count).transpose();
        let stored = graphics.vertex_inputs.first().map(|input| self.test[input.resource].size() as u32 / input.stride);
        let count = given("VertexCount")?.or(stored);
        Ok(Draw {
            first: given("FirstVertex")?.unwrap_or(0),
            count: count.ok_or_else(|| root.error("a draw needs VertexAttributes or a VertexCount"))?,
            first_instance: given("FirstInstance")?.unwrap_or(0),
            instances: given("InstanceCount")?.unwrap_or(1),
        })
    }
}

/// Returns the value that the stencil attachment is cleared to.
fn stencil_state(graphics: &mut Graphics, node: &Node) -> Result<u32> {
    graphics.stencil_test = node.only("Enabled ClearValue ComparisonOp")?.flag("Enabled")?;
    let compare = node.get("ComparisonOp").map_or(Ok(vk::CompareOp::EQUAL), comparison)?;
    graphics.stencil.iter_mut().for_each(|face| face.compare = compare);
    let value = node.count_or("ClearValue", 0)?;
    if value <= 255 { Ok(value) } else { Err(node.error("ClearValue is from 0 to 255")) }
}

fn viewport(node: &Node) -> Result<[f32; 6]> {
    node.only("X Y Width Height MinDepth MaxDepth")?;
    let number = |key, default| node.float_or(key, default).map(|value| value as f32);
    let (width, height) = (node.need("Width")?.float()? as f32, node.need("Height")?.float()? as f32);
    let (least, greatest) = (number("MinDepth", 0.0)?, number("MaxDepth", 1.0)?);
    if !(width > 0.0 && height > 0.0 && [0.0, least, greatest, 1.0].is_sorted()) {
        return Err(node.error("a viewport has a size above zero, and depths from 0 to 1 in rising order"));
    }
    Ok([number("X", 0.0)?, number("Y", 0.0)?, width, height, least, greatest])
}

fn scissor(node: &Node) -> Result<Rect> {
    node.only("X Y Width Height")?;
    let (width, height) = (node.need("Width")?.count()?, node.need("Height")?.count()?);
    Ok(Rect { x: node.count_or("X", 0)?, y: node.count_or("Y", 0)?, width, height })
}
