// SPV_KHR_cooperative_matrix, with the interface of proposal 0021 of the HLSL specifications.
#pragma once

#if __SPIRV_MAJOR_VERSION__ == 1 && __SPIRV_MINOR_VERSION__ < 3
#error "cooperative matrices need -fspv-target-env=vulkan1.1 or later"
#endif

#include <vk/opcode_selector.h>
#include <vk/spirv.h>

namespace vk {
namespace khr {
namespace detail {

template <typename T>
using FunctionPointer = vk::SpirvOpaqueType</* OpTypePointer */ 32, vk::Literal<vk::integral_constant<uint, 7> >, T>;

template <typename T, typename Matrix>
[[vk::ext_instruction(/* OpAccessChain */ 65)]]
FunctionPointer<T> ComponentOf([[vk::ext_reference]] Matrix whole, uint index);

template <typename T>
[[vk::ext_instruction(/* OpStore */ 62)]] void Write(FunctionPointer<T> pointer, T value);

// The plain forms take no scope, and the others take the one that makes the access coherent.
template <typename Matrix, typename Element>
[[vk::ext_instruction(/* OpCooperativeMatrixLoadKHR */ 4457)]]
Matrix Load([[vk::ext_reference]] Element first, uint layout, uint stride, [[vk::ext_literal]] uint access);

template <typename Matrix, typename Element>
[[vk::ext_instruction(4457)]]
Matrix Load([[vk::ext_reference]] Element first, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);

template <typename Matrix, typename Pointer>
[[vk::ext_instruction(4457)]]
Matrix LoadThrough(Pointer first, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);

template <typename Element, typename Matrix>
[[vk::ext_instruction(/* OpCooperativeMatrixStoreKHR */ 4458)]]
void Store([[vk::ext_reference]] Element first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access);

template <typename Element, typename Matrix>
[[vk::ext_instruction(4458)]]
void Store([[vk::ext_reference]] Element first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access,
           uint scope);

template <typename Pointer, typename Matrix>
[[vk::ext_instruction(4458)]]
void StoreThrough(Pointer first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);

template <typename A, typename B, typename C>
[[vk::ext_instruction(/* OpCooperativeMatrixMulAddKHR */ 4459)]]
C MultiplyAdd(A a, B b, C c, [[vk::ext_literal]] uint operands);

static const uint visible = MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerVisibleMask;
static const uint available = MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerAvailableMask;

// Says which of A, B, and C with the result, hold signed integers.
template <typename A, typename B, typename C>
static const uint signs = (A::hasSignedIntegerComponentType ? 0x1 : 0) | (B::hasSignedIntegerComponentType ? 0x2 : 0) |
                          (C::hasSignedIntegerComponentType ? 0xc : 0);

}

template <typename ComponentType, Scope scope, uint rows, uint columns, CooperativeMatrixUse use>
class CooperativeMatrix {
    using Arithmetic = util::ArithmeticSelector<ComponentType>;
    using SpirvMatrixType = vk::SpirvOpaqueType<
        /* OpTypeCooperativeMatrixKHR */ 4456, ComponentType, vk::integral_constant<uint, scope>,
        vk::integral_constant<uint, rows>, vk::integral_constant<uint, columns>, vk::integral_constant<uint, use> >;

    static const bool hasSignedIntegerComponentType =
        util::Component<ComponentType>::isSigned && !util::Component<ComponentType>::isFloat;

    [[vk::ext_extension("SPV_KHR_cooperative_matrix")]]
    [[vk::ext_capability(/* CooperativeMatrixKHR */ 6022)]]
    [[vk::ext_capability(/* VulkanMemoryModel */ 5345)]]
    SpirvMatrixType _matrix;

    static CooperativeMatrix Wrap(SpirvMatrixType value) {
        CooperativeMatrix result;
        result._matrix = value;
        return result;
    }

    static CooperativeMatrix Splat(ComponentType value) {
        return Wrap(util::Unary</* OpCompositeConstruct */ 80, SpirvMatrixType>(value));
    }

    template <typename NewComponentType>
    CooperativeMatrix<NewComponentType, scope, rows, columns, use> cast() {
        using Result = CooperativeMatrix<NewComponentType, scope, rows, columns, use>;
        using Selector = util::ConversionSelector<ComponentType, NewComponentType>;
        return Result::Wrap(Selector::template Convert<typename Result::SpirvMatrixType>(_matrix));
    }

    CooperativeMatrix negate() { return Wrap(Arithmetic::Negate(_matrix)); }
    CooperativeMatrix operator+(CooperativeMatrix other) { return Wrap(Arithmetic::Add(_matrix, other._matrix)); }
    CooperativeMatrix operator-(CooperativeMatrix other) { return Wrap(Arithmetic::Sub(_matrix, other._matrix)); }
    CooperativeMatrix operator*(CooperativeMatrix other) { return Wrap(Arithmetic::Mul(_matrix, other._matrix)); }
    CooperativeMatrix operator/(CooperativeMatrix other) { return Wrap(Arithmetic::Div(_matrix, other._matrix)); }
    CooperativeMatrix operator*(ComponentType scalar) {
        return Wrap(util::Binary</* OpMatrixTimesScalar */ 143>(_matrix, scalar));
    }

    // The components that this invocation holds.
    static uint GetLength() {
        return util::Unary</* OpCooperativeMatrixLengthKHR */ 4460, uint>(Splat(ComponentType(0))._matrix);
    }
    ComponentType Get(uint index) {
        SpirvMatrixType copy = _matrix;
        return util::Unary</* OpLoad */ 61, ComponentType>(detail::ComponentOf<ComponentType>(copy, index));
    }
    void Set(ComponentType value, uint index) {
        SpirvMatrixType copy = _matrix;
        detail::Write<ComponentType>(detail::ComponentOf<ComponentType>(copy, index), value);
        _matrix = copy;
    }

