/* DXC's current interfaces for plain C, as shaderproof implements them: `compiler->lpVtbl->Compile(compiler, ...)`.
 * A program that has DXC's own dxcapi.h uses that instead, and can also reach the older interfaces.
 *
 * Each object that comes back through a pointer is a new reference, which the caller releases. Objects that are passed
 * in are only lent. A method that returns DxcStatus has failed if it is negative. */
#ifndef SHADERPROOF_DXC_H_
#define SHADERPROOF_DXC_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wchar.h>

#ifdef _WIN32
#define DXC_CALL __stdcall
#define DXC_CP_WIDE DXC_CP_UTF16
typedef int DxcBool;
#else
#define DXC_CALL
#define DXC_CP_WIDE DXC_CP_UTF32
typedef bool DxcBool;
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t DxcStatus;

typedef struct DxcGuid {
  uint32_t Data1;
  uint16_t Data2, Data3;
  uint8_t Data4[8];
} DxcGuid;

#define DXC_GUID(name, a, b, c, ...) static const DxcGuid name = {a, b, c, {__VA_ARGS__}}
DXC_GUID(CLSID_DxcCompiler, 0x73e22d93, 0xe6ce, 0x47f3, 0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0);
DXC_GUID(CLSID_DxcUtils, 0x6245d6af, 0x66e0, 0x48fd, 0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c);
DXC_GUID(CLSID_DxcCompilerArgs, 0x3e56ae82, 0x224d, 0x470f, 0xa1, 0xa1, 0xfe, 0x30, 0x16, 0xee, 0x9f, 0x9d);
DXC_GUID(IID_IDxcBlob, 0x8ba5fb08, 0x5195, 0x40e2, 0xac, 0x58, 0x0d, 0x98, 0x9c, 0x3a, 0x01, 0x02);
DXC_GUID(IID_IDxcBlobEncoding, 0x7241d424, 0x2646, 0x4191, 0x97, 0xc0, 0x98, 0xe9, 0x6e, 0x42, 0xfc, 0x68);
DXC_GUID(IID_IDxcBlobUtf8, 0x3da636c9, 0xba71, 0x4024, 0xa3, 0x01, 0x30, 0xcb, 0xf1, 0x25, 0x30, 0x5b);
DXC_GUID(IID_IDxcBlobWide, 0xa3f84eab, 0x0faa, 0x497e, 0xa3, 0x9c, 0xee, 0x6e, 0xd6, 0x0b, 0x2d, 0x84);
DXC_GUID(IID_IDxcCompiler3, 0x228b4687, 0x5a6a, 0x4730, 0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54);
DXC_GUID(IID_IDxcCompilerArgs, 0x73effe2a, 0x70dc, 0x45f8, 0x96, 0x90, 0xef, 0xf6, 0x4c, 0x02, 0x42, 0x9d);
DXC_GUID(IID_IDxcIncludeHandler, 0x7f61fc7d, 0x950d, 0x467f, 0xb3, 0xe3, 0x3c, 0x02, 0xfb, 0x49, 0x18, 0x7c);
DXC_GUID(IID_IDxcResult, 0x58346cda, 0xdde7, 0x4497, 0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59);
DXC_GUID(IID_IDxcUtils, 0x4605c4cb, 0x2019, 0x492a, 0xad, 0xa4, 0x65, 0xf2, 0x0b, 0xb7, 0xd6, 0x7f);
DXC_GUID(IID_IDxcVersionInfo, 0xb04f5b50, 0x2059, 0x4f12, 0xa8, 0xff, 0xa1, 0xe0, 0xcd, 0xe1, 0xcc, 0x7e);
DXC_GUID(IID_IDxcVersionInfo2, 0xfb6904c4, 0x42f0, 0x4b62, 0x9c, 0x46, 0x98, 0x3a, 0xf7, 0xda, 0x7c, 0x83);

/* Code pages. With DXC_CP_ACP, a byte-order mark says what a text is. */
enum { DXC_CP_ACP = 0, DXC_CP_UTF16 = 1200, DXC_CP_UTF32 = 12000, DXC_CP_UTF8 = 65001 };

