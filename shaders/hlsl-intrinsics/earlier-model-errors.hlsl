// run: dxc -T cs_6_7
[numthreads(1, 1, 1)]
void main() {
    Barrier(UAV_MEMORY, DEVICE_SCOPE);  // error: Shader Model 6.8
    vector<float, 5> five;  // error: Shader Model 6.9
    dx::HitObject hit;  // error: Shader Model 6.9
    RayQuery<0, RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS> query;  // error: Shader Model 6.9
    DebugBreak();  // error: Shader Model 6.10
}
