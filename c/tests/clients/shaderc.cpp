// A client of libshaderc, which knows nothing of shaderproof. It writes the module of the shader on stdin to stdout,
// and each check that fails to stderr.
#include <shaderc/env.h>
#include <shaderc/shaderc.hpp>

#include <atomic>
#include <cstdio>
#include <functional>
#include <iostream>
#include <iterator>
#include <map>
#include <thread>

using namespace shaderc;
using std::string;

static std::atomic<int> failures(0);
#define CHECK(condition) ((condition) ? 0 : (++failures, std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition)))

static const Compiler compiler;
static const string VERSION = "#version 450\n";
static const string EMPTY = VERSION + "void main() {}";

static bool holds(const string &text, const string &part) { return text.find(part) != string::npos; }

// The module as text, or the messages of a failure.
static string assembly(const string &text, shaderc_shader_kind kind, const CompileOptions &options = {}) {
  const auto result = compiler.CompileGlslToSpvAssembly(text, kind, "label", options);
  const bool failed = result.GetCompilationStatus() != shaderc_compilation_status_success;
  return failed ? "failed: " + result.GetErrorMessage() : string(result.begin(), result.end());
}

struct Shader {
  string text;
  shaderc_shader_kind kind;
  shaderc_source_language language;
};

static Shader glsl(const string &text) { return {VERSION + text, shaderc_vertex_shader, shaderc_source_language_glsl}; }
static Shader hlsl(const string &text) { return {text, shaderc_fragment_shader, shaderc_source_language_hlsl}; }

// Only with the option does the outcome hold `part`. It must also survive a copy of the options.
static bool gives(const Shader &shader, const string &part, const std::function<void(CompileOptions &)> &set) {
  CompileOptions options;
  options.SetSourceLanguage(shader.language);
  const string before = assembly(shader.text, shader.kind, options);
  set(options);
  const string after = assembly(shader.text, shader.kind, CompileOptions(options));
  if (holds(before, part) || !holds(after, part)) std::cerr << "before:\n" << before << "\nafter:\n" << after << "\n";
  return !holds(before, part) && holds(after, part);
}
#define GIVES(shader, part, ...) CHECK(gives(shader, part, [](CompileOptions &o) { __VA_ARGS__; }))

static void glsl_options() {
  const Shader empty = glsl("void main() {}");
  const Shader block = glsl("layout(binding = 1) uniform U { vec4 a; }; void main() { gl_Position = a; }");
  const Shader folded = glsl("void main() { float a = 2; a *= 21; gl_Position = vec4(a); }");
  const Shader warns = glsl("#extension GL_none : warn\nvoid main() {}");
  GIVES(glsl("void main() { gl_PointSize = SIZE; }"), " 7.5", o.AddMacroDefinition("SIZE", "1");
        o.AddMacroDefinition("SIZE", "7.5"));
  GIVES(glsl("void main() { gl_PointSize = gl_MaxDrawBuffers; }"), " 77",
        o.SetLimit(shaderc_limit_max_draw_buffers, 77));
  GIVES(empty, "Version: 1.5", o.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2));
  GIVES(empty, "Version: 1.4", o.SetTargetSpirv(shaderc_spirv_version_1_4));
  GIVES(glsl("void main() { gl_PointSize = gl_VertexID; }"), "BuiltIn VertexId",
        o.SetTargetEnvironment(shaderc_target_env_opengl, shaderc_env_version_opengl_4_5));
  GIVES(empty, "OpSource ESSL 310", o.SetForcedVersionProfile(310, shaderc_profile_es));
  GIVES(empty, "OpString \"label\"", o.SetGenerateDebugInfo());
  GIVES(folded, " 42", o.SetOptimizationLevel(shaderc_optimization_level_performance));
  GIVES(folded, " 42", o.SetOptimizationLevel(shaderc_optimization_level_size));
  GIVES(warns, "failed: label:2: error:", o.SetWarningsAsErrors());
  GIVES(block, "Binding 11", o.SetBindingBase(shaderc_uniform_kind_buffer, 10));
  GIVES(block, "Binding 21", o.SetBindingBaseForStage(shaderc_vertex_shader, shaderc_uniform_kind_buffer, 20);
        o.SetBindingBaseForStage(shaderc_fragment_shader, shaderc_uniform_kind_buffer, 30));
  GIVES(glsl("uniform U { vec4 a; }; void main() { gl_Position = a; }"), "Binding 0", o.SetAutoBindUniforms(true));
  GIVES(glsl("in vec4 a; void main() { gl_Position = a; }"), "Location 0", o.SetAutoMapLocations(true));
  GIVES(glsl("void main() { gl_PointSize = max(float(gl_VertexIndex), 1.0); }"), "NMax", o.SetNanClamp(true));
  GIVES(block, "OpFNegate", o.SetInvertY(true));

  CompileOptions options;
  CHECK(compiler.CompileGlslToSpv(warns.text, warns.kind, "label", options).GetNumWarnings() == 1);
  options.SetSuppressWarnings();
  CHECK(compiler.CompileGlslToSpv(warns.text, warns.kind, "label", options).GetErrorMessage().empty());
}

