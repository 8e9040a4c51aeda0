#version 300 es
// run: -C
precision mediump float;
uniform sampler2D picture;
out vec4 color;

void main() {
    color = texture(picture, gl_PointCoord, 1.0) * fwidth(gl_FragCoord);
    color = texture2D(picture, gl_PointCoord); // error: texture2D
    color = textureGather(picture, gl_PointCoord); // error: textureGather
    color.xy = vec2(mix(ivec2(1), ivec2(2), bvec2(true))); // error: GL_EXT_shader_integer_mix
    color.x = float(gl_ViewID_OVR); // error: GL_OVR_multiview
    gl_FragColor = color; // error: gl_FragColor
}
