// Verso's C API, in C99. Link verso::c in CMake, or libverso.
//
// It is the C++ API under C's names, and every rule of the manual's contract holds: `Device::create_buffer` is
// `verso_device_create_buffer`, `BufferDesc` is `verso_buffer_desc`, and `Format::rgba8` is `VERSO_FORMAT_RGBA8`.
//
// Errors. A call that can fail returns a `verso_status`, and `verso_error_message` says why. Results come back through
// the last parameters, and are zeroed on failure. A null pointer, an unknown enumerator, or a handle that is empty or
// was dropped is an error like any other. No C++ exception leaves a call.
//
// Structs. Zero a struct, and then set what you need; C's designated initializers do both.
//   - A field left 0 takes its default, which its comment gives unless that is 0 itself.
//   - Where 0 is also a value that you could mean, `has_NAME` makes the field NAME count as it stands.
//   - A pointer to one thing is optional. A list is a pointer and a count. Text is UTF-8, and ends with a 0.
//   - A call is done with all that it is pointed to when it returns.
//   - `reserved` is where later releases put new fields, so no struct's size or layout ever changes. Leave it 0: a
//     library refuses a field that it does not know. An enumerator's number never changes either.
//
// Handles. They are plain values: copy them freely, and drop each object once, in any order. Resources, passes, tickets
// and readers may outlive their device, and a resource may be dropped while work uses it.
//
// Threads. Any thread may call. A pass, a ring, a mip builder and a capture stream take one thread at a time. A
// resource may be dropped at any moment, and anything else unless another thread is inside a call that was given it.
#ifndef VERSO_C_VERSO_H
#define VERSO_C_VERSO_H

#include <verso/base/api.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using): this is C.

// Plain values
// ============

/// 0 is false, and anything else is true.
typedef uint8_t verso_bool;

typedef struct verso_bytes {
    const void* data;
    uint64_t size;
} verso_bytes;

typedef struct verso_mutable_bytes {
    void* data;
    uint64_t size;
} verso_mutable_bytes;

typedef struct verso_size {
    uint32_t width, height;
} verso_size;

/// A rectangle of pixels, measured from the top left.
typedef struct verso_region {
    uint32_t x, y, width, height;
} verso_region;

/// Names a resource. `device` is 0 in an empty handle.
typedef struct verso_resource_id {
    uint32_t device, index, generation;
} verso_resource_id;

/// Of the library that is loaded, as in "0.2.0".
VERSO_API const char* verso_version(void);

// Errors
// ======

typedef uint32_t verso_status;
enum {
    VERSO_OK = 0,

    // Refusals: the request is wrong. The call itself returns them, alike on every back end.
    VERSO_ERROR_INVALID_ARGUMENT = 1,
    VERSO_ERROR_STALE_HANDLE = 2,   ///< Empty, or its object was dropped.
    VERSO_ERROR_FOREIGN_HANDLE = 3, ///< From another device.
    VERSO_ERROR_MISSING_FEATURE = 4,
    VERSO_ERROR_MISSING_USAGE = 5,
    VERSO_ERROR_LIMIT_EXCEEDED = 6,
    VERSO_ERROR_TRANSIENT_TEXTURE = 7,
    VERSO_ERROR_MULTISAMPLED_TEXTURE = 8,
    VERSO_ERROR_NOT_2D_TEXTURE = 9,
    VERSO_ERROR_EMPTY_REGION = 10,
    VERSO_ERROR_REGION_OUT_OF_BOUNDS = 11,
    VERSO_ERROR_UNREADABLE_FORMAT = 12,
    VERSO_ERROR_SRGB_FORMAT = 13,
    VERSO_ERROR_NOTHING_TO_READ = 14,
    VERSO_ERROR_BAD_RANGE = 15,
    VERSO_ERROR_UNREADABLE_BUFFER = 16,
    VERSO_ERROR_OUTPUT_TOO_SHORT = 17,
    VERSO_ERROR_REQUEST_OUTSTANDING = 18,
    VERSO_ERROR_NO_REQUEST = 19,
    VERSO_ERROR_NOT_READY = 20, ///< The ticket is still pending.
    VERSO_ERROR_WRONG_FACE_COUNT = 21,
    VERSO_ERROR_WRONG_BYTE_LENGTH = 22,
    VERSO_ERROR_TOO_MANY_LEVELS = 23,
    VERSO_ERROR_MISSING_BINDING = 24,
    VERSO_ERROR_LAYOUT_MISMATCH = 25,
    VERSO_ERROR_FEEDBACK_LOOP = 26, ///< A pass or dispatch samples what it writes.
    VERSO_ERROR_BAD_SHADER = 27,
    VERSO_ERROR_BAD_FILE = 28,
    VERSO_ERROR_UNKNOWN_ADAPTER = 29,

    // Ask again later. The message says what to finish first.
    VERSO_ERROR_BUSY = 100,

    // Failures: the request was right, and could not be met. Those of a read arrive through its ticket.
    VERSO_ERROR_DEVICE_LOST = 200,
    VERSO_ERROR_OUT_OF_MEMORY = 201,
    VERSO_ERROR_CANCELED = 202,
    VERSO_ERROR_UNAVAILABLE = 203, ///< No back end or adapter could start, or the system withheld something.
    VERSO_ERROR_IO_ERROR = 204,
};

typedef uint32_t verso_error_kind;
enum {
    VERSO_ERROR_KIND_REFUSAL = 1,
    VERSO_ERROR_KIND_BUSY = 2,
    VERSO_ERROR_KIND_FAILURE = 3,
};

/// Why this thread's last failed call failed: the object, the offending values and the way out. It is never null, and
/// lasts until the thread's next failure.
VERSO_API const char* verso_error_message(void);
/// 0 for VERSO_OK, and for a number that is no status.
VERSO_API verso_error_kind verso_kind_of(verso_status status);
/// As in "stale_handle". This and the other names last for good, and are "unknown" for a number that has none.
VERSO_API const char* verso_name_of_status(verso_status status);

// Formats
// =======

/// Without a suffix, channels are unsigned normalized. F is float, UI and I are integers.
typedef uint32_t verso_format;
enum {
    VERSO_FORMAT_NONE = 0,
    VERSO_FORMAT_R8 = 1,
    VERSO_FORMAT_RG8 = 2,
    VERSO_FORMAT_RGBA8 = 3,
    VERSO_FORMAT_RGBA8_SRGB = 4,
    VERSO_FORMAT_BGRA8 = 5,
    VERSO_FORMAT_BGRA8_SRGB = 6,
    VERSO_FORMAT_RGB10A2 = 7,
    VERSO_FORMAT_R16F = 8,
    VERSO_FORMAT_RG16F = 9,
    VERSO_FORMAT_RGBA16F = 10,
    VERSO_FORMAT_R32F = 11,
    VERSO_FORMAT_RG32F = 12,
    VERSO_FORMAT_RGBA32F = 13,
    VERSO_FORMAT_RG11B10F = 14,
    VERSO_FORMAT_R8UI = 15,
    VERSO_FORMAT_RGBA8UI = 16,
    VERSO_FORMAT_R16UI = 17,
    VERSO_FORMAT_RGBA16UI = 18,
    VERSO_FORMAT_R32UI = 19,
    VERSO_FORMAT_RG32UI = 20,
    VERSO_FORMAT_RGBA32UI = 21,
    VERSO_FORMAT_R32I = 22,
    VERSO_FORMAT_RGBA32I = 23,
    VERSO_FORMAT_DEPTH16 = 24,
    VERSO_FORMAT_DEPTH32F = 25,
    VERSO_FORMAT_DEPTH24_STENCIL8 = 26,
    VERSO_FORMAT_BC1 = 27,
    VERSO_FORMAT_BC1_SRGB = 28,
    VERSO_FORMAT_BC2 = 29,
    VERSO_FORMAT_BC2_SRGB = 30,
    VERSO_FORMAT_BC3 = 31,
    VERSO_FORMAT_BC3_SRGB = 32,
    VERSO_FORMAT_BC4 = 33,
    VERSO_FORMAT_BC5 = 34,
    VERSO_FORMAT_BC6H = 35,
    VERSO_FORMAT_BC7 = 36,
    VERSO_FORMAT_BC7_SRGB = 37,
    VERSO_FORMAT_ETC2_RGB8 = 38,
    VERSO_FORMAT_ETC2_RGB8_SRGB = 39,
    VERSO_FORMAT_ETC2_RGB8A1 = 40,
    VERSO_FORMAT_ETC2_RGB8A1_SRGB = 41,
    VERSO_FORMAT_ETC2_RGBA8 = 42,
    VERSO_FORMAT_ETC2_RGBA8_SRGB = 43,
    VERSO_FORMAT_EAC_R11 = 44,
    VERSO_FORMAT_EAC_RG11 = 45,
    VERSO_FORMAT_ASTC_4X4 = 46,
    VERSO_FORMAT_ASTC_4X4_SRGB = 47,
    VERSO_FORMAT_ASTC_5X4 = 48,
    VERSO_FORMAT_ASTC_5X4_SRGB = 49,
    VERSO_FORMAT_ASTC_5X5 = 50,
    VERSO_FORMAT_ASTC_5X5_SRGB = 51,
    VERSO_FORMAT_ASTC_6X5 = 52,
    VERSO_FORMAT_ASTC_6X5_SRGB = 53,
    VERSO_FORMAT_ASTC_6X6 = 54,
    VERSO_FORMAT_ASTC_6X6_SRGB = 55,
    VERSO_FORMAT_ASTC_8X5 = 56,
    VERSO_FORMAT_ASTC_8X5_SRGB = 57,
    VERSO_FORMAT_ASTC_8X6 = 58,
    VERSO_FORMAT_ASTC_8X6_SRGB = 59,
    VERSO_FORMAT_ASTC_8X8 = 60,
    VERSO_FORMAT_ASTC_8X8_SRGB = 61,
    VERSO_FORMAT_ASTC_10X5 = 62,
    VERSO_FORMAT_ASTC_10X5_SRGB = 63,
    VERSO_FORMAT_ASTC_10X6 = 64,
    VERSO_FORMAT_ASTC_10X6_SRGB = 65,
    VERSO_FORMAT_ASTC_10X8 = 66,
    VERSO_FORMAT_ASTC_10X8_SRGB = 67,
    VERSO_FORMAT_ASTC_10X10 = 68,
    VERSO_FORMAT_ASTC_10X10_SRGB = 69,
    VERSO_FORMAT_ASTC_12X10 = 70,
    VERSO_FORMAT_ASTC_12X10_SRGB = 71,
    VERSO_FORMAT_ASTC_12X12 = 72,
    VERSO_FORMAT_ASTC_12X12_SRGB = 73,
};