// A distribution's headers may be older than these.
static void recent_options() {
#ifdef RECENT_HEADERS
  GIVES(glsl("uniform vec4 a; void main() { gl_Position = a; }"), "gl_DefaultUniformBlock", o.SetVulkanRulesRelaxed(true);
        o.SetAutoBindUniforms(true));
  GIVES(glsl("void main() {}"), "failed: ", o.SetMaxIdBound(3));
  GIVES(hlsl("Texture2D unused : register(t5); float4 main() : SV_Target { return 1; }"), "Binding 5",
        o.SetPreserveBindings(true));
#endif
}

static void hlsl_options() {
  const Shader samples = hlsl("Texture2D t : register(t1); SamplerState s : register(s2);"
                              "float4 main() : SV_Target { return t.Sample(s, 0); }");
  GIVES(samples, "DescriptorSet 3", o.SetHlslRegisterSetAndBinding("t1", "3", "4"));
  GIVES(samples, "Binding 6", o.SetHlslRegisterSetAndBindingForStage(shaderc_fragment_shader, "s2", "5", "6"));
  GIVES(samples, "Binding 41", o.SetHlslIoMapping(true); o.SetBindingBase(shaderc_uniform_kind_texture, 40));
  GIVES(samples, "\"SV_T", o.SetHlslFunctionality1(true));
  GIVES(hlsl("float4 main(float x : X) : SV_Target { return half(x) * half(x); }"), "OpTypeFloat 16",
        o.SetHlsl16BitTypes(true));
  GIVES(glsl("layout(binding = 0) buffer B { float a; vec3 b; }; void main() { gl_PointSize = b.x; }"), "Offset 4",
        o.SetHlslOffsets(true));

  CompileOptions options;
  options.SetSourceLanguage(shaderc_source_language_hlsl);
  CHECK(holds(assembly(samples.text, samples.kind, options), "OpSampledImage"));
  options.SetAutoSampledTextures(true);
  const string combined = assembly(samples.text, samples.kind, options);
  CHECK(holds(combined, "OpImageSample") && !holds(combined, "OpSampledImage"));

  const auto named = compiler.CompileGlslToSpvAssembly(string("float4 Pixel() : SV_Target { return 1; }"),
                                                       shaderc_fragment_shader, "label", "Pixel", options);
  CHECK(holds(string(named.begin(), named.end()), "\"Pixel\""));
}

static void stages() {
  const string pragma = VERSION + "#pragma shader_stage(compute)\nvoid main() {}";
  CHECK(holds(assembly(pragma, shaderc_glsl_infer_from_source), "OpEntryPoint GLCompute"));
  CHECK(holds(assembly(pragma, shaderc_glsl_default_vertex_shader), "OpEntryPoint GLCompute"));
  CHECK(holds(assembly(pragma, shaderc_vertex_shader), "OpEntryPoint Vertex"));
  CHECK(holds(assembly(EMPTY, shaderc_glsl_default_fragment_shader), "OpEntryPoint Fragment"));
  const string misspelt = VERSION + "#pragma shader_stage(frog)\nvoid main() {}";
  CHECK(holds(assembly(misspelt, shaderc_glsl_default_vertex_shader), "failed: label:2: error:"));
  // The name is only a label.
  const auto unknown = compiler.CompileGlslToSpv(EMPTY, shaderc_glsl_infer_from_source, "a.frag");
  CHECK(unknown.GetCompilationStatus() == shaderc_compilation_status_invalid_stage);

  CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_3);
  const std::map<shaderc_shader_kind, string> rays = {
      {shaderc_raygen_shader, "RayGeneration"},     {shaderc_anyhit_shader, "AnyHit"},
      {shaderc_closesthit_shader, "ClosestHit"},    {shaderc_glsl_default_miss_shader, "Miss"},
      {shaderc_intersection_shader, "Intersection"}, {shaderc_glsl_default_callable_shader, "Callable"}};
  for (const auto &ray : rays) {
    const string text = "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}";
    CHECK(holds(assembly(text, ray.first, options), "OpEntryPoint " + ray.second));
  }
}

