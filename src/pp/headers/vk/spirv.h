// SPIR-V's enumerations for inline SPIR-V, and pointers to groupshared memory.
#pragma once

namespace vk {

enum CooperativeMatrixUse {
    CooperativeMatrixUseMatrixAKHR = 0,
    CooperativeMatrixUseMatrixBKHR = 1,
    CooperativeMatrixUseMatrixAccumulatorKHR = 2,
    CooperativeMatrixUseMax = 0x7fffffff,
};

enum CooperativeMatrixLayout {
    CooperativeMatrixLayoutRowMajorKHR = 0,
    CooperativeMatrixLayoutColumnMajorKHR = 1,
    CooperativeMatrixLayoutRowBlockedInterleavedARM = 4202,
    CooperativeMatrixLayoutColumnBlockedInterleavedARM = 4203,
    CooperativeMatrixLayoutMax = 0x7fffffff,
};

enum CooperativeMatrixOperandsMask {
    CooperativeMatrixOperandsMaskNone = 0,
    CooperativeMatrixOperandsMatrixASignedComponentsKHRMask = 0x1,
    CooperativeMatrixOperandsMatrixBSignedComponentsKHRMask = 0x2,
    CooperativeMatrixOperandsMatrixCSignedComponentsKHRMask = 0x4,
    CooperativeMatrixOperandsMatrixResultSignedComponentsKHRMask = 0x8,
    CooperativeMatrixOperandsSaturatingAccumulationKHRMask = 0x10,
};

enum MemoryAccessMask {
    MemoryAccessMaskNone = 0,
    MemoryAccessVolatileMask = 0x1,
    MemoryAccessAlignedMask = 0x2,
    MemoryAccessNontemporalMask = 0x4,
    MemoryAccessMakePointerAvailableMask = 0x8,
    MemoryAccessMakePointerAvailableKHRMask = 0x8,
    MemoryAccessMakePointerVisibleMask = 0x10,
    MemoryAccessMakePointerVisibleKHRMask = 0x10,
    MemoryAccessNonPrivatePointerMask = 0x20,
    MemoryAccessNonPrivatePointerKHRMask = 0x20,
    MemoryAccessAliasScopeINTELMaskMask = 0x10000,
    MemoryAccessNoAliasINTELMaskMask = 0x20000,
};

enum Scope {
    ScopeCrossDevice = 0,
    ScopeDevice = 1,
    ScopeWorkgroup = 2,
    ScopeSubgroup = 3,
    ScopeInvocation = 4,
    ScopeQueueFamily = 5,
    ScopeQueueFamilyKHR = 5,
    ScopeShaderCallKHR = 6,
    ScopeMax = 0x7fffffff,
};

enum StorageClass {
    StorageClassWorkgroup = 4,
};

template <typename Pointee>
using WorkgroupSpirvPointer = const vk::SpirvOpaqueType<
    /* OpTypePointer */ 32, vk::Literal<vk::integral_constant<uint, StorageClassWorkgroup> >, Pointee>;

// `place` must be groupshared.
template <typename T>
[[vk::ext_instruction(/* OpCopyObject */ 83)]]
WorkgroupSpirvPointer<T> GetGroupSharedAddress([[vk::ext_reference]] T place);

}