/// How a channel's bits become a number.
typedef uint32_t verso_encoding;
enum {
    VERSO_ENCODING_UNORM = 1,
    VERSO_ENCODING_SRGB = 2,
    VERSO_ENCODING_FLOATING = 3,
    VERSO_ENCODING_UNSIGNED_INTEGER = 4,
    VERSO_ENCODING_SIGNED_INTEGER = 5,
    VERSO_ENCODING_DEPTH = 6,
};

typedef uint32_t verso_compression;
enum {
    VERSO_COMPRESSION_NONE = 0,
    VERSO_COMPRESSION_BC = 1,
    VERSO_COMPRESSION_ETC2 = 2,
    VERSO_COMPRESSION_ASTC = 3,
};

typedef struct verso_format_info {
    verso_format format;
    verso_encoding encoding;
    const char* name;
    uint32_t channels;
    uint32_t block_bytes; ///< Of one texel, unless compressed.
    uint32_t block_width, block_height;
    verso_compression compression;
    verso_format twin;    ///< The sRGB format with the same bytes, or the linear one.
    verso_format decoded; ///< The uncompressed format that holds a compressed one's texels.
    verso_bool blue_first;
    verso_bool stencil;
    uint32_t vulkan; ///< The VkFormat number.
    uint32_t gl;     ///< The OpenGL ES internal format.
    uint64_t reserved[2];
} verso_format_info;

VERSO_API verso_status verso_info_of_format(verso_format format, verso_format_info* info);
VERSO_API const char* verso_name_of_format(verso_format format);
/// The length of a tight row of texels, or of blocks.
VERSO_API verso_status verso_row_bytes(verso_format format, uint32_t width, uint64_t* bytes);
/// The length of a picture in tight rows.
VERSO_API verso_status verso_image_bytes(verso_format format, verso_size size, uint64_t* bytes);
/// A side at a mip level: halved, rounding down, never below 1.
VERSO_API uint32_t verso_level_side(uint32_t side, uint32_t level);

// Devices
// =======

/// One queue of work on one adapter. Writes, passes, dispatches, copies and reads take effect in the order of their
/// calls.
typedef struct verso_device {
    uint64_t id;
} verso_device;

typedef uint32_t verso_backend;
enum {
    VERSO_BACKEND_AUTOMATIC = 0, ///< The best hardware GPU that starts, else the software rasterizer.
    VERSO_BACKEND_SOFT = 1,
    VERSO_BACKEND_VULKAN = 2,
    VERSO_BACKEND_GLES = 3,
    VERSO_BACKEND_WEBGPU = 4,
    VERSO_BACKEND_CUDA = 5,
    VERSO_BACKEND_FAKE = 6, ///< For tests. It draws nothing, reads zeros, and refuses what real devices refuse.
};

typedef uint32_t verso_adapter_type;
enum {
    VERSO_ADAPTER_TYPE_DISCRETE_GPU = 1,
    VERSO_ADAPTER_TYPE_INTEGRATED_GPU = 2,
    VERSO_ADAPTER_TYPE_VIRTUAL_GPU = 3,
    VERSO_ADAPTER_TYPE_CPU = 4,
};

/// What a back end may lack. It works, or it is refused under this name.
typedef uint32_t verso_feature;
enum {
    VERSO_FEATURE_CUBE_TEXTURES = 1,
    VERSO_FEATURE_TEXTURE_VIEWS = 2,    ///< Sampling one layer as 2D; sampling or drawing through the sRGB twin.
    VERSO_FEATURE_COMPUTE = 3,          ///< With storage buffers and images.
    VERSO_FEATURE_VERTEX_STORAGE = 4,   ///< Reading those in a vertex shader.
    VERSO_FEATURE_FRAGMENT_STORAGE = 5, ///< Reading and writing them in a fragment shader.
    VERSO_FEATURE_INDIRECT_DRAWS = 6,   ///< And dispatches.
    VERSO_FEATURE_OCCLUSION_QUERIES = 7,
    VERSO_FEATURE_TIMESTAMP_QUERIES = 8,
    VERSO_FEATURE_FLOAT_TARGETS = 9,
    VERSO_FEATURE_RG11B10F_TARGETS = 10,
    VERSO_FEATURE_FLOAT32_FILTERING = 11,
    VERSO_FEATURE_FLOAT32_BLENDING = 12,
    VERSO_FEATURE_PER_TARGET_BLENDING = 13, ///< Blends or write masks that differ between a pipeline's targets.
    VERSO_FEATURE_STENCIL_READS = 14,
    VERSO_FEATURE_BC_TEXTURES = 15,
    VERSO_FEATURE_ETC2_TEXTURES = 16,
    VERSO_FEATURE_ASTC_TEXTURES = 17,
    VERSO_FEATURE_CUBE_ARRAYS = 18,
    VERSO_FEATURE_MULTISAMPLE_FETCH = 19,   ///< `texelFetch` of samples, and multisampled integers of 8 and 16 bits.
    VERSO_FEATURE_MULTISAMPLED_32_BIT = 20, ///< Multisampled color whose channels have 32 bits.
    VERSO_FEATURE_PRIMITIVE_ID = 21,
    VERSO_FEATURE_CLIP_DISTANCES = 22,
    VERSO_FEATURE_DEPTH_CLAMP = 23,
    VERSO_FEATURE_EXTENDED_STORAGE_FORMATS = 24,
};
/// A set, with a bit for each: `1ull << VERSO_FEATURE_COMPUTE`.
typedef uint64_t verso_features;

typedef uint32_t verso_window_system;
enum {
    VERSO_WINDOW_SYSTEM_NONE = 0,
    VERSO_WINDOW_SYSTEM_X11 = 1,
    VERSO_WINDOW_SYSTEM_WAYLAND = 2,
    VERSO_WINDOW_SYSTEM_CANVAS = 3,
    VERSO_WINDOW_SYSTEM_WIN32 = 4,
};

/// A window of any toolkit. It must outlive the surfaces made from it.
typedef struct verso_native_window {
    verso_window_system system;
    void* display;         ///< Xlib's Display, or a wl_display.
    uint64_t x11_window;   ///< Xlib's Window.
    void* wayland_surface; ///< A wl_surface.
    const char* canvas;    ///< A CSS selector, in a browser.
    void* win32_window;    ///< An HWND.
    uint64_t reserved[4];
} verso_native_window;

/// From any thread. It must not call the device. The message lasts until it returns.
typedef void (*verso_on_driver_message)(void* user_data, const char* message);
/// Called once, with the reason. The message lasts until it returns.
typedef void (*verso_on_lost)(void* user_data, verso_status status, const char* message);

