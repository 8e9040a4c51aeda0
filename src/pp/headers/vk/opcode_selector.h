// Chooses SPIR-V's arithmetic and conversion instructions by the type of the components.
#pragma once

namespace vk {
namespace util {

template <typename T> struct Component {
    static const bool isFloat = T(0.5) != T(0);
    static const bool isSigned = T(-1) < T(0);
};

template <uint opcode, typename Result, typename Operand>
[[vk::ext_instruction(opcode)]] Result Unary(Operand operand);

template <uint opcode, typename Result, typename Right>
[[vk::ext_instruction(opcode)]] Result Binary(Result left, Right right);

template <typename Base> struct ArithmeticSelector {
    static const bool isFloat = Component<Base>::isFloat;
    static const uint integerDivision = Component<Base>::isSigned ? /* OpSDiv */ 135 : /* OpUDiv */ 134;

    template <typename T> static T Negate(T a) { return Unary<isFloat ? /* OpFNegate */ 127 : 126, T>(a); }
    template <typename T> static T Add(T a, T b) { return Binary<isFloat ? /* OpFAdd */ 129 : 128>(a, b); }
    template <typename T> static T Sub(T a, T b) { return Binary<isFloat ? /* OpFSub */ 131 : 130>(a, b); }
    template <typename T> static T Mul(T a, T b) { return Binary<isFloat ? /* OpFMul */ 133 : 132>(a, b); }
    template <typename T> static T Div(T a, T b) { return Binary<isFloat ? /* OpFDiv */ 136 : integerDivision>(a, b); }
};

template <typename Source, typename Target> struct ConversionSelector {
    using From = Component<Source>;
    using To = Component<Target>;
    static const bool keepsWidth = sizeof(Source) == sizeof(Target);
    static const uint opcode =
        From::isFloat && To::isFloat ? (keepsWidth ? /* OpCopyObject */ 83 : /* OpFConvert */ 115)
        : From::isFloat ? (To::isSigned ? /* OpConvertFToS */ 110 : /* OpConvertFToU */ 109)
        : To::isFloat ? (From::isSigned ? /* OpConvertSToF */ 111 : /* OpConvertUToF */ 112)
        : keepsWidth ? (From::isSigned == To::isSigned ? /* OpCopyObject */ 83 : /* OpBitcast */ 124)
        : From::isSigned ? /* OpSConvert */ 114 : /* OpUConvert */ 113;

    template <typename T, typename S> static T Convert(S a) { return Unary<opcode, T>(a); }
};

}

namespace utils = util;
}
