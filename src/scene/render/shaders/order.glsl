// Which of a part's fragments a draw takes. variant.h has the same enumerations, and layers.h the method.

const int any_alpha = 0, whole = 1, partial = 2, half_or_more = 3;
layout(constant_id = 40) const int share = 0;

const int unlimited = 0, behind_layer = 1, up_to_layer = 2, behind_layer_if_any = 3, from_layer_if_any = 4;
layout(constant_id = 41) const int limit = 0;

bool is_drawn(float alpha) {
    if (!masked && !blended) return true;
    if (share == half_or_more) return alpha >= 0.5;
    // Filters and interpolation may give a little less than 1.
    const float least_whole = 0.999;
    return share == whole ? alpha >= least_whole : alpha > 0.0 && (share == any_alpha || alpha < least_whole);
}

// `layer` is the depth of a layer at this pixel's center, or 0 if there is none. Depth falls with distance.
bool is_within_limit(float layer) {
    float depth = fragment_depth();
    float slack = (fwidth(depth) + depth * 1e-6) * draw.layer_slack;
    if (limit == from_layer_if_any) return layer == 0.0 || depth - slack <= layer;
    bool behind = depth + slack < layer;
    return limit == up_to_layer ? !behind : behind || (limit == behind_layer_if_any && layer == 0.0);
}
