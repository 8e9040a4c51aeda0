//! Draws one point with ash, from a GLSL and an HLSL stage that are compiled apart. The set layouts, the descriptor pool,
//! the push-constant ranges and every offset come from reflection.
//!
//! Only the crate `shaderproof` is used, not the harness. `create_layout` serves any shaders without run-time arrays of
//! descriptors. To stay short, the example leaves its Vulkan objects to the end of the process.

use std::collections::HashMap;
use std::error::Error;

use ash::vk;
use shaderproof::reflect::{Binding, PipelineLayout, Reflection, Type, vulkan_stage_flags};
use shaderproof::{Artifact, Options, Source, Stage};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const VERTEX: &str = "#version 450
layout(set = 0, binding = 2) uniform Scene { float gain; vec3 tint; } scene;
layout(push_constant) uniform Push { float first; };
layout(location = 0) out float value;
void main() {
    value = scene.gain * first;
    gl_Position = vec4(0, 0, 0, 1);
    gl_PointSize = 1.0;
}";

const PIXEL: &str = "
struct Scene { float gain; [[vk::offset(16)]] float3 tint; };
struct Push { [[vk::offset(16)]] float second; };
ConstantBuffer<Scene> scene : register(b2, space0);
StructuredBuffer<float> terms[2] : register(t0, space2);
RWStructuredBuffer<float> results : register(u5, space2);
[[vk::push_constant]] Push push;
void main(float value : VALUE) {
    results[0] = value;
    results[1] = scene.tint.z * push.second;
    results[2] = terms[0][0] - terms[1][0];
}";

/// Each buffer is a slice of one allocation. Every device lets a slice start at a multiple of this.
const SLICE: usize = 256;
const SLICES: usize = 4;
type Slices = [[u8; SLICE]; SLICES];

struct Layout {
    pipeline: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSet>,
}

fn flags(stages: &[Stage]) -> vk::ShaderStageFlags {
    vk::ShaderStageFlags::from_raw(vulkan_stage_flags(stages))
}

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(binding.descriptor_type as i32)
}

unsafe fn create_layout(device: &ash::Device, merged: &PipelineLayout) -> Result<Layout> {
    let (mut set_layouts, mut pool_sizes) = (Vec::new(), Vec::new());
    for set in &merged.sets {
        let mut bindings = Vec::new();
        for binding in &set.bindings {
            let count = binding.count.ok_or("the application must choose the length of a run-time array")?;
            pool_sizes.push(vk::DescriptorPoolSize { ty: descriptor_type(binding), descriptor_count: count });
            bindings.push(
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding.binding)
                    .descriptor_type(descriptor_type(binding))
                    .descriptor_count(count)
                    .stage_flags(flags(&binding.stages)),
            );
        }
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        set_layouts.push(unsafe { device.create_descriptor_set_layout(&info, None) }?);
    }
    let ranges = Vec::from_iter(merged.push_constant_ranges.iter().map(|range| vk::PushConstantRange {
        stage_flags: flags(&range.stages),
        offset: range.offset,
        size: range.size,
    }));
    let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&ranges);
    let pool = vk::DescriptorPoolCreateInfo::default().max_sets(set_layouts.len() as u32).pool_sizes(&pool_sizes);
    unsafe {
        let pool = device.create_descriptor_pool(&pool, None)?;
        let sets = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts);
        Ok(Layout {
            pipeline: device.create_pipeline_layout(&layout, None)?,
            sets: device.allocate_descriptor_sets(&sets)?,
        })
    }
}

/// Gives each binding the slices of `buffer` that are listed under its name.
unsafe fn write_descriptors(
    device: &ash::Device,
    merged: &PipelineLayout,
    layout: &Layout,
    buffer: vk::Buffer,
    slices: &HashMap<&str, &[usize]>,
) {
    for (set, &target) in merged.sets.iter().zip(&layout.sets) {
        for binding in &set.bindings {
            let slice =
                |index| vk::DescriptorBufferInfo { buffer, offset: (index * SLICE) as u64, range: SLICE as u64 };
            let buffers = Vec::from_iter(slices[&*binding.resources[0].name].iter().map(slice));
            let write = vk::WriteDescriptorSet::default()
                .dst_set(target)
                .dst_binding(binding.binding)
                .descriptor_type(descriptor_type(binding))
                .buffer_info(&buffers);
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
    }
}

/// Writes a member of a block by its name.
fn set_member(bytes: &mut [u8], shader: &Reflection, block: &str, member: &str, values: &[f32]) -> Result<()> {
    let resource = shader.resources.iter().find(|resource| resource.name == block);
    let Some(&Type::Struct(index)) = resource.map(|it| it.element_type()) else { return Err("no such block".into()) };
    let offset = shader.structs[index].members.iter().find(|it| it.name == member).and_then(|it| it.offset);
    bytes[offset.ok_or("no such member")? as usize..][..4 * values.len()].copy_from_slice(bytemuck::cast_slice(values));
    Ok(())
}

/// A pipeline for one point and no attachments.
unsafe fn create_pipeline(device: &ash::Device, shaders: &[Artifact], layout: &Layout) -> Result<vk::Pipeline> {
    let mut stages = Vec::new();
    for module in shaders.iter().flat_map(Artifact::modules) {
        let stage = flags(&[module.stage()]);
        let module =
            unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(module.words()), None) }?;
        stages.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
    }
    let (viewports, scissors) = ([vk::Viewport::default().width(1.0).height(1.0).max_depth(1.0)], [ONE_PIXEL]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let multisample =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let (input, points, mut rendering) =
        (Default::default(), Default::default(), vk::PipelineRenderingCreateInfo::default());
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&points)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .layout(layout.pipeline)
        .push_next(&mut rendering);
    Ok(unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
        .map_err(|(_, error)| error)?[0])
}

