// run: dxc -T gs_6_0
// check: OpExecutionMode %main InputLinesAdjacency
// check: OpExecutionMode %main Invocations 2
// check: OpDecorate %out_var_EXTRA Stream 1
// check: OpEmitStreamVertex %uint_1
// check: OpEndStreamPrimitive %uint_0
struct Drawn { float4 position : SV_Position; };
struct Captured { float value : EXTRA; };

void capture(inout PointStream<Captured> stream, float value) { stream.Append((Captured)value); }

[maxvertexcount(2)] [instance(2)]
void main(lineadj Drawn corners[4], uint instance : SV_GSInstanceID, inout PointStream<Drawn> drawn, inout PointStream<Captured> captured) {
    drawn.Append(corners[instance]);
    drawn.RestartStrip();
    capture(captured, corners[3].position.x);
}
