// A control point may be an `out` parameter, and under glslang's conventions a patch may have constants alone.
// run: dxc -T hs_6_0
// check: OpExecutionMode %main OutputVertices 3
// run: -D -V -S tesc -e constants_only
// check: OpExecutionMode %constants_only OutputVertices 1
struct Point { float3 at : AT; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };

Factors from_points(OutputPatch<Point, 3> points) { return (Factors)points[1].at.x; }
Factors fixed() { return (Factors)1; }

[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("from_points")]
void main(InputPatch<Point, 3> points, uint id : SV_OutputControlPointID, out Point result) { result = points[id]; }

[domain("tri")] [partitioning("integer")] [outputtopology("point")] [outputcontrolpoints(0)] [patchconstantfunc("fixed")]
void constants_only() {}
