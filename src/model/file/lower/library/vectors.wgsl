// Functions of whole vectors. This file is taken once for each size, with `vec2f`, `vec3f` or `vec4f` for `VECTOR`.

fn length_VECTOR(v: VECTOR) -> f32 { return sqrt(dot(v, v)); }
fn distance_VECTOR(a: VECTOR, b: VECTOR) -> f32 { return length(a - b); }
fn normalize_VECTOR(v: VECTOR) -> VECTOR { return v / length(v); }
fn faceForward_VECTOR(v: VECTOR, a: VECTOR, b: VECTOR) -> VECTOR { return select(-v, v, dot(a, b) < 0.0); }
fn reflect_VECTOR(ray: VECTOR, normal: VECTOR) -> VECTOR { return ray - 2.0 * dot(normal, ray) * normal; }

fn refract_VECTOR(ray: VECTOR, normal: VECTOR, ratio: f32) -> VECTOR {
    let along = dot(normal, ray);
    let k = 1.0 - ratio * ratio * (1.0 - along * along);
    return select(ratio * ray - (ratio * along + sqrt(k)) * normal, VECTOR(), k < 0.0);
}
