// shaderproof's C++11 wrapper of shaderc.h, with the names that libshaderc's wrapper has.
#ifndef SHADERC_SHADERC_HPP_
#define SHADERC_SHADERC_HPP_

#include <memory>
#include <string>
#include <vector>

#include "shaderc.h"

namespace shaderc {

namespace detail {
struct Release {
  void operator()(shaderc_compiler_t handle) const { shaderc_compiler_release(handle); }
  void operator()(shaderc_compile_options_t handle) const { shaderc_compile_options_release(handle); }
  void operator()(shaderc_compilation_result_t handle) const { shaderc_result_release(handle); }
};
}  // namespace detail

// The output as a range of `Element`, and the messages. One that is made empty has the status null_result_object.
template <typename Element>
class CompilationResult {
 public:
  using element_type = Element;
  using const_iterator = const Element *;

  CompilationResult() = default;
  explicit CompilationResult(shaderc_compilation_result_t result) : result_(result) {}

  shaderc_compilation_status GetCompilationStatus() const {
    return shaderc_result_get_compilation_status(result_.get());
  }
  std::string GetErrorMessage() const { return shaderc_result_get_error_message(result_.get()); }
  size_t GetNumErrors() const { return shaderc_result_get_num_errors(result_.get()); }
  size_t GetNumWarnings() const { return shaderc_result_get_num_warnings(result_.get()); }

  const_iterator cbegin() const { return reinterpret_cast<const_iterator>(shaderc_result_get_bytes(result_.get())); }
  const_iterator cend() const { return cbegin() + shaderc_result_get_length(result_.get()) / sizeof(Element); }
  const_iterator begin() const { return cbegin(); }
  const_iterator end() const { return cend(); }

 private:
  std::unique_ptr<shaderc_compilation_result, detail::Release> result_;
};

using SpvCompilationResult = CompilationResult<uint32_t>;
using AssemblyCompilationResult = CompilationResult<char>;
using PreprocessedSourceCompilationResult = CompilationResult<char>;

// Each method calls the function of shaderc.h that has its name. A copy shares the includer.
class CompileOptions {
 public:
  class IncluderInterface {
   public:
    virtual shaderc_include_result *GetInclude(
        const char *name, shaderc_include_type type, const char *includer, size_t depth) = 0;
    virtual void ReleaseInclude(shaderc_include_result *result) = 0;
    virtual ~IncluderInterface() = default;
  };

  CompileOptions() : options_(shaderc_compile_options_initialize()) {}
  CompileOptions(const CompileOptions &other)
      : options_(shaderc_compile_options_clone(other.handle())), includer_(other.includer_) {}
  CompileOptions(CompileOptions &&) = default;

  void SetIncluder(std::unique_ptr<IncluderInterface> &&includer) {
    includer_ = std::move(includer);
    shaderc_compile_options_set_include_callbacks(handle(), includer_ ? Resolve : nullptr, Finish, includer_.get());
  }

  void AddMacroDefinition(const char *name, size_t name_length, const char *value, size_t value_length) {
    shaderc_compile_options_add_macro_definition(handle(), name, name_length, value, value_length);
  }
  void AddMacroDefinition(const std::string &name, const std::string &value = std::string()) {
    shaderc_compile_options_add_macro_definition(handle(), name.data(), name.size(), value.data(), value.size());
  }
  void SetSourceLanguage(shaderc_source_language language) {
    shaderc_compile_options_set_source_language(handle(), language);
  }
  void SetForcedVersionProfile(int version, shaderc_profile profile) {
    shaderc_compile_options_set_forced_version_profile(handle(), version, profile);
  }
  void SetLimit(shaderc_limit limit, int value) { shaderc_compile_options_set_limit(handle(), limit, value); }
  void SetTargetEnvironment(shaderc_target_env target, uint32_t version) {
    shaderc_compile_options_set_target_env(handle(), target, version);
  }
  void SetTargetSpirv(shaderc_spirv_version version) { shaderc_compile_options_set_target_spirv(handle(), version); }
  void SetOptimizationLevel(shaderc_optimization_level level) {
    shaderc_compile_options_set_optimization_level(handle(), level);
  }
  void SetGenerateDebugInfo() { shaderc_compile_options_set_generate_debug_info(handle()); }
  void SetMaxIdBound(uint32_t bound) { shaderc_compile_options_set_max_id_bound(handle(), bound); }
  void SetWarningsAsErrors() { shaderc_compile_options_set_warnings_as_errors(handle()); }
  void SetSuppressWarnings() { shaderc_compile_options_set_suppress_warnings(handle()); }
  void SetBindingBase(shaderc_uniform_kind kind, uint32_t base) {
    shaderc_compile_options_set_binding_base(handle(), kind, base);
  }
  void SetBindingBaseForStage(shaderc_shader_kind stage, shaderc_uniform_kind kind, uint32_t base) {
    shaderc_compile_options_set_binding_base_for_stage(handle(), stage, kind, base);
  }
  void SetHlslRegisterSetAndBinding(const std::string &reg, const std::string &set, const std::string &binding) {
    shaderc_compile_options_set_hlsl_register_set_and_binding(handle(), reg.c_str(), set.c_str(), binding.c_str());
  }
  void SetHlslRegisterSetAndBindingForStage(
      shaderc_shader_kind stage, const std::string &reg, const std::string &set, const std::string &binding) {
    shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
        handle(), stage, reg.c_str(), set.c_str(), binding.c_str());
  }
  void SetAutoBindUniforms(bool on) { shaderc_compile_options_set_auto_bind_uniforms(handle(), on); }
  void SetAutoSampledTextures(bool on) { shaderc_compile_options_set_auto_combined_image_sampler(handle(), on); }
  void SetAutoMapLocations(bool on) { shaderc_compile_options_set_auto_map_locations(handle(), on); }
  void SetHlsl16BitTypes(bool on) { shaderc_compile_options_set_hlsl_16bit_types(handle(), on); }
  void SetHlslFunctionality1(bool on) { shaderc_compile_options_set_hlsl_functionality1(handle(), on); }
  void SetHlslIoMapping(bool on) { shaderc_compile_options_set_hlsl_io_mapping(handle(), on); }
  void SetHlslOffsets(bool on) { shaderc_compile_options_set_hlsl_offsets(handle(), on); }
  void SetInvertY(bool on) { shaderc_compile_options_set_invert_y(handle(), on); }
  void SetNanClamp(bool on) { shaderc_compile_options_set_nan_clamp(handle(), on); }
  void SetPreserveBindings(bool on) { shaderc_compile_options_set_preserve_bindings(handle(), on); }
  void SetVulkanRulesRelaxed(bool on) { shaderc_compile_options_set_vulkan_rules_relaxed(handle(), on); }

