//! Runs GLSL with combined samplers on wgpu, which has none, with a pipeline layout that comes from reflection alone.
//!
//! Only the crate `shaderproof` is used, not the harness. `layout_entry` and `bind_group` serve any shader that wgpu can run.

use std::collections::HashMap;
use std::error::Error;
use std::num::NonZeroU32;

use shaderproof::reflect::{
    Access, Binding, DescriptorType, Dimension, Format, PipelineLayout, Reflection, Scalar, SetLayout, Type,
};
use shaderproof::{Artifact, Options, SamplerBindings, Source, Stage};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, TextureFormat, TextureSampleType, TextureViewDimension};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SHADER: &str = "#version 450
layout(set = 0, binding = 0) uniform sampler2D layers[2];
layout(set = 0, binding = 1) uniform sampler2DShadow shadow;
layout(set = 1, binding = 0) readonly buffer Probe { vec2 position; };
layout(set = 1, binding = 3, rgba32f) writeonly uniform image2D result;
layout(push_constant) uniform Push { float gain; };

float red(sampler2D layer) { return textureLod(layer, position, 0.0).r; }
float second_red(sampler2D both[2]) { return red(both[1]); }

void main() {
    float lit = textureLod(shadow, vec3(position, 0.5), 0.0);
    float fetched = texelFetch(layers[1], ivec2(0), 0).r;
    imageStore(result, ivec2(0), gain * vec4(red(layers[0]), second_red(layers), lit, fetched));
}";

fn layout_entry(binding: &Binding) -> Result<wgpu::BindGroupLayoutEntry> {
    let resource = &binding.resources[0];
    let compares = binding.resources.iter().any(|resource| resource.comparison);
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let ty = match (binding.descriptor_type, resource.element_type()) {
        (DescriptorType::UniformBuffer, _) => buffer(wgpu::BufferBindingType::Uniform),
        (DescriptorType::StorageBuffer, _) => {
            buffer(wgpu::BufferBindingType::Storage { read_only: !binding.access.writes() })
        }
        (DescriptorType::Sampler, _) if compares => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        (DescriptorType::Sampler, _) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        (DescriptorType::SampledImage, &Type::Image { dimension, scalar, arrayed, multisampled, .. }) => {
            let sample_type = match scalar {
                _ if compares => TextureSampleType::Depth,
                Scalar::I32 => TextureSampleType::Sint,
                Scalar::U32 => TextureSampleType::Uint,
                _ => TextureSampleType::Float { filterable: binding.resources.iter().any(|resource| resource.sampled) },
            };
            BindingType::Texture { sample_type, view_dimension: view_dimension(dimension, arrayed)?, multisampled }
        }
        (DescriptorType::StorageImage, &Type::Image { dimension, arrayed, .. }) => BindingType::StorageTexture {
            access: match binding.access {
                Access::Read | Access::None => wgpu::StorageTextureAccess::ReadOnly,
                Access::Write => wgpu::StorageTextureAccess::WriteOnly,
                Access::ReadWrite => wgpu::StorageTextureAccess::ReadWrite,
            },
            format: texture_format(resource.format.ok_or("wgpu needs the format of a storage image")?)?,
            view_dimension: view_dimension(dimension, arrayed)?,
        },
        (other, _) => return Err(format!("this example has no {other:?} for `{}`", resource.name).into()),
    };
    let count = binding.count.ok_or("the application must choose the length of a run-time array")?;
    let count = NonZeroU32::new(count).filter(|_| matches!(resource.ty, Type::Array { .. }));
    let visibility = binding.stages.iter().map(|stage| match stage {
        Stage::Vertex => wgpu::ShaderStages::VERTEX,
        Stage::Fragment => wgpu::ShaderStages::FRAGMENT,
        Stage::Task => wgpu::ShaderStages::TASK,
        Stage::Mesh => wgpu::ShaderStages::MESH,
        _ => wgpu::ShaderStages::COMPUTE,
    });
    let visibility = visibility.fold(wgpu::ShaderStages::NONE, |all, stage| all | stage);
    Ok(wgpu::BindGroupLayoutEntry { binding: binding.binding, visibility, ty, count })
}

