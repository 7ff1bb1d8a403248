// What the vertex and fragment stages share. uniforms.h mirrors these blocks.
//
// Positions are in stage space: the world's axes, scaled, with the origin where the camera's axis meets the near plane.
// Floats then serve a model of any size, however far it is from the world's origin or from the eye.

struct View {
    mat4 clip_from_stage;
    vec3 forward;
    float orthographic;
    vec3 eye;
    float origin_depth; // From the eye to the origin, in model units.
    vec3 page;          // The light that glass tints where nothing is drawn behind it.
    float glare;        // How much of the page one unit of a reflection hides.
    float model_units;  // In one unit of stage space.
    float near, far;    // For WRITES_DEPTH: see surface.glsl.
    int light_count;
};

// One instance of a part, as one view sees it.
struct Object {
    vec4 position_rows[3];
    vec4 normal_rows[3]; // Their w is a point of the mesh's own space, which positions are taken from.
    vec3 glow;
    uint id;
    float handedness;
    float scale;
    uint morph_count, influence_sets;
};

// Each is one page of a batch's table: see shot_tables.h.
layout(set = 1, binding = 0, std140) uniform Views { View views[128]; };
layout(set = 1, binding = 4, std140) uniform Objects { Object objects[128]; };

layout(push_constant) uniform DrawBlock {
    vec4 crop;         // From the view's clip space to the canvas's: a scale, and a shift.
    vec2 half_sample;  // In the canvas's clip space.
    float compression; // See compression_of, in tone.h.
    float layer_slack; // 1 where a fragment may lie off its pixel's center, else 0.
    int view_index, object_index, first_light;
    float radiance_last_level;
    ivec2 backdrop_size;
    int backdrop_top, backdrop_last_level;
    uint joints, morphs;           // In the table of poses: see deform.glsl.
    uint influences;               // In the table of vertices.
    uint second_uv_sets;           // Bit 0 or 1 is set if that input holds the mesh's second set.
    uint part_tally, canvas_tally; // See tallies.h.
    vec2 point_radius;             // In the view's clip space.
    uint instance_id, object_id;
    vec2 environment_turn; // A cosine and a sine.
    float environment_intensity;
} draw;

#define view views[draw.view_index]
#define object objects[draw.object_index]

// Lines and points are a pixel wide, which is two samples of a supersampled picture. So they are drawn four times.
layout(constant_id = 30) const bool repeated = false;

vec3 unit(vec3 vector) { return vector * inversesqrt(max(dot(vector, vector), 1e-30)); }
