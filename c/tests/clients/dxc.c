/* A client of DXC's interfaces. It writes the module of the shader on stdin to stdout, and each check that fails to
 * stderr. It leaves a file in the current folder. */
#include <pthread.h>
#include <shaderproof/dxc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#define SLASH L"\\"
void __stdcall CoTaskMemFree(void *);
#else
#define SLASH L"/"
#define CoTaskMemFree free
#endif

static atomic_int failures;
static void check(int holds, int line, const char *condition) {
  if (holds) return;
  failures++;
  fprintf(stderr, "line %d: %s\n", line, condition);
}
#define CHECK(condition) check(condition, __LINE__, #condition)
#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define WORDS(...) (const wchar_t *[]){__VA_ARGS__}, sizeof((const wchar_t *[]){__VA_ARGS__}) / sizeof(wchar_t *)
#define PIXEL L"-spirv", L"-T", L"ps_6_0"

static const DxcStatus NOT_IMPLEMENTED = 0x80004001, NO_INTERFACE = 0x80004002, FAIL = 0x80004005,
                       NOT_FOUND = 0x80070002, INVALID_ARGUMENT = 0x80070057;
static const char SHADER[] = "float4 main() : SV_Target { return VALUE; }";
static IDxcCompiler3 *compiler;
static IDxcUtils *utils;

static IDxcResult *compile_buffer(DxcBuffer source, IDxcIncludeHandler *handler, const wchar_t **flags, uint32_t count) {
  IDxcResult *result = NULL;
  CHECK(CALL(compiler, Compile, &source, flags, count, handler, &IID_IDxcResult, (void **)&result) == 0);
  return result;
}

static IDxcResult *compile(const char *text, IDxcIncludeHandler *handler, const wchar_t **flags, uint32_t count) {
  return compile_buffer((DxcBuffer){text, strlen(text), DXC_CP_UTF8}, handler, flags, count);
}

/* Releases the result. */
static int says(IDxcResult *result, DxcStatus expected, DXC_OUT_KIND kind, const char *part) {
  DxcStatus status = 1;
  IDxcBlobUtf8 *text = NULL;
  CALL(result, GetStatus, &status);
  CALL(result, GetOutput, kind, &IID_IDxcBlobUtf8, (void **)&text, NULL);
  CHECK(CALL(result, Release) == 0);
  if (!text) return 0;
  const char *string = CALL(text, GetStringPointer);
  const int found = status == expected && strstr(string, part) && strlen(string) == CALL(text, GetStringLength);
  if (!found) fprintf(stderr, "status %#x: %s\n", (unsigned)status, string);
  CALL(text, Release);
  return found;
}

/* Releases the result. */
static IDxcBlob *module_of(IDxcResult *result) {
  IDxcBlob *module = NULL;
  CHECK(CALL(result, GetOutput, DXC_OUT_OBJECT, &IID_IDxcBlob, (void **)&module, NULL) == 0);
  CALL(result, Release);
  return module;
}

static int module_holds(IDxcResult *result, const char *part) {
  IDxcBlob *module = module_of(result);
  const DxcBuffer words = {CALL(module, GetBufferPointer), CALL(module, GetBufferSize), 0};
  CHECK(CALL(compiler, Disassemble, &words, &IID_IDxcResult, (void **)&result) == 0);
  CALL(module, Release);
  return says(result, 0, DXC_OUT_DISASSEMBLY, part);
}

static void results(void) {
  CHECK(module_holds(compile(SHADER, NULL, WORDS(PIXEL, L"-DVALUE=2.5")), " 2.5"));
  CHECK(module_holds(compile(SHADER, NULL, WORDS(L"-spirv", L"-T ps_6_0", L"-D VALUE=3.5")), " 3.5"));
  CHECK(says(compile(SHADER, NULL, WORDS(PIXEL, L"caf\u00e9.hlsl")), FAIL, DXC_OUT_ERRORS, "caf\xc3\xa9.hlsl:1:36: error:"));
  CHECK(says(compile(SHADER, NULL, WORDS(L"-P", L"-DVALUE=7")), 0, DXC_OUT_HLSL, "return 7;"));
  CHECK(says(compile(SHADER, NULL, WORDS(PIXEL, L"-bogus")), INVALID_ARGUMENT, DXC_OUT_ERRORS, "-bogus"));
  CHECK(says(compile(SHADER, NULL, WORDS(L"-Tps_6_0")), INVALID_ARGUMENT, DXC_OUT_ERRORS, "-spirv"));
  CHECK(says(compile(SHADER, NULL, WORDS(PIXEL, L"-Fh", L"a.h")), INVALID_ARGUMENT, DXC_OUT_ERRORS, "-Fh"));
  const char *warns = "float2 main() : SV_Target { return float4(1, 2, 3, 4); }";
  CHECK(says(compile(warns, NULL, WORDS(PIXEL)), 0, DXC_OUT_ERRORS, "warning:"));

  IDxcResult *result = compile(SHADER, NULL, WORDS(PIXEL, L"-DVALUE", L"-Fo", L"out.spv"));
  IDxcBlob *blob = NULL;
  IDxcBlobWide *name = NULL;
  CHECK(CALL(result, PrimaryOutput) == DXC_OUT_OBJECT && CALL(result, GetNumOutputs) == 2);
  CHECK(CALL(result, HasOutput, DXC_OUT_ERRORS) && !CALL(result, HasOutput, DXC_OUT_HLSL));
  CHECK(CALL(result, GetOutput, DXC_OUT_HLSL, &IID_IDxcBlob, (void **)&blob, NULL) == INVALID_ARGUMENT && !blob);
  CHECK(CALL(result, GetOutput, DXC_OUT_OBJECT, &IID_IDxcBlob, (void **)&blob, &name) == 0);
  CHECK(wcscmp(CALL(name, GetStringPointer), L"out.spv") == 0 && !fopen("out.spv", "rb"));
  CALL(name, Release);
  CALL(blob, Release);
  CALL(result, Release);

  const DxcBuffer junk = {"DXBC", 4, 0};
  CHECK(CALL(compiler, Disassemble, &junk, &IID_IDxcResult, (void **)&result) == 0);
  CHECK(says(result, FAIL, DXC_OUT_ERRORS, "error:"));
}