const ONE_PIXEL: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: 1, height: 1 } };

struct Gpu {
    /// Keeps the loader in memory.
    _entry: ash::Entry,
    device: ash::Device,
    queue_family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
}

impl Gpu {
    unsafe fn open() -> Result<Gpu> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        unsafe {
            let entry = ash::Entry::load()?;
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let physical = *instance.enumerate_physical_devices()?.first().ok_or("there is no Vulkan device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let draws = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS));
            let queue_family = draws.ok_or("the device cannot draw")? as u32;
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
            let features = vk::PhysicalDeviceFeatures::default().fragment_stores_and_atomics(true);
            let mut newer = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
            let device = instance.create_device(physical, &info.push_next(&mut newer), None)?;
            Ok(Gpu {
                memory: instance.get_physical_device_memory_properties(physical),
                _entry: entry,
                device,
                queue_family,
            })
        }
    }

    /// A buffer, and its bytes as the CPU sees them.
    unsafe fn buffer(&self) -> Result<(vk::Buffer, *mut Slices)> {
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::STORAGE_BUFFER;
        let (device, size) = (&self.device, size_of::<Slices>() as u64);
        let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let buffer = device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            let needs = device.get_buffer_memory_requirements(buffer);
            let mut types = (0..).zip(self.memory.memory_types_as_slice());
            let found = types
                .find(|(index, it)| needs.memory_type_bits >> index & 1 == 1 && it.property_flags.contains(wanted));
            let index = found.ok_or("the CPU can see no memory")?.0;
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            let memory = device.allocate_memory(&info, None)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            Ok((buffer, device.map_memory(memory, 0, size, Default::default())?.cast()))
        }
    }

    /// Records a pass with `draw`, and waits until the CPU can read what it wrote.
    unsafe fn render(&self, draw: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let (device, pool) = (&self.device, vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family));
        let barrier = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE);
        let barriers = [barrier.dst_access_mask(vk::AccessFlags::HOST_READ)];
        let (writer, reader) = (vk::PipelineStageFlags::FRAGMENT_SHADER, vk::PipelineStageFlags::HOST);
        unsafe {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(device.create_command_pool(&pool, None)?);
            let commands = device.allocate_command_buffers(&info.command_buffer_count(1))?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            device
                .cmd_begin_rendering(commands[0], &vk::RenderingInfo::default().render_area(ONE_PIXEL).layer_count(1));
            draw(commands[0]);
            device.cmd_end_rendering(commands[0]);
            device.cmd_pipeline_barrier(commands[0], writer, reader, Default::default(), &barriers, &[], &[]);
            device.end_command_buffer(commands[0])?;
            let queue = device.get_device_queue(self.queue_family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())?;
            Ok(device.queue_wait_idle(queue)?)
        }
    }
}

fn run() -> Result<[f32; 3]> {
    let shaders = [
        shaderproof::compile(Source::new("point.vert", VERTEX), &Options::new())?,
        shaderproof::compile(Source::new("point.hlsl", PIXEL), &Options::from_dxc_flags(&["-spirv", "-T", "ps_6_0"])?)?,
    ];
    let [vertex, pixel] = shaders.each_ref().map(Artifact::reflection);
    let merged = PipelineLayout::new([vertex, pixel])?;

    let slices = HashMap::<_, &[_]>::from([("scene", &[0][..]), ("terms", &[1, 2]), ("results", &[3])]);
    let (mut bytes, mut push) = ([[0; SLICE]; SLICES], [0; 128]);
    set_member(&mut bytes[0], vertex, "scene", "gain", &[2.0])?;
    set_member(&mut bytes[0], pixel, "scene", "tint", &[0.0, 0.0, 3.0])?;
    set_member(&mut bytes[1], pixel, "terms", "@data", &[20.0])?;
    set_member(&mut bytes[2], pixel, "terms", "@data", &[7.0])?;
    set_member(&mut push, vertex, "Push", "first", &[5.0])?;
    set_member(&mut push, pixel, "push", "second", &[4.0])?;

    // SAFETY: every handle comes from this device and is never destroyed, and the layout is that of the modules.
    unsafe {
        let gpu = std::mem::ManuallyDrop::new(Gpu::open()?);
        let (device, (buffer, mapped)) = (&gpu.device, gpu.buffer()?);
        mapped.write(bytes);
        let layout = create_layout(device, &merged)?;
        write_descriptors(device, &merged, &layout, buffer, &slices);
        let (pipeline, graphics) = (create_pipeline(device, &shaders, &layout)?, vk::PipelineBindPoint::GRAPHICS);
        gpu.render(|commands| {
            device.cmd_bind_pipeline(commands, graphics, pipeline);
            device.cmd_bind_descriptor_sets(commands, graphics, layout.pipeline, 0, &layout.sets, &[]);
            for range in &merged.push_constant_ranges {
                let bytes = &push[range.offset as usize..][..range.size as usize];
                device.cmd_push_constants(commands, layout.pipeline, flags(&range.stages), range.offset, bytes);
            }
            device.cmd_draw(commands, 1, 1, 0, 0);
        })?;
        Ok(bytemuck::pod_read_unaligned(&mapped.read()[3][..12]))
    }
}

fn main() -> Result<()> {
    println!("{:?}", run()?);
    Ok(())
}

#[test]
fn both_stages_see_their_buffers_and_push_constants() {
    assert_eq!(run().unwrap(), [10.0, 12.0, 13.0]);
}