typedef struct verso_device_options {
    verso_backend backend;
    verso_bool require_hardware;
    const char* adapter;              ///< Part of a name, a UUID or a PCI address.
    verso_native_window window;       ///< Where the device will present, if anywhere.
    verso_features disabled_features; ///< Refused as if absent, to see how a program fares on a lesser device.

    /// Past this many bytes in tickets, a read is busy. Past as many in uploads and commands on their way, and at least
    /// 8 MiB, further work waits for the oldest. Default 512 MiB.
    uint64_t staging_budget;
    uint64_t memory_cap; ///< For buffers and textures, dropped ones included until they are freed. Default none.

    uint32_t threads;           ///< For the software back end. Default all that the process may use.
    uint32_t shader_timeout_ms; ///< A software invocation that runs longer loses the device. Default 10,000.
    /// The software back end draws on threads of its own, as a GPU would. Otherwise it draws inside the submit.
    verso_bool draw_in_background;

    verso_bool driver_validation; ///< Vulkan's layers, with synchronization, or the API's debug output.
    verso_bool single_queue;      ///< Keeps Vulkan's reads off its transfer queue.
    verso_on_driver_message on_driver_message;
    verso_on_lost on_lost;
    void* user_data; ///< For both. It must last until the device has been dropped.
    uint64_t reserved[16];
} verso_device_options;

typedef struct verso_limits {
    uint64_t buffer_bytes, storage_binding_bytes;
    uint32_t uniform_binding_bytes;
    uint32_t texture_side, cube_side, volume_side, array_layers;
    uint32_t textures_per_stage, uniform_buffers_per_stage;
    uint32_t storage_buffers_per_stage, storage_images_per_stage;
    uint32_t anisotropy;
    uint32_t workgroup_invocations;
    uint32_t workgroup_size[3];
    uint32_t workgroups; ///< Along each axis of a dispatch.
    uint32_t shared_memory_bytes;
    uint32_t color_targets;
    uint32_t color_target_bytes; ///< Of one sample of all of a pass's targets. RGBA8 counts as 8, as in WebGPU.
    uint64_t reserved[15];
} verso_limits;

typedef struct verso_adapter_info {
    verso_backend backend;
    verso_adapter_type type;
    const char* name;
    const char* driver;
    const char* uuid;        ///< Lower-case 8-4-4-4-12 hex, or empty where the API does not tell it.
    const char* pci_address; ///< As in "0000:65:00.0", or empty likewise.
    verso_features features;
    verso_limits limits;
    verso_bool precise_depth; ///< Float depth keeps its precision near 0, as reversed depth needs.
    uint64_t reserved[8];
} verso_adapter_info;

typedef struct verso_memory_use {
    uint64_t live_bytes, peak_bytes; ///< Of the buffers and textures that the caller holds.
    uint64_t staging_bytes;          ///< Host memory held for reads and uploads.
    uint64_t reserved[5];
} verso_memory_use;

/// Needs no display, window or environment variable. `options` may be null. The error says why each candidate could
/// not start.
VERSO_API verso_status verso_open_device(const verso_device_options* options, verso_device* device);
/// Cancels its pending tickets. What was made from it is still to be dropped.
VERSO_API verso_status verso_device_drop(verso_device device);

/// The text lasts as long as the device.
VERSO_API verso_status verso_device_adapter(verso_device device, verso_adapter_info* adapter);
VERSO_API verso_status verso_device_has(verso_device device, verso_feature feature, verso_bool* present);
VERSO_API verso_status verso_device_memory_use(verso_device device, verso_memory_use* use);
/// Loss is permanent: open a new device.
VERSO_API verso_status verso_device_lost(verso_device device, verso_bool* lost);
/// Sends off work that was held back to batch it. Asking a pending ticket does so too.
VERSO_API verso_status verso_device_flush(verso_device device);
/// Flushes, and ends the tickets whose work is done. Never blocks.
VERSO_API verso_status verso_device_poll(verso_device device);

typedef struct verso_adapter_list {
    uint64_t id;
} verso_adapter_list;

typedef struct verso_adapter_report {
    verso_adapter_info adapter; ///< Only its back end is set where that back end found no adapter.
    verso_bool usable;          ///< Whether it starts.
    const char* passed_over;    ///< Why `verso_open_device` would not take it; empty for the one that it would.
    uint64_t reserved[2];
} verso_adapter_report;

/// Every adapter of every back end in this build, best first, and what `verso_open_device` makes of each, given these
/// `options`, which may be null.
VERSO_API verso_status verso_list_adapters(const verso_device_options* options, verso_adapter_list* list);
VERSO_API verso_status verso_adapter_list_count(verso_adapter_list list, uint32_t* count);
/// The text lasts as long as the list.
VERSO_API verso_status verso_adapter_list_at(verso_adapter_list list, uint32_t index, verso_adapter_report* report);
VERSO_API verso_status verso_adapter_list_drop(verso_adapter_list list);

VERSO_API const char* verso_name_of_backend(verso_backend backend);
VERSO_API const char* verso_name_of_adapter_type(verso_adapter_type type);
VERSO_API const char* verso_name_of_feature(verso_feature feature);

// Buffers
// =======
// New resources read as zero. Give each a `label`: messages and debuggers show it.

/// How a resource may be bound: any of these bits. Writes, copies and texture reads need none.
typedef uint32_t verso_usage;
enum {
    VERSO_USAGE_NONE = 0x1,    ///< No other, for a texture, whose default is SAMPLED.
    VERSO_USAGE_SAMPLED = 0x2, ///< Textures.
    VERSO_USAGE_TARGET = 0x4,  ///< Textures: a color, depth or resolve attachment.
    VERSO_USAGE_STORAGE = 0x8, ///< Textures and buffers. Needs VERSO_FEATURE_COMPUTE.
    VERSO_USAGE_VERTEX = 0x10,
    VERSO_USAGE_INDEX = 0x20, ///< Goes with VERTEX, UNIFORM or INDIRECT only if it has STORAGE too.
    VERSO_USAGE_UNIFORM = 0x40,
    VERSO_USAGE_INDIRECT = 0x80,
    VERSO_USAGE_READBACK = 0x100, ///< Buffers: `verso_device_read_buffer` and readers.
};

typedef struct verso_buffer {
    verso_resource_id id;
} verso_buffer;

/// A buffer from `offset` on.
typedef struct verso_buffer_slice {
    verso_buffer buffer;
    uint64_t offset;
} verso_buffer_slice;

typedef struct verso_buffer_desc {
    uint64_t size; ///< Default the size of `contents`.
    verso_usage usage;
    verso_bytes contents; ///< The first bytes. The rest are zero.
    const char* label;
    uint64_t reserved[4];
} verso_buffer_desc;

VERSO_API verso_status verso_device_create_buffer(verso_device device, const verso_buffer_desc* desc,
                                                  verso_buffer* buffer);
VERSO_API verso_status verso_buffer_drop(verso_buffer buffer);

/// Offsets and sizes are multiples of 4.
VERSO_API verso_status verso_device_write_buffer(verso_device device, verso_buffer buffer, uint64_t offset,
                                                 verso_bytes bytes);
/// Likewise, between two different buffers.
VERSO_API verso_status verso_device_copy_buffer(verso_device device, verso_buffer_slice from, verso_buffer_slice to,
                                                uint64_t size);

// Textures
// ========
// Rows are tight, top row first.

typedef struct verso_texture {
    verso_resource_id id;
    uint32_t opaque[7]; ///< Copy it along. `verso_info_of_texture` reads it.
} verso_texture;

typedef uint32_t verso_texture_type;
enum {
    VERSO_TEXTURE_TYPE_FLAT = 1,
    VERSO_TEXTURE_TYPE_ARRAY = 2,
    VERSO_TEXTURE_TYPE_VOLUME = 3,
    VERSO_TEXTURE_TYPE_CUBE = 4, ///< It has its six layers without being told.
    VERSO_TEXTURE_TYPE_CUBE_ARRAY = 5,
};

/// A transient texture is an attachment whose contents last for one pass, and may never reach memory.
typedef uint32_t verso_storage;
enum {
    VERSO_STORAGE_PERSISTENT = 1,
    VERSO_STORAGE_TRANSIENT = 2,
};

typedef struct verso_texture_desc {
    verso_size size;
    verso_format format;     ///< Default RGBA8.
    verso_texture_type type; ///< Default FLAT.
    uint32_t layers;         ///< Of an array, or a volume's depth. Six for each cube of an array. Default 1.
    uint32_t levels;         ///< Default 1.
    uint32_t samples;        ///< 1 or 4. Default 1.
    verso_usage usage;       ///< Default SAMPLED.
    verso_storage storage;   ///< Default PERSISTENT.
    const char* label;
    uint64_t reserved[4];
} verso_texture_desc;

