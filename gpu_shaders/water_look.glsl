/* The foam on any water, and the fair sky that it mirrors. Fitted by eye. */

float lattice_noise(vec2 place)
{
  vec2 cell = floor(place), share = smoothstep(0.0, 1.0, place - cell);
  vec4 x = cell.x + vec4(0.0, 1.0, 0.0, 1.0), y = cell.y + vec4(0.0, 0.0, 1.0, 1.0);
  vec4 hashed = fract(x * 0.1031 + fract(y * 0.3973) * fract(y * 0.1377 + x * 0.7131) * 37.7);
  hashed = fract(hashed * (hashed + 33.33) * 9.17);
  return mix(mix(hashed.x, hashed.y, share.x), mix(hashed.z, hashed.w, share.x), share.y);
}

/* The share of a pixel that so much foam covers. Thin foam keeps to the ridges of a noise. */
float foam_cover(float amount, vec2 place, float pixel)
{
  float lace = 0.0, scale = u_drift.z, weight = 0.36;
  for (int octave = 0; octave < 5; octave++) {
    float ridge = 1.0 - abs(2.0 * lattice_noise(place * scale) - 1.0);
    lace += weight * mix(ridge * ridge, 0.47, unit_range(2.0 * pixel * scale - 0.7));
    place = vec2(0.8 * place.x - 0.6 * place.y, 0.6 * place.x + 0.8 * place.y);
    scale *= 2.4;
    weight *= 0.8;
  }
  /* Even the thickest has thin patches, and all of it fades out through specks. */
  return smoothstep(0.0, 0.7, lace + 0.85 * amount - 0.84) * unit_range(5.0 * amount);
}

vec3 sky_toward(vec3 way, float blur)
{
  float up = unit_range(way.z + blur), near_sun = max(dot(way, vec3(0.42, 0.64, 0.64)), 0.0);
  vec3 sky = mix(vec3(0.13, 0.30, 0.64), vec3(0.72, 0.80, 0.88), exp(-5.5 * up));
  float sharpness = 1.0 / (0.0008 + 0.15 * blur * blur);
  float glint = 0.07 * sharpness * exp((near_sun - 1.0) * sharpness);
  float cloud = smoothstep(0.87 - 0.3 * blur, 1.0, near_sun); /* a bright one, round the sun */
  return sky + vec3(1.0, 0.97, 0.92) * glint + vec3(1.8, 2.5, 3.0) * cloud;
}