 private:
  friend class Compiler;

  shaderc_compile_options_t handle() const { return options_.get(); }

  static shaderc_include_result *Resolve(void *self, const char *name, int type, const char *includer, size_t depth) {
    const auto spelling = static_cast<shaderc_include_type>(type);
    return static_cast<IncluderInterface *>(self)->GetInclude(name, spelling, includer, depth);
  }
  static void Finish(void *self, shaderc_include_result *result) {
    static_cast<IncluderInterface *>(self)->ReleaseInclude(result);
  }

  std::unique_ptr<shaderc_compile_options, detail::Release> options_;
  std::shared_ptr<IncluderInterface> includer_;
};

// Despite their names, the methods also take HLSL. Threads may call them at once.
class Compiler {
  using Kind = shaderc_shader_kind;
  using Options = CompileOptions;

 public:
  Compiler() : compiler_(shaderc_compiler_initialize()) {}

  bool IsValid() const { return compiler_ != nullptr; }

  SpvCompilationResult CompileGlslToSpv(
      const char *text, size_t size, Kind kind, const char *name, const char *entry, const Options &options) const {
    return SpvCompilationResult(shaderc_compile_into_spv(handle(), text, size, kind, name, entry, options.handle()));
  }
  SpvCompilationResult CompileGlslToSpv(
      const char *text, size_t size, Kind kind, const char *name, const Options &options = Options()) const {
    return CompileGlslToSpv(text, size, kind, name, "main", options);
  }
  SpvCompilationResult CompileGlslToSpv(
      const std::string &text, Kind kind, const char *name, const char *entry, const Options &options) const {
    return CompileGlslToSpv(text.data(), text.size(), kind, name, entry, options);
  }
  SpvCompilationResult CompileGlslToSpv(
      const std::string &text, Kind kind, const char *name, const Options &options = Options()) const {
    return CompileGlslToSpv(text, kind, name, "main", options);
  }

  AssemblyCompilationResult CompileGlslToSpvAssembly(
      const char *text, size_t size, Kind kind, const char *name, const char *entry, const Options &options) const {
    return AssemblyCompilationResult(
        shaderc_compile_into_spv_assembly(handle(), text, size, kind, name, entry, options.handle()));
  }
  AssemblyCompilationResult CompileGlslToSpvAssembly(
      const char *text, size_t size, Kind kind, const char *name, const Options &options) const {
    return CompileGlslToSpvAssembly(text, size, kind, name, "main", options);
  }
  AssemblyCompilationResult CompileGlslToSpvAssembly(
      const std::string &text, Kind kind, const char *name, const char *entry, const Options &options) const {
    return CompileGlslToSpvAssembly(text.data(), text.size(), kind, name, entry, options);
  }
  AssemblyCompilationResult CompileGlslToSpvAssembly(
      const std::string &text, Kind kind, const char *name, const Options &options) const {
    return CompileGlslToSpvAssembly(text, kind, name, "main", options);
  }

  PreprocessedSourceCompilationResult PreprocessGlsl(
      const char *text, size_t size, Kind kind, const char *name, const Options &options) const {
    return PreprocessedSourceCompilationResult(
        shaderc_compile_into_preprocessed_text(handle(), text, size, kind, name, "main", options.handle()));
  }
  PreprocessedSourceCompilationResult PreprocessGlsl(
      const std::string &text, Kind kind, const char *name, const Options &options) const {
    return PreprocessGlsl(text.data(), text.size(), kind, name, options);
  }

  // Both always fail.
  SpvCompilationResult AssembleToSpv(const char *text, size_t size, const Options &options = Options()) const {
    return SpvCompilationResult(shaderc_assemble_into_spv(handle(), text, size, options.handle()));
  }
  SpvCompilationResult AssembleToSpv(const std::string &text, const Options &options = Options()) const {
    return AssembleToSpv(text.data(), text.size(), options);
  }

 private:
  shaderc_compiler_t handle() const { return compiler_.get(); }

  std::unique_ptr<shaderc_compiler, detail::Release> compiler_;
};

}  // namespace shaderc

#endif
