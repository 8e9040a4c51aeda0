// run: dxc -T cs_6_0
template<typename T> struct Box { T value; };
template<typename T> T length_of(T box) { return box.length; }  // error: no member named `length`
template<typename T> T make() { return (T)0; }
template<int N> struct Endless { static const int value = Endless<N + 1>::value; };  // error: deeper than the limit
template<> struct Box<bool> {};
template<> struct Box<bool> {};  // error: already defined
template<typename T> struct Gauge { int read() { return 1; } };
template<> float Gauge<int>::read() { return 2; }  // error: another result
void settled();
auto settled() { return 1; }  // error: another result
auto torn(bool c) { if (c) return 1; return 2.0; }  // error: an earlier `return` gives `int`
auto circular(int n) { return circular(n - 1); }  // error: not yet known here

[numthreads(1, 1, 1)]
void main() {
    Box<int> box = {1};
    length_of(box);
    make();  // error: cannot be called with ()
    Box<int, int> two;  // error: takes 1 template arguments
    int n = Endless<0>::value;
}
