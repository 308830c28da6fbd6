/* The view's z is the height along the way to the sky. */
void main()
{
  surface = inputs.view * vec4(corner, 1.0);
  shade = vec4(0.0);
  gl_Position = inputs.projection * surface;
}
