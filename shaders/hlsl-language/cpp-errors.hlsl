// run: dxc -T cs_6_0
// What C++ has and HLSL 2021 lacks.
union Either { float number; uint bits; };  // error: no unions
struct Made { Made() {} float value; };  // error: no constructors
struct Unmade { ~Unmade() {} float value; };  // error: no constructors or destructors
class Guarded { private: float value; };  // error: no access control
struct Dynamic { virtual void run() {} };  // error: no virtual methods
template<typename... Types> void many();  // error: no variadic templates
constexpr int SIZE = 1;  // error: write `static const`
struct Summed { Summed operator+=(Summed other); };  // error: cannot overload

template<class T, class U> struct Pair {};
template<class T> struct Pair<T, int> {};
template<class T> struct Pair<int, T> {};
template<class T> struct Later;
interface Shape { float area(); float size; };  // error: only have methods
Shape anything;  // error: is an interface

[numthreads(1, 1, 1)]
void main() {
    float value = static_cast<float>(1);  // error: only casts such as
    float *pointer;  // error: no references or pointers
    Pair<int, int> both;  // error: several specializations fit
    Later<int> later;  // error: not yet defined
    Shape shape = 1;  // error: does not implement
}