static void results() {
  const auto bad = compiler.CompileGlslToSpv(VERSION + "void main() { x; }", shaderc_vertex_shader, "bad.vert");
  CHECK(bad.GetCompilationStatus() == shaderc_compilation_status_compilation_error);
  CHECK(bad.GetNumErrors() == 1 && bad.begin() == bad.end() && holds(bad.GetErrorMessage(), "bad.vert:2: error:"));

  CompileOptions options;
  options.AddMacroDefinition("TWICE(x)", "x x");
  const auto text = compiler.PreprocessGlsl(VERSION + "TWICE(word)", shaderc_vertex_shader, "label", options);
  CHECK(holds(string(text.begin(), text.end()), "word word"));

  int version = 0;
  shaderc_profile profile = shaderc_profile_none;
  CHECK(shaderc_parse_version_profile("310es", &version, &profile) && version == 310 && profile == shaderc_profile_es);
  CHECK(!shaderc_parse_version_profile("999", &version, &profile));
  unsigned spirv = 0, revision = 0;
  shaderc_get_spv_version(&spirv, &revision);
  CHECK(spirv == 0x10600);

  shaderc_result_release(nullptr);
  shaderc_compile_options_release(nullptr);
  shaderc_compiler_release(nullptr);
}

// Answers from memory, and notes each question.
struct Includer : CompileOptions::IncluderInterface {
  struct Answer {
    string name, content;
    shaderc_include_result result;
  };
  const std::thread::id thread = std::this_thread::get_id();
  string questions;
  int unreleased = 0;

  shaderc_include_result *GetInclude(const char *name, shaderc_include_type type, const char *from, size_t depth) override {
    CHECK(std::this_thread::get_id() == thread);
    questions += string(from) + (type == shaderc_include_type_relative ? " \"" : " <") + name + std::to_string(depth) + ";";
    const std::map<string, string> files = {{"a.h", "#include <b\\c.h>\n"}, {"b\\c.h", "#define SIZE 2.5\n"}};
    auto *answer = files.count(name) ? new Answer{string("/") + name, files.at(name), {}} : new Answer{"", "no luck", {}};
    answer->result = {answer->name.data(), answer->name.size(), answer->content.data(), answer->content.size(), answer};
    unreleased++;
    return &answer->result;
  }
  void ReleaseInclude(shaderc_include_result *result) override {
    unreleased--;
    delete static_cast<Answer *>(result->user_data);
  }
};

static void includes() {
  CompileOptions options;
  auto *includer = new Includer;
  options.SetIncluder(std::unique_ptr<Includer>(includer));
  const string text = VERSION + "#include \"a.h\"\nvoid main() { gl_PointSize = SIZE; }";
  CHECK(holds(assembly(text, shaderc_vertex_shader, options), " 2.5"));
  CHECK(includer->questions == "label \"a.h1;/a.h <b\\c.h2;");
  const string missing = assembly(VERSION + "#include \"z.h\"\nvoid main() {}", shaderc_vertex_shader, options);
  CHECK(holds(missing, "failed: label:2: error:") && holds(missing, "no luck"));
  CHECK(includer->unreleased == 0);
  CHECK(holds(assembly(text, shaderc_vertex_shader), "failed: label:2: error:"));
}

static void refusals() {
  const auto assembled = compiler.AssembleToSpv("OpCapability Shader");
  CHECK(assembled.GetCompilationStatus() == shaderc_compilation_status_invalid_assembly);
  CHECK(holds(assembled.GetErrorMessage(), "SPIR-V assembly"));
  const Shader empty = glsl("void main() {}");
  GIVES(empty, "failed: ", o.SetTargetEnvironment(shaderc_target_env_vulkan, 450));
  GIVES(empty, "failed: ", o.SetTargetEnvironment(shaderc_target_env_opengl_compat, 0));
  GIVES(empty, "failed: ", o.SetForcedVersionProfile(999, shaderc_profile_core));
  GIVES(empty, "failed: ", o.SetHlslRegisterSetAndBinding("t1", "one", "2"));
  CHECK(holds(assembly(EMPTY, static_cast<shaderc_shader_kind>(31)), "failed: "));
}

static std::vector<uint32_t> module_from_threads(const string &text) {
  CompileOptions options;
  options.SetOptimizationLevel(shaderc_optimization_level_performance);
  const auto compile = [&] {
    const auto result = compiler.CompileGlslToSpv(text, shaderc_fragment_shader, "a.frag", options);
    return std::vector<uint32_t>(result.begin(), result.end());
  };
  const std::vector<uint32_t> module = compile();
  std::vector<std::thread> threads(16);
  for (auto &thread : threads) {
    thread = std::thread([&] {
      for (int round = 0; round < 3; round++) CHECK(compile() == module);
      includes();
    });
  }
  for (auto &thread : threads) thread.join();
  return module;
}

int main() {
  CHECK(compiler.IsValid());
  glsl_options();
  hlsl_options();
  recent_options();
  stages();
  results();
  refusals();
  const auto module = module_from_threads(string(std::istreambuf_iterator<char>(std::cin), {}));
  std::fwrite(module.data(), sizeof module[0], module.size(), stdout);
  return failures != 0;
}
