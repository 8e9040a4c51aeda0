// run: dxc -spirv -T cs_6_0
namespace left { static int count; struct Tag { int a; }; static int shared_name; }
namespace right { struct Tag { int b; }; using left::shared_name; }
static int count;
using namespace left;
using namespace right;

Tag make(); // error: `Tag` has several meanings

[numthreads(1, 1, 1)]
void main() {
    count++; // error: ambiguous-name
    ::count++;
    left::count++;
    shared_name++;
}
