//! The functions that we call, each with its name in LLVM's headers. A test compares the two.

use std::ffi::{c_char, c_void};

use libloading::os::unix::Library;

use super::load::api;
use super::*;

macro_rules! api {
    ($($name:ident = $symbol:ident($($parameter:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Api {
            $($name: unsafe extern "C" fn($($ty),*) $(-> $result)?,)*
        }

        impl Api {
            pub(super) fn bind(library: &Library) -> Result<Self, String> {
                Ok(Self {$(
                    // SAFETY: the library is LLVM 22, whose headers give the function this type.
                    $name: *unsafe { library.get(concat!(stringify!($symbol), "\0").as_bytes()) }
                        .map_err(|_| concat!("lacks ", stringify!($symbol)))?,
                )*})
            }
        }

        $(
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub fn $name($($parameter: $ty),*) $(-> $result)? {
                // SAFETY: callers keep the two rules in this module's parent.
                unsafe { (api().$name)($($parameter),*) }
            }
        )*
    };
}

api! {
    // Contexts, modules, reading and writing.
    create_context = LLVMContextCreate() -> Context;
    dispose_context = LLVMContextDispose(a: Context);
    set_diagnostic_handler = LLVMContextSetDiagnosticHandler(a: Context, b: extern "C" fn(DiagnosticInfo, *mut c_void), c: *mut c_void);
    describe_diagnostic = LLVMGetDiagInfoDescription(a: DiagnosticInfo) -> *mut c_char;
    create_module = LLVMModuleCreateWithNameInContext(a: *const c_char, b: Context) -> Module;
    dispose_module = LLVMDisposeModule(a: Module);
    module_context = LLVMGetModuleContext(a: Module) -> Context;
    module_flag = LLVMGetModuleFlag(a: Module, b: *const c_char, c: usize) -> Option<Metadata>;
    set_module_identifier = LLVMSetModuleIdentifier(a: Module, b: *const c_char, c: usize);
    borrow_buffer = LLVMCreateMemoryBufferWithMemoryRange(a: *const c_char, b: usize, c: *const c_char, d: i32) -> MemoryBuffer;
    buffer_start = LLVMGetBufferStart(a: MemoryBuffer) -> *const c_char;
    buffer_size = LLVMGetBufferSize(a: MemoryBuffer) -> usize;
    dispose_buffer = LLVMDisposeMemoryBuffer(a: MemoryBuffer);
    dispose_message = LLVMDisposeMessage(a: *mut c_char);
    parse_ir = LLVMParseIRInContext2(a: Context, b: MemoryBuffer, c: *mut Option<Module>, d: *mut *mut c_char) -> i32;
    verify_module = LLVMVerifyModule(a: Module, b: u32, c: *mut *mut c_char) -> i32;
    write_bitcode = LLVMWriteBitcodeToMemoryBuffer(a: Module) -> MemoryBuffer;
    print_module = LLVMPrintModuleToString(a: Module) -> *mut c_char;
    print_value = LLVMPrintValueToString(a: Value) -> *mut c_char;
    install_fatal_error_handler = LLVMInstallFatalErrorHandler(a: extern "C" fn(*const c_char));
    create_pass_options = LLVMCreatePassBuilderOptions() -> PassBuilderOptions;
    dispose_pass_options = LLVMDisposePassBuilderOptions(a: PassBuilderOptions);
    run_passes = LLVMRunPasses(a: Module, b: *const c_char, c: Option<TargetMachine>, d: PassBuilderOptions) -> Option<Error>;
    error_message = LLVMGetErrorMessage(a: Error) -> *mut c_char;
    dispose_error_message = LLVMDisposeErrorMessage(a: *mut c_char);

    // Targets and data layout.
    data_layout = LLVMGetModuleDataLayout(a: Module) -> TargetData;
    byte_order = LLVMByteOrder(a: TargetData) -> u32;
    allocation_size = LLVMABISizeOfType(a: TargetData, b: Type) -> u64;
    store_size = LLVMStoreSizeOfType(a: TargetData, b: Type) -> u64;
    abi_alignment = LLVMABIAlignmentOfType(a: TargetData, b: Type) -> u32;
    field_offset = LLVMOffsetOfElement(a: TargetData, b: Type, c: u32) -> u64;
    data_layout_text = LLVMGetDataLayoutStr(a: Module) -> *const c_char;
    default_triple = LLVMGetDefaultTargetTriple() -> *mut c_char;
    target_from_triple = LLVMGetTargetFromTriple(a: *const c_char, b: *mut Option<Target>, c: *mut *mut c_char) -> i32;
    create_target_machine = LLVMCreateTargetMachine(a: Target, b: *const c_char, c: *const c_char, d: *const c_char, e: u32, f: u32, g: u32) -> TargetMachine;
    dispose_target_machine = LLVMDisposeTargetMachine(a: TargetMachine);
    emit_code = LLVMTargetMachineEmitToMemoryBuffer(a: TargetMachine, b: Module, c: u32, d: *mut *mut c_char, e: *mut Option<MemoryBuffer>) -> i32;

    // Types.
    type_of = LLVMTypeOf(a: Value) -> Type;
    type_kind = LLVMGetTypeKind(a: Type) -> u32;
    is_sized = LLVMTypeIsSized(a: Type) -> i32;
    int_width = LLVMGetIntTypeWidth(a: Type) -> u32;
    address_space = LLVMGetPointerAddressSpace(a: Type) -> u32;
    element_type = LLVMGetElementType(a: Type) -> Type;
    array_length = LLVMGetArrayLength2(a: Type) -> u64;
    field_count = LLVMCountStructElementTypes(a: Type) -> u32;
    field_type = LLVMStructGetTypeAtIndex(a: Type, b: u32) -> Type;
    return_type = LLVMGetReturnType(a: Type) -> Type;
    is_variadic = LLVMIsFunctionVarArg(a: Type) -> i32;
    int_type = LLVMIntTypeInContext(a: Context, b: u32) -> Type;
    array_type = LLVMArrayType2(a: Type, b: u64) -> Type;
    function_type = LLVMFunctionType(a: Type, b: *const Type, c: u32, d: i32) -> Type;

    // Values and constants.
    value_kind = LLVMGetValueKind(a: Value) -> u32;
    value_name = LLVMGetValueName2(a: Value, b: *mut usize) -> *const c_char;
    set_value_name = LLVMSetValueName2(a: Value, b: *const c_char, c: usize);
    replace_uses = LLVMReplaceAllUsesWith(a: Value, b: Value);
    first_use = LLVMGetFirstUse(a: Value) -> Option<Use>;
    next_use = LLVMGetNextUse(a: Use) -> Option<Use>;
    user = LLVMGetUser(a: Use) -> Value;
    operand = LLVMGetOperand(a: Value, b: u32) -> Option<Value>;
    operand_use = LLVMGetOperandUse(a: Value, b: u32) -> Use;
    operand_count = LLVMGetNumOperands(a: Value) -> i32;
    set_operand = LLVMSetOperand(a: Value, b: u32, c: Value);
    int_value = LLVMConstIntGetZExtValue(a: Value) -> u64;
    signed_value = LLVMConstIntGetSExtValue(a: Value) -> i64;
    float_value = LLVMConstRealGetDouble(a: Value, b: *mut i32) -> f64;
    const_opcode = LLVMGetConstOpcode(a: Value) -> u32;
    raw_data = LLVMGetRawDataValues(a: Value, b: *mut usize) -> *const c_char;
    aggregate_element = LLVMGetAggregateElement(a: Value, b: u32) -> Option<Value>;
    const_int = LLVMConstIntOfArbitraryPrecision(a: Type, b: u32, c: *const u64) -> Value;
    const_float = LLVMConstFPFromBits(a: Type, b: *const u64) -> Value;
    const_null = LLVMConstNull(a: Type) -> Value;
    poison = LLVMGetPoison(a: Type) -> Value;

    // Globals and functions.
    first_function = LLVMGetFirstFunction(a: Module) -> Option<Value>;
    next_function = LLVMGetNextFunction(a: Value) -> Option<Value>;
    first_global = LLVMGetFirstGlobal(a: Module) -> Option<Value>;
    first_alias = LLVMGetFirstGlobalAlias(a: Module) -> Option<Value>;
    next_alias = LLVMGetNextGlobalAlias(a: Value) -> Option<Value>;
    next_global = LLVMGetNextGlobal(a: Value) -> Option<Value>;
    named_global = LLVMGetNamedGlobal(a: Module, b: *const c_char) -> Option<Value>;
    named_function = LLVMGetNamedFunction(a: Module, b: *const c_char) -> Option<Value>;
    add_function = LLVMAddFunction(a: Module, b: *const c_char, c: Type) -> Value;
    delete_function = LLVMDeleteFunction(a: Value);
    is_declaration = LLVMIsDeclaration(a: Value) -> i32;
    linkage = LLVMGetLinkage(a: Value) -> u32;
    set_linkage = LLVMSetLinkage(a: Value, b: u32);
    visibility = LLVMGetVisibility(a: Value) -> u32;
    set_dll_storage = LLVMSetDLLStorageClass(a: Value, b: u32);
    section = LLVMGetSection(a: Value) -> *const c_char;
    comdat = LLVMGetComdat(a: Value) -> Option<Comdat>;
    set_comdat = LLVMSetComdat(a: Value, b: Option<Comdat>);
    unnamed_address = LLVMGetUnnamedAddress(a: Value) -> u32;
    value_type = LLVMGlobalGetValueType(a: Value) -> Type;
    alignment = LLVMGetAlignment(a: Value) -> u32;
    set_alignment = LLVMSetAlignment(a: Value, b: u32);
    initializer = LLVMGetInitializer(a: Value) -> Option<Value>;
    is_constant_global = LLVMIsGlobalConstant(a: Value) -> i32;
    set_constant_global = LLVMSetGlobalConstant(a: Value, b: i32);
    is_thread_local = LLVMIsThreadLocal(a: Value) -> i32;
    is_externally_initialized = LLVMIsExternallyInitialized(a: Value) -> i32;
    first_parameter = LLVMGetFirstParam(a: Value) -> Option<Value>;
    next_parameter = LLVMGetNextParam(a: Value) -> Option<Value>;
    calling_convention = LLVMGetFunctionCallConv(a: Value) -> u32;
    has_personality = LLVMHasPersonalityFn(a: Value) -> i32;
    personality = LLVMGetPersonalityFn(a: Value) -> Value;
    has_prologue = LLVMHasPrologueData(a: Value) -> i32;
    intrinsic_id = LLVMGetIntrinsicID(a: Value) -> u32;
    nth_parameter = LLVMGetParam(a: Value, b: u32) -> Value;
    set_calling_convention = LLVMSetFunctionCallConv(a: Value, b: u32);
    set_unnamed_address = LLVMSetUnnamedAddress(a: Value, b: u32);
    collector = LLVMGetGC(a: Value) -> *const c_char;
    set_collector = LLVMSetGC(a: Value, b: *const c_char);
    has_prefix = LLVMHasPrefixData(a: Value) -> i32;
    prefix = LLVMGetPrefixData(a: Value) -> Value;
    set_prefix = LLVMSetPrefixData(a: Value, b: Value);
    add_global_metadata = LLVMGlobalAddMetadata(a: Value, b: u32, c: Metadata);

    function_by_name = LLVMGetNamedFunctionWithLength(a: Module, b: *const c_char, c: usize) -> Option<Value>;
    global_by_name = LLVMGetNamedGlobalWithLength(a: Module, b: *const c_char, c: usize) -> Option<Value>;
    module_assembly = LLVMGetModuleInlineAsm(a: Module, b: *mut usize) -> *const c_char;
    assembly_text = LLVMGetInlineAsmAsmString(a: Value, b: *mut usize) -> *const c_char;
    as_instruction = LLVMIsAInstruction(a: Value) -> Option<Value>;
    // Attributes and metadata.
    attribute_kind_count = LLVMGetLastEnumAttributeKind() -> u32;
    first_named_metadata = LLVMGetFirstNamedMetadata(a: Module) -> Option<NamedMDNode>;
    next_named_metadata = LLVMGetNextNamedMetadata(a: NamedMDNode) -> Option<NamedMDNode>;
    named_metadata_name = LLVMGetNamedMetadataName(a: NamedMDNode, b: *mut usize) -> *const c_char;
    named_metadata_count = LLVMGetNamedMetadataNumOperands(a: Module, b: *const c_char) -> u32;
    named_metadata_nodes = LLVMGetNamedMetadataOperands(a: Module, b: *const c_char, c: *mut Option<Value>);
    metadata_kind = LLVMGetMetadataKind(a: Metadata) -> u32;
    metadata_text = LLVMGetMDString(a: Value, b: *mut u32) -> *const c_char;
    subprogram = LLVMGetSubprogram(a: Value) -> Option<Metadata>;
    create_location = LLVMDIBuilderCreateDebugLocation(a: Context, b: u32, c: u32, d: Metadata, e: Option<Metadata>) -> Metadata;
    attribute_kind_named = LLVMGetEnumAttributeKindForName(a: *const c_char, b: usize) -> u32;
    create_attribute = LLVMCreateEnumAttribute(a: Context, b: u32, c: u64) -> Attribute;
    create_range_attribute = LLVMCreateConstantRangeAttribute(a: Context, b: u32, c: u32, d: *const u64, e: *const u64) -> Attribute;
    attribute_kind = LLVMGetEnumAttributeKind(a: Attribute) -> u32;
    attribute_value = LLVMGetEnumAttributeValue(a: Attribute) -> u64;
    attribute_type = LLVMGetTypeAttributeValue(a: Attribute) -> Type;
    is_string_attribute = LLVMIsStringAttribute(a: Attribute) -> i32;
    attribute_text = LLVMGetStringAttributeValue(a: Attribute, b: *mut u32) -> *const c_char;
    attribute_key = LLVMGetStringAttributeKind(a: Attribute, b: *mut u32) -> *const c_char;
    attribute_count = LLVMGetAttributeCountAtIndex(a: Value, b: u32) -> u32;
    attributes = LLVMGetAttributesAtIndex(a: Value, b: u32, c: *mut Option<Attribute>);
    string_attribute = LLVMGetStringAttributeAtIndex(a: Value, b: u32, c: *const c_char, d: u32) -> Option<Attribute>;
    add_attribute = LLVMAddAttributeAtIndex(a: Value, b: u32, c: Attribute);
    remove_attribute = LLVMRemoveEnumAttributeAtIndex(a: Value, b: u32, c: u32);
    call_attribute_count = LLVMGetCallSiteAttributeCount(a: Value, b: u32) -> u32;
    call_attributes = LLVMGetCallSiteAttributes(a: Value, b: u32, c: *mut Option<Attribute>);
    add_call_attribute = LLVMAddCallSiteAttribute(a: Value, b: u32, c: Attribute);
    remove_call_attribute = LLVMRemoveCallSiteEnumAttribute(a: Value, b: u32, c: u32);
    metadata_kind_named = LLVMGetMDKindIDInContext(a: Context, b: *const c_char, c: u32) -> u32;
    has_metadata = LLVMHasMetadata(a: Value) -> i32;
    metadata = LLVMGetMetadata(a: Value, b: u32) -> Option<Value>;
    set_metadata = LLVMSetMetadata(a: Value, b: u32, c: Option<Value>);
    metadata_as_value = LLVMMetadataAsValue(a: Context, b: Metadata) -> Value;
    value_as_metadata = LLVMValueAsMetadata(a: Value) -> Metadata;
    metadata_node = LLVMMDNodeInContext2(a: Context, b: *const Metadata, c: usize) -> Metadata;
    instruction_metadata = LLVMInstructionGetAllMetadataOtherThanDebugLoc(a: Value, b: *mut usize) -> Option<ValueMetadataEntry>;
    global_metadata = LLVMGlobalCopyAllMetadata(a: Value, b: *mut usize) -> Option<ValueMetadataEntry>;
    entry_kind = LLVMValueMetadataEntriesGetKind(a: Option<ValueMetadataEntry>, b: u32) -> u32;
    entry_metadata = LLVMValueMetadataEntriesGetMetadata(a: Option<ValueMetadataEntry>, b: u32) -> Metadata;
    dispose_entries = LLVMDisposeValueMetadataEntries(a: Option<ValueMetadataEntry>);
    debug_location = LLVMInstructionGetDebugLoc(a: Value) -> Option<Metadata>;
    set_debug_location = LLVMInstructionSetDebugLoc(a: Value, b: Option<Metadata>);
    debug_file = LLVMGetDebugLocFilename(a: Value, b: *mut u32) -> *const c_char;
    debug_line = LLVMGetDebugLocLine(a: Value) -> u32;
    debug_column = LLVMGetDebugLocColumn(a: Value) -> u32;
    first_record = LLVMGetFirstDbgRecord(a: Value) -> Option<DbgRecord>;
    next_record = LLVMGetNextDbgRecord(a: DbgRecord) -> Option<DbgRecord>;
    record_kind = LLVMDbgRecordGetKind(a: DbgRecord) -> u32;
    record_location = LLVMDbgRecordGetDebugLoc(a: DbgRecord) -> Metadata;
    record_value = LLVMDbgVariableRecordGetValue(a: DbgRecord, b: u32) -> Option<Value>;
    record_variable = LLVMDbgVariableRecordGetVariable(a: DbgRecord) -> Metadata;
    record_expression = LLVMDbgVariableRecordGetExpression(a: DbgRecord) -> Metadata;
    create_debug_builder = LLVMCreateDIBuilder(a: Module) -> DIBuilder;
    dispose_debug_builder = LLVMDisposeDIBuilder(a: DIBuilder);
    append_value_record = LLVMDIBuilderInsertDbgValueRecordAtEnd(a: DIBuilder, b: Value, c: Metadata, d: Metadata, e: Metadata, f: BasicBlock) -> DbgRecord;

    // Blocks and instructions.
    first_block = LLVMGetFirstBasicBlock(a: Value) -> Option<BasicBlock>;
    next_block = LLVMGetNextBasicBlock(a: BasicBlock) -> Option<BasicBlock>;
    block_parent = LLVMGetBasicBlockParent(a: BasicBlock) -> Value;
    block_as_value = LLVMBasicBlockAsValue(a: BasicBlock) -> Value;
    append_block = LLVMAppendBasicBlockInContext(a: Context, b: Value, c: *const c_char) -> BasicBlock;
    insert_block = LLVMInsertBasicBlockInContext(a: Context, b: BasicBlock, c: *const c_char) -> BasicBlock;
    delete_block = LLVMDeleteBasicBlock(a: BasicBlock);
    detach_block = LLVMRemoveBasicBlockFromParent(a: BasicBlock);
    adopt_block = LLVMAppendExistingBasicBlock(a: Value, b: BasicBlock);
    terminator = LLVMGetBasicBlockTerminator(a: BasicBlock) -> Option<Value>;
    first_instruction = LLVMGetFirstInstruction(a: BasicBlock) -> Option<Value>;
    next_instruction = LLVMGetNextInstruction(a: Value) -> Option<Value>;
    parent = LLVMGetInstructionParent(a: Value) -> BasicBlock;
    opcode = LLVMGetInstructionOpcode(a: Value) -> u32;
    erase = LLVMInstructionEraseFromParent(a: Value);
    detach = LLVMInstructionRemoveFromParent(a: Value);
    clone_instruction = LLVMInstructionClone(a: Value) -> Value;
    successor_count = LLVMGetNumSuccessors(a: Value) -> u32;
    successor = LLVMGetSuccessor(a: Value, b: u32) -> BasicBlock;
    set_successor = LLVMSetSuccessor(a: Value, b: u32, c: BasicBlock);
    case_value = LLVMGetSwitchCaseValue(a: Value, b: u32) -> Value;
    incoming_count = LLVMCountIncoming(a: Value) -> u32;
    incoming_value = LLVMGetIncomingValue(a: Value, b: u32) -> Value;
    incoming_block = LLVMGetIncomingBlock(a: Value, b: u32) -> BasicBlock;
    add_incoming = LLVMAddIncoming(a: Value, b: *const Value, c: *const BasicBlock, d: u32);
    int_predicate = LLVMGetICmpPredicate(a: Value) -> u32;
    float_predicate = LLVMGetFCmpPredicate(a: Value) -> u32;
    nuw = LLVMGetNUW(a: Value) -> i32;
    nsw = LLVMGetNSW(a: Value) -> i32;
    exact = LLVMGetExact(a: Value) -> i32;
    nneg = LLVMGetNNeg(a: Value) -> i32;
    disjoint = LLVMGetIsDisjoint(a: Value) -> i32;
    same_sign = LLVMGetICmpSameSign(a: Value) -> i32;
    set_nuw = LLVMSetNUW(a: Value, b: i32);
    set_nsw = LLVMSetNSW(a: Value, b: i32);
    set_nneg = LLVMSetNNeg(a: Value, b: i32);
    has_fast_math = LLVMCanValueUseFastMathFlags(a: Value) -> i32;
    fast_math = LLVMGetFastMathFlags(a: Value) -> u32;
    set_fast_math = LLVMSetFastMathFlags(a: Value, b: u32);
    is_volatile = LLVMGetVolatile(a: Value) -> i32;
    ordering = LLVMGetOrdering(a: Value) -> u32;
    success_ordering = LLVMGetCmpXchgSuccessOrdering(a: Value) -> u32;
    failure_ordering = LLVMGetCmpXchgFailureOrdering(a: Value) -> u32;
    is_single_thread = LLVMIsAtomicSingleThread(a: Value) -> i32;
    allocated_type = LLVMGetAllocatedType(a: Value) -> Type;
    gep_type = LLVMGetGEPSourceElementType(a: Value) -> Type;
    gep_flags = LLVMGEPGetNoWrapFlags(a: Value) -> u32;
    indices = LLVMGetIndices(a: Value) -> *const u32;
    index_count = LLVMGetNumIndices(a: Value) -> u32;
    is_cleanup = LLVMIsCleanup(a: Value) -> i32;
    argument_count = LLVMGetNumArgOperands(a: Value) -> u32;
    called_value = LLVMGetCalledValue(a: Value) -> Value;
    called_type = LLVMGetCalledFunctionType(a: Value) -> Type;
    call_convention = LLVMGetInstructionCallConv(a: Value) -> u32;
    set_call_convention = LLVMSetInstructionCallConv(a: Value, b: u32);
    tail_kind = LLVMGetTailCallKind(a: Value) -> u32;
    bundle_count = LLVMGetNumOperandBundles(a: Value) -> u32;
    bundle = LLVMGetOperandBundleAtIndex(a: Value, b: u32) -> OperandBundle;
    bundle_tag = LLVMGetOperandBundleTag(a: OperandBundle, b: *mut usize) -> *const c_char;
    bundle_argument_count = LLVMGetNumOperandBundleArgs(a: OperandBundle) -> u32;
    dispose_bundle = LLVMDisposeOperandBundle(a: OperandBundle);

    // Building.
    create_builder = LLVMCreateBuilderInContext(a: Context) -> Builder;
    dispose_builder = LLVMDisposeBuilder(a: Builder);
    position_before = LLVMPositionBuilderBefore(a: Builder, b: Value);
    position_ahead_of_records = LLVMPositionBuilderBeforeInstrAndDbgRecords(a: Builder, b: Value);
    position_at_end = LLVMPositionBuilderAtEnd(a: Builder, b: BasicBlock);
    set_builder_location = LLVMSetCurrentDebugLocation2(a: Builder, b: Option<Metadata>);
    insert = LLVMInsertIntoBuilder(a: Builder, b: Value);
    build_br = LLVMBuildBr(a: Builder, b: BasicBlock) -> Value;
    build_switch = LLVMBuildSwitch(a: Builder, b: Value, c: BasicBlock, d: u32) -> Value;
    add_case = LLVMAddCase(a: Value, b: Value, c: BasicBlock);
    build_unreachable = LLVMBuildUnreachable(a: Builder) -> Value;
    build_return_void = LLVMBuildRetVoid(a: Builder) -> Value;
    build_offset = LLVMBuildGEP2(a: Builder, b: Type, c: Value, d: *const Value, e: u32, f: *const c_char) -> Value;
    build_memset = LLVMBuildMemSet(a: Builder, b: Value, c: Value, d: Value, e: u32) -> Value;
    build_phi = LLVMBuildPhi(a: Builder, b: Type, c: *const c_char) -> Value;
    build_call = LLVMBuildCallWithOperandBundles(a: Builder, b: Type, c: Value, d: *const Value, e: u32, f: *const OperandBundle, g: u32, h: *const c_char) -> Value;
    link_modules = LLVMLinkModules2(a: Module, b: Module) -> i32;
    void_type = LLVMVoidTypeInContext(a: Context) -> Type;
    pointer_type = LLVMPointerTypeInContext(a: Context, b: u32) -> Type;
    build_icmp = LLVMBuildICmp(a: Builder, b: u32, c: Value, d: Value, e: *const c_char) -> Value;
    build_binary = LLVMBuildBinOp(a: Builder, b: u32, c: Value, d: Value, e: *const c_char) -> Value;
    build_cast = LLVMBuildCast(a: Builder, b: u32, c: Value, d: Type, e: *const c_char) -> Value;
    build_freeze = LLVMBuildFreeze(a: Builder, b: Value, c: *const c_char) -> Value;
    build_load = LLVMBuildLoad2(a: Builder, b: Type, c: Value, d: *const c_char) -> Value;
    build_store = LLVMBuildStore(a: Builder, b: Value, c: Value) -> Value;
    build_alloca = LLVMBuildAlloca(a: Builder, b: Type, c: *const c_char) -> Value;
    build_invoke = LLVMBuildInvokeWithOperandBundles(a: Builder, b: Type, c: Value, d: *const Value, e: u32, f: BasicBlock, g: BasicBlock, h: *const OperandBundle, i: u32, j: *const c_char) -> Value;
    build_landing_pad = LLVMBuildLandingPad(a: Builder, b: Type, c: Value, d: u32, e: *const c_char) -> Value;
    set_cleanup = LLVMSetCleanup(a: Value, b: i32);
    set_personality = LLVMSetPersonalityFn(a: Value, b: Value);
    struct_type = LLVMStructTypeInContext(a: Context, b: *const Type, c: u32, d: i32) -> Type;
    add_global = LLVMAddGlobalInAddressSpace(a: Module, b: Type, c: *const c_char, d: u32) -> Value;
    delete_global = LLVMDeleteGlobal(a: Value);
    double_type = LLVMDoubleTypeInContext(a: Context) -> Type;
    set_initializer = LLVMSetInitializer(a: Value, b: Value);
    const_string = LLVMConstStringInContext2(a: Context, b: *const c_char, c: usize, d: i32) -> Value;
    set_tail_kind = LLVMSetTailCallKind(a: Value, b: u32);
    set_data_layout = LLVMSetDataLayout(a: Module, b: *const c_char);
    set_triple = LLVMSetTarget(a: Module, b: *const c_char);
    module_triple = LLVMGetTarget(a: Module) -> *const c_char;
}
