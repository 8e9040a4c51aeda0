// run: -V -D -e main
// check: OpImageSampleImplicitLod
Texture2D albedo < string file = "albedo.dds"; >;
SamplerState trilinear { Filter = MIN_MAG_MIP_LINEAR; };  // warning: state block
BlendState opaque { BlendEnable[0] = false; };  // warning: effect framework

float4 main(float2 uv : TEXCOORD0) : SV_Target { return albedo.Sample(trilinear, uv); }

technique11 Draw { pass { SetPixelShader(CompileShader(ps_5_0, main())); } }  // warning: effect framework
