// run: -V -D -e main
// check: OpEntryPoint Fragment
#extension GL_GOOGLE_include_directive : enable
float4 main() : SV_Target { return float4(0.5, 0.25, 1.0, 2.0); }
