# An upright rectangle in pixels. Pixel (0, 0) covers the square from 0 to 1.

# The top-left corner.
float64 x
float64 y

float64 width
float64 height