/// A filled 2D texture.
typedef struct verso_texture_pixels {
    verso_size size;
    verso_format format; ///< Default RGBA8.
    verso_usage usage;   ///< Default SAMPLED.
    verso_bytes pixels;
    const verso_bytes* mip_levels; ///< From half size down. A partial chain is fine; the device generates none.
    uint32_t mip_level_count;
    const char* label;
    uint64_t reserved[4];
} verso_texture_pixels;

/// One of a cube's smaller levels.
typedef struct verso_cube_level {
    const verso_bytes* faces;
    uint32_t face_count;
} verso_cube_level;

/// A filled cube. Each level has six faces, in the order +X, -X, +Y, -Y, +Z, -Z.
typedef struct verso_cube_pixels {
    uint32_t size;       ///< Of a face's side.
    verso_format format; ///< Default RGBA8.
    verso_usage usage;   ///< Default SAMPLED.
    const verso_bytes* faces;
    uint32_t face_count;
    const verso_cube_level* mip_levels; ///< From half size down. A partial chain is fine; the device generates none.
    uint32_t mip_level_count;
    const char* label;
    uint64_t reserved[4];
} verso_cube_pixels;

typedef struct verso_texture_info {
    verso_size size;
    verso_format format;
    verso_texture_type type;
    verso_storage storage;
    uint32_t samples;
    uint32_t layers; ///< 6 for a cube. A volume's halve with its level.
    uint32_t levels;
    verso_usage usage;
    uint64_t reserved[4];
} verso_texture_info;

/// AUTOMATIC is color, or depth for a depth format.
typedef uint32_t verso_aspect;
enum {
    VERSO_ASPECT_AUTOMATIC = 0,
    VERSO_ASPECT_COLOR = 1,
    VERSO_ASPECT_DEPTH = 2,
    VERSO_ASPECT_STENCIL = 3,
};

/// A rectangle in one level of one layer, cube face or volume slice. Every call takes null for a zeroed one.
typedef struct verso_texture_part {
    const verso_region* region; ///< Default the whole level.
    uint32_t level, layer;
    verso_aspect aspect;
    uint64_t reserved[2];
} verso_texture_part;

/// The top left corner of a copy's destination.
typedef struct verso_texture_origin {
    uint32_t x, y, level, layer;
    uint64_t reserved[1];
} verso_texture_origin;

VERSO_API verso_status verso_device_create_texture(verso_device device, const verso_texture_desc* desc,
                                                   verso_texture* texture);
/// Each level's and face's byte length must be exact; the error names the one that is not.
VERSO_API verso_status verso_device_create_texture_from_pixels(verso_device device, const verso_texture_pixels* desc,
                                                               verso_texture* texture);
VERSO_API verso_status verso_device_create_cube_texture_from_pixels(verso_device device, const verso_cube_pixels* desc,
                                                                    verso_texture* texture);
/// Its views go with it, and any of them may stand for it here.
VERSO_API verso_status verso_texture_drop(verso_texture texture);

VERSO_API verso_status verso_info_of_texture(verso_texture texture, verso_texture_info* info);
/// The same bytes, without or with sRGB decoding; the texture itself where it has no such twin. Reads always work
/// through a view. Sampling and drawing through one need VERSO_FEATURE_TEXTURE_VIEWS.
VERSO_API verso_status verso_texture_linear_view(verso_texture texture, verso_texture* view);
VERSO_API verso_status verso_texture_srgb_view(verso_texture texture, verso_texture* view);

/// For a color format.
VERSO_API verso_status verso_device_write_texture(verso_device device, verso_texture texture,
                                                  const verso_texture_part* part, verso_bytes texels);
/// Between different levels or layers of single-sampled, uncompressed textures of one format, or of sRGB twins.
/// Depth goes from a whole level to a whole level, with its stencil. `origin` may be null.
VERSO_API verso_status verso_device_copy_texture(verso_device device, verso_texture from,
                                                 const verso_texture_part* part, verso_texture to,
                                                 const verso_texture_origin* origin);
/// For uncompressed color formats. The buffer's offset and `row_stride` are multiples of 256, and a row's own length is
/// a multiple of 4.
VERSO_API verso_status verso_device_copy_buffer_to_texture(verso_device device, verso_buffer_slice from,
                                                           uint32_t row_stride, verso_texture to,
                                                           const verso_texture_part* part);
VERSO_API verso_status verso_device_copy_texture_to_buffer(verso_device device, verso_texture from,
                                                           const verso_texture_part* part, verso_buffer_slice to,
                                                           uint32_t row_stride);

// Samplers and groups
// ===================

typedef struct verso_sampler {
    verso_resource_id id;
} verso_sampler;

typedef uint32_t verso_filter;
enum {
    VERSO_FILTER_NEAREST = 1,
    VERSO_FILTER_LINEAR = 2,
};

typedef uint32_t verso_wrap;
enum {
    VERSO_WRAP_CLAMP = 1,
    VERSO_WRAP_REPEAT = 2,
    VERSO_WRAP_MIRROR = 3,
};

/// The new or reference value is on the left.
typedef uint32_t verso_compare;
enum {
    VERSO_COMPARE_NEVER = 1,
    VERSO_COMPARE_LESS = 2,
    VERSO_COMPARE_EQUAL = 3,
    VERSO_COMPARE_LESS_EQUAL = 4,
    VERSO_COMPARE_GREATER = 5,
    VERSO_COMPARE_NOT_EQUAL = 6,
    VERSO_COMPARE_GREATER_EQUAL = 7,
    VERSO_COMPARE_ALWAYS = 8,
};

typedef struct verso_sampler_desc {
    verso_filter magnify, minify, mip; ///< Default LINEAR.
    verso_wrap wrap_u, wrap_v, wrap_w; ///< Default CLAMP.
    float min_level;                   ///< With `max_level`, clamps the level of detail.
    float max_level;                   ///< Default 32.
    verso_bool has_max_level;
    verso_compare compare; ///< For shadow samplers. Default none.
    uint32_t anisotropy;   ///< Lowered to the device's limit. Above 1, every filter must be linear. Default 1.
    const char* label;
    uint64_t reserved[4];
} verso_sampler_desc;

/// `desc` may be null.
VERSO_API verso_status verso_device_create_sampler(verso_device device, const verso_sampler_desc* desc,
                                                   verso_sampler* sampler);
VERSO_API verso_status verso_sampler_drop(verso_sampler sampler);

/// One descriptor set. A group is immutable, keeps its resources alive, and fits any pipeline whose bindings it covers.
typedef struct verso_group {
    verso_resource_id id;
} verso_group;

enum { VERSO_MAX_GROUPS = 3, VERSO_MAX_SLOTS = 32 };

/// What a shader finds at `layout(binding = slot)`: a buffer, a texture, a sampler, or a texture with its sampler.
typedef struct verso_binding {
    uint32_t slot;
    verso_buffer buffer;
    uint64_t offset; ///< A multiple of 256.
    uint64_t size;   ///< Default the rest of the buffer.
    verso_texture texture;
    verso_sampler sampler;
    uint32_t first_level;
    uint32_t levels;       ///< Default the rest of the chain. A storage image is its first level alone.
    const uint32_t* layer; ///< Binds one layer or face as a 2D texture. Needs VERSO_FEATURE_TEXTURE_VIEWS.
    uint64_t reserved[2];
} verso_binding;

typedef struct verso_group_desc {
    const verso_binding* bindings;
    uint32_t binding_count;
    const char* label;
    uint64_t reserved[2];
} verso_group_desc;

VERSO_API verso_status verso_device_create_group(verso_device device, const verso_group_desc* desc, verso_group* group);
VERSO_API verso_status verso_group_drop(verso_group group);

// Shaders
// =======
// Shaders are Vulkan GLSL, which `verso-bake` compiles into a bundle that runs on every back end. In CMake,
// `verso_bake_shaders(TARGET NAME name LANGUAGE C FILES ...)` embeds one, and "name.h" declares `verso_bytes name()`.

/// Named shaders, tied to no device.
typedef struct verso_shader_bundle {
    uint64_t id;
} verso_shader_bundle;

/// One compiled stage. It lasts as long as its bundle, which may be dropped once the pipelines are made.
typedef struct verso_shader {
    verso_shader_bundle bundle;
    uint32_t index; ///< From 0, so a program can go through all of a bundle's shaders.
} verso_shader;

typedef uint32_t verso_stage;
enum {
    VERSO_STAGE_VERTEX = 1,
    VERSO_STAGE_FRAGMENT = 2,
    VERSO_STAGE_COMPUTE = 3,
};

