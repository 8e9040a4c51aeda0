// run: dxc -T cs_6_0
// Parsing resumes after each fault, and names that the skipped text declared are not reported again.
struct Light { float3 direction; float power };  // error: expected `;`
float lost = (1 + ;  // error: expected an expression
void by_reference(float &x) {}  // error: no references
cbuffer Frame : register(bee) { float time; }  // error: expected a register

[numthreads(1, 1, 1)]
void main() {
    float a = 1  // error: expected `;`
    float b = a + lost + time;
    float class = 2;  // error: is a keyword
    else b = 3;  // error: belongs to no `if`
    b = missing;  // error: no variable named `missing`
}
