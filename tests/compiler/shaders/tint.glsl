vec4 tinted(vec4 color) { return color * TINT; }