/// Both refuse damaged bytes, and a bundle from a later version.
VERSO_API verso_status verso_shader_bundle_load(verso_bytes bytes, verso_shader_bundle* bundle);
VERSO_API verso_status verso_shader_bundle_load_file(const char* path, verso_shader_bundle* bundle);
VERSO_API verso_status verso_shader_bundle_drop(verso_shader_bundle bundle);

/// A shader's name is its file's, as in "lit.vert". One of several entry points is "lit.spv:vertex_main".
VERSO_API verso_status verso_shader_bundle_shader(verso_shader_bundle bundle, const char* name, verso_shader* shader);
VERSO_API verso_status verso_shader_bundle_count(verso_shader_bundle bundle, uint32_t* count);
/// The text lasts as long as the bundle.
VERSO_API verso_status verso_shader_name(verso_shader shader, const char** name);
VERSO_API verso_status verso_shader_stage(verso_shader shader, verso_stage* stage);

/// Each is 32 bits wide. Only a specialization constant is BOOLEAN: a block holds a Boolean as an unsigned integer.
typedef uint32_t verso_scalar_type;
enum {
    VERSO_SCALAR_TYPE_FLOATING = 1,
    VERSO_SCALAR_TYPE_SIGNED_INTEGER = 2,
    VERSO_SCALAR_TYPE_UNSIGNED_INTEGER = 3,
    VERSO_SCALAR_TYPE_BOOLEAN = 4,
};

typedef uint32_t verso_binding_kind;
enum {
    VERSO_BINDING_KIND_UNIFORM_BUFFER = 1,
    VERSO_BINDING_KIND_STORAGE_BUFFER = 2,
    VERSO_BINDING_KIND_COMBINED_SAMPLER = 3, ///< A texture with its sampler: one variable, or two that share a slot.
    VERSO_BINDING_KIND_TEXTURE = 4,
    VERSO_BINDING_KIND_SAMPLER = 5,
    VERSO_BINDING_KIND_STORAGE_IMAGE = 6,
};

/// One location of a stage's input or output. A matrix, array or struct has one for each location that it takes.
typedef struct verso_shader_variable {
    const char* name; ///< As in "model[2]" or "light.color".
    uint32_t location, components;
    verso_scalar_type type;
    uint64_t reserved[2];
} verso_shader_variable;

typedef struct verso_shader_array {
    uint32_t length; ///< 0 runs to the end of the buffer. A specialization constant gives its default.
    uint32_t stride;
    uint64_t reserved[1];
} verso_shader_array;

/// A scalar, a vector, a matrix or a struct, or an array of one of those.
typedef struct verso_shader_member {
    const char* name;
    uint32_t offset; ///< In bytes, from the start of its struct.
    verso_scalar_type type;
    uint32_t components, columns; ///< A matrix has `components` rows.
    uint32_t matrix_stride;       ///< From column to column, or from row to row if `row_major`.
    verso_bool row_major, has_struct_index;
    uint32_t struct_index; ///< Its place in the reflection's `structs`, if it is a struct.
    uint32_t array_count;
    const verso_shader_array* arrays; ///< Outermost first.
    uint64_t reserved[2];
} verso_shader_member;

/// The layout of a block, or of a struct inside one.
typedef struct verso_shader_struct {
    const char* name;
    const verso_shader_member* members;
    uint32_t member_count;
    uint64_t reserved[2];
} verso_shader_struct;

/// What a shader needs at one slot of one set.
typedef struct verso_shader_binding {
    const char* name; ///< The variable's, or the block's where that has no variable.
    uint32_t set, slot;
    verso_binding_kind kind;
    uint32_t min_bytes;    ///< Of a buffer. An array that runs to its end counts as one element.
    uint32_t struct_index; ///< Of a buffer's block.
    verso_texture_type texture_type;
    verso_scalar_type texel_type;
    verso_format storage_format;
    verso_bool has_struct_index, written;
    verso_bool shadow; ///< The texture or sampler is used for depth comparison.
    verso_bool multisampled;
    uint64_t reserved[2];
} verso_shader_binding;

/// A specialization constant.
typedef struct verso_shader_constant {
    const char* name;
    uint32_t id;
    verso_scalar_type type;
    uint32_t bits; ///< Of its default.
    uint64_t reserved[2];
} verso_shader_constant;

/// Inputs and bindings that the shader never mentions are left out. Sizes are those that the specialization constants'
/// defaults give. A bundle of version 1 recorded no structs, nor the names and defaults of specialization constants.
typedef struct verso_shader_reflection {
    const verso_shader_variable *inputs, *outputs; ///< By location, without built-in variables.
    const verso_shader_binding* bindings;          ///< By set, then slot.
    const verso_shader_constant* specialization;
    const verso_shader_struct* structs; ///< Each comes after those that it holds.
    uint32_t input_count, output_count, binding_count, specialization_count, struct_count;
    uint32_t constants_bytes; ///< Of the push-constant block.
    uint32_t constants_struct_index;
    verso_bool has_constants_struct_index;
    uint32_t workgroup_size[3]; ///< Zeros, but for a compute shader.
    uint32_t shared_memory_bytes;
    uint64_t reserved[8];
} verso_shader_reflection;

/// `Shader::reflection`. All that it points to lasts as long as the bundle.
VERSO_API verso_status verso_shader_reflect(verso_shader shader, verso_shader_reflection* reflection);

// Pipelines
// =========
// A pipeline takes its layout from its shaders. Clip space has +Y up, and depth from 0 to 1.

typedef struct verso_pipeline {
    verso_resource_id id;
} verso_pipeline;

typedef struct verso_compute_pipeline {
    verso_resource_id id;
} verso_compute_pipeline;

enum {
    VERSO_MAX_COLOR_TARGETS = 8, ///< An adapter's limit may be fewer.
    VERSO_MAX_VERTEX_BUFFERS = 8,
    VERSO_MAX_VERTEX_ATTRIBUTES = 16,
    VERSO_MAX_CONSTANTS_BYTES = 2048, ///< Up to 128 are quickest.
};

typedef uint32_t verso_vertex_format;
enum {
    VERSO_VERTEX_FORMAT_FLOAT32 = 1,
    VERSO_VERTEX_FORMAT_FLOAT32X2 = 2,
    VERSO_VERTEX_FORMAT_FLOAT32X3 = 3,
    VERSO_VERTEX_FORMAT_FLOAT32X4 = 4,
    VERSO_VERTEX_FORMAT_FLOAT16X2 = 5,
    VERSO_VERTEX_FORMAT_FLOAT16X4 = 6,
    VERSO_VERTEX_FORMAT_UNORM8X4 = 7,
    VERSO_VERTEX_FORMAT_SNORM8X4 = 8,
    VERSO_VERTEX_FORMAT_UNORM16X2 = 9,
    VERSO_VERTEX_FORMAT_UNORM16X4 = 10,
    VERSO_VERTEX_FORMAT_SNORM16X2 = 11,
    VERSO_VERTEX_FORMAT_SNORM16X4 = 12,
    VERSO_VERTEX_FORMAT_UINT8X4 = 13,
    VERSO_VERTEX_FORMAT_UINT16X2 = 14,
    VERSO_VERTEX_FORMAT_UINT16X4 = 15,
    VERSO_VERTEX_FORMAT_UINT32 = 16,
    VERSO_VERTEX_FORMAT_UINT32X2 = 17,
    VERSO_VERTEX_FORMAT_UINT32X3 = 18,
    VERSO_VERTEX_FORMAT_UINT32X4 = 19,
    VERSO_VERTEX_FORMAT_SINT32 = 20,
    VERSO_VERTEX_FORMAT_SINT32X2 = 21,
    VERSO_VERTEX_FORMAT_SINT32X3 = 22,
    VERSO_VERTEX_FORMAT_SINT32X4 = 23,
};

typedef struct verso_vertex_attribute {
    uint32_t location;
    verso_vertex_format format; ///< Default FLOAT32X3.
    uint32_t offset;            ///< A multiple of 4.
    uint64_t reserved[1];
} verso_vertex_attribute;

typedef struct verso_vertex_buffer_layout {
    uint32_t stride; ///< A multiple of 4, at most 252. Default the end of the last attribute.
    const verso_vertex_attribute* attributes;
    uint32_t attribute_count;
    verso_bool per_instance;
    uint64_t reserved[1];
} verso_vertex_buffer_layout;

/// Points and lines are one pixel wide. An index of all ones restarts a strip.
typedef uint32_t verso_topology;
enum {
    VERSO_TOPOLOGY_TRIANGLES = 1,
    VERSO_TOPOLOGY_TRIANGLE_STRIP = 2,
    VERSO_TOPOLOGY_LINES = 3,
    VERSO_TOPOLOGY_LINE_STRIP = 4,
    VERSO_TOPOLOGY_POINTS = 5,
};

