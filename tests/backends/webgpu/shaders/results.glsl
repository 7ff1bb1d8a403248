// Each invocation appends what it computes to its own row of floats.
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { float results[]; };
uint cursor = gl_GlobalInvocationID.x * 512u;
int lane = int(gl_GlobalInvocationID.x);

void put(float x) { results[cursor++] = x; }
void put(vec2 v) { put(v.x); put(v.y); }
void put(vec3 v) { put(v.xy); put(v.z); }
void put(vec4 v) { put(v.xy); put(v.zw); }
void put(uint x) { put(float(x & 0xffu) + float(x >> 24) / 2.0); put(float(x >> 8 & 0xffu) + float(x >> 16 & 0xffu) / 2.0); }
void put(int x) { put(uint(x)); }
void put(bool x) { put(float(x)); }