fn view_dimension(dimension: Dimension, arrayed: bool) -> Result<TextureViewDimension> {
    Ok(match (dimension, arrayed) {
        (Dimension::D1, false) => TextureViewDimension::D1,
        (Dimension::D2, false) => TextureViewDimension::D2,
        (Dimension::D2, true) => TextureViewDimension::D2Array,
        (Dimension::D3, false) => TextureViewDimension::D3,
        (Dimension::Cube, false) => TextureViewDimension::Cube,
        (Dimension::Cube, true) => TextureViewDimension::CubeArray,
        _ => return Err("wgpu has no view of this shape".into()),
    })
}

/// The formats that every WebGPU device can store to.
fn texture_format(format: Format) -> Result<TextureFormat> {
    Ok(match format {
        Format::Rgba8 => TextureFormat::Rgba8Unorm,
        Format::Rgba8Snorm => TextureFormat::Rgba8Snorm,
        Format::Rgba8ui => TextureFormat::Rgba8Uint,
        Format::Rgba8i => TextureFormat::Rgba8Sint,
        Format::Rgba16ui => TextureFormat::Rgba16Uint,
        Format::Rgba16i => TextureFormat::Rgba16Sint,
        Format::Rgba16f => TextureFormat::Rgba16Float,
        Format::R32ui => TextureFormat::R32Uint,
        Format::R32i => TextureFormat::R32Sint,
        Format::R32f => TextureFormat::R32Float,
        Format::Rgba32ui => TextureFormat::Rgba32Uint,
        Format::Rgba32i => TextureFormat::Rgba32Sint,
        Format::Rgba32f => TextureFormat::Rgba32Float,
        _ => return Err(format!("{} needs an optional feature", format.name()).into()),
    })
}

/// wgpu numbers a group's bindings densely and does not change a module that it passes through, so gaps are filled.
fn bind_group(
    device: &wgpu::Device,
    set: &SetLayout,
    resources: &HashMap<&str, BindingResource>,
) -> Result<(wgpu::BindGroupLayout, wgpu::BindGroup)> {
    let filler = device.create_sampler(&Default::default());
    let (mut layout, mut entries) = (Vec::new(), Vec::new());
    for used in &set.bindings {
        for binding in layout.len() as u32..used.binding {
            let ty = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
            layout.push(wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::NONE, ty, count: None });
            entries.push(wgpu::BindGroupEntry { binding, resource: BindingResource::Sampler(&filler) });
        }
        let name = used.resources[0].name.as_str();
        let resource = resources.get(name).ok_or_else(|| format!("nothing is given for `{name}`"))?.clone();
        layout.push(layout_entry(used)?);
        entries.push(wgpu::BindGroupEntry { binding: used.binding, resource });
    }
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &layout });
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });
    Ok((layout, group))
}

/// The name of the sampler that was split off a texture.
fn sampler_of<'a>(reflection: &'a Reflection, texture: &str) -> Result<&'a str> {
    let half = reflection.resources.iter().find(|resource| resource.name == texture).and_then(|it| it.split_sampler);
    Ok(&reflection.resources[half.ok_or("there is no such combined sampler")?].name)
}

/// Runs one workgroup.
fn dispatch(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    shader: &Artifact,
    resources: &HashMap<&str, BindingResource>,
    push_constants: &[u8],
) -> Result<()> {
    let merged = PipelineLayout::new([shader.reflection()])?;
    let groups = merged.sets.iter().map(|set| bind_group(device, set, resources)).collect::<Result<Vec<_>>>()?;
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &Vec::from_iter(groups.iter().map(|(layout, _)| Some(layout))),
        immediate_size: merged.push_constant_ranges.last().map_or(0, |range| range.offset + range.size),
    });
    let entry = &shader.reflection().entry_points[0];
    let workgroup_size = entry.workgroup_size.unwrap_or_default().into();
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: vec![wgpu::PassthroughShaderEntryPoint { name: (&entry.name).into(), workgroup_size }].into(),
        spirv: Some(shader.words().into()),
        ..Default::default()
    };
    // SAFETY: the compiler only returns valid modules, and the layout is the module's own.
    let module = unsafe { device.create_shader_module_passthrough(descriptor) };
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layout),
        module: &module,
        entry_point: Some(&entry.name),
        compilation_options: Default::default(),
        cache: None,
    }));
    (0..).zip(&groups).for_each(|(set, (_, group))| pass.set_bind_group(set, group, &[]));
    pass.set_immediates(0, push_constants);
    pass.dispatch_workgroups(1, 1, 1);
    Ok(())
}