typedef uint32_t verso_cull;
enum {
    VERSO_CULL_NONE = 0,
    VERSO_CULL_BACK = 1,
    VERSO_CULL_FRONT = 2,
};

typedef uint32_t verso_winding;
enum {
    VERSO_WINDING_COUNTER_CLOCKWISE = 1,
    VERSO_WINDING_CLOCKWISE = 2,
};

typedef uint32_t verso_blend_factor;
enum {
    VERSO_BLEND_FACTOR_ZERO = 1,
    VERSO_BLEND_FACTOR_ONE = 2,
    VERSO_BLEND_FACTOR_SOURCE = 3,
    VERSO_BLEND_FACTOR_ONE_MINUS_SOURCE = 4,
    VERSO_BLEND_FACTOR_SOURCE_ALPHA = 5,
    VERSO_BLEND_FACTOR_ONE_MINUS_SOURCE_ALPHA = 6,
    VERSO_BLEND_FACTOR_TARGET = 7,
    VERSO_BLEND_FACTOR_ONE_MINUS_TARGET = 8,
    VERSO_BLEND_FACTOR_TARGET_ALPHA = 9,
    VERSO_BLEND_FACTOR_ONE_MINUS_TARGET_ALPHA = 10,
    VERSO_BLEND_FACTOR_CONSTANT = 11,
    VERSO_BLEND_FACTOR_ONE_MINUS_CONSTANT = 12,
    VERSO_BLEND_FACTOR_SOURCE_ALPHA_SATURATED = 13,
};

/// MIN and MAX ignore the factors.
typedef uint32_t verso_blend_op;
enum {
    VERSO_BLEND_OP_ADD = 1,
    VERSO_BLEND_OP_SUBTRACT = 2,
    VERSO_BLEND_OP_REVERSE_SUBTRACT = 3,
    VERSO_BLEND_OP_MIN = 4,
    VERSO_BLEND_OP_MAX = 5,
};

typedef struct verso_blend_equation {
    verso_blend_factor source; ///< Default ONE.
    verso_blend_factor target; ///< Default ZERO.
    verso_blend_op op;         ///< Default ADD.
} verso_blend_equation;

typedef struct verso_blend {
    verso_blend_equation color, alpha;
} verso_blend;

/// "Over", for premultiplied color; and the sum. Both last for good.
VERSO_API const verso_blend* verso_blend_over(void);
VERSO_API const verso_blend* verso_blend_add(void);

typedef struct verso_color_target {
    verso_format format; ///< Default RGBA8.
    uint8_t write_mask;  ///< Red is the lowest bit. A target that the shader does not write needs 0. Default 15.
    verso_bool has_write_mask;
    const verso_blend* blend;
    uint64_t reserved[2];
} verso_color_target;

typedef struct verso_depth_state {
    verso_format format;   ///< Of the pass's depth attachment, if it has one.
    verso_compare compare; ///< Default LESS.
    verso_bool no_write;
    int32_t bias;     ///< In the format's smallest steps. Triangles only.
    float slope_bias; ///< Times the triangle's steepest change of depth per pixel.
    /// Draws what lies past the near and far planes, at the viewport's ends. Needs VERSO_FEATURE_DEPTH_CLAMP.
    verso_bool clamp;
    uint64_t reserved[4];
} verso_depth_state;

typedef uint32_t verso_stencil_op;
enum {
    VERSO_STENCIL_OP_KEEP = 1,
    VERSO_STENCIL_OP_ZERO = 2,
    VERSO_STENCIL_OP_REPLACE = 3,
    VERSO_STENCIL_OP_INCREMENT = 4,
    VERSO_STENCIL_OP_DECREMENT = 5,
    VERSO_STENCIL_OP_INVERT = 6,
    VERSO_STENCIL_OP_INCREMENT_WRAP = 7,
    VERSO_STENCIL_OP_DECREMENT_WRAP = 8,
};

typedef struct verso_stencil_face {
    verso_compare compare;                   ///< Default ALWAYS.
    verso_stencil_op fail, depth_fail, pass; ///< Default KEEP.
} verso_stencil_face;

typedef struct verso_stencil_state {
    verso_stencil_face front, back;
    uint8_t read_mask, write_mask; ///< Default 255.
    verso_bool has_read_mask, has_write_mask;
    uint64_t reserved[1];
} verso_stencil_state;

/// A value for `layout(constant_id = id)`, of the type that the shader declares: an integer, 0 or 1, or a float's bits.
typedef struct verso_specialization {
    uint32_t id, bits;
} verso_specialization;

typedef struct verso_pipeline_desc {
    verso_shader vertex;
    verso_shader fragment; ///< May be left out where there is no color target.
    const verso_vertex_buffer_layout* vertex_buffers;
    uint32_t vertex_buffer_count;
    verso_topology topology; ///< Default TRIANGLES.
    verso_cull cull;
    verso_winding front;             ///< Default COUNTER_CLOCKWISE.
    const verso_color_target* color; ///< Default one zeroed target. For depth alone, set only `has_color_count`.
    uint32_t color_count;
    verso_bool has_color_count;
    verso_depth_state depth;
    verso_stencil_state stencil;
    uint32_t samples;             ///< Default 1.
    verso_bool alpha_to_coverage; ///< Needs 4 samples.
    const verso_specialization* specialization;
    uint32_t specialization_count;
    const char* label;
    uint64_t reserved[8];
} verso_pipeline_desc;

typedef struct verso_compute_pipeline_desc {
    verso_shader shader;
    const verso_specialization* specialization;
    uint32_t specialization_count;
    const char* label;
    uint64_t reserved[4];
} verso_compute_pipeline_desc;

VERSO_API verso_status verso_device_create_pipeline(verso_device device, const verso_pipeline_desc* desc,
                                                    verso_pipeline* pipeline);
VERSO_API verso_status verso_pipeline_drop(verso_pipeline pipeline);
VERSO_API verso_status verso_device_create_compute_pipeline(verso_device device,
                                                            const verso_compute_pipeline_desc* desc,
                                                            verso_compute_pipeline* pipeline);
VERSO_API verso_status verso_compute_pipeline_drop(verso_compute_pipeline pipeline);

// Queries
// =======

typedef struct verso_query_set {
    verso_resource_id id;
} verso_query_set;

/// Each answer is a uint64_t: 1 or 0 for whether any sample passed, or nanoseconds. One never asked reads as 0.
typedef uint32_t verso_query_type;
enum {
    VERSO_QUERY_TYPE_OCCLUSION = 1,
    VERSO_QUERY_TYPE_TIMESTAMP = 2,
};

typedef struct verso_query_set_desc {
    verso_query_type type; ///< Default OCCLUSION.
    uint32_t count;        ///< Default 1.
    const char* label;
    uint64_t reserved[2];
} verso_query_set_desc;

VERSO_API verso_status verso_device_create_query_set(verso_device device, const verso_query_set_desc* desc,
                                                     verso_query_set* set);
VERSO_API verso_status verso_query_set_drop(verso_query_set set);
VERSO_API verso_status verso_device_write_timestamp(verso_device device, verso_query_set set, uint32_t index);

// Drawing and computing
// =====================
// There are no barriers to write. Several threads may each record a pass, and passes run in the order of their submits.

typedef struct verso_render_pass {
    uint64_t id;
} verso_render_pass;

/// Linear, and premultiplied by convention. Doubles hold every value of an integer target too.
typedef struct verso_color {
    double r, g, b, a;
} verso_color;

/// A discarded attachment reads as zero afterward. A transient one is always discarded.
typedef uint32_t verso_store;
enum {
    VERSO_STORE_KEEP = 1,
    VERSO_STORE_DISCARD = 2,
};

typedef struct verso_color_attachment {
    verso_texture texture;
    const verso_color* clear; ///< Covers the whole attachment. Without it, the contents are loaded.
    verso_store store;        ///< Default KEEP.
    uint32_t level, layer;
    verso_texture resolve; ///< Receives the mean of a multisampled attachment's samples.
    uint32_t resolve_level, resolve_layer;
    uint64_t reserved[2];
} verso_color_attachment;

typedef struct verso_depth_attachment {
    verso_texture texture;
    const float* clear;
    const uint8_t* clear_stencil;
    verso_store store; ///< Default KEEP.
    uint32_t level, layer;
    /// The pass tests against it and may sample it too, but does not clear, discard or write its depth or stencil.
    verso_bool read_only;
    uint64_t reserved[8];
} verso_depth_attachment;

typedef struct verso_pass_desc {
    const verso_color_attachment* color;
    uint32_t color_count;
    verso_depth_attachment depth;
    verso_query_set occlusion; ///< Where draws with a `query` answer.
    const char* label;
    uint64_t reserved[4];
} verso_pass_desc;

