// run: dxc -T ps_6_0 -fvk-bind-register t0 0 5 1
Texture2D mapped : register(t0);
Texture2D elsewhere : register(t0, space1);  // error: t0 in space 1
Texture2D unregistered;  // error: needs a `register`
float loose;  // error: -fvk-bind-globals

void main() {}
