# One target in one image.

uint8 LOST=0
uint8 TRACKING=1

string id
uint8 state

# All zeros while LOST.
Box box

# From 0 to 1.
float64 score

# The widest radius searched in this image, in target sizes.
float64 radius

# The area searched at that radius. It may reach outside the image.
Box search_region