typedef uint32_t verso_index_format;
enum {
    VERSO_INDEX_FORMAT_UINT16 = 1,
    VERSO_INDEX_FORMAT_UINT32 = 2,
};

/// The geometry of a draw. With no buffers, `count` vertices are made by the shader alone.
typedef struct verso_mesh {
    const verso_buffer_slice* vertices; ///< In the order of the pipeline's layouts.
    uint32_t vertex_buffer_count;
    verso_index_format index_format; ///< Default UINT32.
    verso_buffer_slice indices;
    uint32_t count;      ///< Of indices if there are any, else of vertices. 0 draws nothing: it is not "all".
    uint32_t first;      ///< Likewise.
    int32_t base_vertex; ///< Added to each index.
    uint64_t reserved[1];
} verso_mesh;

/// In whole pixels, inside the attachment.
typedef struct verso_viewport {
    verso_region region;
    float min_depth;
    float max_depth; ///< Default 1.
    verso_bool has_max_depth;
} verso_viewport;

/// What an indirect buffer holds. `first_instance` must be 0.
typedef struct verso_indirect_draw {
    uint32_t count, instances, first, first_instance;
} verso_indirect_draw;

typedef struct verso_indirect_indexed_draw {
    uint32_t count, instances, first;
    int32_t base_vertex;
    uint32_t first_instance;
} verso_indirect_indexed_draw;

/// Each must be within the limit on workgroups.
typedef struct verso_indirect_dispatch {
    uint32_t x, y, z;
} verso_indirect_dispatch;

/// A draw is self-contained: nothing carries over from the one before.
typedef struct verso_draw {
    verso_pipeline pipeline;
    uint32_t group_count;
    const verso_group* groups; ///< Indexed by `layout(set = ...)`.
    verso_bytes constants;     ///< The shaders' push-constant block.
    verso_mesh mesh;
    uint32_t instances; ///< Default 1. Set `has_instances` for a count that may come out as 0.
    uint32_t first_instance;
    verso_bool has_instances;
    uint8_t stencil_reference;
    float blend_constant[4];
    verso_buffer_slice indirect;    ///< Takes the counts from a buffer. Needs VERSO_FEATURE_INDIRECT_DRAWS.
    const verso_viewport* viewport; ///< Default the attached level.
    const verso_region* scissor;    ///< Likewise.
    const uint32_t* query;          ///< An index in the pass's occlusion set. Draws that share one must be adjacent.
    uint64_t reserved[3];
} verso_draw;

typedef struct verso_dispatch {
    verso_compute_pipeline pipeline;
    uint32_t group_count;
    const verso_group* groups;
    verso_bytes constants;
    uint32_t x, y, z; ///< Workgroups. Default 1. Set `has_x` and the others for counts that may come out as 0.
    verso_bool has_x, has_y, has_z;
    verso_buffer_slice indirect; ///< Takes the counts from a buffer. Needs VERSO_FEATURE_INDIRECT_DRAWS.
    uint64_t reserved[5];
} verso_dispatch;

/// This and `verso_render_pass_draw` refuse only arguments that they cannot read. The rest is refused by the submit.
VERSO_API verso_status verso_device_begin_pass(verso_device device, const verso_pass_desc* desc,
                                               verso_render_pass* pass);
/// The submit returns this call's error too, so it need not be checked.
VERSO_API verso_status verso_render_pass_draw(verso_render_pass pass, const verso_draw* draw);
/// Drops the pass, whatever it returns. If the pass has an error, it returns that, and draws none of it.
VERSO_API verso_status verso_device_submit(verso_device device, verso_render_pass pass);
/// For a pass that will not be submitted. It draws nothing.
VERSO_API verso_status verso_render_pass_drop(verso_render_pass pass);

VERSO_API verso_status verso_device_dispatch(verso_device device, const verso_dispatch* dispatch);

// Presenting
// ==========

typedef struct verso_surface {
    verso_resource_id id;
} verso_surface;

typedef struct verso_surface_desc {
    verso_native_window window;
    verso_bool no_vsync; ///< Presents without keeping pace with the display.
    const char* label;
    uint64_t reserved[4];
} verso_surface_desc;

/// Open the device with the same window in its options.
VERSO_API verso_status verso_device_create_surface(verso_device device, const verso_surface_desc* desc,
                                                   verso_surface* surface);
/// Waits for the device's work, so that the window can go next.
VERSO_API verso_status verso_surface_drop(verso_surface surface);
/// Flushes, and shows the stored bytes of a 2D RGBA8 or BGRA8 texture, sRGB or not. The surface takes the texture's
/// size, so follow a resized window with a new texture. This may wait for the display.
VERSO_API verso_status verso_device_present(verso_device device, verso_surface surface, verso_texture texture);

// Reading
// =======
// A read takes its place in the queue at the call, and returns a ticket at once. It sees all that came before it and
// nothing after. Over the staging budget, a read is VERSO_ERROR_BUSY: drop some tickets.

/// The ticket of one read. It ends exactly once, with bytes or with a reason. Asking it advances it.
typedef struct verso_readback {
    uint64_t id;
} verso_readback;

/// RGBA8 in tight rows, top row first, from a linear RGBA8 or BGRA8 texture. A null `region` is the whole of it.
VERSO_API verso_status verso_device_readback(verso_device device, verso_texture texture, const verso_region* region,
                                             verso_readback* ticket);
/// The check that `verso_device_readback` makes: the region that it would read, or its refusal.
VERSO_API verso_status verso_readback_region_of(verso_texture texture, const verso_region* region, verso_region* read);
/// The whole picture as RGBA8. Floats are clamped to [0, 1] and rounded, with no tone map; NaN gives 0. Transient,
/// multisampled, non-2D, compressed, sRGB, depth and integer textures have nothing to read. Never busy.
VERSO_API verso_status verso_device_read_pixels(verso_device device, verso_texture texture, verso_readback* ticket);
/// The stored texels of an uncompressed, single-sampled texture. Depth comes as float32, stencil as one byte.
VERSO_API verso_status verso_device_read_texels(verso_device device, verso_texture texture,
                                                const verso_texture_part* part, verso_readback* ticket);
/// Needs VERSO_USAGE_READBACK. `offset` is a multiple of 8, and `size` of 4.
VERSO_API verso_status verso_device_read_buffer(verso_device device, verso_buffer buffer, uint64_t offset,
                                                uint64_t size, verso_readback* ticket);
/// One uint64_t for each query.
VERSO_API verso_status verso_device_read_queries(verso_device device, verso_query_set set, uint32_t first,
                                                 uint32_t count, verso_readback* ticket);
/// A ticket with no bytes, which ends when all work so far is done.
VERSO_API verso_status verso_device_work_done(verso_device device, verso_readback* ticket);

/// A borrowed picture: tight rows, top row first.
typedef struct verso_image_view {
    verso_size size;
    verso_format format;
    verso_bytes bytes;
    uint64_t reserved[2];
} verso_image_view;

typedef void (*verso_use_bytes)(void* user_data, verso_bytes bytes);

#define VERSO_FOREVER 0xffffffffffffffffull

/// Whether it has ended. Never blocks.
VERSO_API verso_status verso_readback_ready(verso_readback ticket, verso_bool* ready);
/// Blocks until it ends, with bytes or not. If the time runs out first, the error is VERSO_ERROR_NOT_READY.
VERSO_API verso_status verso_readback_wait(verso_readback ticket, uint64_t timeout_ns);
/// Borrows the bytes, until the ticket or the device is dropped. While pending, the error is VERSO_ERROR_NOT_READY.
VERSO_API verso_status verso_readback_bytes(verso_readback ticket, verso_bytes* bytes);
/// The same, with their size and format. For reads of a texture.
VERSO_API verso_status verso_readback_pixels(verso_readback ticket, verso_image_view* pixels);
/// Calls `use` with the bytes, and keeps them valid until it returns, even if another thread drops the device.
VERSO_API verso_status verso_readback_use_bytes(verso_readback ticket, verso_use_bytes use, void* user_data);
/// Copies rows `row_stride` bytes apart (0 is tight), and leaves the gaps alone. On an error nothing is written.
VERSO_API verso_status verso_readback_copy_to(verso_readback ticket, verso_mutable_bytes output, uint64_t row_stride);
/// Frees its staging memory, and cancels it if it is pending.
VERSO_API verso_status verso_readback_drop(verso_readback ticket);

typedef struct verso_share {
    uint64_t id;
} verso_share;

/// Keeps the memory that `verso_readback_bytes` gives past the ticket and the device, and outside the staging budget.
/// Where that would take a copy, the share's id is 0, and there is nothing to drop.
VERSO_API verso_status verso_readback_share(verso_readback ticket, verso_share* share);
VERSO_API verso_status verso_share_drop(verso_share share);