    template <uint access, CooperativeMatrixLayout layout, typename Type>
    static CooperativeMatrix Load(WorkgroupSpirvPointer<Type> data, uint stride) {
        return Wrap(detail::LoadThrough<SpirvMatrixType>(data, layout, stride, access | detail::visible, ScopeWorkgroup));
    }
    template <uint access, CooperativeMatrixLayout layout, typename Type>
    static CooperativeMatrix Load(StructuredBuffer<Type> data, uint index, uint stride) {
        return Wrap(detail::Load<SpirvMatrixType>(data[index], layout, stride, access));
    }
    template <uint access, CooperativeMatrixLayout layout, typename Type>
    static CooperativeMatrix Load(RWStructuredBuffer<Type> data, uint index, uint stride) {
        return Wrap(detail::Load<SpirvMatrixType>(data[index], layout, stride, access));
    }
    template <uint access, CooperativeMatrixLayout layout, typename Type>
    static CooperativeMatrix CoherentLoad(RWStructuredBuffer<Type> data, uint index, uint stride) {
        return Wrap(detail::Load<SpirvMatrixType>(data[index], layout, stride, access | detail::visible, ScopeQueueFamily));
    }

    template <uint access, CooperativeMatrixLayout layout, typename Type>
    void Store(WorkgroupSpirvPointer<Type> data, uint stride) {
        detail::StoreThrough(data, _matrix, layout, stride, access | detail::available, ScopeWorkgroup);
    }
    template <uint access, CooperativeMatrixLayout layout, typename Type>
    void Store(RWStructuredBuffer<Type> data, uint index, uint stride) {
        detail::Store(data[index], _matrix, layout, stride, access);
    }
    template <uint access, CooperativeMatrixLayout layout, typename Type>
    void CoherentStore(RWStructuredBuffer<Type> data, uint index, uint stride) {
        detail::Store(data[index], _matrix, layout, stride, access | detail::available, ScopeQueueFamily);
    }

    // The same without memory operands.
    template <CooperativeMatrixLayout layout, typename Type>
    static CooperativeMatrix Load(WorkgroupSpirvPointer<Type> data, uint stride) { return Load<0, layout>(data, stride); }
    template <CooperativeMatrixLayout layout, typename Type>
    static CooperativeMatrix Load(StructuredBuffer<Type> data, uint index, uint stride) {
        return Load<0, layout>(data, index, stride);
    }
    template <CooperativeMatrixLayout layout, typename Type>
    static CooperativeMatrix Load(RWStructuredBuffer<Type> data, uint index, uint stride) {
        return Load<0, layout>(data, index, stride);
    }
    template <CooperativeMatrixLayout layout, typename Type>
    static CooperativeMatrix CoherentLoad(RWStructuredBuffer<Type> data, uint index, uint stride) {
        return CoherentLoad<0, layout>(data, index, stride);
    }
    template <CooperativeMatrixLayout layout, typename Type>
    void Store(WorkgroupSpirvPointer<Type> data, uint stride) { Store<0, layout>(data, stride); }
    template <CooperativeMatrixLayout layout, typename Type>
    void Store(RWStructuredBuffer<Type> data, uint index, uint stride) { Store<0, layout>(data, index, stride); }
    template <CooperativeMatrixLayout layout, typename Type>
    void CoherentStore(RWStructuredBuffer<Type> data, uint index, uint stride) {
        CoherentStore<0, layout>(data, index, stride);
    }
};

template <typename ComponentType, Scope scope, uint rows, uint columns>
using CooperativeMatrixA = CooperativeMatrix<ComponentType, scope, rows, columns, CooperativeMatrixUseMatrixAKHR>;

template <typename ComponentType, Scope scope, uint rows, uint columns>
using CooperativeMatrixB = CooperativeMatrix<ComponentType, scope, rows, columns, CooperativeMatrixUseMatrixBKHR>;

template <typename ComponentType, Scope scope, uint rows, uint columns>
using CooperativeMatrixAccumulator =
    CooperativeMatrix<ComponentType, scope, rows, columns, CooperativeMatrixUseMatrixAccumulatorKHR>;

template <typename A, typename B, typename C, Scope scope, uint rows, uint columns, uint K>
CooperativeMatrixAccumulator<C, scope, rows, columns> cooperativeMatrixMultiplyAdd(
    CooperativeMatrixA<A, scope, rows, K> a, CooperativeMatrixB<B, scope, K, columns> b,
    CooperativeMatrixAccumulator<C, scope, rows, columns> c) {
    const uint operands = detail::signs<__decltype(a), __decltype(b), __decltype(c)>;
    c._matrix = detail::MultiplyAdd(a._matrix, b._matrix, c._matrix, operands);
    return c;
}

template <typename A, typename B, typename C, Scope scope, uint rows, uint columns, uint K>
CooperativeMatrixAccumulator<C, scope, rows, columns> cooperativeMatrixSaturatingMultiplyAdd(
    CooperativeMatrixA<A, scope, rows, K> a, CooperativeMatrixB<B, scope, K, columns> b,
    CooperativeMatrixAccumulator<C, scope, rows, columns> c) {
    const uint operands = detail::signs<__decltype(a), __decltype(b), __decltype(c)> |
                          CooperativeMatrixOperandsSaturatingAccumulationKHRMask;
    c._matrix = detail::MultiplyAdd(a._matrix, b._matrix, c._matrix, operands);
    return c;
}

}
}
