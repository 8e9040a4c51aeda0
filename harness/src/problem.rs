//! The ways in which a test does not pass.

use std::fmt;

use ash::vk;

/// Why a test did not pass.
#[derive(Clone, Debug)]
pub enum Problem {
    /// The device lacks what the text names.
    Skip(String),
    Fail(Failure),
    /// The test cannot run as it is written or set up, which says nothing of the device. No list of known failures excuses it.
    Mistake(String),
    /// The device was lost.
    Crash(String),
    /// The device did not finish in time.
    Timeout(String),
}

/// A wrong result.
#[derive(Clone, Debug)]
pub struct Failure {
    pub message: String,
    /// The expected image, the actual one and their difference, when an image was wrong.
    pub pictures: Option<Box<[Picture; 3]>>,
}

/// An image for people to look at.
#[derive(Clone)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Rows of 8-bit red, green, blue and alpha.
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish().map(|()| bytes)
    }
}

impl Problem {
    pub fn fail(message: impl Into<String>) -> Problem {
        Problem::Fail(Failure { message: message.into(), pictures: None })
    }

    pub fn skip(reason: impl Into<String>) -> Problem {
        Problem::Skip(reason.into())
    }

    /// How much memory is free depends on the machine and on what else runs, so this says nothing of the driver.
    pub fn out_of_memory() -> Problem {
        Problem::skip("there is not enough memory for the test")
    }
}

impl From<vk::Result> for Problem {
    #[track_caller]
    fn from(error: vk::Result) -> Problem {
        match error {
            vk::Result::ERROR_DEVICE_LOST => Problem::Crash("the device was lost".to_owned()),
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_TOO_MANY_OBJECTS => Problem::out_of_memory(),
            _ => Problem::fail(format!("the driver returned VK_{error:?} (at {})", std::panic::Location::caller())),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Problem::Skip(text)
        | Problem::Mistake(text)
        | Problem::Crash(text)
        | Problem::Timeout(text)
        | Problem::Fail(Failure { message: text, .. })) = self;
        out.write_str(text)
    }
}

impl std::error::Error for Problem {}

impl fmt::Debug for Picture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Picture({}x{})", self.width, self.height)
    }
}
