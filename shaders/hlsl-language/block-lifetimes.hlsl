// run: dxc -spirv -T cs_6_0 -E main
// check: OpConstant %uint 1234
// A method of a local structure is checked after its block has ended, and still sees the block's names.
RWStructuredBuffer<uint> output;
static const uint digit = 4;

[numthreads(1, 1, 1)]
void main() {
    uint sum = 0;
    { const uint digit = 1000; sum += digit; }
    {
        static const uint digit = 200;
        typedef uint Word;
        struct Local { static Word get() { return digit; } };
        { const uint digit = 30; sum += digit; }
        sum += Local::get();
    }
    { sum += digit; }
    output[0] = sum;
}
