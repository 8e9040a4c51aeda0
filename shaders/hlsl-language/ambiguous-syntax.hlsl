// run: dxc -T cs_6_0
// check: OpEntryPoint GLCompute
// Text whose meaning depends on what a name is, where it is.
#define CHECK(condition) static_assert(condition, "failed: " #condition)
struct Traits { typedef float value; template<class T> struct size {}; };
struct Count { static const int value = 3; int size; };
enum class Kind { Traits = 5 };
template<int N> struct Number { static const int result = N; };
CHECK(Number<Count::value>::result == 3);
CHECK((Count::value) - 1 == 2);
CHECK(Number<(int)(Kind::Traits)>::result == 5);

struct Late {
    int first() { return at<0>(); }
    template<int I> int at() { return I; }
};
template<class T> struct Sum { T total; Sum operator+(Sum other); };
template<class T> Sum<T> Sum<T>::operator+(Sum other) { return other; }
RWByteAddressBuffer bytes;

[numthreads(1, 1, 1)]
void main(uint index : SV_GroupIndex) {
    Count count = {index};
    Late late;
    bool between = count.size < 4 && index > (1);
    between = vk::DeviceScope < ((Sum<uint>)index + (Sum<uint>)between).total;
    switch (index) {
        { case 0: index = late.first(); break; }
        default: { { case 1: index = between; } }
    }
    [sometimes] bytes.Store(0, bytes.Load<vector<uint, 2>>(4).y + index);  // warning: unknown
}
