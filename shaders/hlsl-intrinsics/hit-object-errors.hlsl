// run: dxc -T lib_6_9 -fspv-target-env=vulkan1.3
static dx::HitObject global;  // error: local variable or a parameter
struct Holder { dx::HitObject hit; };  // error: local variable or a parameter
void change(dx::HitObject hit) { hit.SetShaderTableIndex(1); }  // error: cannot be changed

[shader("raygeneration")]
void main() {
    dx::HitObject hit;
    dx::HitObject copy = hit;  // error: cannot copy
    dx::HitObject::FromRayQuery(hit);  // error: RayQuery
    dx::MaybeReorderThread(1);  // error: cannot become
    Barrier(NODE_INPUT_MEMORY, GROUP_SCOPE);  // error: UAV_MEMORY
    Barrier(UAV_MEMORY, DispatchRaysIndex().x);  // error: known at compile time
    dx::IsDebuggingEnabled();  // error: no counterpart
}