static void encodings(void) {
  const wchar_t wide[] = L"float4 main() : SV_Target { return 4.5; }";
  CHECK(module_holds(compile_buffer((DxcBuffer){wide, sizeof wide, DXC_CP_WIDE}, NULL, WORDS(PIXEL)), " 4.5"));
  const uint16_t marked[] = u"\ufeff// caf\u00e9\r\nfloat4 main() : SV_Target { return 5.5; }";
  CHECK(module_holds(compile_buffer((DxcBuffer){marked, sizeof marked, DXC_CP_ACP}, NULL, WORDS(PIXEL)), " 5.5"));
  CHECK(module_holds(compile("\xef\xbb\xbf// \xe9\nfloat4 main() : SV_Target { return 6.5; }", NULL, WORDS(PIXEL)), " 6.5"));
}

static void blobs(void) {
  static const char text[] = "caf\xc3\xa9";
  IDxcBlobEncoding *pinned = NULL, *copy = NULL;
  CHECK(CALL(utils, CreateBlobFromPinned, text, 5, DXC_CP_UTF8, &pinned) == 0 && CALL(pinned, GetBufferPointer) == text);
  CHECK(CALL(utils, CreateBlob, text, 5, DXC_CP_UTF8, &copy) == 0 && CALL(copy, GetBufferPointer) != text);
  DxcBool known = 0;
  uint32_t page = 0;
  CHECK(CALL(copy, GetEncoding, &known, &page) == 0 && known && page == DXC_CP_UTF8);
  IDxcBlobWide *wide = NULL;
  CHECK(CALL(utils, GetBlobAsWide, (IDxcBlob *)pinned, &wide) == 0 && !wcscmp(CALL(wide, GetStringPointer), L"caf\u00e9"));
  IDxcBlobUtf8 *narrow = NULL;
  CHECK(CALL(utils, GetBlobAsUtf8, (IDxcBlob *)wide, &narrow) == 0 && !strcmp(CALL(narrow, GetStringPointer), text));

  IDxcBlob *part = NULL;
  CHECK(CALL(utils, CreateBlobFromBlob, (IDxcBlob *)copy, 4, 9, &part) == INVALID_ARGUMENT && !part);
  CHECK(CALL(utils, CreateBlobFromBlob, (IDxcBlob *)copy, 1, 2, &part) == 0);
  /* A part keeps its whole alive. */
  CHECK(CALL(copy, Release) == 1 && CALL(part, GetBufferSize) == 2 && !memcmp(CALL(part, GetBufferPointer), "af", 2));
  CALL(part, Release);
  CALL(narrow, Release);
  CALL(wide, Release);
  CALL(pinned, Release);
}

static void arguments(void) {
  const DxcDefine value = {L"VALUE", L"8.5"};
  IDxcCompilerArgs *all = NULL;
  CHECK(CALL(utils, BuildArguments, L"a.hlsl", L"main", L"ps_6_0", WORDS(L"-E", L"other"), &value, 1, &all) == 0);
  CHECK(CALL(all, AddArgumentsUTF8, (const char *[]){"-spirv"}, 1) == 0);
  CHECK(module_holds(compile(SHADER, NULL, CALL(all, GetArguments), CALL(all, GetCount)), " 8.5"));
  CALL(all, Release);
}

