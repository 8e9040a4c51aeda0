//! The kinds of fault, for both languages. `docs/diagnostic-codes.md` is made from this table.

macro_rules! codes {
    ($($group:literal { $(#[doc = $meaning:literal] $variant:ident = $name:literal,)* })*) => {
        /// A kind of fault.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Code {
            $($(#[doc = $meaning] $variant,)*)*
        }

        impl Code {
            /// The stable name that users see.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }
        }

        #[cfg(test)]
        const GROUPS: &[(&str, &[(Code, &str)])] = &[$(($group, &[$((Code::$variant, $meaning),)*]),)*];
    };
}

codes! {
    "Text and the preprocessor" {
        /// A character that the language does not have, such as a curly quote.
        StrayCharacter = "stray-character",
        /// A `/*` comment has no end.
        UnclosedComment = "unclosed-comment",
        /// A string is not closed on its line.
        UnclosedString = "unclosed-string",
        /// A `//` comment ends in a backslash, so it takes in the next line.
        ContinuedComment = "continued-comment",
        /// A number or a string is malformed, or too large for its type.
        BadLiteral = "bad-literal",
        /// A `#` is followed by a word that is not a directive.
        UnknownDirective = "unknown-directive",
        /// A directive lacks an argument, or has a wrong one.
        BadDirective = "bad-directive",
        /// An `#if` has no `#endif`, or an `#else`, `#elif` or `#endif` has no `#if`.
        UnmatchedDirective = "unmatched-directive",
        /// The shader reached `#error`.
        ErrorDirective = "error-directive",
        /// The shader reached `#warning`.
        WarningDirective = "warning-directive",
        /// A `#pragma` is malformed, and is ignored.
        Pragma = "pragma",
        /// An included file cannot be found or read.
        IncludeFailed = "include-failed",
        /// A `#define` is malformed.
        MacroSyntax = "macro-syntax",
        /// A macro is called with wrong or unfinished arguments.
        MacroCall = "macro-call",
        /// A macro is defined again, differently.
        MacroRedefined = "macro-redefined",
        /// A macro has a name that the language reserves.
        ReservedMacro = "reserved-macro",
        /// An ESSL `#if` uses a macro that is not defined.
        UndefinedMacro = "undefined-macro",
        /// `##` does not make one token.
        InvalidPaste = "invalid-paste",
    }
    "Versions, extensions and targets" {
        /// The `#version` is unknown, or does not suit the stage or the target.
        Version = "version",
        /// `#version` is repeated, or is not the first thing in the shader.
        MisplacedVersion = "misplaced-version",
        /// A feature needs a later `#version`.
        NeedsVersion = "needs-version",
        /// A feature needs an `#extension` line.
        NeedsExtension = "needs-extension",
        /// An `#extension` line names an extension that the compiler does not have.
        UnsupportedExtension = "unsupported-extension",
        /// A feature of an extension in `warn` mode is used.
        ExtensionUsed = "extension-used",
        /// The module needs a SPIR-V extension that `-fspv-extension` leaves out.
        ExtensionNotAllowed = "extension-not-allowed",
        /// The feature exists only below this `#version`.
        RemovedFeature = "removed-feature",
        /// A feature belongs to another profile, or to the other of GLSL and ESSL.
        WrongProfile = "wrong-profile",
        /// A feature is not allowed in this stage.
        WrongStage = "wrong-stage",
        /// Nothing says which stage the shader is for.
        UnknownStage = "unknown-stage",
        /// `#pragma shader_stage` is wrong, or contradicts another.
        ShaderStage = "shader-stage",
        /// A feature exists only when compiling to SPIR-V.
        NeedsSpirv = "needs-spirv",
        /// A feature needs a later version of SPIR-V than the target's.
        NeedsSpirvVersion = "needs-spirv-version",
        /// A feature exists only in GLSL for Vulkan.
        NeedsVulkan = "needs-vulkan",
        /// A type needs `-enable-16bit-types`.
        Needs16bitTypes = "needs-16bit-types",
        /// A feature cannot be compiled to SPIR-V.
        NotInSpirv = "not-in-spirv",
        /// A feature does not exist in GLSL for Vulkan.
        NotInVulkan = "not-in-vulkan",
        /// The source is legal, but SPIR-V or Vulkan cannot express it.
        NotExpressible = "not-expressible",
        /// The compiler does not implement a feature, or Vulkan has no counterpart of it.
        Unsupported = "unsupported",
        /// glslang accepts this HLSL and DXC does not.
        GlslangOnly = "glslang-only",
        /// Syntax of Direct3D's effect framework is ignored.
        EffectSyntax = "effect-syntax",
    }
    "Syntax and names" {
        /// The text does not follow the grammar.
        Syntax = "syntax",
        /// A reserved word is used.
        ReservedWord = "reserved-word",
        /// A declared name begins with `gl_` or contains `__`.
        ReservedName = "reserved-name",
        /// A name is not declared.
        UndeclaredName = "undeclared-name",
        /// A name stands for different things in two namespaces or bases.
        AmbiguousName = "ambiguous-name",
        /// A name, or a function with the same parameters, is defined twice.
        Redefinition = "redefinition",
        /// A redeclaration changes something that it must keep.
        BadRedeclaration = "bad-redeclaration",
        /// A declaration comes after the use that it would affect.
        AfterUse = "after-use",
        /// A function, type or block is declared where it cannot be.
        MisplacedDeclaration = "misplaced-declaration",
        /// A name stands where a type is needed, and is not one.
        NotAType = "not-a-type",
        /// A type or a function stands where a value is needed.
        NotAValue = "not-a-value",
        /// Something that is not a function is called.
        NotCallable = "not-callable",
        /// A type has no member of this name.
        UnknownMember = "unknown-member",
        /// A type has no method of this name.
        UnknownMethod = "unknown-method",
        /// A member or a method is used without an object of its type.
        NoObject = "no-object",
        /// A method uses a local variable of the function around its structure.
        EnclosingLocal = "enclosing-local",
    }
    "Types and declarations" {
        /// A type is used before its definition is complete.
        IncompleteType = "incomplete-type",
        /// A type is used where it cannot be, such as `void` for a variable.
        MisplacedType = "misplaced-type",
        /// The arguments in a type's or a template's angle brackets are wrong.
        BadTypeArgument = "bad-type-argument",
        /// A resource cannot hold elements of this type.
        ElementType = "element-type",
        /// An array's size is not a positive number, or contradicts its uses.
        BadArraySize = "bad-array-size",
        /// An array needs a size here.
        UnsizedArray = "unsized-array",
        /// An array whose size is a specialization constant is used as a whole.
        SpecializedArray = "specialized-array",
        /// Arithmetic is done on a reference to a block that has no fixed size.
        UnsizedReference = "unsized-reference",
        /// `sizeof` is given a type that has no size.
        NoSize = "no-size",
        /// A bit-field has a wrong place, type or width.
        BitField = "bit-field",
        /// A structure derives from something that it cannot.
        InvalidBase = "invalid-base",
        /// Template syntax is used on something that is not a template.
        NotATemplate = "not-a-template",
        /// A template's declaration is not allowed.
        InvalidTemplate = "invalid-template",
        /// Several specializations of a template fit equally well.
        AmbiguousSpecialization = "ambiguous-specialization",
        /// A static assertion fails.
        StaticAssertion = "static-assertion",
        /// An initializer list does not fit its type.
        BadInitializer = "bad-initializer",
        /// A constant or an `auto` variable has no initializer.
        MissingInitializer = "missing-initializer",
        /// A variable or a member of this kind cannot have an initializer.
        MisplacedInitializer = "misplaced-initializer",
        /// An initializer has no effect.
        IgnoredInitializer = "ignored-initializer",
        /// A list in braces is used outside an initializer.
        MisplacedList = "misplaced-list",
        /// A parameter lacks a default, though an earlier one has one.
        MissingDefault = "missing-default",
        /// A specialization constant is not a scalar with a constant default.
        SpecializationConstant = "specialization-constant",
        /// A default does not follow the specialization constants that it is computed from.
        FixedDefault = "fixed-default",
    }
    "Qualifiers, layouts and attributes" {
        /// A qualifier or a modifier is not allowed here.
        MisplacedQualifier = "misplaced-qualifier",
        /// Two qualifiers exclude each other.
        ConflictingQualifiers = "conflicting-qualifiers",
        /// Qualifiers are in an order that this version does not allow.
        QualifierOrder = "qualifier-order",
        /// An argument has a memory qualifier that the function does not take.
        QualifierMismatch = "qualifier-mismatch",
        /// A declaration lacks a qualifier that it must have, such as `flat`.
        NeedsQualifier = "needs-qualifier",
        /// A qualifier has no effect.
        IgnoredQualifier = "ignored-qualifier",
        /// A precision qualifier is on a type that cannot have it.
        BadPrecision = "bad-precision",
        /// An ESSL type has no precision, and there is no default.
        NoPrecision = "no-precision",
        /// A layout qualifier does not exist in this stage.
        UnknownLayout = "unknown-layout",
        /// A layout qualifier is not allowed on this declaration.
        MisplacedLayout = "misplaced-layout",
        /// A layout's value is out of range or misaligned.
        BadLayoutValue = "bad-layout-value",
        /// Two declarations give one layout different values.
        ConflictingLayout = "conflicting-layout",
        /// A declaration or a stage lacks a layout that it must have, such as a location.
        MissingLayout = "missing-layout",
        /// A layout has no effect.
        UselessLayout = "useless-layout",
        /// Two things take the same location, offset or id.
        Overlap = "overlap",
        /// An image format is unknown, or does not suit the resource.
        ImageFormat = "image-format",
        /// A shift moves a binding out of range.
        BindingOutOfRange = "binding-out-of-range",
        /// A transform feedback buffer's stride does not fit its contents.
        FeedbackStride = "feedback-stride",
        /// A storage class is not allowed on this variable.
        StorageClass = "storage-class",
        /// An attribute is unknown, and is ignored.
        UnknownAttribute = "unknown-attribute",
        /// An attribute has no effect here.
        IgnoredAttribute = "ignored-attribute",
        /// An attribute has wrong arguments.
        BadAttribute = "bad-attribute",
        /// An entry point lacks an attribute that its stage needs.
        MissingAttribute = "missing-attribute",
        /// Inline SPIR-V is malformed.
        BadIntrinsic = "bad-intrinsic",
    }
    "Expressions" {
        /// A value cannot be converted to the type that is needed.
        TypeMismatch = "type-mismatch",
        /// A cast between these types is not allowed.
        InvalidCast = "invalid-cast",
        /// A conversion drops components.
        Truncation = "truncation",
        /// The suffix of a literal gives it fewer bits than its value needs.
        NarrowLiteral = "narrow-literal",
        /// An operator does not apply to these types.
        WrongOperands = "wrong-operands",
        /// A condition is a vector or a matrix where a scalar is needed.
        ConditionNotScalar = "condition-not-scalar",
        /// A constructor has too many, too few or unsuitable components.
        BadConstructor = "bad-constructor",
        /// A swizzle names components that the value does not have.
        BadSwizzle = "bad-swizzle",
        /// A value cannot be indexed.
        NotIndexable = "not-indexable",
        /// A constant index is outside its array, vector or matrix.
        IndexOutOfRange = "index-out-of-range",
        /// The target of an assignment or an `out` argument cannot be written.
        NotWritable = "not-writable",
        /// A write-only value is read.
        NotReadable = "not-readable",
        /// A constant is needed.
        NotConstant = "not-constant",
        /// An integer is needed.
        NotAnInteger = "not-an-integer",
        /// A constant is outside the range that its use allows.
        OutOfRange = "out-of-range",
        /// An integer is divided by a constant zero.
        DivisionByZero = "division-by-zero",
        /// An array of resources is too long to be copied.
        WholeResourceArray = "whole-resource-array",
    }
    "Calls and statements" {
        /// No overload of a function takes these arguments.
        NoMatchingOverload = "no-matching-overload",
        /// Several overloads fit a call equally well.
        AmbiguousCall = "ambiguous-call",
        /// A built-in function is given too many or too few arguments.
        ArgumentCount = "argument-count",
        /// A built-in function's argument has a wrong type or value.
        BadArgument = "bad-argument",
        /// The scope or the memory semantics of an atomic operation or a barrier are not allowed.
        BadSemantics = "bad-semantics",
        /// An atomic operation's target is not memory that allows it.
        AtomicDestination = "atomic-destination",
        /// An interpolation function is given something other than an input of the stage.
        NotAnInput = "not-an-input",
        /// A built-in function is called where it cannot be, such as in control flow.
        MisplacedCall = "misplaced-call",
        /// A function calls itself, directly or not.
        Recursion = "recursion",
        /// A variable may be read before it is set.
        Uninitialized = "uninitialized",
        /// A function with a result does not return one, or may not.
        MissingReturn = "missing-return",
        /// `break`, `continue` or `return` is not allowed here.
        MisplacedJump = "misplaced-jump",
        /// A `case` or `default` label is not directly in a `switch`.
        MisplacedLabel = "misplaced-label",
        /// A `switch` has the same label twice.
        DuplicateCase = "duplicate-case",
        /// The last label of a `switch` has no statement.
        EmptyCase = "empty-case",
        /// A statement comes before the first label of a `switch`.
        UnreachableStatement = "unreachable-statement",
    }
    "Entry points and linking" {
        /// The entry point is not defined.
        MissingEntryPoint = "missing-entry-point",
        /// A GLSL entry point has parameters or a result.
        BadEntryPoint = "bad-entry-point",
        /// An HLSL entry point's parameter, result or semantic does not suit its stage.
        EntryParameter = "entry-parameter",
        /// An entry point's parameter has no counterpart in its stage.
        UnconnectedParameter = "unconnected-parameter",
        /// An input or output is not allowed in this stage, or has a type that cannot be passed.
        BadInterface = "bad-interface",
        /// A mesh shader's output is used or sized wrongly.
        MeshOutput = "mesh-output",
        /// An input has no output in the stage before.
        UnmatchedInput = "unmatched-input",
        /// Linked shaders declare one name differently.
        DeclarationMismatch = "declaration-mismatch",
        /// Linked shaders use one name for different kinds of thing.
        NameClash = "name-clash",
        /// A function is called but defined nowhere.
        MissingBody = "missing-body",
        /// A stage has two of something that it may have once, such as push constants.
        OnlyOneAllowed = "only-one-allowed",
        /// An array's size contradicts the stage's number of vertices.
        VertexCountMismatch = "vertex-count-mismatch",
        /// ESSL is linked with desktop GLSL.
        MixedProfiles = "mixed-profiles",
        /// Several ESSL shaders are linked into one stage.
        SeveralEsUnits = "several-es-units",
        /// A stage uses both `gl_ClipVertex` and clip or cull distances.
        MixedClipping = "mixed-clipping",
        /// A stage mixes `gl_FragColor`, `gl_FragData` and its own outputs.
        MixedColorOutputs = "mixed-color-outputs",
        /// `shared` variables are both inside and outside blocks.
        MixedShared = "mixed-shared",
    }
    "Limits and the compiler itself" {
        /// The shader passes a limit of the compiler or of SPIR-V.
        Limit = "limit",
        /// The shader passes a configured resource limit, such as `gl_MaxDrawBuffers`.
        ResourceLimit = "resource-limit",
        /// The options are wrong.
        Usage = "usage",
        /// The compiler made a module that is not valid, and has not written it. Please report the shader.
        InternalError = "internal-error",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique() {
        let mut seen = std::collections::HashSet::new();
        for (code, _) in GROUPS.iter().flat_map(|(_, codes)| *codes) {
            assert!(seen.insert(code.name()), "{} is there twice", code.name());
        }
    }

    #[test]
    fn the_manual_lists_every_code() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/diagnostic-codes.md");
        let page = std::fs::read_to_string(path).unwrap();
        let mut expected = page[..page.find("\n## ").unwrap_or(page.len())].to_owned();
        for (group, codes) in GROUPS {
            expected += &format!("\n## {group}\n\n| Code | Meaning |\n|---|---|\n");
            expected.extend(codes.iter().map(|(code, meaning)| format!("| `{}` |{meaning} |\n", code.name())));
        }
        if std::env::var_os("UPDATE_EXPECTED").is_some() {
            return std::fs::write(path, expected).unwrap();
        }
        assert!(page == expected, "{path} is out of date: run this test with UPDATE_EXPECTED=1");
    }
}
