//! OpenGL's program interface query, through EGL without a window.

use std::ffi::{CString, c_char};
use std::ptr::null_mut;

use khronos_egl as egl;

const PLATFORM_SURFACELESS: egl::Enum = 0x31dd;
const COMPUTE_SHADER: u32 = 0x91b9;
const LINK_STATUS: u32 = 0x8b82;
const UNIFORM: u32 = 0x92e1;
const BUFFER_VARIABLE: u32 = 0x92e5;
const ACTIVE_RESOURCES: u32 = 0x92f5;
/// `GL_OFFSET`, `GL_ARRAY_STRIDE`, `GL_MATRIX_STRIDE`, `GL_IS_ROW_MAJOR`, and for a buffer `GL_TOP_LEVEL_ARRAY_STRIDE`.
const PROPERTIES: [u32; 5] = [0x92fc, 0x92fe, 0x92ff, 0x9300, 0x930d];
const TEXT_BYTES: usize = 4096;

/// A member of a block, as OpenGL names and places it.
pub struct Variable {
    pub name: String,
    pub offset: u64,
    pub array_stride: u64,
    pub matrix_stride: u64,
    pub row_major: bool,
    pub top_level_stride: u64,
}

macro_rules! functions {
    ($($field:ident = $name:literal: fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        struct Functions {
            $($field: unsafe extern "system" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Functions {
            fn load(egl: &Egl) -> Result<Functions, String> {
                Ok(Functions {$(
                    $field: {
                        let address = egl.get_proc_address($name).ok_or(concat!("OpenGL lacks ", $name))?;
                        // SAFETY: this is the function's signature in the OpenGL specification.
                        unsafe {
                            std::mem::transmute::<extern "system" fn(), unsafe extern "system" fn($($parameter),*) $(-> $result)?>(address)
                        }
                    },
                )*})
            }
        }
    };
}

functions! {
    create = "glCreateShaderProgramv": fn(u32, i32, *const *const c_char) -> u32;
    delete = "glDeleteProgram": fn(u32);
    parameter = "glGetProgramiv": fn(u32, u32, *mut i32);
    log = "glGetProgramInfoLog": fn(u32, i32, *mut i32, *mut u8);
    interface = "glGetProgramInterfaceiv": fn(u32, u32, u32, *mut i32);
    name = "glGetProgramResourceName": fn(u32, u32, u32, i32, *mut i32, *mut u8);
    properties = "glGetProgramResourceiv": fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);
}

type Egl = egl::DynamicInstance<egl::EGL1_5>;

/// An OpenGL 4.5 context that is current on this thread.
pub struct Driver {
    gl: Functions,
    /// Never unloaded: drivers leave threads and exit handlers that run the library's code.
    egl: &'static Egl,
    display: egl::Display,
    context: egl::Context,
}

impl Driver {
    pub fn open() -> Result<Driver, String> {
        // SAFETY: the library of this name is the system's EGL.
        let egl = unsafe { Egl::load_required() }.map_err(|error| format!("EGL 1.5 cannot be loaded ({error})"))?;
        let egl: &'static Egl = Box::leak(Box::new(egl));
        let gl = Functions::load(egl)?;
        let connect = || {
            // SAFETY: this platform takes no native display, and the list of attributes is terminated.
            let display =
                unsafe { egl.get_platform_display(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]) }?;
            egl.initialize(display)?;
            egl.bind_api(egl::OPENGL_API)?;
            let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
            let config = egl.choose_first_config(display, &wanted)?.ok_or(egl::Error::BadConfig)?;
            let version = [egl::CONTEXT_MAJOR_VERSION, 4, egl::CONTEXT_MINOR_VERSION, 5, egl::NONE];
            let driver = Driver { gl, egl, display, context: egl.create_context(display, config, None, &version)? };
            egl.make_current(display, None, None, Some(driver.context)).map(|()| driver)
        };
        connect().map_err(|error| format!("EGL has no OpenGL 4.5 context without a window ({error})"))
    }

    /// The members of the uniform or buffer blocks of a compute shader.
    pub fn variables(&self, shader: &str, of_buffer: bool) -> Result<Vec<Variable>, String> {
        let shader = CString::new(shader).map_err(|_| "the source has a null byte")?;
        let (gl, interface) = (&self.gl, if of_buffer { BUFFER_VARIABLE } else { UNIFORM });
        let (mut linked, mut count, asked) = (0, 0, if of_buffer { 5 } else { 4 });
        // SAFETY: the context is current, since a `Driver` cannot leave its thread, and every buffer is as long as
        // the call is told.
        unsafe {
            let program = (gl.create)(COMPUTE_SHADER, 1, &shader.as_ptr());
            (gl.parameter)(program, LINK_STATUS, &mut linked);
            (gl.interface)(program, interface, ACTIVE_RESOURCES, &mut count);
            let variable = |index: u32| {
                let mut values = [0; 5];
                (gl.properties)(
                    program,
                    interface,
                    index,
                    asked,
                    PROPERTIES.as_ptr(),
                    asked,
                    null_mut(),
                    values.as_mut_ptr(),
                );
                let [offset, array_stride, matrix_stride, row_major, top_level_stride] =
                    values.map(|it| it.max(0) as u64);
                let name = text(|size, length, bytes| (gl.name)(program, interface, index, size, length, bytes));
                Variable { name, offset, array_stride, matrix_stride, row_major: row_major != 0, top_level_stride }
            };
            let variables: Vec<_> = (0..count.max(0) as u32).map(variable).collect();
            let log = text(|size, length, bytes| (gl.log)(program, size, length, bytes));
            (gl.delete)(program);
            match linked {
                0 => Err(format!("the driver rejects the block ({})", log.lines().next().unwrap_or_default())),
                _ if variables.is_empty() => Err("the driver does not list the members of an unused block".into()),
                _ => Ok(variables),
            }
        }
    }
}

/// Runs a query that fills a buffer of the given size and reports the length.
fn text(query: impl FnOnce(i32, *mut i32, *mut u8)) -> String {
    let (mut bytes, mut length) = ([0; TEXT_BYTES], 0);
    query(TEXT_BYTES as i32, &mut length, bytes.as_mut_ptr());
    String::from_utf8_lossy(&bytes[..length.clamp(0, TEXT_BYTES as i32) as usize]).into_owned()
}

impl Drop for Driver {
    fn drop(&mut self) {
        // The display stays initialized, since other threads share it.
        let _ = self.egl.make_current(self.display, None, None, None);
        let _ = self.egl.destroy_context(self.display, self.context);
    }
}