static void interfaces(void) {
  void *other = &other;
  CHECK(DxcCreateInstance(&IID_IDxcBlob, &IID_IDxcBlob, &other) < 0 && !other);
  CHECK(CALL(compiler, QueryInterface, &IID_IDxcUtils, &other) == NO_INTERFACE && !other);
  CHECK(CALL(compiler, Compile, NULL, NULL, 0, NULL, &IID_IDxcResult, &other) == INVALID_ARGUMENT && !other);
  CHECK(CALL(utils, CreateReflection, NULL, &IID_IDxcBlob, &other) == NOT_IMPLEMENTED && !other);

  IDxcVersionInfo2 *info = NULL;
  uint32_t major = 0, minor = 0, commits;
  char *hash = NULL;
  CHECK(CALL(compiler, QueryInterface, &IID_IDxcVersionInfo2, (void **)&info) == 0);
  CHECK(CALL(info, GetVersion, &major, &minor) == 0 && major == 1 && minor == 8);
  CHECK(CALL(info, GetCommitInfo, &commits, &hash) == 0 && strstr(hash, "shaderproof-"));
  CoTaskMemFree(hash);
  CHECK(CALL(info, Release) == 1);
}

static void default_handler(void) {
  FILE *file = fopen("value.h", "wb");
  fputs("#define VALUE 9.5\n", file);
  fclose(file);
  IDxcIncludeHandler *handler = NULL;
  CHECK(CALL(utils, CreateDefaultIncludeHandler, &handler) == 0);
  const char *text = "#include \"value.h\"\nfloat4 main() : SV_Target { return VALUE; }";
  CHECK(module_holds(compile(text, handler, WORDS(PIXEL)), " 9.5"));
  CHECK(says(compile(text, handler, WORDS(PIXEL, L"a.hlsl", L"-M")), 0, DXC_OUT_TEXT, "value.h"));
  CHECK(says(compile(text, NULL, WORDS(PIXEL)), FAIL, DXC_OUT_ERRORS, "no include handler"));
  CALL(handler, Release);
  IDxcBlobEncoding *blob = NULL;
  CHECK(CALL(utils, LoadFile, L"none.h", NULL, &blob) == NOT_FOUND && !blob);
}

/* A handler as engines write them: on the stack, with no counting. */
typedef struct {
  IDxcIncludeHandler base;
  pthread_t thread;
  wchar_t questions[200];
} Handler;

static DxcStatus DXC_CALL load_source(IDxcIncludeHandler *self, const wchar_t *path, IDxcBlob **text) {
  Handler *handler = (Handler *)self;
  CHECK(pthread_equal(handler->thread, pthread_self()));
  wcscat(wcscat(handler->questions, path), L";");
  if (wcscmp(path, L"." SLASH L"lib" SLASH L"a.h") != 0) return NOT_FOUND;
  return CALL(utils, CreateBlob, "#define VALUE 1.5", 17, DXC_CP_UTF8, (IDxcBlobEncoding **)text);
}

static void own_handler(void) {
  static const struct IDxcIncludeHandlerVtbl methods = {NULL, NULL, NULL, load_source};
  Handler handler = {{&methods}, pthread_self(), L""};
  const char *text = "#include \"a.h\"\nfloat4 main() : SV_Target { return VALUE; }";
  CHECK(module_holds(compile(text, &handler.base, WORDS(PIXEL, L"src/m.hlsl", L"-I", L"lib")), " 1.5"));
  CHECK(wcscmp(handler.questions, L"." SLASH L"src" SLASH L"a.h;." SLASH L"lib" SLASH L"a.h;") == 0);
}

static char input[1 << 16];

static IDxcBlob *module_of_input(void) { return module_of(compile(input, NULL, WORDS(PIXEL))); }

static void *compile_again(void *first) {
  const size_t size = CALL((IDxcBlob *)first, GetBufferSize);
  for (int round = 0; round < 3; round++) {
    IDxcBlob *module = module_of_input();
    CHECK(CALL(module, GetBufferSize) == size &&
          !memcmp(CALL(module, GetBufferPointer), CALL((IDxcBlob *)first, GetBufferPointer), size));
    CALL(module, Release);
  }
  own_handler();
  return NULL;
}

/* The threads have the 128 KiB of stack that the library needs, and little more. */
static void module_from_threads(void) {
  CHECK(fread(input, 1, sizeof input - 1, stdin) > 0);
  IDxcBlob *module = module_of_input();
  pthread_t threads[16];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 144 << 10);
  for (int i = 0; i < 16; i++) CHECK(pthread_create(&threads[i], &small, compile_again, module) == 0);
  for (int i = 0; i < 16; i++) pthread_join(threads[i], NULL);
  fwrite(CALL(module, GetBufferPointer), 1, CALL(module, GetBufferSize), stdout);
  CALL(module, Release);
}

int main(void) {
#ifdef _WIN32
  _setmode(_fileno(stdout), _O_BINARY);
#endif
  CHECK(DxcCreateInstance(&CLSID_DxcCompiler, &IID_IDxcCompiler3, (void **)&compiler) == 0);
  CHECK(DxcCreateInstance(&CLSID_DxcUtils, &IID_IDxcUtils, (void **)&utils) == 0);
  results();
  encodings();
  blobs();
  arguments();
  interfaces();
  default_handler();
  module_from_threads();
  CHECK(CALL(compiler, Release) == 0 && CALL(utils, Release) == 0);
  return failures != 0;
}