fn open() -> Result<(wgpu::Device, wgpu::Queue)> {
    use wgpu::Features;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let required_features = Features::PASSTHROUGH_SHADERS | Features::IMMEDIATES | Features::TEXTURE_BINDING_ARRAY;
    let wanted = wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
    Ok(pollster::block_on(adapter.request_device(&wanted))?)
}

/// One row of texels.
fn row(width: u32, format: TextureFormat, usage: wgpu::TextureUsages) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height: 1, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn run(options: &mut Options) -> Result<[f32; 4]> {
    use wgpu::{BufferUsages, TextureUsages};
    let shader =
        shaderproof::compile(Source::new("probe.comp", SHADER), options.set_split_samplers(SamplerBindings::Free))?;
    let (device, queue) = open()?;
    let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());

    let layer = row(2, TextureFormat::R8Unorm, TextureUsages::TEXTURE_BINDING);
    let layers = [[10, 20], [30, 40]]
        .map(|texels| view(&device.create_texture_with_data(&queue, &layer, Default::default(), &texels)));
    let samplers = [wgpu::AddressMode::Repeat, wgpu::AddressMode::ClampToEdge]
        .map(|address_mode_u| device.create_sampler(&wgpu::SamplerDescriptor { address_mode_u, ..Default::default() }));
    // A new texture holds zeros, so any reference is greater.
    let depths = view(&device.create_texture(&row(1, TextureFormat::Depth32Float, TextureUsages::TEXTURE_BINDING)));
    let compare = Some(wgpu::CompareFunction::Greater);
    let greater = device.create_sampler(&wgpu::SamplerDescriptor { compare, ..Default::default() });
    let (contents, usage) = (bytemuck::cast_slice(&[1.25f32, 0.5]), BufferUsages::STORAGE);
    let probe = device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    let result = device.create_texture(&row(1, TextureFormat::Rgba32Float, usage));

    let (layers, samplers, result_view) = (layers.each_ref(), samplers.each_ref(), view(&result));
    let resources = HashMap::from([
        ("layers", BindingResource::TextureViewArray(&layers)),
        (sampler_of(shader.reflection(), "layers")?, BindingResource::SamplerArray(&samplers)),
        ("shadow", BindingResource::TextureView(&depths)),
        (sampler_of(shader.reflection(), "shadow")?, BindingResource::Sampler(&greater)),
        ("Probe", probe.as_entire_binding()),
        ("result", BindingResource::TextureView(&result_view)),
    ]);
    let mut encoder = device.create_command_encoder(&Default::default());
    dispatch(&device, &mut encoder, &shader, &resources, &255f32.to_le_bytes())?;

    let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
    let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: Default::default() };
    encoder.copy_texture_to_buffer(result.as_image_copy(), target, result.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(bytemuck::pod_read_unaligned(&buffer.get_mapped_range(..)?))
}

fn main() -> Result<()> {
    let [repeated, clamped, lit, fetched] = run(&mut Options::new())?;
    println!("repeated: {repeated:.0}, clamped: {clamped:.0}, lit: {lit:.0}, fetched: {fetched:.0}");
    Ok(())
}

#[test]
fn each_texture_is_sampled_with_its_own_sampler() {
    for optimization in [shaderproof::Optimization::None, shaderproof::Optimization::Performance] {
        let values = run(Options::new().set_optimization(optimization)).unwrap();
        assert_eq!(values.map(f32::round), [10.0, 40.0, 255.0, 30.0]);
    }
}
