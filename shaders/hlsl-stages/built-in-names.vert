// Under glslang's conventions a system value is reflected by its path in the source.
// run: -D -V -e main -q --reflect-intermediate-io --reflect-all-io-variables
struct Corner { float4 position : SV_Position; float2 clip : SV_ClipDistance; };

Corner main(uint id : SV_VertexID) { return (Corner)id; }