typedef enum DXC_OUT_KIND {
  DXC_OUT_NONE = 0,
  DXC_OUT_OBJECT = 1,      /* The module */
  DXC_OUT_ERRORS = 2,      /* Errors and warnings */
  DXC_OUT_DISASSEMBLY = 5, /* From Disassemble */
  DXC_OUT_HLSL = 6,        /* From -P */
  DXC_OUT_TEXT = 7,        /* From -M */
  DXC_OUT_REMARKS = 11     /* From -H */
} DXC_OUT_KIND;

typedef struct DxcBuffer {
  const void *Ptr;
  size_t Size;
  uint32_t Encoding;
} DxcBuffer;

/* A null value gives 1. */
typedef struct DxcDefine {
  const wchar_t *Name, *Value;
} DxcDefine;

/* Declares the interface T, and opens its table of methods. */
#define DXC_INTERFACE(T)                                                               \
  typedef struct T {                                                                   \
    const struct T##Vtbl *lpVtbl;                                                      \
  } T;                                                                                 \
  struct T##Vtbl {                                                                     \
    DxcStatus(DXC_CALL *QueryInterface)(T *self, const DxcGuid *id, void **other);     \
    uint32_t(DXC_CALL *AddRef)(T *self);                                               \
    uint32_t(DXC_CALL *Release)(T *self);
#define DXC_END };

/* Declares a kind of blob. The pointer of an empty one is null. */
#define DXC_BLOB(T)                           \
  DXC_INTERFACE(T)                            \
  void *(DXC_CALL *GetBufferPointer)(T *self); \
  size_t(DXC_CALL *GetBufferSize)(T *self);
#define DXC_ENCODED_BLOB(T) \
  DXC_BLOB(T)               \
  DxcStatus(DXC_CALL *GetEncoding)(T *self, DxcBool *known, uint32_t *code_page);

DXC_BLOB(IDxcBlob)
DXC_END

DXC_ENCODED_BLOB(IDxcBlobEncoding)
DXC_END

DXC_ENCODED_BLOB(IDxcBlobUtf8)
  const char *(DXC_CALL *GetStringPointer)(IDxcBlobUtf8 *self);
  size_t(DXC_CALL *GetStringLength)(IDxcBlobUtf8 *self);
DXC_END

DXC_ENCODED_BLOB(IDxcBlobWide)
  const wchar_t *(DXC_CALL *GetStringPointer)(IDxcBlobWide *self);
  size_t(DXC_CALL *GetStringLength)(IDxcBlobWide *self);
DXC_END

/* Only Free is ever called. */
DXC_INTERFACE(IDxcMalloc)
  void *(DXC_CALL *Alloc)(IDxcMalloc *self, size_t size);
  void *(DXC_CALL *Realloc)(IDxcMalloc *self, void *block, size_t size);
  void(DXC_CALL *Free)(IDxcMalloc *self, void *block);
DXC_END

/* Asked on the compiling thread for one path after another, until it succeeds with a blob. */
DXC_INTERFACE(IDxcIncludeHandler)
  DxcStatus(DXC_CALL *LoadSource)(IDxcIncludeHandler *self, const wchar_t *path, IDxcBlob **text);
DXC_END

DXC_INTERFACE(IDxcCompilerArgs)
  const wchar_t **(DXC_CALL *GetArguments)(IDxcCompilerArgs *self);
  uint32_t(DXC_CALL *GetCount)(IDxcCompilerArgs *self);
  DxcStatus(DXC_CALL *AddArguments)(IDxcCompilerArgs *self, const wchar_t **words, uint32_t count);
  DxcStatus(DXC_CALL *AddArgumentsUTF8)(IDxcCompilerArgs *self, const char **words, uint32_t count);
  DxcStatus(DXC_CALL *AddDefines)(IDxcCompilerArgs *self, const DxcDefine *defines, uint32_t count);
DXC_END

DXC_INTERFACE(IDxcResult)
  DxcStatus(DXC_CALL *GetStatus)(IDxcResult *self, DxcStatus *status);
  DxcStatus(DXC_CALL *GetResult)(IDxcResult *self, IDxcBlob **primary);
  DxcStatus(DXC_CALL *GetErrorBuffer)(IDxcResult *self, IDxcBlobEncoding **messages);
  DxcBool(DXC_CALL *HasOutput)(IDxcResult *self, DXC_OUT_KIND kind);
  DxcStatus(DXC_CALL *GetOutput)(
      IDxcResult *self, DXC_OUT_KIND kind, const DxcGuid *id, void **blob, IDxcBlobWide **file_name);
  uint32_t(DXC_CALL *GetNumOutputs)(IDxcResult *self);
  DXC_OUT_KIND(DXC_CALL *GetOutputByIndex)(IDxcResult *self, uint32_t index);
  DXC_OUT_KIND(DXC_CALL *PrimaryOutput)(IDxcResult *self);