// Reading into your own memory
// ============================

/// The caller's own memory, registered. Free it only after this and the tickets of the reads into it are dropped.
typedef struct verso_host_memory {
    verso_resource_id id;
} verso_host_memory;

/// Registered memory from `offset` on, which is a multiple of 4.
typedef struct verso_host_slice {
    verso_host_memory memory;
    uint64_t offset;
} verso_host_slice;

/// Registering is slow: do it once. Memory that the device cannot reach is filled by a copy instead.
VERSO_API verso_status verso_device_register_memory(verso_device device, verso_mutable_bytes memory,
                                                    verso_host_memory* registered);
VERSO_API verso_status verso_host_memory_drop(verso_host_memory memory);
/// As the plain reads, with the bytes delivered to `to`, where the ticket's view points. Dropping the ticket while the
/// device may be writing there waits for it, and leaves the range's contents unspecified.
VERSO_API verso_status verso_device_readback_into(verso_device device, verso_host_slice to, verso_texture texture,
                                                  const verso_region* region, verso_readback* ticket);
VERSO_API verso_status verso_device_read_texels_into(verso_device device, verso_host_slice to, verso_texture texture,
                                                     const verso_texture_part* part, verso_readback* ticket);
VERSO_API verso_status verso_device_read_buffer_into(verso_device device, verso_host_slice to, verso_buffer buffer,
                                                     uint64_t offset, uint64_t size, verso_readback* ticket);

// Reading one buffer again and again
// ==================================

/// Reads one buffer, one request at a time, and allocates nothing for it. It keeps the buffer alive, and stays usable
/// after a refusal. Offsets are multiples of 8, and sizes of 4.
typedef struct verso_buffer_reader {
    uint64_t id;
} verso_buffer_reader;

/// A stale or unreadable buffer is reported by the reader's requests.
VERSO_API verso_status verso_device_reader(verso_device device, verso_buffer buffer, verso_buffer_reader* reader);
/// Starts a request and returns at once.
VERSO_API verso_status verso_buffer_reader_begin_map(verso_buffer_reader reader, uint64_t offset, uint64_t size);
/// `finished` is false while pending; then it copies and ends the request. A short `output` leaves it outstanding.
VERSO_API verso_status verso_buffer_reader_try_finish_into(verso_buffer_reader reader, verso_mutable_bytes output,
                                                           verso_bool* finished);
/// Cancels its request.
VERSO_API verso_status verso_buffer_reader_drop(verso_buffer_reader reader);

/// A fixed ring of readers on one buffer, which delivers in request order.
typedef struct verso_readback_ring {
    uint64_t id;
} verso_readback_ring;

/// A `depth` of 0 is the default, 3.
VERSO_API verso_status verso_device_reader_ring(verso_device device, verso_buffer buffer, uint32_t depth,
                                                verso_readback_ring* ring);
/// VERSO_ERROR_BUSY when every reader has a request.
VERSO_API verso_status verso_readback_ring_begin_map(verso_readback_ring ring, uint64_t offset, uint64_t size);
/// As a reader's, for the oldest request.
VERSO_API verso_status verso_readback_ring_try_finish_into(verso_readback_ring ring, verso_mutable_bytes output,
                                                           verso_bool* finished);
VERSO_API verso_status verso_readback_ring_outstanding(verso_readback_ring ring, uint32_t* count);
VERSO_API verso_status verso_readback_ring_drop(verso_readback_ring ring);

// Building mip chains
// ===================

/// Builds mip chains on the device. It keeps the pipelines that it has needed, so keep it between frames.
typedef struct verso_mip_builder {
    uint64_t id;
} verso_mip_builder;

/// Whether color has been multiplied by alpha.
typedef uint32_t verso_alpha;
enum {
    VERSO_ALPHA_PREMULTIPLIED = 1,
    VERSO_ALPHA_STRAIGHT = 2,
};

VERSO_API verso_status verso_mip_builder_create(verso_device device, verso_mip_builder* builder);
/// Fills each level from the one above, in every layer. sRGB is averaged in linear light, and straight color is weighed
/// by alpha. An `alpha` of 0 is PREMULTIPLIED. The texture needs VERSO_USAGE_SAMPLED and VERSO_USAGE_TARGET, and a
/// format that is not of integers or depth.
VERSO_API verso_status verso_mip_builder_build(verso_mip_builder builder, verso_texture texture, verso_alpha alpha);
VERSO_API verso_status verso_mip_builder_drop(verso_mip_builder builder);

// Capturing video
// ===============

/// A bounded stream of frames, converted on the device.
typedef struct verso_capture_stream {
    uint64_t id;
} verso_capture_stream;

/// The 4:2:0 formats are in limited range, with each chroma sample at the center of its 2x2 pixels. Chroma planes are
/// half the size, rounded up. Alpha is dropped, which puts premultiplied color on black.
typedef uint32_t verso_capture_format;
enum {
    VERSO_CAPTURE_FORMAT_RGBA8 = 1,
    VERSO_CAPTURE_FORMAT_I420 = 2, ///< Planes of Y, U and V.
    VERSO_CAPTURE_FORMAT_NV12 = 3, ///< A plane of Y, then one of U and V in turn.
};

/// How the 4:2:0 formats weigh red, green and blue.
typedef uint32_t verso_yuv_matrix;
enum {
    VERSO_YUV_MATRIX_BT709 = 1,
    VERSO_YUV_MATRIX_BT601 = 2,
};

/// What a push does when `depth` frames are already on their way.
typedef uint32_t verso_capture_policy;
enum {
    VERSO_CAPTURE_POLICY_LOSSLESS = 1, ///< Waits for the oldest.
    VERSO_CAPTURE_POLICY_LIVE = 2,     ///< Drops the new frame, and never waits.
};

typedef struct verso_capture_options {
    verso_capture_format format; ///< Default RGBA8.
    verso_capture_policy policy; ///< Default LOSSLESS.
    verso_yuv_matrix matrix;     ///< Default BT709.
    uint32_t depth;              ///< Frames between a push and the sink's return. Default 3.
    /// Scales each frame to this. Shrinking, by up to 128 times a side, averages the area. Enlarging is bilinear.
    const verso_size* size;
    verso_bool flip;        ///< Top to bottom.
    verso_bool encode_srgb; ///< For a source that holds linear light. An sRGB texture keeps its encoding regardless.
    /// Runs the sink inside the calls on the stream, as a language that takes no calls from other threads needs.
    /// Otherwise it runs on a thread of the stream's, so that a slow one does not hold up drawing.
    verso_bool no_sink_thread;
    uint64_t reserved[8];
} verso_capture_options;

typedef struct verso_captured_frame {
    uint64_t tag;
    verso_size size;
    verso_capture_format format;
    verso_bytes bytes; ///< Borrowed, until the sink returns. Rows and planes are tight.
    uint64_t reserved[4];
} verso_captured_frame;

/// Takes frames one at a time, in order. An error ends the stream, and each later push, poll and drain returns it.
typedef verso_status (*verso_capture_sink)(void* user_data, const verso_captured_frame* frame);

/// The length of a frame.
VERSO_API verso_status verso_capture_bytes(verso_capture_format format, verso_size size, uint64_t* bytes);
/// `options` may be null. `user_data` must last until the stream has been dropped.
VERSO_API verso_status verso_capture_stream_create(verso_device device, const verso_capture_options* options,
                                                   verso_capture_sink sink, void* user_data,
                                                   verso_capture_stream* stream);
/// Captures the texture as it is now, and polls. Unless it is linear 8-bit color taken as it is, the texture needs
/// VERSO_USAGE_SAMPLED.
VERSO_API verso_status verso_capture_stream_push(verso_capture_stream stream, verso_texture texture, uint64_t tag);
/// Passes the frames that have arrived on to the sink. Never waits for the device.
VERSO_API verso_status verso_capture_stream_poll(verso_capture_stream stream);
/// Waits until the sink has had every frame.
VERSO_API verso_status verso_capture_stream_drain(verso_capture_stream stream);
/// How many frames the sink has had, how many a live stream has left out, and how many are on their way.
VERSO_API verso_status verso_capture_stream_delivered(verso_capture_stream stream, uint64_t* frames);
VERSO_API verso_status verso_capture_stream_dropped(verso_capture_stream stream, uint64_t* frames);
VERSO_API verso_status verso_capture_stream_pending(verso_capture_stream stream, uint32_t* frames);
/// Drains a lossless stream first. A live one, and one that its own sink drops, abandon the frames on their way.
VERSO_API verso_status verso_capture_stream_drop(verso_capture_stream stream);

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif

#endif
