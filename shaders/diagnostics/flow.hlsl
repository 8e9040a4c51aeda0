// run: dxc -T lib_6_3 -fspv-target-env=vulkan1.2
RaytracingAccelerationStructure scene;
RWTexture2D<float4> image;
groupshared uint counter;

struct Payload { float4 color; void clear() { color = 0; } };

float4 never() { Payload payload; return payload.color; } // warning: `payload` is read before it is set
float sometimes(bool b) { float x; if (b) x = 1; return x; } // warning: `x` may be read

#pragma dxc diagnostic push
#pragma dxc diagnostic ignored "-Wuninitialized"
float silenced() { float x; return x; }
#pragma dxc diagnostic pop

// All of these are right.
float outputs() {
    uint width, height, old;
    float sine, cosine;
    static float kept;
    image.GetDimensions(width, height);
    InterlockedAdd(counter, 1, old);
    sincos(1.0, sine, cosine);
    return width + height + old + sine + cosine + kept;
}

float chosen(bool b) { float x; if (b) x = 1; return select(b, x, 0.0); }

[shader("raygeneration")] void main() {
    Payload traced, cleared;
    TraceRay(scene, 0, 0xFF, 0, 0, 0, (RayDesc)0, traced);
    cleared.clear();
    image[uint2(0, 0)] = traced.color + cleared.color;
}