DXC_END

/* Both succeed whenever they give a result. Its status says whether the shader compiled. */
DXC_INTERFACE(IDxcCompiler3)
  DxcStatus(DXC_CALL *Compile)(IDxcCompiler3 *self, const DxcBuffer *source, const wchar_t **flags, uint32_t count,
                               IDxcIncludeHandler *handler, const DxcGuid *id, void **result);
  DxcStatus(DXC_CALL *Disassemble)(IDxcCompiler3 *self, const DxcBuffer *module, const DxcGuid *id, void **result);
DXC_END

/* The compiler has this interface too. The caller frees `hash`: with CoTaskMemFree on Windows, and elsewhere with free. */
DXC_INTERFACE(IDxcVersionInfo2)
  DxcStatus(DXC_CALL *GetVersion)(IDxcVersionInfo2 *self, uint32_t *major, uint32_t *minor);
  DxcStatus(DXC_CALL *GetFlags)(IDxcVersionInfo2 *self, uint32_t *flags);
  DxcStatus(DXC_CALL *GetCommitInfo)(IDxcVersionInfo2 *self, uint32_t *count, char **hash);
DXC_END

/* The four methods that are marked are refused, with E_NOTIMPL. */
DXC_INTERFACE(IDxcUtils)
  DxcStatus(DXC_CALL *CreateBlobFromBlob)(
      IDxcUtils *self, IDxcBlob *whole, uint32_t offset, uint32_t length, IDxcBlob **part);
  DxcStatus(DXC_CALL *CreateBlobFromPinned)(
      IDxcUtils *self, const void *bytes, uint32_t size, uint32_t code_page, IDxcBlobEncoding **blob);
  DxcStatus(DXC_CALL *MoveToBlob)(
      IDxcUtils *self, const void *bytes, IDxcMalloc *owner, uint32_t size, uint32_t code_page, IDxcBlobEncoding **blob);
  DxcStatus(DXC_CALL *CreateBlob)(
      IDxcUtils *self, const void *bytes, uint32_t size, uint32_t code_page, IDxcBlobEncoding **copy);
  DxcStatus(DXC_CALL *LoadFile)(IDxcUtils *self, const wchar_t *path, uint32_t *code_page, IDxcBlobEncoding **blob);
  DxcStatus(DXC_CALL *CreateReadOnlyStreamFromBlob)(IDxcUtils *self, IDxcBlob *blob, void **stream); /* Refused */
  DxcStatus(DXC_CALL *CreateDefaultIncludeHandler)(IDxcUtils *self, IDxcIncludeHandler **handler);
  DxcStatus(DXC_CALL *GetBlobAsUtf8)(IDxcUtils *self, IDxcBlob *blob, IDxcBlobUtf8 **text);
  DxcStatus(DXC_CALL *GetBlobAsWide)(IDxcUtils *self, IDxcBlob *blob, IDxcBlobWide **text);
  DxcStatus(DXC_CALL *GetDxilContainerPart)( /* Refused */
      IDxcUtils *self, const DxcBuffer *shader, uint32_t part, void **bytes, uint32_t *size);
  DxcStatus(DXC_CALL *CreateReflection)( /* Refused */
      IDxcUtils *self, const DxcBuffer *shader, const DxcGuid *id, void **reflection);
  DxcStatus(DXC_CALL *BuildArguments)(
      IDxcUtils *self, const wchar_t *source_name, const wchar_t *entry_point, const wchar_t *profile,
      const wchar_t **flags, uint32_t flag_count, const DxcDefine *defines, uint32_t define_count, IDxcCompilerArgs **all);
  DxcStatus(DXC_CALL *GetPDBContents)(IDxcUtils *self, IDxcBlob *pdb, IDxcBlob **hash, IDxcBlob **container); /* Refused */
DXC_END

#undef DXC_GUID
#undef DXC_INTERFACE
#undef DXC_END
#undef DXC_BLOB
#undef DXC_ENCODED_BLOB

DxcStatus DXC_CALL DxcCreateInstance(const DxcGuid *class_id, const DxcGuid *id, void **object);

#ifdef __cplusplus
}
#endif

#endif
