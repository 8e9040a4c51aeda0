// run: dxc -T hs_6_0
// check: OpExecutionMode %main Quads
// check: OpExecutionMode %main SpacingFractionalOdd
// check: OpExecutionMode %main VertexOrderCcw
// check: OpExecutionMode %main OutputVertices 4
// check: OpDecorate %out_var_CENTER Location 0
// check: OpDecorate %out_var_CENTER Patch
// check: OpDecorate %out_var_NORMAL Location 1
// check: OpControlBarrier
// run: dxc -T ds_6_0 -E evaluate
// check: OpDecorate %in_var_CENTER Location 0
// check: OpDecorate %in_var_CENTER Patch
// check: OpDecorate %in_var_NORMAL Location 1
// check: BuiltIn TessCoord
struct Point { float4 position : SV_Position; float3 normal : NORMAL; };
struct Constants { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float4 center : CENTER; };

Constants constants(InputPatch<Point, 3> before, const OutputPatch<Point, 4> after, uint patch : SV_PrimitiveID) {
    Constants result = (Constants)(patch + before.Length);
    result.center = before[0].position + after[3].position;
    return result;
}

[domain("quad")] [partitioning("fractional_odd")] [outputtopology("triangle_ccw")]
[outputcontrolpoints(4)] [patchconstantfunc("constants")]
Point main(InputPatch<Point, 3> before, uint id : SV_OutputControlPointID) { return before[id % 3]; }

[domain("quad")]
float4 evaluate(Constants patch, float2 uv : SV_DomainLocation, const OutputPatch<Point, 4> points) : SV_Position {
    return lerp(points[0].position, points[1].normal.xyzz, uv.x) + patch.center * patch.inside[1];
}
