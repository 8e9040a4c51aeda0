//! Images that have memory for only some of their texels.

use ash::vk;

use super::objects::Objects;
use crate::Problem;
use crate::test::{Image, Rect};

/// Gives memory to the `resident` texels of a new sparse image, which has one layer and one mip level.
pub fn bind(objects: &mut Objects, image: vk::Image, shape: Image, resident: Rect) -> Result<(), Problem> {
    let device = objects.device;
    // SAFETY: the image is this device's.
    let (whole, aspects) = unsafe {
        (device.raw.get_image_memory_requirements(image), device.raw.get_image_sparse_memory_requirements(image))
    };
    let [vk::SparseImageMemoryRequirements { format_properties, image_mip_tail_first_lod: 1.., .. }] = aspects[..]
    else {
        return Err(Problem::skip("the device does not divide a sparse image of this size and format into tiles"));
    };
    let tile = format_properties.image_granularity;
    let tiles = |start: u32, length: u32, side: u32, tile: u32| {
        let fits = start.is_multiple_of(tile) && (length.is_multiple_of(tile) || start + length == side);
        fits.then(|| u64::from(length.div_ceil(tile)))
    };
    let Rect { x, y, width, height } = resident;
    let counts = tiles(x, width, shape.size[0], tile.width).zip(tiles(y, height, shape.size[1], tile.height));
    let (across, down) = counts.ok_or_else(|| {
        Problem::skip(format!("the device makes texels resident only in tiles of {}x{}", tile.width, tile.height))
    })?;
    if across * down == 0 {
        return Ok(());
    }
    let (memory, offset) =
        objects.image_memory(vk::MemoryRequirements { size: across * down * whole.alignment, ..whole })?;
    let regions = [vk::SparseImageMemoryBind::default()
        .subresource(vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR))
        .offset(vk::Offset3D { x: x as i32, y: y as i32, z: 0 })
        .extent(vk::Extent3D { width, height, depth: 1 })
        .memory(memory)
        .memory_offset(offset)];
    device.bind_sparse(vk::SparseImageMemoryBindInfo::default().image(image).binds(&regions))
}
